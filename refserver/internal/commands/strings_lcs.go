package commands

import (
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
	// best[i*width+j] is the length of the answer for a[:i] and b[:j].
	width := len(b) + 1
	best := make([]uint32, (len(a)+1)*width)
	for i := range a {
		above, row := best[i*width:], best[(i+1)*width:]
		for j := range b {
			if a[i] == b[j] {
				row[j+1] = above[j] + 1
			} else {
				row[j+1] = max(above[j+1], row[j])
			}
		}
	}
	var runs []commonRun
	for i, j := len(a), len(b); i > 0 && j > 0; {
		switch {
		case a[i-1] == b[j-1]:
			end := i
			for i > 0 && j > 0 && a[i-1] == b[j-1] {
				i, j = i-1, j-1
			}
			runs = append(runs, commonRun{i, j, end - i})
		case best[(i-1)*width+j] > best[i*width+j-1]:
			i--
		default:
			j--
		}
	}
	return runs
}
