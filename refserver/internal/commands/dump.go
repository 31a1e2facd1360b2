package commands

import (
	"errors"
	"math"
	"slices"
	"time"

	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/rdbvalue"
)

var dumpCommands = engine.Handlers{"dump": dump, "restore": restore, "restore-asking": restore}

// readPayload returns the value at key as DUMP spells it, and its deadline.
func readPayload(db *keyspace.DB, key []byte) (payload []byte, deadline int64, err error) {
	if !db.Touch(key) {
		return nil, keyspace.NoDeadline, nil
	}
	item, _ := db.Peek(key)
	stored, err := rdbvalue.Encode(item)
	if err == nil {
		payload, err = rdb.Dump(stored)
	}
	return payload, item.Deadline, err
}

func dump(c *engine.Call) error {
	payload, _, err := readPayload(c.DB, c.Args[0])
	if err != nil {
		return err
	}
	c.Reply.BulkOrNull(payload, payload != nil)
	return nil
}

// restoration is the options of RESTORE. The numbers are negative unless given.
type restoration struct {
	replace, absolute      bool
	idleSeconds, frequency int64
}

func parseRestoration(options engine.Options) (r restoration, err error) {
	r.idleSeconds, r.frequency = -1, -1
	for options.More() && err == nil {
		switch {
		case options.Flag("REPLACE"):
			r.replace = true
		case options.Flag("ABSTTL"):
			r.absolute = true
		case r.frequency < 0 && options.Valued("IDLETIME", 1):
			if r.idleSeconds, err = engine.Int(options.Next()); r.idleSeconds < 0 {
				err = engine.Errorf("Invalid IDLETIME value, must be >= 0")
			}
		case r.idleSeconds < 0 && options.Valued("FREQ", 1):
			if r.frequency, err = engine.Int(options.Next()); err == nil && (r.frequency < 0 || r.frequency > math.MaxUint8) {
				err = engine.Errorf("Invalid FREQ value, must be >= 0 and <= 255")
			}
		default:
			err = engine.ErrSyntax
		}
	}
	return r, err
}

func restore(c *engine.Call) error {
	key := c.Args[0]
	options, err := parseRestoration(c.Args[3:])
	if err != nil {
		return err
	}
	if !options.replace && c.DB.Use(key) {
		return engine.Error("BUSYKEY Target key name already exists.")
	}
	ttl, err := engine.Int(c.Args[1])
	if err != nil {
		return err
	}
	if ttl < 0 {
		return engine.Errorf("Invalid TTL value, must be >= 0")
	}
	c.Server.Stats.PayloadsChecked++
	item, err := parsePayload(c, c.Args[2])
	if err != nil {
		return err
	}

	if ttl > 0 {
		item.Deadline = ttl
	}
	relative := ttl > 0 && !options.absolute
	if relative {
		item.Deadline = min(ttl, math.MaxInt64-c.Now()) + c.Now()
	}
	if ttl > 0 && c.DB.Passed(item.Deadline) {
		if foreign, isForeign := item.Value.(keyspace.Foreign); isForeign {
			foreign.Free()
		}
		if c.DB.Delete(key) {
			c.PropagateAs("DEL", key)
		}
		c.Reply.OK()
		return nil
	}
	options.store(c.DB, key, item)
	if relative {
		c.PropagateAs("RESTORE", slices.Concat([][]byte{key, engine.IntArg(item.Deadline)}, c.Args[2:], [][]byte{[]byte("ABSTTL")})...)
	}
	c.Reply.OK()
	return nil
}

func parsePayload(c *engine.Call, payload []byte) (keyspace.Item, error) {
	newest := rdb.LatestVersion
	if c.Replayed() {
		newest = rdb.Valkey91.Header().Version // Valkey's logs and streams have its own payloads.
	}
	stored, err := rdb.RestorePacked(payload, newest)
	if errors.Is(err, rdb.ErrPayloadFooter) {
		return keyspace.Item{}, engine.Errorf("DUMP payload version or checksum are wrong")
	}
	var item keyspace.Item
	if err == nil {
		item, err = rdbvalue.Decode(rdb.Entry{DB: c.DB.ID, Key: c.Args[0], Value: stored}, c.Limits(), c.Server.Modules)
	}
	if err != nil {
		return item, engine.Errorf("Bad data format")
	}
	return item, nil
}

func (r restoration) store(db *keyspace.DB, key []byte, item keyspace.Item) {
	oldType := db.TypeToOverwrite(key)
	db.Remove(key)
	db.Restore(key, item)
	db.Changed(key, "restore") // Under an LRM policy this sets the idle time, so the options follow it.
	db.Overwrote(key, oldType)
	if r.idleSeconds >= 0 {
		db.SetIdle(key, time.Duration(min(r.idleSeconds, math.MaxInt32))*time.Second)
	}
	if r.frequency >= 0 {
		db.SetFrequency(key, uint8(r.frequency))
	}
}
