package process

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
	"strconv"
	"syscall"
)

// An Installation is a folder of PostgreSQL's programs.
type Installation string

// FindPostgres returns the given folder or, if that is empty, the one that has the postgres on PATH or Debian's newest.
func FindPostgres(dir string) (Installation, error) {
	if dir != "" {
		return Installation(dir), nil
	}
	if path, err := exec.LookPath("postgres"); err == nil {
		path, err = filepath.EvalSymlinks(path)
		return Installation(filepath.Dir(path)), err
	}
	// Every supported version has two digits, so the last is the newest.
	if found, _ := filepath.Glob("/usr/lib/postgresql/[1-9][0-9]/bin/postgres"); len(found) > 0 {
		return Installation(filepath.Dir(found[len(found)-1])), nil
	}
	return "", errors.New("found no PostgreSQL server")
}

func (in Installation) Program(name string) string { return filepath.Join(string(in), name) }

// Start makes a cluster under root and starts it with some settings, each name=value.
func (in Installation) Start(ctx context.Context, name, root string, settings ...string) (*Server, error) {
	data := filepath.Join(root, name)
	owner, err := makeDataFolder(data)
	if err != nil {
		return nil, err
	}
	asOwner := func(cmd *exec.Cmd) *exec.Cmd {
		cmd.Dir, cmd.SysProcAttr = data, &syscall.SysProcAttr{Credential: owner}
		return cmd
	}
	initdb := exec.CommandContext(ctx, in.Program("initdb"), "-D", data, "-U", "postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
	if _, err := Output(asOwner(initdb)); err != nil {
		return nil, err
	}

	addresses, err := FreeAddresses(1)
	if err != nil {
		return nil, err
	}
	host, port, _ := net.SplitHostPort(addresses[0])
	args := []string{"-D", data, "-h", host, "-p", port, "-k", ""}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	return Launch(ctx, name, root, addresses[0], asOwner(exec.Command(in.Program("postgres"), args...)))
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
