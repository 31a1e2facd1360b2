//go:build !linux

package transport

// startPoller leaves each connection to its own goroutine.
func (*Network) startPoller() error {
	return nil
}

// hangUps reports nobody without epoll. A blocked client is still asked whether
// it has left before it is served: see inlet.
type hangUps struct{}

func (*hangUps) add(*Conn)    {}
func (*hangUps) remove(*Conn) {}

func (*hangUps) earliest() (ids []int64, more bool) { return nil, false }
