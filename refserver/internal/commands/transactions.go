package commands

import "github.com/respgauge/respgauge/refserver/internal/engine"

var transactionCommands = engine.Handlers{
	"multi":   multi,
	"exec":    exec,
	"discard": discard,
	"watch":   watch,
	"unwatch": unwatch,
}

func multi(c *engine.Call) error {
	if c.Client.InTransaction() {
		return engine.Error("ERR MULTI calls can not be nested")
	}
	c.Client.Begin()
	c.Reply.OK()
	return nil
}

func exec(c *engine.Call) error {
	if !c.Client.InTransaction() {
		return engine.Error("ERR EXEC without MULTI")
	}
	return c.Client.Commit()
}

func discard(c *engine.Call) error {
	if !c.Client.InTransaction() {
		return engine.Error("ERR DISCARD without MULTI")
	}
	c.Client.Discard()
	c.Reply.OK()
	return nil
}

func watch(c *engine.Call) error {
	if c.Client.InTransaction() {
		return engine.Error("ERR WATCH inside MULTI is not allowed")
	}
	for _, key := range c.Args {
		c.Client.Watch(key)
	}
	c.Reply.OK()
	return nil
}

func unwatch(c *engine.Call) error {
	c.Client.Unwatch()
	c.Reply.OK()
	return nil
}
