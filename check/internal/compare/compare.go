// Package compare owns the comparison of two data sets by meaning, in memory that does not grow with them.
//
// A first pass sorts a digest of each key by name, which tells the keys that differ. A second sorts the
// elements of those that are listed, which tells how.
package compare

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/respgauge/respgauge/check/internal/dataset"
	"github.com/respgauge/respgauge/check/internal/describe"
	"github.com/respgauge/respgauge/check/internal/scratch"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

// sideNames are what messages call the two sets.
var sideNames = [2]string{"A", "B"}

type comparison struct {
	sets      [2]*dataset.Set
	hasher    hasher
	maxListed int
	result    reports.DataDiff
	// unexplained has the place in the result of each item whose elements differ, by its ID.
	unexplained map[string]int
}

// Sets compares the sets that come from two sources. It counts all the differences, and lists the first maxListed.
func Sets(ctx context.Context, sources [2]string, sets [2]*dataset.Set, maxListed int) (reports.DataDiff, error) {
	c := &comparison{sets: sets, hasher: newHasher(), maxListed: maxListed, unexplained: map[string]int{}}
	c.result = reports.DataDiff{Sources: sources, Differences: []reports.KeyDifference{}}
	var digests scratch.Sorter
	defer digests.Close()
	for side := range sets {
		if err := c.digest(ctx, side, &digests); err != nil {
			return c.result, fmt.Errorf("%s: %w", sources[side], err)
		}
	}
	var pair [2]digest
	err := digests.Each(ctx, func(id []byte, packed [][]byte) error {
		for i := range min(len(packed), len(pair)) {
			pair[i].parse(packed[i])
		}
		if len(packed) > 2 || len(packed) == 2 && pair[0].side == pair[1].side {
			return fmt.Errorf("%s has %s twice", sources[pair[1].side], dataset.ID(id))
		}
		c.judge(id, pair[:len(packed)])
		return nil
	})
	if err == nil && len(c.unexplained) > 0 {
		err = c.explain(ctx)
	}
	return c.result, err
}

func (c *comparison) digest(ctx context.Context, side int, digests *scratch.Sorter) error {
	var total sum
	var id, packed []byte
	elements := splitter{visit: func(name, content []byte) { c.hasher.add(&total, name, content) }}
	return c.sets[side].EachPiece(ctx, func(item dataset.Item) error {
		if item.IsUnusedModuleData() {
			return nil
		}
		if err := elements.split(item); err != nil || item.HasMore {
			return err
		}
		if item.Kind == rdb.KindKey {
			c.result.Keys[side]++
		}
		d := digestOf(item, side, elements.size, total)
		id, packed, total = item.AppendID(id[:0]), d.append(packed[:0]), sum{}
		return digests.Add(id, packed)
	})
}

// judge takes the digest of an item from each set that has it.
func (c *comparison) judge(id dataset.ID, digests []digest) {
	a, b := &digests[0], &digests[len(digests)-1]
	either := a.flags | b.flags
	valuesDiffer := a.sum != b.sum || a.flags&b.flags&hasCounters != 0 && (a.entriesAdded != b.entriesAdded || a.maxDeleted != b.maxDeleted)
	var kind reports.DifferenceKind
	switch {
	case len(digests) == 1:
		kind = [2]reports.DifferenceKind{reports.OnlyInA, reports.OnlyInB}[a.side]
	case a.typeName != b.typeName:
		kind = reports.TypeDiffers
	case valuesDiffer && either&isCarried == 0:
		kind = reports.ValueDiffers
	case expiriesDiffer(a, b):
		kind = reports.ExpiryDiffers
	case valuesDiffer, either&hasMetadata != 0:
		kind = reports.NotComparable
	default:
		return
	}
	c.result.Count(kind)
	if len(c.result.Differences) >= c.maxListed {
		return
	}
	if kind == reports.ValueDiffers && a.sum != b.sum {
		c.unexplained[string(id)] = len(c.result.Differences)
	}
	difference := reports.KeyDifference{Key: describe.Name(id.Name()), Type: a.typeName, Kind: kind, Detail: detailOf(kind, a, b)}
	if id.Kind() == rdb.KindKey {
		difference.DB = new(id.DB())
	}
	c.result.Differences = append(c.result.Differences, difference)
}

func expiriesDiffer(a, b *digest) bool {
	return a.expireAt != b.expireAt || (a.flags^b.flags)&hasExpiry != 0
}

// detailOf says all that two digests tell of a difference.
func detailOf(kind reports.DifferenceKind, a, b *digest) string {
	switch kind {
	case reports.OnlyInA, reports.OnlyInB:
		if a.flags&hasExpiry != 0 {
			return fmt.Sprintf("only in %s, with expiry %s", sideNames[a.side], expiryOf(a))
		}
		return "only in " + sideNames[a.side]
	case reports.TypeDiffers:
		return fmt.Sprintf("type %s in A, %s in B", a.typeName, b.typeName)
	case reports.NotComparable:
		if (a.flags|b.flags)&hasMetadata != 0 {
			return "it has a module's metadata, which is not compared"
		}
		return "only a server that loads the AOF can work out its value"
	}
	var details []string
	note := func(applies bool, what, inA, inB string) {
		if applies {
			details = append(details, fmt.Sprintf("%s %s in A, %s in B", what, inA, inB))
		}
	}
	comparesValues := kind == reports.ValueDiffers
	comparesCounters := comparesValues && a.flags&b.flags&hasCounters != 0
	note(comparesValues && a.size != b.size, "length", display.Number(int64(a.size)), display.Number(int64(b.size)))
	note(comparesCounters && a.entriesAdded != b.entriesAdded, "entries added", fmt.Sprint(a.entriesAdded), fmt.Sprint(b.entriesAdded))
	note(comparesCounters && a.maxDeleted != b.maxDeleted, "highest deleted ID", a.maxDeleted.String(), b.maxDeleted.String())
	note(expiriesDiffer(a, b), "expiry", expiryOf(a), expiryOf(b))
	return strings.Join(details, "; ")
}

func expiryOf(d *digest) string {
	if d.flags&hasExpiry == 0 {
		return "none"
	}
	return time.UnixMilli(int64(d.expireAt)).UTC().Format("2006-01-02T15:04:05.000Z")
}
