package engine

import "runtime"

// interruption is long work that has let go of the lock for a moment, so that
// clients hear why they must wait, and can stop it.
type interruption struct {
	refusal error
	allowed commandFlags
}

// YieldBusy is for a handler that runs too long, such as a script, to call often.
// It lets in the commands that may run meanwhile, such as SCRIPT KILL, and gives
// all others the refusal. It returns an error if the server has stopped.
func (s *Server) YieldBusy(refusal error) error {
	return s.yield(&interruption{refusal, runsWhileBusy})
}

// YieldLoading is the same for Load to call often. Within a command, such as
// DEBUG RELOAD, it lets nobody in.
func (s *Server) YieldLoading() error {
	if s.depth > 0 {
		return nil
	}
	return s.yield(&interruption{Error("LOADING Redis is loading the dataset in memory"), runsWhileLoading})
}

// Interject is Do for work that cannot wait for a script or a load to end. It
// must ask Interrupted before it touches the keyspace.
func (s *Server) Interject(work func()) {
	s.lock()
	defer s.unlock()
	if s.interruption != nil {
		work()
		return
	}
	s.do(work)
}

// Interrupted reports whether the caller runs within a yield, where it must
// leave the keyspace alone.
func (s *Server) Interrupted() bool {
	return s.interruption != nil
}

// Refusal returns what most commands are told during a yield.
func (s *Server) Refusal() error {
	return s.interruption.refusal
}

func (s *Server) yield(i *interruption) error {
	s.interruption = i
	serveOthers := s.serveOthers
	s.unlock()
	if serveOthers != nil {
		serveOthers()
	}
	runtime.Gosched()
	s.mu.Lock()
	s.interruption = nil
	s.Writes.abandoned = s.ctx.Err() != nil
	// Those that wake find the lock taken until the next yield or the end.
	s.resumed.Broadcast()
	return s.ctx.Err()
}

// WhileLoading runs load with expiry off, and with its writes neither logged,
// counted nor announced.
func (s *Server) WhileLoading(load func() error) error {
	was := s.loading
	defer func() {
		s.loading = was
		s.recheckKeys()
	}()
	s.recheckKeys()
	s.loading = true
	return load()
}

// Loading reports whether data is being loaded.
func (s *Server) Loading() bool {
	return s.loading
}

// recheckKeys tells watchers and blocked clients that any key may be another.
func (s *Server) recheckKeys() {
	for _, db := range s.Keys.DBs() {
		s.watches.touchAll(db.For(s.Access(nil)))
		s.Blocking.markAllReady(db)
	}
}
