package commands

import (
	"math"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

var streamReleaseCommands = engine.Handlers{"xnack": xnack}

// release is the request of XNACK.
type release struct {
	ids [][]byte
	// deliveries, unless negative, replaces the count of deliveries.
	deliveries int64
	// silent takes the last delivery off that count.
	silent, force bool
}

func parseRelease(options engine.Options) (r release, err error) {
	r.deliveries = -1
	switch {
	case options.Flag("SILENT"):
		r.silent = true
	case options.Flag("FATAL"):
		r.deliveries = math.MaxInt64
	case !options.Flag("FAIL"):
		return r, engine.Errorf("mode must be SILENT, FAIL, or FATAL")
	}
	for options.More() && err == nil {
		switch {
		case options.Valued("IDS", 1):
			r.ids, err = takeReleasedIDs(&options)
		case options.Flag("FORCE"):
			r.force = true
		case options.Valued("RETRYCOUNT", 1):
			if r.deliveries, err = engine.Int(options.Next()); r.deliveries < 0 {
				err = engine.Errorf("Invalid RETRYCOUNT value, must be >= 0")
			}
		default:
			err = engine.Errorf("Unrecognized XNACK option '%s'", options.Next())
		}
	}
	if err == nil && r.ids == nil {
		err = engine.Errorf("syntax error, expected IDS keyword")
	}
	return r, err
}

func takeReleasedIDs(options *engine.Options) (ids [][]byte, err error) {
	count, err := engine.Int32(options.Next())
	switch {
	case err != nil || count < 1:
		return nil, engine.Errorf("numids must be a positive integer")
	case count > len(*options):
		return nil, engine.Errorf("number of IDs doesn't match numids")
	}
	ids, *options = (*options)[:count], (*options)[count:]
	return ids, nil
}

// xnack takes pending entries from their consumers, so that any other can claim them at once.
func xnack(c *engine.Call) error {
	key := c.Args[0]
	stream, err := keyspace.Edit[*value.Stream](c.DB, key)
	if err != nil {
		return err
	}
	group := stream.Group(c.Args[1])
	if group == nil {
		return errNoKeyOrGroup(key, c.Args[1])
	}
	r, err := parseRelease(c.Args[2:])
	if err != nil {
		return err
	}
	released, err := countIDs(r.ids, func(id value.StreamID) bool {
		p, pending := group.Pending(id)
		if !pending && (!r.force || !stream.Has(id)) {
			return false
		}
		if r.deliveries >= 0 {
			p.Deliveries = r.deliveries
		} else if r.silent && p.Deliveries != 0 {
			p.Deliveries--
		}
		group.SetPending(value.Pending{ID: id, Released: true, Deliveries: p.Deliveries})
		return true
	})
	if err != nil {
		return err
	}
	if released > 0 {
		c.DB.Updated(key, "")
		c.CountAs(released)
		c.Server.Blocking.MarkReady(c.DB, key)
	}
	c.Reply.Count(released)
	return nil
}
