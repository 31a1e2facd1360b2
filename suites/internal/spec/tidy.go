package spec

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/reports"
)

// tidy leaves the server as the next spec expects it. A spec's own clean-up is only
// known to work on a server that behaved, so one that did not is replaced if possible.
func (s *Session) tidy(ctx context.Context, t *trial, main *Server) {
	var err error
	// After a hang, a server that still answers may have a thread that never will.
	if t.outcome.verdict != reports.Crash || !s.isRenewable() {
		err = s.keeper.sendAll(t.undoing(main))
	}
	// The clean-up doubles as the proof that the server has survived, which pins a crash on its spec.
	if err != nil && t.outcome.verdict != reports.Crash {
		t.outcome = outcome{
			verdict:  reports.Crash,
			reason:   cmp.Or(t.lostAt, t.spec.Subject) + " takes the server down",
			expected: "a server that still answers",
			actual:   s.deathOf(err),
			steps:    len(t.steps),
		}
	}
	switch {
	case ctx.Err() != nil:
	case err != nil && s.inCompany:
		t.outcome.reason = "the server went down while several specs ran"
		s.lost = "the server stopped answering while several specs ran (--jobs 1 runs one at a time)"
	case err != nil && !s.isRenewable():
		s.lost = "the server stopped answering at " + t.spec.ID
	case t.outcome.verdict == reports.Crash || t.mayHaveTainted():
		s.Renew(ctx, t.spec)
	}
}

// undoing returns the requests that undo what a spec did.
func (t *trial) undoing(main *Server) [][]string {
	requests := slices.Clone(main.cleanups)
	slices.Reverse(requests)
	if t.hasFailedWithScript() {
		// This also discards the interpreter, with whatever a script did to its globals.
		requests = append(requests, []string{"SCRIPT", "FLUSH"})
	}
	last := []string{"PING"}
	if keys := t.keys(); len(keys) > 0 {
		last = Spread(keys, "DEL")
	}
	for _, db := range main.otherDBs {
		requests = append(requests, []string{"SELECT", db}, last, []string{"SELECT", main.DB()})
	}
	return append(requests, last)
}

// hasFailedWithScript reports whether the spec went wrong, and had sent a script.
func (t *trial) hasFailedWithScript() bool {
	return (t.outcome.verdict == reports.Fail || t.outcome.verdict == reports.Crash) && slices.ContainsFunc(t.steps, func(s step) bool {
		command := catalog.Find(t.profile, s.request)
		return command != nil && command.Group == "scripting"
	})
}

// lasting are the commands that can leave more than keys and scripts behind.
var lasting = strings.Fields(`
	config|set acl|setuser acl|deluser acl|load function|load function|restore function|delete function|flush
	client|pause client|unpause replicaof slaveof failover module|load module|loadex module|unload debug`)

// mayHaveTainted reports whether the spec failed over a request with a lasting
// effect, such as a setting that the server took and should have refused.
func (t *trial) mayHaveTainted() bool {
	if t.outcome.verdict != reports.Fail {
		return false
	}
	return slices.ContainsFunc(t.steps, func(s step) bool {
		if len(s.request) == 0 || s.client.server.target != t.session.target {
			return false
		}
		name := commandName(s.request)
		isUnderTest := catalog.Spell(name) == t.spec.Subject || slices.Equal(s.request, t.latest.request)
		return isUnderTest && slices.Contains(lasting, name)
	})
}

func (s *Session) isRenewable() bool {
	return s.target.Launched != nil && s.target.Disposable
}

// Renew replaces a launched, disposable server with an empty one, after a spec. It leaves any other as it is.
func (s *Session) Renew(ctx context.Context, after Spec) {
	if !s.isRenewable() {
		return
	}
	s.keeper.close()
	if err := s.target.RestartEmpty(ctx); err != nil && ctx.Err() == nil {
		s.lost = fmt.Sprintf("the server did not come back after %s: %v", after.ID, err)
	}
	s.hasServed = false
}

// deathOf prefers a launched server's last words to the socket's error.
func (s *Session) deathOf(err error) string {
	if launched := s.target.Launched; launched != nil && launched.EndsWithin(time.Second) {
		err = cmp.Or(launched.Wait(), err)
	}
	return strings.Join(strings.Fields(err.Error()), " ")
}
