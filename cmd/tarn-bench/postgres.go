package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"syscall"
)

// An installation is a folder of PostgreSQL's programs.
type installation string

func findPostgres(dir string) (installation, error) {
	if dir != "" {
		return installation(dir), nil
	}
	if path, err := exec.LookPath("postgres"); err == nil {
		path, err = filepath.EvalSymlinks(path)
		return installation(filepath.Dir(path)), err
	}
	// Every supported version has two digits, so the last is the newest.
	if found, _ := filepath.Glob("/usr/lib/postgresql/[1-9][0-9]/bin/postgres"); len(found) > 0 {
		return installation(filepath.Dir(found[len(found)-1])), nil
	}
	return "", errors.New("found no PostgreSQL server: install one, or name its folder with --postgres")
}

func (in installation) program(name string) string { return filepath.Join(string(in), name) }

// start makes a cluster under root and starts it, set up to do its best with any of the given numbers of clients.
func (in installation) start(ctx context.Context, name, root string, clients []int) (*server, error) {
	data := filepath.Join(root, name)
	owner, err := makeDataFolder(data)
	if err != nil {
		return nil, err
	}
	asOwner := func(cmd *exec.Cmd) *exec.Cmd {
		cmd.Dir, cmd.SysProcAttr = data, &syscall.SysProcAttr{Credential: owner}
		return cmd
	}
	initdb := exec.CommandContext(ctx, in.program("initdb"), "-D", data, "-U", "postgres", "--auth=trust", "--encoding=UTF8", "--locale=C")
	if _, err := output(asOwner(initdb)); err != nil {
		return nil, err
	}

	addresses, err := freeAddresses(1)
	if err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(addresses[0])
	workers := strconv.Itoa(max(2, runtime.NumCPU()))
	args := []string{"-D", data, "-h", host, "-p", port, "-k", ""}
	for _, setting := range []string{
		"fsync=on", "synchronous_commit=on", "shared_buffers=4GB", "work_mem=256MB", "max_wal_size=16GB", "checkpoint_timeout=1h",
		"max_worker_processes=" + strconv.Itoa(8+runtime.NumCPU()), "max_parallel_workers=" + workers, "max_parallel_workers_per_gather=" + workers,
		"max_connections=" + strconv.Itoa(20+slices.Max(append([]int{80}, clients...))),
	} {
		args = append(args, "-c", setting)
	}
	return launch(ctx, name, root, addresses[0], asOwner(exec.Command(in.program("postgres"), args...)))
}

// makeDataFolder returns the user to run PostgreSQL as, which refuses to be root. Nil means the current user.
func makeDataFolder(path string) (*syscall.Credential, error) {
	if err := os.Mkdir(path, 0o700); err != nil || os.Geteuid() != 0 {
		return nil, err
	}
	account, err := user.Lookup("postgres")
	if err != nil {
		if account, err = user.Lookup("nobody"); err != nil {
			return nil, fmt.Errorf("PostgreSQL needs a user other than root: %w", err)
		}
	}
	uid, uidErr := strconv.Atoi(account.Uid)
	gid, gidErr := strconv.Atoi(account.Gid)
	if err := cmp.Or(uidErr, gidErr); err != nil {
		return nil, err
	}
	err = errors.Join(os.Chown(path, uid, gid), os.Chmod(filepath.Dir(path), 0o711))
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, err
}
