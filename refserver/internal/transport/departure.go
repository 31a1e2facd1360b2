package transport

import "time"

// A client that has hung up is gone before any command that was sent later runs.
// Reading its socket would show that too late, so the server asks the system who
// has hung up after it has read commands, and before it runs them.

// departurePatience bounds the wait for another goroutine to read a client's last input.
const departurePatience = time.Second

// finishDeparted ends the clients that hung up before self did, or all that have
// if self is nil. One that has commands left is passed to finish, which runs or
// awaits them. It must be called without the lock.
func (n *Network) finishDeparted(self *Conn, finish func(*Conn)) {
	for more := true; more; {
		var ids []int64
		ids, more = n.hangUps.earliest()
		for _, id := range ids {
			if self != nil && id == self.ID {
				return // Each waits only for those ahead, so no two wait for each other.
			}
			if c, canRun := n.executor.HungUp(id); c != nil {
				if canRun {
					finish(c)
				}
				c.Unwatch()
			}
		}
	}
}

// awaitDeparture leaves the client's last commands to the goroutine that reads it.
func awaitDeparture(c *Conn) {
	select {
	case <-c.unwatched:
	case <-time.After(departurePatience):
	}
}

// Watch makes other clients wait for this one's last commands once it has hung up.
func (c *Conn) Watch() {
	c.unwatched = make(chan struct{})
	c.watched.Store(true)
	c.network.hangUps.add(c)
}

// Unwatch lets other clients go ahead, whether or not this one has hung up.
func (c *Conn) Unwatch() {
	if c.watched.Swap(false) {
		c.network.hangUps.remove(c)
		close(c.unwatched)
	}
}
