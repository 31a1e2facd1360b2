package convert

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/check/internal/dataset"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/rdb"
)

// formatOf returns the format to write an item in. Without a target each has its own, and the file
// gets the newest, since a server reads the layouts of all earlier versions.
func (c *Converter) formatOf(item dataset.Item) rdb.Header {
	switch {
	case c.options.Target != 0:
		return c.options.Target.Header()
	case item.Kind == rdb.KindFunction:
		return rdb.WithFunctions.Header()
	}
	format := rdb.Oldest(item.Value, c.options.PrefersValkey)
	if c.options.PrefersValkey && !format.LoadsIn().Has(rdb.Valkey91) {
		return rdb.Valkey91.Header() // It refuses the item, which cannot share a file with Valkey's own layouts.
	}
	return format
}

// serversOf returns the servers that take an item in a format that they read.
func serversOf(item dataset.Item) rdb.Servers {
	switch {
	case item.Kind == rdb.KindFunction:
		return rdb.WithFunctions & rdb.LibraryLoadsIn([]byte(item.Text))
	case item.TypeName() == rdb.VectorSetType:
		return rdb.WithVectorSets
	case isOfModule(item):
		return 0
	}
	return rdb.AllServers
}

func isOfModule(item dataset.Item) bool {
	_, isModule := item.Value.(*rdb.Module)
	return isModule
}

// refusal returns why the file cannot have an item, other than for its format, or "".
func (c *Converter) refusal(item dataset.Item, servers rdb.Servers) string {
	switch target := c.options.Target; {
	case item.Kind == rdb.KindEarlyFunction:
		return "a function of a release candidate of Redis 7.0 cannot be converted"
	case item.HasMetadata:
		return "a module's metadata on a key cannot be converted"
	case item.Carried != nil:
		return "only a server can work these out, so load the AOF in `respgauge serve` or the server that wrote it, and convert its dump"
	case servers.Has(target):
		return ""
	case item.Kind == rdb.KindFunction && rdb.WithFunctions.Has(target):
		return c.cannotHold(rdb.Header{}, `a library that calls its API "server"`)
	case item.Kind == rdb.KindFunction:
		return c.cannotHold(rdb.Header{}, "a function library")
	case servers == 0:
		return c.cannotHold(rdb.Header{}, "the type "+item.TypeName()+" without its module (without --for, it is kept)")
	}
	return c.cannotHold(rdb.Header{}, "the type "+item.TypeName())
}

func (c *Converter) cannotHold(format rdb.Header, what string) string {
	if c.options.Target != 0 {
		return fmt.Sprintf("%s cannot hold %s", c.options.Target, what)
	}
	return fmt.Sprintf("%s cannot hold %s (choose a server with --for)", format, what)
}

// The ways out of a problem.
const (
	clashAdvice = "choose with --on-clash first or last"
	keyAdvice   = "leave such keys out with --exclude, --match, --db or --type"
	otherAdvice = "--match '*' takes the keys alone"
)

// maxNamed is the most items that an error names for one reason.
const maxNamed = 100

// problems are the reasons why there is no file, each with its items.
type problems []problem

type problem struct {
	reason, advice string
	named          []string
	count          int64
}

func (p *problems) add(reason, advice string, name func() string) {
	i := slices.IndexFunc(*p, func(p problem) bool { return p.reason == reason })
	if i < 0 {
		i, *p = len(*p), append(*p, problem{reason: reason, advice: advice})
	}
	found := &(*p)[i]
	found.count++
	if found.count <= maxNamed {
		found.named = append(found.named, name())
	}
}

func (p problems) err() error {
	if len(p) == 0 {
		return nil
	}
	var lines []string
	for _, problem := range p {
		line := problem.reason + ": " + strings.Join(problem.named, ", ")
		if problem.count > maxNamed {
			line += " and " + display.Number(problem.count-maxNamed) + " more"
		}
		lines = append(lines, line+"; "+problem.advice)
	}
	return errors.New(strings.Join(lines, "\n"))
}
