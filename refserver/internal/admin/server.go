package admin

import (
	"strconv"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

var serverCommands = engine.Handlers{"time": serverTime, "shutdown": shutdown, "lolwut": lolwut}

func serverTime(c *engine.Call) error {
	now := c.Server.Time.Data()
	c.Reply.Texts(strconv.FormatInt(now.Unix(), 10), strconv.Itoa(now.Nanosecond()/1000))
	return nil
}

// shutdown answers only if it fails.
func shutdown(c *engine.Call) error {
	var how engine.Shutdown
	abort := false
	for options := engine.Options(c.Args); options.More(); {
		switch {
		case options.Flag("SAVE"):
			how.Save = true
		case options.Flag("NOSAVE"):
			how.NoSave = true
		case options.Flag("NOW"):
			how.Now = true
		case options.Flag("FORCE"):
			how.Force = true
		case options.Flag("ABORT"):
			abort = true
		default:
			return engine.ErrSyntax
		}
	}
	switch {
	case how.Save && how.NoSave, abort && how != engine.Shutdown{}:
		return engine.ErrSyntax
	case abort && c.Server.AbortShutdown():
		c.Reply.OK()
		return nil
	case abort:
		return engine.Error("ERR No shutdown in progress.")
	case c.Server.Interrupted() && !c.Server.Loading() && !how.NoSave:
		return c.Server.Refusal()
	}
	return c.Shutdown(how, engine.Error("ERR Errors trying to SHUTDOWN. Check logs."))
}

// lolwut draws nothing, and names the version.
func lolwut(c *engine.Call) error {
	if options := engine.Options(c.Args); options.Valued("VERSION", 1) {
		if _, err := engine.Int(options.Next()); err != nil {
			return err
		}
	}
	c.Reply.Verbatim("Redis ver. " + engine.Version + "\n")
	return nil
}
