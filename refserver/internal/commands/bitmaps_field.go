package commands

import (
	"bytes"
	"math"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/bitmap"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

var bitmapFieldCommands = engine.Handlers{"bitfield": bitfield, "bitfield_ro": bitfield}

// fieldAction is one of BITFIELD's subcommands.
type fieldAction int

const (
	fieldGet fieldAction = iota
	fieldSet
	fieldIncrement
)

// fieldStep is one subcommand with its arguments.
type fieldStep struct {
	action   fieldAction
	field    bitmap.Field
	operand  int64
	overflow bitmap.Overflow
}

func bitfield(c *engine.Call) error {
	steps, err := parseFieldSteps(c)
	if err != nil {
		return err
	}
	var writtenBits int64
	for _, step := range steps {
		if step.action != fieldGet {
			writtenBits = max(writtenBits, step.field.Offset+step.field.Width)
		}
	}
	var data []byte
	var grown bool
	switch {
	case writtenBits == 0:
		data, _, err = c.DB.String(c.Args[0])
	case !c.Command.Writes():
		err = engine.Errorf("BITFIELD_RO only supports the GET subcommand")
	case writtenBits > 8*math.MaxUint32:
		err = c.CheckStringLength(writtenBits / 8)
	default:
		data, grown, err = editBits(c, writtenBits)
	}
	if err != nil {
		return err
	}

	changes := 0
	c.Reply.Array(len(steps))
	for _, step := range steps {
		old := step.field.Get(data)
		if step.action == fieldGet {
			c.Reply.Int(old)
			continue
		}
		stored, reply, fits := step.outcome(old)
		if fits {
			step.field.Set(data, stored)
		}
		if fits && (grown || stored != old) {
			changes++
		}
		replyIfKnown(c.Reply, reply, fits)
	}
	if changes > 0 {
		c.DB.Changed(c.Args[0], "setbit")
		c.CountAs(changes)
	} else if grown {
		c.DB.Updated(c.Args[0], "") // Every write overflowed, but the padding stays.
	}
	return nil
}

// outcome returns what a write stores in place of old, and what it replies.
func (step fieldStep) outcome(old int64) (stored, reply int64, fits bool) {
	if step.action == fieldSet {
		stored, fits = step.field.Add(step.operand, 0, step.overflow)
		return stored, old, fits
	}
	stored, fits = step.field.Add(old, step.operand, step.overflow)
	return stored, stored, fits
}

func parseFieldSteps(c *engine.Call) (steps []fieldStep, err error) {
	var step fieldStep // Its overflow carries over from one to the next.
	for options := engine.Options(c.Args[1:]); options.More() && err == nil; {
		switch {
		case options.Valued("OVERFLOW", 1):
			step.overflow, err = parseOverflow(options.Next())
			continue
		case options.Valued("GET", 2):
			step.action = fieldGet
		case options.Valued("SET", 3):
			step.action = fieldSet
		case options.Valued("INCRBY", 3):
			step.action = fieldIncrement
		default:
			return nil, engine.ErrSyntax
		}
		if step.field, err = parseBitField(c, options.Next(), options.Next()); err == nil && step.action != fieldGet {
			step.operand, err = engine.Int(options.Next())
		}
		steps = append(steps, step)
	}
	return steps, err
}

func parseOverflow(arg []byte) (bitmap.Overflow, error) {
	switch {
	case engine.Is(arg, "WRAP"):
		return bitmap.Wrap, nil
	case engine.Is(arg, "SAT"):
		return bitmap.Saturate, nil
	case engine.Is(arg, "FAIL"):
		return bitmap.Fail, nil
	}
	return bitmap.Wrap, engine.Errorf("Invalid OVERFLOW type specified")
}

// parseBitField reads a type such as u8, and an offset in bits or, after "#", in fields.
func parseBitField(c *engine.Call, kind, offset []byte) (field bitmap.Field, err error) {
	field.Signed = bytes.HasPrefix(kind, []byte("i"))
	if field.Signed || bytes.HasPrefix(kind, []byte("u")) {
		field.Width, _ = resp.ParseInt(kind[1:])
	}
	if field.Width < 1 || field.Width > 64 || field.Width == 64 && !field.Signed {
		return field, engine.Errorf("Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but i64 is.")
	}
	if index, inFields := bytes.CutPrefix(offset, []byte("#")); inFields {
		field.Offset, err = parseBitOffset(c, index, field.Width)
	} else {
		field.Offset, err = parseBitOffset(c, offset, 1)
	}
	return field, err
}
