package target

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"strconv"
)

const (
	loopback    = "127.0.0.1"
	defaultPort = 6379
)

// portFor picks the port of a new server. A fixed one has to be free, or the
// server that answers there would be someone else's.
func portFor(launcher Launcher, wanted int) (int, error) {
	if wanted != 0 && !isFree(wanted) {
		return 0, fmt.Errorf("port %d is taken", wanted)
	} else if wanted != 0 {
		return wanted, nil
	}
	command, isCommand := launcher.(Command)
	if !isCommand || command.fixedPort() == 0 {
		return FreePort()
	}
	if !isFree(command.fixedPort()) {
		return 0, fmt.Errorf("port %d is taken: pass {port} to the server", command.fixedPort())
	}
	return command.fixedPort(), nil
}

// FreePort returns a loopback port that is free, as is the cluster bus port
// that goes with it. Both lie below the range that the kernel gives to outgoing
// connections, so that none takes the port while its server restarts.
func FreePort() (int, error) {
	const first, count, busOffset, tries = 10_000, 10_000, 10_000, 200
	for range tries {
		if port := first + rand.IntN(count); isFree(port) && isFree(port+busOffset) {
			return port, nil
		}
	}
	return 0, errors.New("no free loopback port between 10000 and 19999")
}

func isFree(port int) bool {
	listener, err := net.Listen("tcp", net.JoinHostPort(loopback, strconv.Itoa(port)))
	return err == nil && listener.Close() == nil
}
