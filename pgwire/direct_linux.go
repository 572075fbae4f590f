package pgwire

import (
	"io"
	"net"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A directConn reads and writes without telling Go's scheduler, which is safe since the socket never blocks. Told of a
// system call, an idle scheduler wakes its monitor thread, which triples the context switches of a short statement.
type directConn struct {
	net.Conn
	raw     syscall.RawConn
	in, out transfer
	// probe is look, bound once, and ready is what it found.
	probe func(fd uintptr)
	ready bool
}

// A transfer is one direction's call in progress.
type transfer struct {
	call  uintptr
	data  []byte
	n     int
	errno syscall.Errno
	// attempt is the method of that name, bound once so that no call allocates.
	attempt func(fd uintptr) (done bool)
}

func direct(conn net.Conn) net.Conn {
	tcp, ok := conn.(*net.TCPConn)
	if !ok {
		return conn
	}
	raw, err := tcp.SyscallConn()
	if err != nil {
		return conn
	}
	c := &directConn{Conn: conn, raw: raw, in: transfer{call: syscall.SYS_READ}, out: transfer{call: syscall.SYS_WRITE}}
	c.in.attempt, c.out.attempt, c.probe = c.in.try, c.out.try, c.look
	return c
}

func (t *transfer) try(fd uintptr) (done bool) {
	for t.errno = syscall.EINTR; t.errno == syscall.EINTR; {
		var n uintptr
		n, _, t.errno = syscall.RawSyscall(t.call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(t.data))), uintptr(len(t.data)))
		t.n = int(n)
	}
	return t.errno != syscall.EAGAIN
}

func (t *transfer) result(err error) (int, error) {
	switch t.data = nil; {
	case err != nil:
		return 0, err
	case t.errno != 0:
		return 0, t.errno
	case t.n == 0:
		return 0, io.EOF
	}
	return t.n, nil
}

func (c *directConn) Read(p []byte) (int, error) {
	c.in.data = p
	return c.in.result(c.raw.Read(c.in.attempt))
}

func (c *directConn) Write(p []byte) (written int, err error) {
	for written < len(p) && err == nil {
		var n int
		c.out.data = p[written:]
		n, err = c.out.result(c.raw.Write(c.out.attempt))
		written += n
	}
	return written, err
}

func (c *directConn) readable() bool { return c.raw.Control(c.probe) != nil || c.ready }

// look first lets any other thread have the core: it may be the client's.
func (c *directConn) look(fd uintptr) {
	_, _, _ = syscall.RawSyscall(syscall.SYS_SCHED_YIELD, 0, 0, 0) // It cannot fail.
	request, now := unix.PollFd{Fd: int32(fd), Events: unix.POLLIN}, unix.Timespec{}
	n, _, _ := syscall.RawSyscall6(syscall.SYS_PPOLL, uintptr(unsafe.Pointer(&request)), 1, uintptr(unsafe.Pointer(&now)), 0, 0, 0)
	c.ready = n != 0
}
