package commands

import (
	"bytes"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

var keyCommands = engine.Handlers{
	"del":       countKeys((*keyspace.DB).Delete),
	"unlink":    countKeys((*keyspace.DB).Unlink),
	"touch":     touch,
	"exists":    countKeys(keyExists),
	"type":      keyType,
	"rename":    rename,
	"renamenx":  renamenx,
	"move":      moveKey,
	"copy":      copyKey,
	"randomkey": randomkey,
}

const errSameKey = engine.Error("ERR source and destination objects are the same")

// countKeys replies with the number of arguments for which act reports true.
func countKeys(act func(*keyspace.DB, []byte) bool) engine.Handler {
	return func(c *engine.Call) error {
		n := 0
		for _, key := range c.Args {
			if act(c.DB, key) {
				n++
			}
		}
		c.Reply.Count(n)
		return nil
	}
}

// touch is a use of the keys even under CLIENT NO-TOUCH.
func touch(c *engine.Call) error {
	c.DB = c.DB.For(c.DB.Access() &^ keyspace.NoTouch)
	return countKeys((*keyspace.DB).Touch)(c)
}

func keyExists(db *keyspace.DB, key []byte) bool {
	_, found := db.Inspect(key)
	return found
}

func keyType(c *engine.Call) error {
	item, found := c.DB.Inspect(c.Args[0])
	if !found {
		c.Reply.Status("none")
	} else {
		c.Reply.Status(item.Type())
	}
	return nil
}

func rename(c *engine.Call) error {
	if !c.DB.Use(c.Args[0]) {
		return engine.ErrNoSuchKey
	}
	if !bytes.Equal(c.Args[0], c.Args[1]) {
		renameKey(c, c.Args[0], c.Args[1])
	}
	c.Reply.OK()
	return nil
}

func renamenx(c *engine.Call) error {
	if !c.DB.Use(c.Args[0]) {
		return engine.ErrNoSuchKey
	}
	if c.DB.Use(c.Args[1]) {
		c.Reply.Int(0)
		return nil
	}
	renameKey(c, c.Args[0], c.Args[1])
	c.Reply.Int(1)
	return nil
}

func renameKey(c *engine.Call, from, to []byte) {
	oldType := c.DB.TypeToOverwrite(to)
	c.DB.Move(from, c.DB, to)
	c.DB.Changed(from, "rename_from")
	c.DB.Changed(to, "rename_to")
	c.DB.Overwrote(to, oldType)
	c.CountAs(1)
}

func moveKey(c *engine.Call) error {
	if c.Server.Mode == engine.Cluster {
		return notInCluster("MOVE")
	}
	key := c.Args[0]
	to, err := c.ParseDB(c.Args[1])
	if err != nil {
		return err
	}
	if to.ID == c.DB.ID {
		return errSameKey
	}
	if !c.DB.Use(key) || to.Use(key) {
		c.Reply.Int(0)
		return nil
	}
	c.DB.Move(key, to, key)
	c.DB.Changed(key, "move_from")
	to.Changed(key, "move_to")
	c.CountAs(1)
	c.Reply.Int(1)
	return nil
}

func copyKey(c *engine.Call) (err error) {
	key, newKey, to, replace := c.Args[0], c.Args[1], c.DB, false
	for options := engine.Options(c.Args[2:]); options.More() && err == nil; {
		switch {
		case options.Flag("REPLACE"):
			replace = true
		case options.Valued("DB", 1):
			to, err = c.ParseDB(options.Next())
		default:
			err = engine.ErrSyntax
		}
	}
	switch {
	case err != nil:
		return err
	case to.ID == c.DB.ID && bytes.Equal(key, newKey):
		return errSameKey
	case !c.DB.Touch(key) || !replace && to.Use(newKey):
		c.Reply.Int(0)
		return nil
	}
	if item, _ := c.DB.Peek(key); item.Type() == rdb.VectorSetType {
		return engine.ErrNoModuleCopy
	}
	oldType := to.TypeToOverwrite(newKey)
	if err := c.DB.Copy(key, to, newKey); err != nil {
		return err
	}
	to.Changed(newKey, "copy_to")
	to.Overwrote(newKey, oldType)
	c.Reply.Int(1)
	return nil
}

func randomkey(c *engine.Call) error {
	key, found := c.DB.RandomKey()
	c.PropagateApart()
	c.Reply.BulkOrNull([]byte(key), found)
	return nil
}
