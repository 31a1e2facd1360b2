// Package mutation measures the suite. It plants one fault at a time between
// the specs and a sound server, and counts the faults that a spec catches.
package mutation

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/launch"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites/internal/proxy"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

// timeout is what each mutant that shows as a missing reply costs.
const timeout = time.Second

// exchange is a request and the sound server's reply, if one came.
type exchange struct {
	request []string
	reply   resp.Value
}

// script is the exchanges that a spec has yet to repeat.
type script []exchange

// take finds a request's exchange, since a spec may change their order. One that
// holds a time or an id has no equal, and gets the next. The last stays, for a spec that polls.
func (s *script) take(request []string) exchange {
	at := max(0, slices.IndexFunc(*s, func(e exchange) bool { return slices.Equal(e.request, request) }))
	taken := (*s)[at]
	if len(*s) > 1 {
		*s = slices.Delete(*s, at, at+1)
	}
	return taken
}

// witness is a spec with what it does on the sound server.
type witness struct {
	spec.Spec

	// prefix is the same in each run, so that a reply can be given again.
	prefix    string
	seconds   float64
	exchanges map[*catalog.Command][]exchange
}

// campaign is one server behind the proxy.
type campaign struct {
	proxy   *proxy.Launcher
	target  *target.Target
	catalog *catalog.Catalog
}

// Run tries the specs on the mutants of each command that is chosen.
func Run(ctx context.Context, server launch.Launcher, specs []spec.Spec, chosen func(command string) bool) (*Result, error) {
	c := campaign{proxy: &proxy.Launcher{Server: server}}
	var err error
	if c.target, err = target.Open(ctx, target.Ref, target.Options{Ref: c.proxy, Timeout: timeout}); err != nil {
		return nil, err
	}
	defer c.target.Close()
	c.catalog = catalog.For(c.target.Profile())

	result := &Result{Server: c.target.Product()}
	var witnesses []*witness
	for i, one := range specs {
		w := &witness{Spec: one, prefix: c.target.Prefix + strconv.Itoa(i) + ":"}
		switch verdict, err := c.record(ctx, w); {
		case err != nil:
			return nil, err
		case verdict == reports.Pass:
			witnesses = append(witnesses, w)
		case verdict != reports.Skipped:
			result.Unused = append(result.Unused, w.ID)
		}
	}
	result.Specs = len(witnesses)
	for _, command := range c.catalog.All() {
		if chosen(catalog.Spell(command.Name)) {
			if err := c.try(ctx, command, witnesses, result); err != nil {
				return nil, fmt.Errorf("%s: %w", catalog.Spell(command.Name), err)
			}
		}
	}
	return result, nil
}

// try adds the fate of each of a command's mutants to the result.
func (c campaign) try(ctx context.Context, command *catalog.Command, witnesses []*witness, result *Result) error {
	witnesses = slices.DeleteFunc(slices.Clone(witnesses), func(w *witness) bool { return w.exchanges[command] == nil })
	// The command's own specs are the likeliest to catch a mutant.
	cost := func(w *witness) float64 {
		if w.Subject == catalog.Spell(command.Name) {
			return w.seconds
		}
		return w.seconds + timeout.Seconds()
	}
	slices.SortStableFunc(witnesses, func(a, b *witness) int { return cmp.Compare(cost(a), cost(b)) })
	seen := lo.FlatMap(witnesses, func(w *witness, _ int) []exchange { return w.exchanges[command] })
	if !slices.ContainsFunc(seen, func(e exchange) bool { return e.reply.Kind != 0 }) {
		result.Unanswered = append(result.Unanswered, catalog.Spell(command.Name))
		return nil
	}
	for _, mutant := range mutantsOf(c.catalog, command, seen) {
		fate := Fate{Mutant: mutant, Excuse: excuseFor(mutant)}
		for _, w := range witnesses {
			if fate.Excuse != "" || fate.CaughtBy != "" {
				break
			}
			caught, err := c.catches(ctx, w, command, mutant)
			if err != nil {
				return err
			}
			if caught {
				fate.CaughtBy = w.ID
			}
		}
		result.Fates = append(result.Fates, fate)
	}
	return nil
}

// record runs a spec on the sound server.
func (c campaign) record(ctx context.Context, w *witness) (reports.Verdict, error) {
	var mu sync.Mutex
	exchanges := map[*catalog.Command][]exchange{}
	result, err := c.run(ctx, w, func(request []string) proxy.Change {
		mu.Lock()
		defer mu.Unlock()
		command := catalog.Resolve(c.catalog, request)
		nth := len(exchanges[command])
		exchanges[command] = append(exchanges[command], exchange{request: request})
		return proxy.Change{Reply: func(reply resp.Value) resp.Value {
			mu.Lock()
			defer mu.Unlock()
			exchanges[command][nth].reply = reply
			return reply
		}}
	})
	mu.Lock()
	defer mu.Unlock()
	// A copy, because a reply may still come for a connection that the spec has left.
	w.seconds, w.exchanges = result.Seconds, map[*catalog.Command][]exchange{}
	for command, recorded := range exchanges {
		w.exchanges[command] = slices.Clone(recorded)
	}
	return result.Verdict, err
}

// catches reports whether a spec fails on a mutant, and passes again without it.
// Another wording of an error is no failure.
func (c campaign) catches(ctx context.Context, w *witness, command *catalog.Command, mutant Mutant) (bool, error) {
	victim := cmp.Or(mutant.reader, command)
	sound := w.exchanges[victim]
	if !slices.ContainsFunc(sound, mutant.shows) {
		return false, nil
	}
	var mu sync.Mutex
	unsent, hasRun := script(slices.Clone(sound)), false
	result, err := c.run(ctx, w, func(request []string) proxy.Change {
		mu.Lock()
		defer mu.Unlock()
		sent := catalog.Resolve(c.catalog, request)
		hasRun = hasRun || sent == command
		if sent != victim {
			return proxy.Change{}
		}
		if change, shows := mutant.change(request, unsent.take(request)); shows && hasRun {
			return change
		}
		return proxy.Change{}
	})
	if err == nil && mayLinger(command) {
		err = c.target.RestartEmpty(ctx)
	}
	if err != nil || result.Verdict != reports.Fail && result.Verdict != reports.Crash {
		return false, err
	}
	control, err := c.run(ctx, w, nil)
	if err == nil && control.Verdict != reports.Pass {
		err = c.target.RestartEmpty(ctx)
	}
	return control.Verdict == reports.Pass, err
}

// mayLinger reports whether a mutant could keep a spec from undoing a change to the server's settings.
func mayLinger(command *catalog.Command) bool {
	return command.Has("admin")
}

// run gives each spec a session of its own, which holds no grudge from an earlier mutant.
func (c campaign) run(ctx context.Context, w *witness, meddle proxy.Meddler) (reports.Spec, error) {
	c.target.LocalPrefix = w.prefix
	session, err := spec.NewSession(c.target)
	if err != nil {
		return reports.Spec{}, err
	}
	defer session.Close()
	if meddle != nil {
		// Connections are accepted in order, so after this the one that tidies up is safe from the mutant.
		if _, err := c.target.Info(ctx, "", "cluster"); err != nil {
			return reports.Spec{}, err
		}
		c.proxy.Meddle(func() proxy.Meddler { return meddle })
	}
	result := session.Run(ctx, w.Spec)
	c.proxy.Meddle(nil)
	if session.Lost() != "" {
		return result, c.target.RestartEmpty(ctx)
	}
	return result, ctx.Err()
}
