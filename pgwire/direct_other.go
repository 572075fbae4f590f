//go:build !linux

package pgwire

import "net"

func direct(conn net.Conn) net.Conn { return conn }
