package engine

// Hold takes the lock until LetGo, for a module's thread, which cannot wrap
// its work in Do. That work is one atomic change.
func (s *Server) Hold() {
	s.lockBetweenCommands()
	s.descend()
}

// TryHold is Hold, but gives up where that would wait.
func (s *Server) TryHold() bool {
	if !s.mu.TryLock() {
		return false
	}
	if s.interruption != nil {
		s.mu.Unlock()
		return false
	}
	s.Time.restart()
	s.descend()
	return true
}

// LetGo ends a Hold.
func (s *Server) LetGo() {
	s.depth--
	s.settle()
	s.unlock()
}

// Atomically makes one change of the commands that work runs outside a handler.
func (s *Server) Atomically(work func()) {
	s.descend()
	defer func() { s.depth-- }()
	work()
}

func (s *Server) descend() {
	s.nextCall()
	s.depth++
}
