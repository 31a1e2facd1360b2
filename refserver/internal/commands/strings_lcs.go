package commands

import (
	"math"
	"math/bits"
	"slices"

	"github.com/respgauge/respgauge/refserver/internal/engine"
)

var lcsCommands = engine.Handlers{"lcs": lcs}

type lcsOptions struct {
	length, indexes, withLengths bool
	shortest                     int64
}

func parseLCSOptions(options engine.Options) (o lcsOptions, err error) {
	for options.More() && err == nil {
		switch {
		case options.Flag("LEN"):
			o.length = true
		case options.Flag("IDX"):
			o.indexes = true
		case options.Flag("WITHMATCHLEN"):
			o.withLengths = true
		case options.Valued("MINMATCHLEN", 1):
			o.shortest, err = engine.Int(options.Next())
		default:
			err = engine.ErrSyntax
		}
	}
	if err == nil && o.length && o.indexes {
		err = engine.Error("ERR If you want both the length and indexes, please just use IDX.")
	}
	return o, err
}

func lcs(c *engine.Call) error {
	a, _, errA := c.DB.String(c.Args[0])
	b, _, errB := c.DB.String(c.Args[1])
	if errA != nil || errB != nil {
		return engine.DataError("ERR The specified keys must contain string values")
	}
	o, err := parseLCSOptions(c.Args[2:])
	if err != nil {
		return err
	}
	const cellSize = 4
	if int64(len(a)+1) > c.MaxStringLength()/cellSize/int64(len(b)+1) {
		return engine.Error("ERR Insufficient memory, transient memory for LCS exceeds proto-max-bulk-len")
	}
	runs := commonRuns(a, b)
	var common []byte
	for _, run := range slices.Backward(runs) {
		common = append(common, a[run.inA:run.inA+run.length]...)
	}
	switch {
	case o.length:
		c.Reply.Count(len(common))
		return nil
	case !o.indexes:
		c.Reply.Bulk(common)
		return nil
	}
	runs = slices.DeleteFunc(runs, func(run commonRun) bool { return int64(run.length) < o.shortest })
	c.Reply.Map(2)
	c.Reply.Field("matches").Array(len(runs))
	for _, run := range runs {
		run.reply(c.Reply, o.withLengths)
	}
	c.Reply.Field("len").Count(len(common))
	return nil
}

// commonRun is a piece of the subsequence that is unbroken in both strings.
type commonRun struct {
	inA, inB, length int
}

func (run commonRun) reply(r *engine.Reply, withLength bool) {
	if withLength {
		r.Array(3)
	} else {
		r.Array(2)
	}
	for _, start := range []int{run.inA, run.inB} {
		r.Array(2)
		r.Count(start)
		r.Count(start + run.length - 1)
	}
	if withLength {
		r.Count(run.length)
	}
}

// commonRuns returns a longest common subsequence, its last run first. Where
// there are several, it gives up bytes from the end of b before those of a.
func commonRuns(a, b []byte) []commonRun {
	rows := lcsRows(a, b)
	var runs []commonRun
	for i, j := len(a), len(b); i > 0 && j > 0; {
		switch {
		case a[i-1] == b[j-1]:
			end := i
			for i > 0 && j > 0 && a[i-1] == b[j-1] {
				i, j = i-1, j-1
			}
			runs = append(runs, commonRun{i, j, end - i})
		case rows[i*wordsFor(b)+(j-1)/64]>>((j-1)%64)&1 == 0:
			i--
		default:
			j--
		}
	}
	return runs
}

func wordsFor(text []byte) int { return (len(text) + 63) / 64 }

// lcsRows returns a row of bits for each prefix of a. Bit j is zero where b[j] makes the answer for that prefix and
// b[:j] longer. This is the bit-parallel form of the usual table, by Crochemore and others.
func lcsRows(a, b []byte) []uint64 {
	width := wordsFor(b)
	rows := make([]uint64, (len(a)+1)*width)
	for w := range width {
		rows[w] = math.MaxUint64
	}
	// places has, for each byte of a so far, a bit for each place where b has it too.
	var places [256][]uint64
	for i, c := range a {
		if places[c] == nil {
			places[c] = make([]uint64, width)
			for j := range b {
				if b[j] == c {
					places[c][j/64] |= 1 << (j % 64)
				}
			}
		}
		var sum, carry uint64
		for w, matches := range places[c] {
			above := rows[i*width+w]
			sum, carry = bits.Add64(above, above&matches, carry)
			rows[(i+1)*width+w] = sum | above&^matches
		}
	}
	return rows
}
