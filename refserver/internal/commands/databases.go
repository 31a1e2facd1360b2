package commands

import "github.com/respgauge/respgauge/refserver/internal/engine"

var databaseCommands = engine.Handlers{
	"select": selectDB,
	"dbsize": func(c *engine.Call) error {
		c.Reply.Count(c.DB.Len())
		return nil
	},
	"swapdb":   swapdb,
	"flushdb":  flushdb,
	"flushall": flushall,
}

func selectDB(c *engine.Call) error {
	if id, err := engine.Int32(c.Args[0]); err == nil && id != 0 && c.Server.Mode == engine.Cluster {
		return notInCluster("SELECT")
	}
	db, err := c.ParseDB(c.Args[0])
	if err != nil {
		return err
	}
	c.Client.DB = db
	c.Reply.OK()
	return nil
}

// notInCluster refuses a command that needs a second database.
func notInCluster(name string) error {
	return engine.Errorf("%s is not allowed in cluster mode", name)
}

func swapdb(c *engine.Call) error {
	if c.Server.Mode == engine.Cluster {
		return notInCluster("SWAPDB")
	}
	first, err := engine.Int32(c.Args[0])
	if err != nil {
		return engine.Error("ERR invalid first DB index")
	}
	second, err := engine.Int32(c.Args[1])
	if err != nil {
		return engine.Error("ERR invalid second DB index")
	}
	a, err := c.OtherDB(first)
	if err != nil {
		return err
	}
	b, err := c.OtherDB(second)
	if err != nil {
		return err
	}
	if a != b {
		c.Server.Keys.Swap(a, b)
	}
	c.Changed()
	c.CountAs(1)
	c.Reply.OK()
	return nil
}

func flushdb(c *engine.Call) error {
	if !engine.IsFlushMode(c.Args) {
		return engine.ErrSyntax
	}
	c.DB.Flush()
	c.Reply.OK()
	return nil
}

func flushall(c *engine.Call) error {
	if !engine.IsFlushMode(c.Args) {
		return engine.ErrSyntax
	}
	c.Server.Keys.Flush()
	c.Server.Persistence.Flushed()
	c.Reply.OK()
	return nil
}
