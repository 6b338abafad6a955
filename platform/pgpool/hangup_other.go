//go:build !unix

package pgpool

import "net"

// hungUp cannot tell here, so only connections that have rested are checked.
func hungUp(net.Conn) bool { return false }
