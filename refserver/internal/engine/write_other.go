//go:build !unix

package engine

import "net"

// nonblockingWriter returns nil: here every write is left to a goroutine.
func nonblockingWriter(net.Conn) func([]byte) int {
	return nil
}
