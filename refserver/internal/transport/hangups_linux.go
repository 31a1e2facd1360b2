package transport

import (
	"golang.org/x/sys/unix"
)

// hangUps is an epoll instance that reports only the clients that have closed or
// half-closed their connections. It needs no lock, and a nil one reports none.
type hangUps struct {
	epoll int
}

// add may fail, and then only reading shows the client's end.
func (h *hangUps) add(c *Conn) {
	h.change(unix.EPOLL_CTL_ADD, c)
}

func (h *hangUps) remove(c *Conn) {
	h.change(unix.EPOLL_CTL_DEL, c)
}

func (h *hangUps) change(operation int, c *Conn) {
	if h != nil {
		event := unix.EpollEvent{Events: unix.EPOLLRDHUP, Fd: int32(c.ID), Pad: int32(c.ID >> 32)}
		control(c.out.socket, func(fd int) { _ = unix.EpollCtl(h.epoll, operation, fd, &event) })
	}
}

// earliest returns clients' IDs in the order of their hang-ups, and whether there may be more.
func (h *hangUps) earliest() (ids []int64, more bool) {
	if h == nil {
		return nil, false
	}
	var room [32]unix.EpollEvent
	for _, e := range pollEvents(h.epoll, room[:], 0) {
		ids = append(ids, int64(e.Pad)<<32|int64(uint32(e.Fd)))
	}
	return ids, len(ids) == len(room)
}
