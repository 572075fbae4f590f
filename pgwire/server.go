// Package pgwire serves sessions over PostgreSQL's wire protocol, version 3.0.
//
// Invariants:
//  1. It decodes, calls a session and encodes. It holds no SQL logic and never touches the store.
//  2. A short statement costs one read and one write on the socket, and runs on the connection's goroutine.
//  3. Results stream: at most about one buffer of them is held, so a slow reader slows only its own query.
//  4. A message takes memory only as its bytes arrive, whatever length it claims. A malformed one is 08P01.
package pgwire

import (
	"errors"
	"log/slog"
	"net"
	"time"

	"github.com/tarn/tarn/exec"
)

// Serve accepts connections until the listener is closed. They last until their sessions end.
func Serve(listener net.Listener, engine *exec.Engine) {
	for {
		socket, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			slog.Warn("cannot accept a connection", "error", err)
			time.Sleep(100 * time.Millisecond) // It is out of descriptors or memory, which others may free.
		default:
			go newConn(direct(socket)).serve(engine)
		}
	}
}
