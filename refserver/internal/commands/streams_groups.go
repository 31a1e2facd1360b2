package commands

import (
	"errors"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var streamGroupsCommands = engine.Handlers{
	"xgroup|create":         xgroupCreate,
	"xgroup|setid":          xgroupSetID,
	"xgroup|destroy":        xgroupDestroy,
	"xgroup|createconsumer": xgroupCreateConsumer,
	"xgroup|delconsumer":    xgroupDelConsumer,
	"xgroup|help": engine.Help(
		"CREATE key group id|$ [MKSTREAM] [ENTRIESREAD n]: add a group that reads on from id, or from the end",
		"SETID key group id|$ [ENTRIESREAD n]: move a group to another position",
		"DESTROY key group: remove a group with its consumers and pending entries",
		"CREATECONSUMER key group consumer: add a consumer to a group",
		"DELCONSUMER key group consumer: remove a consumer and forget its pending entries",
	),
}

// groupOptions are those of XGROUP CREATE and XGROUP SETID.
type groupOptions struct {
	makeStream  bool
	entriesRead int64
}

func parseGroupOptions(c *engine.Call, creating bool) (o groupOptions, err error) {
	o.entriesRead = value.Unknown
	for options := engine.Options(c.Args[3:]); options.More() && err == nil; {
		switch {
		case creating && options.Flag("MKSTREAM"):
			o.makeStream = true
		case options.Valued("ENTRIESREAD", 1):
			if o.entriesRead, err = engine.Int(options.Next()); o.entriesRead < value.Unknown {
				err = engine.Errorf("value for ENTRIESREAD must be positive or -1")
			}
		default:
			err = c.SubcommandError()
		}
	}
	return o, err
}

const errNoStream = engine.DataError("ERR The XGROUP subcommand requires the key to exist. Note that for CREATE you may" +
	" want to use the MKSTREAM option to create an empty stream automatically.")

// editStream returns the stream that XGROUP works on, and the group if it has it.
func editStream(c *engine.Call) (*value.Stream, *value.Group, error) {
	stream, err := keyspace.Edit[*value.Stream](c.DB, c.Args[0])
	if err == nil && stream == nil {
		err = errNoStream
	}
	return stream, stream.Group(c.Args[1]), err
}

// editGroup is editStream, and needs the group to exist.
func editGroup(c *engine.Call) (*value.Stream, *value.Group, error) {
	stream, group, err := editStream(c)
	if err == nil && group == nil {
		err = errNoGroup(c.Args[0], c.Args[1])
	}
	return stream, group, err
}

func xgroupCreate(c *engine.Call) error {
	const mostArgs = 6
	options, err := parseGroupOptions(c, true)
	if err != nil {
		return err
	}
	stream, existing, err := editStream(c)
	missing := errors.Is(err, errNoStream) && options.makeStream
	if missing {
		stream = value.NewStream(c.Limits())
	} else if err != nil {
		return err
	}
	if len(c.Args) > mostArgs {
		return c.SubcommandError()
	}
	key, id := c.Args[0], stream.LastID
	if string(c.Args[2]) != "$" {
		if id, err = parseID(c.Args[2]); err != nil {
			return err
		}
	}
	if existing != nil {
		return engine.Error("BUSYGROUP Consumer Group name already exists")
	}
	stream.AddGroup(c.Args[1], id, min(options.entriesRead, stream.EntriesAdded))
	if missing {
		c.DB.Put(key, stream, "xgroup-create")
	} else {
		c.DB.Updated(key, "xgroup-create")
	}
	c.Reply.OK()
	return nil
}

func xgroupSetID(c *engine.Call) error {
	const mostArgs = 5
	options, err := parseGroupOptions(c, false)
	if err != nil {
		return err
	}
	stream, group, err := editGroup(c)
	if err != nil {
		return err
	}
	if len(c.Args) > mostArgs {
		return c.SubcommandError()
	}
	id := stream.LastID
	if string(c.Args[2]) != "$" {
		if id, err = parseIDOrEnd(c.Args[2], 0); err != nil {
			return err
		}
	}
	group.LastID, group.EntriesRead = id, min(options.entriesRead, stream.EntriesAdded)
	c.DB.Updated(c.Args[0], "xgroup-setid")
	c.Reply.OK()
	return nil
}

func xgroupDestroy(c *engine.Call) error {
	stream, group, err := editStream(c)
	if err != nil {
		return err
	}
	if group != nil {
		stream.RemoveGroup(group)
		c.DB.Updated(c.Args[0], "xgroup-destroy")
		c.Server.Blocking.MarkReady(c.DB, c.Args[0]) // Its blocked consumers get an error.
	}
	c.Reply.Flag(group != nil)
	return nil
}

func xgroupCreateConsumer(c *engine.Call) error {
	_, group, err := editGroup(c)
	if err != nil {
		return err
	}
	isNew := group.Consumer(c.Args[2]) == nil
	if isNew {
		group.AddConsumer(c.Args[2], c.Now())
		c.DB.Updated(c.Args[0], "xgroup-createconsumer")
	}
	c.Reply.Flag(isNew)
	return nil
}

func xgroupDelConsumer(c *engine.Call) error {
	_, group, err := editGroup(c)
	if err != nil {
		return err
	}
	consumer := group.Consumer(c.Args[2])
	if consumer == nil {
		c.Reply.Int(0)
		return nil
	}
	pending := consumer.PendingCount()
	group.RemoveConsumer(consumer)
	c.DB.Updated(c.Args[0], "xgroup-delconsumer")
	c.Reply.Count(pending)
	return nil
}
