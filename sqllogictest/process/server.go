// Package process runs throwaway database servers as child processes, for benchmarks and tests to compare with.
package process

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
	pollInterval = 2 * time.Millisecond // Short enough to time a start by.
	logTailBytes = 2000
)

// A Server is a running process that speaks PostgreSQL's protocol.
type Server struct {
	Name    string
	Address string
	Conn    *client.Conn // To the database postgres.
	Started time.Time
	cmd     *exec.Cmd
	exited  chan struct{}
	logPath string
}

// Launch starts a command that is going to listen on address, and waits until it takes a connection.
func Launch(ctx context.Context, name, root, address string, cmd *exec.Cmd) (*Server, error) {
	s := &Server{Name: name, Address: address, exited: make(chan struct{}), logPath: filepath.Join(root, name+".log")}
	log, err := os.Create(s.logPath)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	s.Started = time.Now()
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	s.cmd = cmd
	go func() {
		_ = cmd.Wait() // The log says more than the exit status.
		close(s.exited)
	}()
	if err := s.await(ctx); err != nil {
		s.Stop()
		return nil, s.Blame(err)
	}
	return s, nil
}

// Connect opens another session, in the database postgres.
func (s *Server) Connect(ctx context.Context) (*client.Conn, error) {
	database, err := client.Locate(s.Address)
	if err != nil {
		return nil, err
	}
	return database.Connect(ctx)
}

func (s *Server) await(ctx context.Context) (err error) {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for {
		if s.Conn, err = s.Connect(ctx); err == nil {
			return nil
		}
		select {
		case <-s.exited:
			return errors.New("it exited before taking a connection")
		case <-ctx.Done():
			return err
		case <-time.After(pollInterval):
		}
	}
}

func (s *Server) URL() string {
	return "postgres://postgres@" + s.Address + "/postgres?sslmode=disable"
}

// Restart empties the server's own caches, though not the operating system's.
func (s *Server) Restart(ctx context.Context) error {
	s.Stop()
	cmd := exec.Command(s.cmd.Path, s.cmd.Args[1:]...)
	cmd.Dir, cmd.SysProcAttr = s.cmd.Dir, s.cmd.SysProcAttr
	again, err := Launch(ctx, s.Name, filepath.Dir(s.logPath), s.Address, cmd)
	if err == nil {
		*s = *again
	}
	return err
}

// Stop asks for a clean shutdown, for which both servers take SIGINT.
func (s *Server) Stop() {
	if s.Conn != nil {
		s.Conn.Close()
		s.Conn = nil
	}
	_ = s.cmd.Process.Signal(os.Interrupt) // It fails only if the process is gone.
	select {
	case <-s.exited:
	case <-time.After(stopTimeout):
		_ = s.cmd.Process.Kill()
		<-s.exited
	}
}

// Blame adds the server's name and the end of its log, which is about to be deleted, to an error.
func (s *Server) Blame(err error) error {
	log, _ := os.ReadFile(s.logPath) // The error is worth having without it.
	return fmt.Errorf("%s: %w\nits log ends:\n%s", s.Name, err, log[max(0, len(log)-logTailBytes):])
}

// FreeAddresses finds distinct loopback ports on which nothing listens.
func FreeAddresses(n int) ([]string, error) {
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

// Output runs a command to its end, and puts what it printed in any error.
func Output(cmd *exec.Cmd) (string, error) {
	printed, err := cmd.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, printed)
	}
	return string(printed), nil
}
