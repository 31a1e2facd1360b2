// Package proxy stands in front of a valid server and plants faults, to prove
// that the suite sees them.
package proxy

import (
	"context"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/respgauge/respgauge/internal/launch"
	"github.com/respgauge/respgauge/internal/resp"
)

// Change is what becomes of one request. The zero value passes it on.
type Change struct {
	// Request is sent in its place.
	Request []string
	// Reply rewrites its reply.
	Reply func(resp.Value) resp.Value
	// Stray returns what is sent after its reply, unasked. The zero Value is nothing.
	Stray func(reply resp.Value) resp.Value
	// Delay holds it back once the requests before it have gone.
	Delay time.Duration
}

// Answer is the Change that keeps a request from the server and replies to it.
func Answer(reply func() resp.Value) Change {
	return Change{Request: []string{"PING"}, Reply: func(resp.Value) resp.Value { return reply() }}
}

// Meddler sees the requests of one connection, in order.
type Meddler func(request []string) Change

// Launcher launches each server behind a proxy of its own.
type Launcher struct {
	Server launch.Launcher

	meddling atomic.Pointer[func() Meddler]
}

// Meddle gives a Meddler to each connection that is accepted from now on. With
// nil, they are left alone.
func (l *Launcher) Meddle(newMeddler func() Meddler) {
	l.meddling.Store(&newMeddler)
}

// process is a server whose proxy ends with it.
type process struct {
	*launch.Server

	listener net.Listener
}

func (p process) Wait() error {
	defer p.listener.Close()
	return p.Server.Wait()
}

// Launch listens on the port once the server answers on another.
func (l *Launcher) Launch(port int, dir string, directives []string) (launch.Process, error) {
	inner, release, err := launch.ClaimPort()
	if err != nil {
		return nil, err
	}
	defer release()
	server := &launch.Server{Port: inner, Dir: dir, Launcher: l.Server}
	if err := server.Start(context.Background(), directives...); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		server.Kill()
		return nil, err
	}
	go l.serve(listener, server.Addr())
	return process{server, listener}, nil
}

func (l *Launcher) serve(listener net.Listener, upstream string) {
	for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
		server, err := net.Dial("tcp", upstream)
		if err != nil {
			_ = client.Close()
			continue
		}
		r := &relay{client: client, server: server, meddle: func([]string) Change { return Change{} }}
		if newMeddler := l.meddling.Load(); newMeddler != nil && *newMeddler != nil {
			r.meddle = (*newMeddler)()
		}
		go r.passRequests()
		go r.passReplies()
	}
}
