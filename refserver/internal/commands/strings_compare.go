package commands

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"

	"github.com/zeebo/xxh3"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

var stringCompareCommands = engine.Handlers{"delex": delex, "digest": digestString}

// comparison is one of the ways in which SET and DELEX can test a key's string.
type comparison struct {
	option            string
	byDigest, negated bool
}

var comparisons = []*comparison{
	{option: "IFEQ"},
	{option: "IFNE", negated: true},
	{option: "IFDEQ", byDigest: true},
	{option: "IFDNE", byDigest: true, negated: true},
}

// condition is a comparison with its operand. The zero value is no condition.
type condition struct {
	*comparison
	operand []byte
}

// parse takes the next option if it is a comparison, and no other than an earlier one.
func (cond *condition) parse(options *engine.Options) bool {
	for _, next := range comparisons {
		if (cond.comparison == nil || cond.comparison == next) && options.Valued(next.option, 1) {
			*cond = condition{next, options.Next()}
			return true
		}
	}
	return false
}

func (cond condition) isMetBy(text []byte) (bool, error) {
	if !cond.byDigest {
		return bytes.Equal(text, cond.operand) != cond.negated, nil
	}
	digest := hexDigest(text)
	if len(cond.operand) != len(digest) {
		return false, engine.Errorf("must be exactly %d hexadecimal characters", len(digest))
	}
	return engine.Is(cond.operand, string(digest[:])) != cond.negated, nil
}

func hexDigest(text []byte) (digits [16]byte) {
	var sum [8]byte
	binary.BigEndian.PutUint64(sum[:], xxh3.Hash(text))
	hex.Encode(digits[:], sum[:])
	return digits
}

func digestString(c *engine.Call) error {
	text, found, err := c.DB.String(c.Args[0])
	if err != nil {
		return err
	}
	digest := hexDigest(text)
	c.Reply.BulkOrNull(digest[:], found)
	return nil
}

func delex(c *engine.Call) error {
	deletes, err := delexAllows(c)
	if err != nil {
		return err
	}
	c.Reply.Flag(deletes && deleteAndLog(c, c.Args[0]))
	return nil
}

// delexAllows looks at the key before the condition's name, as Redis does.
func delexAllows(c *engine.Call) (bool, error) {
	options := engine.Options(c.Args[1:])
	if !options.More() {
		return true, nil
	}
	if len(options) != 2 {
		return false, c.ArityError()
	}
	text, found, err := c.DB.String(c.Args[0])
	var cond condition
	switch {
	case err != nil:
		return false, engine.DataError("ERR Key should be of string type if conditions are specified")
	case !found:
		return false, nil
	case !cond.parse(&options):
		return false, engine.Errorf("Invalid condition. Use IFEQ, IFNE, IFDEQ, or IFDNE")
	}
	return cond.isMetBy(text)
}
