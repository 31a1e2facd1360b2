package commands

import (
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/hyperloglog"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
)

var hyperloglogCommands = engine.Handlers{
	"pfadd":      pfadd,
	"pfcount":    pfcount,
	"pfmerge":    pfmerge,
	"pfdebug":    pfdebug,
	"pfselftest": pfselftest,
}

// readSketch returns the HyperLogLog at key for reading, or nil if there is none.
func readSketch(db *keyspace.DB, key []byte) (hyperloglog.Sketch, error) {
	return asSketch(db.String(key))
}

func asSketch(text []byte, found bool, err error) (hyperloglog.Sketch, error) {
	if err != nil || !found {
		return nil, err
	}
	return text, hyperloglog.Sketch(text).Check()
}

// editSketch returns the HyperLogLog at key for writing in place. It may be new.
func editSketch(db *keyspace.DB, key []byte) (sketch *hyperloglog.Sketch, created bool, err error) {
	existing, err := asSketch(db.StringToReplace(key))
	if err != nil {
		return nil, false, err
	}
	buffer, err := db.EditString(key)
	if err != nil {
		return nil, false, err
	}
	if existing == nil {
		buffer.Bytes = hyperloglog.New()
	}
	return (*hyperloglog.Sketch)(&buffer.Bytes), existing == nil, nil
}

func pfadd(c *engine.Call) error {
	sketch, created, err := editSketch(c.DB, c.Args[0])
	if err != nil {
		return err
	}
	changes := 0
	if created {
		changes++
	}
	for _, element := range c.Args[1:] {
		raised, err := sketch.Add(element, c.Limits().HLLSparseMaxBytes)
		if err != nil {
			return err
		}
		if raised {
			changes++
		}
	}
	if changes > 0 {
		sketch.Invalidate()
		c.DB.Changed(c.Args[0], "pfadd")
		c.CountAs(changes)
	}
	c.Reply.Flag(changes > 0)
	return nil
}

// mergeSketches merges the HyperLogLogs at keys into union, and reports whether any is dense.
func mergeSketches(db *keyspace.DB, keys [][]byte, union *hyperloglog.Union) (dense bool, err error) {
	for _, key := range keys {
		sketch, err := readSketch(db, key)
		if err == nil && sketch != nil {
			dense = dense || sketch.Dense()
			err = union.Add(sketch)
		}
		if err != nil {
			return false, err
		}
	}
	return dense, nil
}

func pfcount(c *engine.Call) error {
	if len(c.Args) == 1 {
		return countAndCache(c, c.Args[0])
	}
	var union hyperloglog.Union
	if _, err := mergeSketches(c.DB, c.Args, &union); err != nil {
		return err
	}
	c.Reply.Int(union.Count())
	return nil
}

// countAndCache is a write when it fills the cache, which GET and the digest can see.
func countAndCache(c *engine.Call, key []byte) error {
	if _, found := c.DB.Inspect(key); !found {
		c.Reply.Int(0)
		return nil
	}
	sketch, err := asSketch(c.DB.StringToReplace(key))
	if err != nil {
		return err
	}
	if count, fresh := sketch.Cached(); fresh {
		c.Reply.Int(count)
		return nil
	}
	var registers hyperloglog.Union
	if err := registers.Add(sketch); err != nil {
		return err
	}
	writable, _, err := editSketch(c.DB, key)
	if err != nil {
		return err
	}
	count := registers.Count()
	writable.Cache(count)
	c.DB.Changed(key, "")
	c.Reply.Int(count)
	return nil
}

func pfmerge(c *engine.Call) error {
	var union hyperloglog.Union
	dense, err := mergeSketches(c.DB, c.Args, &union)
	if err != nil {
		return err
	}
	sketch, _, err := editSketch(c.DB, c.Args[0])
	if err == nil && dense {
		err = sketch.MakeDense()
	}
	if err == nil {
		err = sketch.Absorb(&union, c.Limits().HLLSparseMaxBytes)
	}
	if err != nil {
		return err
	}
	sketch.Invalidate()
	c.DB.Changed(c.Args[0], "pfadd")
	c.Reply.OK()
	return nil
}

// pfdebugSIMD answers as Redis does on a processor without vector instructions.
func pfdebugSIMD(c *engine.Call) error {
	if !engine.Is(c.Args[1], "ON") && !engine.Is(c.Args[1], "OFF") {
		return engine.Errorf("Argument must be ON or OFF")
	}
	c.Reply.Status("disabled")
	return nil
}

func pfdebug(c *engine.Call) error {
	subcommand, key := c.Args[0], c.Args[1]
	if engine.Is(subcommand, "SIMD") {
		return pfdebugSIMD(c)
	}
	if !c.DB.Use(key) {
		return engine.DataError("ERR The specified key does not exist")
	}
	sketch, _, err := editSketch(c.DB, key)
	if err != nil {
		return err
	}
	wasDense := sketch.Dense()
	switch {
	case engine.Is(subcommand, "ENCODING") && wasDense:
		c.Reply.Status("dense")
		return nil
	case engine.Is(subcommand, "ENCODING"):
		c.Reply.Status("sparse")
		return nil
	case engine.Is(subcommand, "DECODE") && wasDense:
		return engine.DataError("ERR HLL encoding is not sparse")
	case engine.Is(subcommand, "DECODE"):
		c.Reply.Text(sketch.Describe())
		return nil
	case !engine.Is(subcommand, "TODENSE") && !engine.Is(subcommand, "GETREG"):
		return engine.Errorf("Unknown PFDEBUG subcommand '%s'", subcommand)
	}

	if err := sketch.MakeDense(); err != nil {
		return err
	}
	if !wasDense {
		c.DB.Updated(key, "")
	}
	if engine.Is(subcommand, "TODENSE") {
		c.Reply.Flag(!wasDense)
		return nil
	}
	var registers hyperloglog.Union
	err = registers.Add(*sketch)
	ranks := registers.Ranks()
	c.Reply.Array(len(ranks))
	for _, rank := range ranks {
		c.Reply.Int(int64(rank))
	}
	return err
}

func pfselftest(c *engine.Call) error {
	if err := hyperloglog.SelfTest(); err != nil {
		return engine.Error("TESTFAILED " + err.Error())
	}
	c.Reply.OK()
	return nil
}
