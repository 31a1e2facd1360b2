package differ

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/identity"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/reports"
)

// releases is a set of the minor versions whose differences are known. Combine them with |.
type releases uint8

const (
	redis62 releases = 1 << iota
	redis70
	redis72
	redis74
	redis86
	redis88
	valkey90
	valkey91

	valkey = valkey90 | valkey91
	redis8 = redis86 | redis88
)

// releasesOf returns the versions that a server may answer as: its own or, if that is
// not among them, its neighbours. It is empty for anything but Redis 6.2 or later, and Valkey.
func releasesOf(id identity.Identity) releases {
	type minor struct {
		version string
		is      releases
	}
	minors := map[string][]minor{
		"redis":  {{"6.2", redis62}, {"7.0", redis70}, {"7.2", redis72}, {"7.4", redis74}, {"8.6", redis86}, {"8.8", redis88}},
		"valkey": {{catalog.ValkeyFork.Version, redis72}, {"9.0", valkey90}, {"9.1", valkey91}},
	}[id.Server]
	var before releases
	for _, m := range minors {
		switch order := catalog.CompareVersions(id.Version, m.version); {
		case order == 0:
			return m.is
		case order < 0 && before == 0:
			return 0
		case order < 0:
			return before | m.is
		}
		before = m.is
	}
	return before
}

// releasesFollowedBy returns those of the profiles by which another product is judged.
func releasesFollowedBy(id identity.Identity) (followed releases) {
	for _, profile := range id.Profiles {
		release := profile.Release()
		followed |= releasesOf(identity.Identity{Server: release.Product, Version: release.Version})
	}
	return followed
}

// scope is the calls that a change between releases concerns.
type scope struct {
	title string
	// in are the releases that have changed, or those that have not: the others are all the rest.
	in releases
	// commands are names as in the catalog, or groups such as @string, between spaces.
	commands string
	// when, if set, narrows the calls further.
	when func(call) bool
}

// divides reports whether one server may be in the scope's releases while the other is not.
func (s scope) divides(one, other releases) bool {
	return one&s.in != 0 && other&^s.in != 0
}

func (s scope) covers(c call) bool {
	for name := range strings.FieldsSeq(s.commands) {
		if name == c.command.Name || name == "@"+c.command.Group {
			return s.when == nil || s.when(c)
		}
	}
	return false
}

// form is a use of a command that only some releases have, and that no catalog tells of. It is not sent.
type form = scope

// known is a difference between the replies of releases.
type known struct {
	scope
	// align is given the reply of the release that is in the scope first.
	align aligner
	// diverges says that the servers are in different states afterwards.
	diverges bool
}

// sidedKnown is a known difference that the run's servers may show, with the side that is in its scope.
type sidedKnown struct {
	known
	side int
}

// meeting is one sight of a known difference.
type meeting struct {
	title   string
	call    call
	replies [2]resp.Value
}

// recallReleases picks the forms and the known differences that lie between the two servers.
func (r *run) recallReleases() {
	a, b := r.sides[0].Identity, r.sides[1].Identity
	if a.Server == b.Server && catalog.CompareVersions(a.Version, b.Version) == 0 {
		return
	}
	both := [2]releases{releasesOf(a), releasesOf(b)}
	// The reference server stands in for whichever release the other server follows, so its own newer answers are no fault of that one.
	if a.Server == "respgauge" || b.Server == "respgauge" {
		both = [2]releases{cmp.Or(both[0], releasesFollowedBy(a)), cmp.Or(both[1], releasesFollowedBy(b))}
	}
	for _, f := range forms {
		if f.divides(both[0], both[1]) || f.divides(both[1], both[0]) {
			r.forms = append(r.forms, f)
			r.result.NotSent = append(r.result.NotSent, f.title)
		}
	}
	for _, k := range knowns {
		for side := range both {
			if k.divides(both[side], both[1-side]) {
				r.knowns = append(r.knowns, sidedKnown{k, side})
			}
		}
	}
	r.repertoire.createsConsumers = createsIdleConsumers.divides(both[0], both[1]) || createsIdleConsumers.divides(both[1], both[0])
}

// judge is contrast, less the known differences, which it adds to r.met. After
// one of those the servers' states may have diverged.
func (r *run) judge(c call, replies [2]resp.Value, drift time.Duration) (how string, diverged bool) {
	if how = contrast(c, replies[0], replies[1], drift); how == "" {
		return "", false
	}
	var met []meeting
	aligned := reduced(c, replies[0], replies[1])
	for _, k := range r.knowns {
		if !k.covers(c) {
			continue
		}
		this := k.align(aligned[k.side], aligned[1-k.side])
		if mismatch(this, aligned[k.side], exactly) != "" {
			aligned[k.side], diverged = this, diverged || k.diverges
			met = append(met, meeting{k.title, c, replies})
		}
	}
	if met == nil {
		return how, false
	}
	if rest := mismatch(aligned[0], aligned[1], tolerance(c, drift)); rest != "" {
		return rest, false
	}
	r.met = append(r.met, met...)
	onlyOneWrote := c.command.Has("write") && replies[0].IsError() != replies[1].IsError()
	return "", diverged || onlyOneWrote
}

// countKnown adds what the latest play has met to the result.
func (r *run) countKnown() {
	for _, m := range r.met {
		at := slices.IndexFunc(r.result.Known, func(k reports.KnownDifference) bool { return k.Title == m.title })
		if at < 0 {
			at = len(r.result.Known)
			r.result.Known = append(r.result.Known, reports.KnownDifference{
				Title: m.title, Request: m.call.shown(), Replies: [2]string{r.show(m.replies[0]), r.show(m.replies[1])},
			})
		}
		r.result.Known[at].Times++
	}
}
