package snapshot

import "github.com/respgauge/respgauge/refserver/internal/engine"

var snapshotCommands = engine.Handlers{"save": save, "bgsave": bgsave, "lastsave": lastsave, "debug|reload": debugReload}

const (
	errSaving    = engine.Error("ERR Background save already in progress")
	errRewriting = engine.Error("ERR Another child process is active (AOF?): can't BGSAVE right now." +
		" Use BGSAVE SCHEDULE in order to schedule a BGSAVE whenever possible.")
)

func save(c *engine.Call) error {
	s := Part.Of(c.Server)
	if s.running != nil {
		return errSaving
	}
	if err := s.saveNow(); err != nil {
		return err
	}
	c.Reply.OK()
	return nil
}

func bgsave(c *engine.Call) error {
	s := Part.Of(c.Server)
	switch {
	case len(c.Args) > 1 || len(c.Args) == 1 && !engine.Is(c.Args[0], "SCHEDULE"):
		return engine.ErrSyntax
	case s.running != nil:
		return errSaving
	case s.Rewriting() && len(c.Args) == 0 && c.CanBlock():
		return errRewriting
	case s.Rewriting(), !c.CanBlock(): // A snapshot must not hold half a transaction.
		s.scheduled = true
		c.Reply.Status("Background saving scheduled")
		return nil
	}
	s.saveInBackground()
	c.Reply.Status("Background saving started")
	return nil
}

func lastsave(c *engine.Call) error {
	c.Reply.Int(Part.Of(c.Server).savedAt.Unix())
	return nil
}

func debugReload(c *engine.Call) error {
	s := Part.Of(c.Server)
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
			Clear(c.Server)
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

// Handlers returns the commands that the package serves.
func Handlers() engine.Handlers {
	return engine.Merge(snapshotCommands)
}
