package transport

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"syscall"

	"github.com/respgauge/respgauge/internal/resp"
)

// The system gives a new socket or file the lowest free descriptor. So refusing
// the sockets that get one of the highest keeps those free for saves, however
// many handshakes, closing clients and links to other nodes there are.
const (
	// keptForFiles are the highest descriptors, which no socket may have.
	keptForFiles = 12
	// keptFromClients leaves a few more for the links to other nodes.
	keptFromClients = 16
	// beyondMaxClients is Redis's margin between maxclients and the limit.
	beyondMaxClients = 32
)

// ErrMaxClients is what a client is told if there is no room for it.
const ErrMaxClients = resp.ServerError("ERR max number of clients reached")

var errNoDescriptor = errors.New("the remaining file descriptors are kept for saving data")

// descriptorLimit is what Go has raised the process's soft limit to.
func descriptorLimit() int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}

func isAmongHighest(fd, count int) bool {
	return fd >= descriptorLimit()-count
}

// KeepSocketsForNodes keeps clients from the descriptors that so many links to other nodes need.
func (n *Network) KeepSocketsForNodes(count int) {
	n.keptForNodes.Store(int64(count))
}

// fitMaxClients lowers maxclients at the start.
func (n *Network) fitMaxClients() error {
	limit, wanted := descriptorLimit(), n.config.MaxClients
	most := limit - beyondMaxClients
	switch {
	case most < 1:
		return fmt.Errorf("the limit of %d open files leaves none for clients; raise it with ulimit -n", limit)
	case wanted <= int64(most):
		return nil
	}
	n.log.Warn("lowered maxclients to fit the limit of open files; raise that with ulimit -n", "from", wanted, "to", most, "limit", limit)
	return n.config.Set("maxclients", strconv.Itoa(most))
}

// checkMaxClients refuses a CONFIG SET that does not fit.
func (n *Network) checkMaxClients() error {
	if most := descriptorLimit() - beyondMaxClients; n.config.MaxClients > int64(most) {
		return fmt.Errorf("The operating system is not able to handle the specified number of clients, try with %d", most) //nolint:staticcheck // It is Redis's text.
	}
	return nil
}

// spareFiles is a net.Dialer's Control.
func spareFiles(_, _ string, raw syscall.RawConn) (err error) {
	_ = raw.Control(func(fd uintptr) { // The dial fails by itself if this does.
		if isAmongHighest(int(fd), keptForFiles) {
			err = errNoDescriptor
		}
	})
	return err
}
