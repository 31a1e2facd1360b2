package lua

import "math"

func newMathLibrary() *Table {
	functions := map[string]Builtin{
		"frexp": func(c Call) []Value {
			fraction, exponent := math.Frexp(c.Number(1))
			return c.Return(Number(fraction), Number(exponent))
		},
		"modf": func(c Call) []Value {
			whole, fraction := math.Modf(c.Number(1))
			return c.Return(Number(whole), Number(fraction))
		},
		"ldexp":      func(c Call) []Value { return c.Return(Number(math.Ldexp(c.Number(1), c.Int(2)))) },
		"max":        extreme(func(n, best float64) bool { return n > best }),
		"min":        extreme(func(n, best float64) bool { return n < best }),
		"random":     random,
		"randomseed": randomSeed,
	}
	const degree = math.Pi / 180
	for name, f := range map[string]func(float64) float64{
		"abs": math.Abs, "ceil": math.Ceil, "floor": math.Floor, "sqrt": math.Sqrt,
		"exp": math.Exp, "log": math.Log, "log10": log10,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan,
		"asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh,
		"deg": func(x float64) float64 { return x / degree },
		"rad": func(x float64) float64 { return x * degree },
	} {
		functions[name] = func(c Call) []Value { return c.Return(Number(f(c.Number(1)))) }
	}
	for name, f := range map[string]func(x, y float64) float64{
		"atan2": math.Atan2, "fmod": math.Mod, "mod": math.Mod, "pow": math.Pow,
	} {
		functions[name] = func(c Call) []Value { return c.Return(Number(f(c.Number(1), c.Number(2)))) }
	}
	library := NewLibrary(functions)
	library.SetField("pi", Number(math.Pi))
	library.SetField("huge", Number(math.Inf(1)))
	return library
}

// log10 is exact for powers of ten, as C's is and Go's is not. Scripts count digits with it.
func log10(x float64) float64 {
	near := math.Log10(x)
	if whole := math.Round(near); x > 0 && math.Pow10(int(whole)) == x {
		return whole
	}
	return near
}

func extreme(beats func(n, best float64) bool) Builtin {
	return func(c Call) []Value {
		best := c.Number(1)
		for i := range c.Args {
			if n := c.Number(i + 1); beats(n, best) {
				best = n
			}
		}
		return c.Return(Number(best))
	}
}

// Random numbers are POSIX's lrand48, so a seed gives the same ones as in Redis.
const (
	firstSeed      = 0x1234ABCD330E
	seedMultiplier = 0x5DEECE66D
	seedIncrement  = 0xB
)

func randomSeed(c Call) []Value {
	c.seed = uint64(uint32(c.Int(1)))<<16 | firstSeed&0xFFFF
	return nil
}

func random(c Call) []Value {
	c.seed = (c.seed*seedMultiplier + seedIncrement) % (1 << 48)
	fraction := float64(c.seed>>17%math.MaxInt32) / math.MaxInt32
	low := 1
	switch len(c.Args) {
	case 0:
		return c.Return(Number(fraction))
	case 1:
	case 2:
		low = c.Int(1)
	default:
		c.Errorf("wrong number of arguments")
	}
	high := c.Int(len(c.Args))
	c.Require(low <= high, len(c.Args), "interval is empty")
	return c.Return(Number(math.Floor(fraction*float64(high-low+1)) + float64(low)))
}
