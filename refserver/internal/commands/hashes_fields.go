package commands

import (
	"math"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/value"
)

// This file reads the arguments of the commands that take FIELDS. Redis has three grammars for them.

// parseFieldList reads arguments that are only FIELDS, a count and the names.
func parseFieldList(options engine.Options) (names [][]byte, err error) {
	if !options.Flag("FIELDS") {
		return nil, engine.Error("ERR Mandatory argument FIELDS is missing or not at the right position")
	}
	count, err := engine.IntAtLeast(options.Next(), 1, "ERR Number of fields must be a positive integer")
	if err == nil && count != int64(len(options)) {
		err = engine.Error("ERR The `numfields` parameter must match the number of arguments")
	}
	return options, err
}

const (
	errFieldsTwice = engine.Error("ERR FIELDS keyword specified multiple times")
	errNoFields    = engine.Error("ERR missing FIELDS argument")
)

// takeFields takes a count, and so many fields of width words each.
func takeFields(options *engine.Options, width int64, badCount engine.Error) (words [][]byte, err error) {
	count, err := engine.IntBetween(options.Next(), 1, math.MaxInt32)
	if err != nil {
		return nil, badCount
	}
	if count*width > int64(len(*options)) {
		return nil, engine.Error("ERR wrong number of arguments")
	}
	words, *options = (*options)[:count*width], (*options)[count*width:]
	return words, nil
}

func errUnknownArgument(arg []byte) error {
	return engine.Errorf("unknown argument: %s", arg)
}

// fieldDeadline reads an amount as a field's deadline.
func (u *timeUnit) fieldDeadline(c *engine.Call, arg []byte) (int64, error) {
	if amount, err := engine.Int(arg); err == nil && amount < 0 {
		return 0, engine.Error("ERR invalid expire time, must be >= 0")
	}
	deadline, err := u.deadline(c, arg, 0)
	// Valkey has no such limit, so its logs and streams may go beyond.
	if deadline > value.MaxFieldDeadline && !c.Replayed() {
		return 0, errInvalidExpiry(c)
	}
	// Zero would stand for none.
	return min(max(deadline, 1), value.MaxFieldDeadline), err
}

// parseConditionalFields reads what follows the time in HEXPIRE: a condition and the fields, in any order.
func parseConditionalFields(options engine.Options) (when expireCondition, names [][]byte, err error) {
	for options.More() && err == nil {
		switch {
		case when.take(&options):
		case !options.Flag("FIELDS"):
			err = errUnknownArgument(options.Next())
		case names != nil:
			err = errFieldsTwice
		case len(options) < 2:
			err = engine.Error("ERR FIELDS requires at least numfields and one field argument")
		default:
			names, err = takeFields(&options, 1, "ERR Parameter `numFields` should be greater than 0")
		}
	}
	switch {
	case err != nil:
	case names == nil:
		err = errNoFields
	case when.none && when.some, when.later && when.sooner, (when.none || when.some) && (when.later || when.sooner):
		err = engine.Error("ERR Multiple condition flags specified")
	}
	return when, names, err
}

// fieldOptions are the arguments of HGETEX or HSETEX.
type fieldOptions struct {
	// words are the names, and for HSETEX a value after each.
	words [][]byte
	// deadline is zero unless a time is given.
	deadline int64
	// timeless is PERSIST for HGETEX, and KEEPTTL for HSETEX.
	timeless               bool
	ifAllExist, ifNoneDoes bool
}

func parseFieldOptions(c *engine.Call, withValues bool) (o fieldOptions, err error) {
	timeless, width := "PERSIST", int64(1)
	if withValues {
		timeless, width = "KEEPTTL", 2
	}
	for options := engine.Options(c.Args[1:]); options.More() && err == nil; {
		word := options.Next()
		switch unit := unitNamed(word); {
		case engine.Is(word, "FIELDS") && o.words != nil:
			err = errFieldsTwice
		case engine.Is(word, "FIELDS") && !options.More():
			err = c.ArityError()
		case engine.Is(word, "FIELDS"):
			o.words, err = takeFields(&options, width, "ERR invalid number of fields")
		case withValues && (engine.Is(word, "FXX") || engine.Is(word, "FNX")):
			if o.ifAllExist || o.ifNoneDoes {
				err = engine.Error("ERR Only one of FXX or FNX arguments can be specified")
			}
			o.ifAllExist, o.ifNoneDoes = engine.Is(word, "FXX"), engine.Is(word, "FNX")
		case unit == nil && !engine.Is(word, timeless):
			err = errUnknownArgument(word)
		case o.deadline != 0 || o.timeless:
			err = engine.Errorf("Only one of EX, PX, EXAT, PXAT or %s arguments can be specified", timeless)
		case unit == nil:
			o.timeless = true
		case !options.More():
			err = engine.Error("ERR missing expire time")
		default:
			o.deadline, err = unit.fieldDeadline(c, options.Next())
		}
	}
	if err == nil && o.words == nil {
		err = errNoFields
	}
	return o, err
}

// unitNamed returns nil for a word that is none of EX, PX, EXAT and PXAT.
func unitNamed(word []byte) *timeUnit {
	for _, unit := range timeUnits {
		if engine.Is(word, unit.option) {
			return unit
		}
	}
	return nil
}
