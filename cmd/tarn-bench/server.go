package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/tarn/tarn/sqllogictest/client"
)

const (
	startTimeout = time.Minute
	stopTimeout  = time.Minute
	logTailBytes = 2000
)

// A server is a running process that speaks PostgreSQL's protocol.
type server struct {
	name    string
	address string
	conn    *client.Conn // To the database postgres.
	cmd     *exec.Cmd
	exited  chan struct{}
	logPath string
}

// launch starts a command that is going to listen on address, and waits until it takes a connection.
func launch(ctx context.Context, name, root, address string, cmd *exec.Cmd) (*server, error) {
	s := &server{name: name, address: address, exited: make(chan struct{}), logPath: filepath.Join(root, name+".log")}
	log, err := os.Create(s.logPath)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s.cmd = cmd
	go func() {
		_ = cmd.Wait() // The log says more than the exit status.
		close(s.exited)
	}()
	if err := s.connect(ctx); err != nil {
		s.stop()
		return nil, s.blame(err)
	}
	return s, nil
}

func (s *server) connect(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	database, err := client.Locate(s.address)
	if err != nil {
		return err
	}
	for {
		if s.conn, err = database.Connect(ctx); err == nil {
			return nil
		}
		select {
		case <-s.exited:
			return errors.New("it exited before taking a connection")
		case <-ctx.Done():
			return err
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (s *server) url() string {
	return "postgres://postgres@" + s.address + "/postgres?sslmode=disable"
}

// restart empties the server's own caches, though not the operating system's.
func (s *server) restart(ctx context.Context) error {
	s.stop()
	cmd := exec.Command(s.cmd.Path, s.cmd.Args[1:]...)
	cmd.Dir, cmd.SysProcAttr = s.cmd.Dir, s.cmd.SysProcAttr
	again, err := launch(ctx, s.name, filepath.Dir(s.logPath), s.address, cmd)
	if err == nil {
		*s = *again
	}
	return err
}

// stop asks for a clean shutdown, for which both servers take SIGINT.
func (s *server) stop() {
	if s.conn != nil {
		s.conn.Close()
		s.conn = nil
	}
	_ = s.cmd.Process.Signal(os.Interrupt) // It fails only if the process is gone.
	select {
	case <-s.exited:
	case <-time.After(stopTimeout):
		_ = s.cmd.Process.Kill()
		<-s.exited
	}
}

// blame adds the server's name and the end of its log, which is about to be deleted, to an error.
func (s *server) blame(err error) error {
	log, _ := os.ReadFile(s.logPath) // The error is worth having without it.
	return fmt.Errorf("%s: %w\nits log ends:\n%s", s.name, err, log[max(0, len(log)-logTailBytes):])
}

// freeAddresses finds distinct loopback ports on which nothing listens.
func freeAddresses(n int) ([]string, error) {
	var addresses []string
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses, nil
}

// output runs a command to its end, and puts what it printed in any error.
func output(cmd *exec.Cmd) (string, error) {
	printed, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, printed)
	}
	return string(printed), nil
}

// startTarn starts a binary, or else one built from the current module, with its default settings.
func startTarn(ctx context.Context, binary, root string) (*server, error) {
	if binary == "" {
		binary = filepath.Join(root, "tarn")
		if _, err := output(exec.CommandContext(ctx, "go", "build", "-o", binary, "github.com/tarn/tarn/cmd/tarn")); err != nil {
			return nil, err
		}
	}
	addresses, err := freeAddresses(2)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(binary, "serve", filepath.Join(root, "tarn-data"), "--pg", addresses[0], "--addr", addresses[1])
	return launch(ctx, "Tarn", root, addresses[0], cmd)
}
