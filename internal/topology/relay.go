package topology

import (
	"io"
	"net"
	"strconv"
	"strings"
	"sync"
)

// busSenderEnd is how many bytes of a cluster bus message it takes to have its
// sender's name.
const busSenderEnd = 80

// CutOff parts a primary of a Separable deployment from the other nodes, in both
// directions, until Reconnect. Its clients still reach it.
func (d *Deployment) CutOff(victim *Node) {
	victim.front.refuse(func(string) bool { return true })
	for _, n := range d.nodes {
		if n.bus != nil {
			n.bus.refuse(func(head string) bool { return n == victim || strings.HasSuffix(head, victim.ID) })
		}
	}
}

// Reconnect undoes CutOff.
func (d *Deployment) Reconnect() {
	for _, r := range d.relays {
		r.refuse(refuseNone)
	}
}

// relay forwards connections to a port, but for those that it is told to refuse,
// which it knows by their first bytes.
type relay struct {
	port     string
	listener net.Listener
	headSize int

	mu      sync.Mutex
	backend string
	refuses func(head string) bool
	heads   map[net.Conn]string
}

func refuseNone(string) bool { return false }

func (d *Deployment) newRelay(headSize int) (*relay, error) {
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	if err != nil {
		return nil, err
	}
	r := &relay{listener: listener, headSize: headSize, refuses: refuseNone, heads: map[net.Conn]string{}}
	_, r.port, _ = net.SplitHostPort(listener.Addr().String())
	d.relays = append(d.relays, r)
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go r.forward(client)
		}
	}()
	return r, nil
}

func (r *relay) leadTo(port int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.backend = net.JoinHostPort(host, strconv.Itoa(port))
}

func (r *relay) refuse(refuses func(head string) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.refuses = refuses
	for client, head := range r.heads {
		if refuses(head) {
			_ = client.Close()
		}
	}
}

func (r *relay) close() {
	_ = r.listener.Close()
	r.refuse(func(string) bool { return true })
}

func (r *relay) forward(client net.Conn) {
	defer client.Close()
	head := make([]byte, r.headSize)
	if _, err := io.ReadFull(client, head); err != nil {
		return
	}
	backend, admitted := r.admit(client, string(head))
	if !admitted {
		return
	}
	defer r.forget(client)
	server, err := net.Dial("tcp", backend)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		_, _ = io.Copy(client, server)
		_ = client.Close()
	}()
	_, _ = io.Copy(server, io.MultiReader(strings.NewReader(string(head)), client))
}

func (r *relay) admit(client net.Conn, head string) (backend string, admitted bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.refuses(head) {
		return "", false
	}
	r.heads[client] = head
	return r.backend, true
}

func (r *relay) forget(client net.Conn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.heads, client)
}
