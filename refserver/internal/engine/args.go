package engine

import (
	"bytes"
	"math"
	"slices"
	"strconv"

	"github.com/respgauge/respgauge/internal/resp"
)

// Is reports whether an argument is a keyword, in any letter case.
func Is(arg []byte, keyword string) bool {
	if len(arg) != len(keyword) {
		return false
	}
	for i, b := range arg {
		if toLower(b) != toLower(keyword[i]) {
			return false
		}
	}
	return true
}

// toLower knows only ASCII, because Unicode folds other letters into K and S.
func toLower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

// Int reads a 64-bit integer.
func Int(arg []byte) (int64, error) {
	n, valid := resp.ParseInt(arg)
	if !valid {
		return 0, ErrNotInteger
	}
	return n, nil
}

// Int32 reads an integer that fits 32 bits.
func Int32(arg []byte) (int, error) {
	n, err := IntBetween(arg, math.MinInt32, math.MaxInt32)
	return int(n), err
}

// IntBetween reads an integer, and names the range if it is outside.
func IntBetween(arg []byte, low, high int64) (int64, error) {
	n, err := Int(arg)
	if err == nil && (n < low || n > high) {
		return 0, Errorf("value is out of range, value must between %d and %d", low, high)
	}
	return n, err
}

// IntAtLeast reads an integer, and gives one error for anything else.
func IntAtLeast(arg []byte, low int64, otherwise Error) (int64, error) {
	n, valid := resp.ParseInt(arg)
	if !valid || n < low {
		return 0, otherwise
	}
	return n, nil
}

// IntArg spells an integer as an argument, for PropagateAs.
func IntArg(n int64) []byte {
	return strconv.AppendInt(nil, n, 10)
}

// CloneArgs returns a copy that outlives the call.
func CloneArgs(args [][]byte) [][]byte {
	args, joined := slices.Clone(args), bytes.Join(args, nil)
	for i, arg := range args {
		args[i], joined = joined[:len(arg):len(arg)], joined[len(arg):]
	}
	return args
}

// Words returns arguments as strings.
func Words(args [][]byte) []string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = string(arg)
	}
	return words
}

// IsFlushMode reports whether arguments are SYNC, ASYNC or none. All mean the
// same, since the collector always frees in the background.
func IsFlushMode(args [][]byte) bool {
	return len(args) == 0 || len(args) == 1 && (Is(args[0], "SYNC") || Is(args[0], "ASYNC"))
}

// Options are arguments that remain to be read as keywords and their values:
//
//	for options := Options(c.Args[2:]); options.More() && err == nil; {
//		switch {
//		case options.Flag("NX"):
//			onlyNew = true
//		case options.Valued("COUNT", 1):
//			count, err = Int(options.Next())
//		default:
//			err = ErrSyntax
//		}
//	}
type Options [][]byte

// More reports whether an argument remains.
func (o *Options) More() bool {
	return len(*o) > 0
}

// Next takes the next argument.
func (o *Options) Next() []byte {
	arg := (*o)[0]
	*o = (*o)[1:]
	return arg
}

// Flag takes the next argument if it is keyword.
func (o *Options) Flag(keyword string) bool {
	return o.Valued(keyword, 0)
}

// Valued is Flag, but only if at least so many values follow, for Next to take.
func (o *Options) Valued(keyword string, values int) bool {
	if len(*o) <= values || !Is((*o)[0], keyword) {
		return false
	}
	o.Next()
	return true
}
