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
	sketch, changed, err := editSketch(c.DB, c.Args[0])
	if err != nil {
		return err
	}
	for _, element := range c.Args[1:] {
		raised, err := sketch.Add(element, c.Limits().HLLSparseMaxBytes)
		if err != nil {
			return err
		}
		changed = changed || raised
	}
	if changed {
		sketch.Invalidate()
		c.DB.Changed(c.Args[0], "pfadd")
	}
	c.Reply.Flag(changed)
	return nil
}

// mergeSketches merges the HyperLogLogs at keys into union, and reports whether any is dense.
func mergeSketches(db *keyspace.DB, keys [][]byte, union *hyperloglog.Registers) (dense bool, err error) {
	for _, key := range keys {
		sketch, err := readSketch(db, key)
		if err == nil && sketch != nil {
			dense = dense || sketch.Dense()
			err = sketch.MergeInto(union)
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
	var union hyperloglog.Registers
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
	var registers hyperloglog.Registers
	if err := sketch.MergeInto(&registers); err != nil {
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
	var union hyperloglog.Registers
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

func pfdebug(c *engine.Call) error {
	subcommand, key := c.Args[0], c.Args[1]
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
	var registers hyperloglog.Registers
	c.Reply.Array(len(registers))
	err = sketch.MergeInto(&registers)
	for _, rank := range registers {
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
