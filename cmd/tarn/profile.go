package main

import (
	"os"
	"runtime/pprof"
)

func startProfile(dir string) (stop func(), err error) {
	file, err := os.CreateTemp(dir, "cpu-*.pprof")
	if err != nil {
		return nil, err
	}
	return func() {
		pprof.StopCPUProfile()
		_ = file.Close() // A profile that is cut short fails to load.
	}, pprof.StartCPUProfile(file)
}
