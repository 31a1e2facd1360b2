//go:build !linux

package engine

// startPoller leaves each connection to its own goroutine.
func (*Server) startPoller() error {
	return nil
}
