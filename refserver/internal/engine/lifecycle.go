package engine

import (
	"context"
	"strings"
	"sync"
)

// lifetime is the goroutines of a server, and what ends them.
type lifetime struct {
	ctx     context.Context
	stop    context.CancelFunc
	workers sync.WaitGroup
	serving bool
	closed  sync.Once
}

// Context ends when the server stops. It needs no lock.
func (l *lifetime) Context() context.Context {
	return l.ctx
}

// Go runs work on a goroutine that Wait waits for. It needs no lock.
func (l *lifetime) Go(work func()) {
	l.workers.Go(work)
}

// Start listens, loads the data and starts to serve, on the addresses that it
// returns. After an error, the server has stopped. It must be called without the lock.
func (s *Server) Start() (addrs []string, err error) {
	s.Do(func() {
		// Ending the context is what tells a load that a shutdown came first.
		if err = s.start(); err != nil {
			s.halt()
			return
		}
		addrs = s.Network.Addrs()
		s.Log.Info("Ready to accept connections", "on", strings.Join(addrs, " "), "dir", s.Config.Dir)
	})
	if err != nil {
		s.Wait()
		return nil, err
	}
	s.Go((&housekeeper{Server: s}).tickUntilStopped)
	return addrs, nil
}

func (s *Server) start() error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	for _, service := range s.Services {
		if err := service.Open(); err != nil {
			return err
		}
	}
	if err := s.Network.Listen(); err != nil {
		return err
	}
	if err := s.WhileLoading(s.Persistence.Load); err != nil {
		return err
	}
	for _, service := range s.Services {
		if err := service.Start(); err != nil {
			return err
		}
	}
	s.serving = true
	return nil
}

func (s *Server) halt() {
	s.Network.StopListening()
	s.Pause.End()
	for _, c := range s.Clients.byID {
		c.closing = true
	}
	s.stop()
}

// Wait returns once the server has stopped and all its work has ended. It must
// be called without the lock.
func (s *Server) Wait() {
	<-s.ctx.Done()
	s.Network.Wait()
	s.workers.Wait()
	s.closed.Do(func() {
		for _, service := range s.Services {
			s.Do(service.Close)
		}
	})
}
