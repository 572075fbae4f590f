package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/tarn/tarn/exec"
	"github.com/tarn/tarn/httpapi"
	"github.com/tarn/tarn/kv"
	"github.com/tarn/tarn/pgwire"
)

type serveCommand struct {
	Dir  string `arg:"" optional:"" default:"./tarn-data" help:"The data folder, which is made if need be."`
	PG   string `default:"127.0.0.1:5432" env:"TARN_PG" help:"Address for PostgreSQL clients."`
	Addr string `default:"127.0.0.1:8080" env:"TARN_ADDR,PONDRA_ADDR" help:"Address for HTTP."`

	Memory    string `placeholder:"SIZE" env:"TARN_MEMORY" help:"Memory to keep within, such as 4GB. By default, half of the machine's."`
	Isolation string `placeholder:"LEVEL" env:"TARN_ISOLATION" help:"Default isolation level: read-committed, repeatable-read (the default) or serializable."`

	Profiles string `placeholder:"DIR" type:"existingdir" env:"TARN_PROFILES" help:"Write a CPU profile of the whole run to a new file in this folder."`
}

func (c *serveCommand) Run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	memory, err := limitMemory(c.Memory)
	if err != nil {
		return err
	}
	if c.Profiles != "" {
		stopProfile, err := startProfile(c.Profiles)
		if err != nil {
			return err
		}
		defer stopProfile()
	}
	// The ports come first, so that a server which cannot start leaves no folder behind.
	pg, err := listen(c.PG, "--pg")
	if err != nil {
		return err
	}
	web, err := listen(c.Addr, "--addr")
	if err != nil {
		return err
	}
	// A thread that waits for the disk keeps its place in Go's scheduler for a while, so the log gets a place of its own.
	cores := runtime.GOMAXPROCS(0)
	runtime.GOMAXPROCS(cores + 1)
	engine, err := exec.Open(c.Dir, exec.Options{
		Workers: cores, MemoryBytes: memory, Store: kv.Options{Fatal: exit},
		Isolation: strings.NewReplacer("-", " ", "_", " ").Replace(c.Isolation),
	})
	if err != nil {
		return err
	}
	go pgwire.Serve(pg, engine)
	api := httpapi.New(engine, httpapi.Options{Name: filepath.Base(c.Dir), Address: web.Addr().String()})
	server := &http.Server{Handler: api, ReadHeaderTimeout: time.Minute, IdleTimeout: 5 * time.Minute}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(web) }()

	host, port, _ := net.SplitHostPort(pg.Addr().String())
	fmt.Printf("Tarn is serving %s\n  psql -h %s -p %s -U %s\n  curl http://%s/sql -d 'SELECT version()'\n", c.Dir, host, port, exec.DefaultUser, web.Addr())
	select {
	case <-ctx.Done():
	case err = <-failed:
	}
	stop() // A second signal ends the process at once.
	// HTTP is the last to close, so that it can say that the server is stopping.
	api.Stop()
	return errors.Join(err, pg.Close(), engine.Close(), shutDown(server))
}

// shutDown leaves a moment for the last answers to be sent.
func shutDown(server *http.Server) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	if server.Shutdown(ctx) != nil {
		return server.Close()
	}
	return nil
}

// listen opens a port on loopback. Anyone who can reach it is let in, so no other address will do.
func listen(address, flag string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	if !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("%s %s: a server without credentials listens on loopback only, such as 127.0.0.1:%d", flag, address, resolved.Port)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if errors.Is(err, syscall.EADDRINUSE) {
		return nil, fmt.Errorf("%s is in use: stop what listens there, or choose another port with %s", address, flag)
	}
	return listener, err
}
