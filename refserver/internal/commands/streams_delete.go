package commands

import (
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var streamDeleteCommands = engine.Handlers{"xdel": editing(xdel), "xdelex": xdelex, "xackdel": xackdel}

func xdel(c *engine.Call, stream *value.Stream) error {
	if stream == nil {
		c.Reply.Int(0)
		return nil
	}
	deleted, err := countIDs(c.Args[1:], stream.Delete)
	if err != nil {
		return err
	}
	if deleted > 0 {
		c.DB.Changed(c.Args[0], "xdel")
		c.CountAs(deleted)
	}
	c.Reply.Count(deleted)
	return nil
}

// referencePolicy says what becomes of an entry that is to be deleted while a group still needs it.
// It is empty unless given, which means KEEPREF.
type referencePolicy string

const (
	keepReferences   referencePolicy = "KEEPREF"
	deleteReferences referencePolicy = "DELREF"
	onlyAcknowledged referencePolicy = "ACKED"
)

// parse takes the next option if it is a policy, and the first.
func (p *referencePolicy) parse(options *engine.Options) bool {
	for _, policy := range [...]referencePolicy{keepReferences, deleteReferences, onlyAcknowledged} {
		if *p == "" && options.Flag(string(policy)) {
			*p = policy
			return true
		}
	}
	return false
}

func (p referencePolicy) heedsGroups() bool { return p == deleteReferences || p == onlyAcknowledged }

// clear makes way for the deletion of an entry from the stream at the first argument, or returns false.
func (p referencePolicy) clear(c *engine.Call, stream *value.Stream, id value.StreamID) bool {
	if p == deleteReferences {
		for group := range stream.Groups() {
			groupWriter{group, c, c.Args[0], stream}.forget(id)
		}
	}
	return p != onlyAcknowledged || !stream.IsReferenced(id)
}

// deletion is the request of XDELEX or XACKDEL.
type deletion struct {
	policy referencePolicy
	ids    [][]byte
}

// What XDELEX and XACKDEL answer for each ID.
const (
	entryNotFound   = -1
	entryDeleted    = 1
	entryReferenced = 2
)

func parseDeletion(options engine.Options) (d deletion, err error) {
	for options.More() && err == nil {
		switch {
		case options.Valued("IDS", 1):
			var count int64
			count, err = engine.IntAtLeast(options.Next(), 1, "ERR Number of IDs must be a positive integer")
			if count > int64(len(options)) {
				return d, engine.Errorf("The `numids` parameter must match the number of arguments")
			}
			d.ids, options = options[:count], options[count:]
		case !d.policy.parse(&options):
			err = engine.ErrSyntax
		}
	}
	if err == nil && d.ids == nil {
		err = engine.Errorf("IDS option is required")
	}
	return d, err
}

// replyNoneFound does not check the IDs, as Redis does not.
func (d deletion) replyNoneFound(r *engine.Reply) {
	r.Array(len(d.ids))
	for range d.ids {
		r.Int(entryNotFound)
	}
}

// run deletes the entries that the policy allows, and logs that as XDEL. With a group, it first
// acknowledges each entry there, and passes over those that were not pending.
func (d deletion) run(c *engine.Call, g groupWriter) error {
	ids, err := parseIDs(d.ids)
	if err != nil {
		return err
	}
	logged, unacknowledged := [][]byte{g.key}, 0
	c.Reply.Array(len(ids))
	for i, id := range ids {
		switch {
		case g.Group != nil && !g.forget(id):
			unacknowledged++
			c.Reply.Int(entryNotFound)
		case !d.policy.clear(c, g.stream, id):
			c.Reply.Int(entryReferenced)
		case g.stream.Delete(id):
			logged = append(logged, d.ids[i])
			c.Reply.Int(entryDeleted)
		case g.Group != nil:
			c.Reply.Int(entryDeleted)
		default:
			c.Reply.Int(entryNotFound)
		}
	}
	if len(logged) > 1 {
		c.DB.Changed(g.key, "xdel")
		c.PropagateAs("XDEL", logged...)
		c.CountAs(len(logged) - 1)
	}
	if g.Group != nil {
		c.CountAs(len(ids) - unacknowledged)
	}
	return nil
}

func xdelex(c *engine.Call) error {
	stream, err := keyspace.Edit[*value.Stream](c.DB, c.Args[0])
	if err != nil {
		return err
	}
	d, err := parseDeletion(c.Args[1:])
	if err != nil {
		return err
	}
	if stream == nil {
		d.replyNoneFound(c.Reply)
		return nil
	}
	return d.run(c, groupWriter{c: c, key: c.Args[0], stream: stream})
}

func xackdel(c *engine.Call) error {
	g, err := openGroup(c, c.Args[0], c.Args[1])
	if err != nil {
		return err
	}
	d, err := parseDeletion(c.Args[2:])
	if err != nil {
		return err
	}
	if g.Group == nil {
		d.replyNoneFound(c.Reply)
		return nil
	}
	return d.run(c, g)
}
