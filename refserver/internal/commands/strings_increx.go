package commands

import (
	"math"
	"strconv"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/keyspace"
	"github.com/respgauge/respgauge/refserver/internal/number"
)

// increment is the options of INCREX.
type increment struct {
	// At most one of these is set.
	byInt, byFloat bool
	intStep        int64
	floatStep      number.Extended
	// bounds are LBOUND and UBOUND, which are read once the step's type is known.
	bounds   [2]bound
	saturate bool

	life lifetime
	// onlyFirstExpiry is ENX.
	onlyFirstExpiry bool
}

type bound struct {
	given bool
	text  []byte
}

var boundNames = [2]string{"LBOUND", "UBOUND"}

const errCrossedBounds = engine.Error("ERR LBOUND can't be greater than UBOUND")

func parseIncrement(options engine.Options) (inc increment, err error) {
	inc.intStep = 1
	for options.More() && err == nil {
		hasStep, hasLife := inc.byInt || inc.byFloat, inc.life.unit != nil || inc.life.keyword
		switch {
		case !hasStep && options.Valued("BYINT", 1):
			inc.byInt = true
			inc.intStep, err = parseNamedInt(options.Next(), "Increment")
		case !hasStep && options.Valued("BYFLOAT", 1):
			inc.byFloat = true
			if inc.floatStep, err = parseNamedFloat(options.Next(), "Increment"); err == nil && !inc.floatStep.Finite() {
				err = engine.Errorf("BYFLOAT increment cannot be Infinity")
			}
		case !inc.bounds[0].given && options.Valued("LBOUND", 1):
			inc.bounds[0] = bound{true, options.Next()}
		case !inc.bounds[1].given && options.Valued("UBOUND", 1):
			inc.bounds[1] = bound{true, options.Next()}
		case !inc.saturate && options.Flag("SATURATE"):
			inc.saturate = true
		case !inc.onlyFirstExpiry && options.Flag("ENX"):
			inc.onlyFirstExpiry = true
		case hasLife || !inc.life.parse(&options, "PERSIST"):
			err = engine.ErrSyntax
		}
		if err == nil && inc.onlyFirstExpiry && inc.life.keyword {
			err = engine.ErrSyntax
		}
	}
	return inc, err
}

func parseNamedInt(arg []byte, name string) (int64, error) {
	n, valid := resp.ParseInt(arg)
	if !valid {
		return 0, engine.Errorf("%s is not an integer or out of range", name)
	}
	return n, nil
}

func parseNamedFloat(arg []byte, name string) (number.Extended, error) {
	x, valid := number.ParseExtended(arg)
	if !valid {
		return x, engine.Errorf("%s is not a valid float", name)
	}
	return x, nil
}

// parseBounds returns the bounds that were given, and else the limits of the type.
func parseBounds[N int64 | number.Extended](given [2]bound, limits [2]N, parse func([]byte, string) (N, error)) (low, high N, err error) {
	for i := range given {
		if given[i].given && err == nil {
			limits[i], err = parse(given[i].text, boundNames[i])
		}
	}
	return limits[0], limits[1], err
}

func increx(c *engine.Call) error {
	inc, err := parseIncrement(c.Args[1:])
	switch {
	case err != nil:
		return err
	case inc.byFloat:
		return inc.addFloat(c)
	}
	return inc.addInt(c)
}

func (inc *increment) addInt(c *engine.Call) error {
	low, high, err := parseBounds(inc.bounds, [2]int64{math.MinInt64, math.MaxInt64}, parseNamedInt)
	if err != nil {
		return err
	}
	if low > high {
		return errCrossedBounds
	}
	deadline, err := inc.deadline(c)
	if err != nil {
		return err
	}
	old, err := intToReplace(c, c.Args[0])
	if err != nil {
		return err
	}
	sum, fits := addInts(old, inc.intStep)
	refused := !inc.saturate && (!fits || sum < low || sum > high)
	switch {
	case refused:
		sum = old
	case fits:
		sum = min(max(sum, low), high)
	case inc.intStep > 0:
		sum = high
	default:
		sum = low
	}
	applied := sum - old
	if (applied < 0) != (sum < old) {
		return engine.DataError("ERR applied increment would overflow")
	}
	if !refused {
		inc.store(c, strconv.AppendInt(nil, sum, 10), deadline)
	}
	c.Reply.Array(2)
	c.Reply.Int(sum)
	c.Reply.Int(applied)
	return nil
}

func (inc *increment) addFloat(c *engine.Call) error {
	greatest := number.MaxExtended()
	low, high, err := parseBounds(inc.bounds, [2]number.Extended{greatest.Neg(), greatest}, parseNamedFloat)
	if err != nil {
		return err
	}
	if high.Less(low) {
		return errCrossedBounds
	}
	deadline, err := inc.deadline(c)
	if err != nil {
		return err
	}
	old, err := floatToReplace(c, c.Args[0])
	if err != nil {
		return err
	}
	if !old.Finite() {
		return engine.DataError("ERR value cannot be Infinity")
	}
	sum, fits := old.Add(inc.floatStep)
	refused := !inc.saturate && (!fits || sum.Less(low) || high.Less(sum))
	switch {
	case refused:
		sum = old
	case fits && high.Less(sum), !fits && old.Less(sum):
		sum = high
	case !fits || sum.Less(low):
		sum = low
	}
	applied, fits := sum.Add(old.Neg())
	if !fits {
		return engine.DataError("ERR applied increment would be Infinity")
	}
	text := sum.Append(nil)
	if !refused {
		inc.store(c, text, deadline)
	}
	c.Reply.Array(2)
	c.Reply.Digits(resp.Double, text)
	c.Reply.Digits(resp.Double, applied.Append(nil))
	return nil
}

func (inc *increment) deadline(c *engine.Call) (int64, error) {
	switch {
	case inc.life.unit != nil:
		return inc.life.unit.positiveDeadline(c, inc.life.amount)
	case inc.onlyFirstExpiry:
		return 0, engine.Errorf("ENX flag requires an expiration")
	case inc.life.keyword:
		return keyspace.NoDeadline, nil
	}
	return keyspace.KeepDeadline, nil
}

func (inc *increment) store(c *engine.Call, text []byte, deadline int64) {
	key := c.Args[0]
	hadDeadline := deadline != keyspace.KeepDeadline && c.DB.Deadline(key) != keyspace.NoDeadline
	if hadDeadline && inc.onlyFirstExpiry {
		deadline = keyspace.KeepDeadline
	}
	if deadline >= 0 && c.DB.Passed(deadline) {
		deleteAndLog(c, key)
		return
	}
	if inc.byFloat {
		c.DB.SetDigits(key, text)
		c.DB.Changed(key, "incrbyfloat")
	} else {
		c.DB.PutString(key, text, keyspace.KeepDeadline, "incrby")
	}
	switch {
	case deadline >= 0:
		c.DB.SetDeadline(key, deadline)
		c.DB.Announce(key, "expire")
	case deadline == keyspace.NoDeadline && hadDeadline:
		c.DB.SetDeadline(key, deadline)
		c.DB.Announce(key, "persist")
	}
	logString(c, key, text, deadline)
}
