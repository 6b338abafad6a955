//go:build unix

package pgpool

import (
	"crypto/tls"
	"errors"
	"net"
	"syscall"
)

// hungUp reports, without a round trip, whether an idle connection has something to read.
// That is nearly always the server's farewell.
func hungUp(conn net.Conn) bool {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	if s, ok := conn.(*socket); ok {
		conn = s.Conn
	}
	file, ok := conn.(syscall.Conn)
	if !ok {
		return false
	}
	quiet := false
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { // it fails only on a closed socket, which is not quiet
			_, _, err := syscall.Recvfrom(int(fd), make([]byte, 1), syscall.MSG_PEEK) // Go's sockets never block
			quiet = errors.Is(err, syscall.EAGAIN)
		})
	}
	return !quiet
}
