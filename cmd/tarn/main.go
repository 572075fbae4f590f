// Command tarn runs the Tarn database server.
package main

import (
	"fmt"
	"os"

	"github.com/alecthomas/kong"
)

type commandLine struct {
	Serve serveCommand `cmd:"" help:"Serve a data folder over the PostgreSQL protocol and HTTP."`
}

func main() {
	command := kong.Parse(new(commandLine), kong.Name("tarn"), kong.Description("A PostgreSQL-compatible database for transactions and analytics."))
	if err := command.Run(); err != nil {
		exit(err)
	}
}

func exit(err error) {
	fmt.Fprintln(os.Stderr, "tarn:", err)
	os.Exit(1)
}
