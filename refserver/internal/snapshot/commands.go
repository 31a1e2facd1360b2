package snapshot

import "github.com/respgauge/respgauge/refserver/internal/engine"

// Handlers returns the part's commands.
func (s *Saver) Handlers() engine.Handlers {
	return engine.Handlers{"save": s.save, "bgsave": s.bgsave, "lastsave": s.lastsave, "debug|reload": s.debugReload}
}

const (
	errSaving    = engine.Error("ERR Background save already in progress")
	errRewriting = engine.Error("ERR Another child process is active (AOF?): can't BGSAVE right now." +
		" Use BGSAVE SCHEDULE in order to schedule a BGSAVE whenever possible.")
)

func (s *Saver) save(c *engine.Call) error {
	if s.running != nil {
		return errSaving
	}
	if err := s.saveNow(); err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}

func (s *Saver) bgsave(c *engine.Call) error {
	switch {
	case len(c.Args) > 1 || len(c.Args) == 1 && !engine.Is(c.Args[0], "SCHEDULE"):
		return engine.ErrSyntax
	case s.running != nil:
		return errSaving
	case s.Rewriter.Rewriting() && len(c.Args) == 0 && c.CanBlock():
		return errRewriting
	case s.Rewriter.Rewriting(), !c.CanBlock(): // A snapshot must not hold half a transaction.
		s.scheduled = true
		c.Reply.Status("Background saving scheduled")
		return nil
	}
	s.saveInBackground()
	c.Reply.Status("Background saving started")
	return nil
}

func (s *Saver) lastsave(c *engine.Call) error {
	c.Reply.Int(s.savedAt.Unix())
	return nil
}

func (s *Saver) debugReload(c *engine.Call) error {
	l, saveFirst, flush := loader{saver: s, dropExpired: !c.Server.Replica}, true, true
	for options := engine.Options(c.Args); options.More(); {
		switch {
		case options.Flag("MERGE"):
			l.overwrite = true
		case options.Flag("NOFLUSH"):
			flush = false
		case options.Flag("NOSAVE"):
			saveFirst = false
		default:
			return engine.Error("ERR DEBUG RELOAD only supports the MERGE, NOFLUSH and NOSAVE options.")
		}
	}
	if saveFirst {
		if err := s.saveNow(); err != nil {
			return err
		}
	}
	err := c.Server.WhileLoading(func() error {
		if flush {
			s.Clear()
		}
		return l.loadFile(s.path())
	})
	if err != nil {
		c.Server.Log.Error("cannot reload the snapshot", "cause", err)
		return engine.Error("ERR Error trying to load the RDB dump, check server logs.")
	}
	c.Reply.OK()
	return nil
}
