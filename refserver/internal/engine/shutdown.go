package engine

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"
)

// Shutdown is the options of SHUTDOWN.
type Shutdown struct {
	// Save and NoSave overrule the save points.
	Save, NoSave bool
	// Now does not wait for replicas.
	Now bool
	// Force stops even if the data could not be saved.
	Force bool
}

// Shutdown saves what must be saved, and stops the server unless that failed.
func (s *Server) Shutdown(how Shutdown) error {
	if s.ctx.Err() != nil {
		return nil
	}
	if s.interruption != nil {
		how.Save, how.NoSave = false, true // A script is half done.
	}
	for _, service := range s.Services {
		if !s.serving {
			break // Half a keyspace must not replace the file that it came from.
		}
		if err := service.Stop(how); err != nil && !how.Force {
			s.Log.Error("cannot shut down without losing data", "cause", err)
			return fmt.Errorf("cannot shut down without losing data: %w", err)
		} else if err != nil {
			s.Log.Error("shutting down in spite of an error", "cause", err)
		}
	}
	s.halt()
	return nil
}

// Stop is Shutdown for callers without the lock. It waits for replicas, and
// unless told not to save, for a busy script to end.
func (s *Server) Stop(how Shutdown) error {
	s.lock()
	defer s.unlock()
	return s.stopWhenIdle(how)
}

// StopOn is Stop with the options of shutdown-on-sigint or shutdown-on-sigterm.
func (s *Server) StopOn(signal os.Signal) error {
	s.lock()
	defer s.unlock()
	options := s.Config.ShutdownOnSigterm
	if signal == os.Interrupt {
		options = s.Config.ShutdownOnSigint
	}
	has := func(word string) bool { return slices.Contains(options, word) }
	return s.stopWhenIdle(Shutdown{Save: has("save"), NoSave: has("nosave"), Now: has("now"), Force: has("force")})
}

func (s *Server) stopWhenIdle(how Shutdown) error {
	if s.awaitsReplicas(how) {
		s.Pause.HoldWrites(forShutdown)
	}
	return s.finishStopping(how, s.stopping() && !how.Now)
}

// Shutdown is the command, which blocks while replicas catch up. If the server
// goes on running, the client is given failure.
func (c *Call) Shutdown(how Shutdown, failure error) error {
	s, client := c.Server, c.Client
	if !c.CanBlock() || !s.awaitsReplicas(how) {
		if s.Shutdown(how) != nil {
			return failure
		}
		return nil
	}
	s.Pause.HoldWrites(forShutdown)
	s.Go(func() {
		s.lock()
		defer s.unlock()
		if s.finishStopping(how, true) != nil && client.Blocked() {
			client.Unblock(func(*Reply) error { return failure })
		}
	})
	return c.Block(Wait{OnTimeout: func(*Reply) error { return failure }})
}

// AbortShutdown ends the wait for replicas, and reports whether there was one.
func (s *Server) AbortShutdown() bool {
	defer s.Pause.ReleaseWrites(forShutdown)
	return s.stopping()
}

func (s *Server) stopping() bool {
	return s.Pause.held&forShutdown != 0
}

func (s *Server) awaitsReplicas(how Shutdown) bool {
	return !how.Now && s.interruption == nil && s.Config.ShutdownTimeout > 0 && s.Replication.Lagging()
}

// finishStopping lets go of the lock while it waits.
func (s *Server) finishStopping(how Shutdown, awaitReplicas bool) error {
	const pollPeriod = 5 * time.Millisecond
	defer s.Pause.ReleaseWrites(forShutdown)
	deadline := time.Now().Add(s.Config.ShutdownTimeout.Duration())
	for awaitReplicas && s.ctx.Err() == nil {
		if !s.stopping() {
			return errors.New("the shutdown was aborted")
		}
		if !s.Replication.Lagging() || time.Now().After(deadline) {
			break
		}
		s.unlock()
		time.Sleep(pollPeriod)
		s.lock()
	}
	for s.interruption != nil && s.serving && !how.NoSave {
		s.resumed.Wait()
	}
	return s.Shutdown(how)
}
