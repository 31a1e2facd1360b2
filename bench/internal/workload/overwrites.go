package workload

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/bench/internal/engine"
)

// This file gives each write of a key a new version of its value, and checks
// after a measurement that the server holds one that can have been the last.

// versionCounts is how often one thread has written each key, modulo 256. Keys
// share a count beyond the first 65,536.
type versionCounts [1 << 16]uint8

// firstVersion is that of a load. The threads count on from places far apart.
func (p *program) firstVersion(thread uint64) uint8 {
	return uint8(scramble(p.Seed) + thread*256/uint64(p.Threads))
}

// stamp puts the key's next count in the low byte of the request's salt, from
// which versions are taken. Even a value of three bytes so differs from the last.
func (s *source) stamp(r *engine.Request) {
	count := &s.counts[uint16(r.Key)]
	*count++
	r.Salt = withLowByte(r.Salt, s.first+*count)
}

func withLowByte(n uint64, low uint8) uint64 {
	return n&^0xff | uint64(low)
}

// version returns the version of the value in a hole.
func (p *program) version(hole *piece, r *engine.Request) uint64 {
	switch {
	case hole.serial == 0:
		return 0
	case hole.draw > 0 && p.Distribution != Sequential:
		// The count in the salt is that of another key.
		return scramble(^r.Salt) + uint64(hole.serial)*golden
	}
	return r.Salt + uint64(hole.serial)*golden
}

// store is a value that an operation is sure to put in a string or a field.
type store struct {
	step  uint16
	value piece
	// check is the place among the checks of the command that reads it.
	check int
	// alone says that only stores write there, so that what it holds can be known.
	alone bool
}

// change is what a command does to one key, or to one field of a hash.
type change struct {
	// place is the key, and then the field if there is one.
	place []term
	// value is nil unless the change is a store.
	value *piece
}

// removers can take a value away, and never put another in its place.
var removers = strings.Fields("del unlink getdel hdel expire pexpire expireat pexpireat getex persist")

func (c *call) changes() (changes []change) {
	switch {
	case !c.writes || len(c.keys) == 0 || slices.Contains(removers, c.name):
	case c.name == "set" && c.find("NX", "XX", "IFEQ", "IFNE", "IFDEQ", "IFDNE") < 0, c.name == "getset":
		changes = append(changes, change{c.keys, c.word(2).value()})
	case c.name == "setex" || c.name == "psetex":
		changes = append(changes, change{c.keys, c.word(3).value()})
	case c.name == "mset":
		for at := 1; at < len(c.words); at += 2 {
			changes = append(changes, change{[]term{c.words[at]}, c.word(at + 1).value()})
		}
	case c.name == "hset" || c.name == "hmset":
		for at := 2; at < len(c.words); at += 2 {
			changes = append(changes, change{[]term{c.keys[0], c.words[at]}, c.word(at + 1).value()})
		}
	case c.name == "hsetnx" || c.name == "hincrby" || c.name == "hincrbyfloat":
		changes = append(changes, change{place: []term{c.keys[0], c.word(2)}})
	default:
		for _, key := range c.keys {
			changes = append(changes, change{place: []term{key}})
		}
	}
	return changes
}

// value returns the hole of a word that is a value and nothing else, or else nil.
func (t term) value() *piece {
	if t.compiled == nil || len(t.compiled.pieces) != 1 {
		return nil
	}
	if hole := &t.compiled.pieces[0]; hole.hole == data && len(hole.text) == 0 {
		return hole
	}
	return nil
}

// disturbs reports whether c may put something unknown in the place of a store.
func (c change) disturbs(stored change) bool {
	last := len(c.place) - 1
	switch {
	case family(c.place[0]) != family(stored.place[0]):
		return false
	case len(c.place) != len(stored.place):
		return true
	}
	return c.value == nil && family(c.place[last]) == family(stored.place[last])
}

// findStores has each value that the operations store read back.
func (p *program) findStores() {
	var all []change
	opaque := p.namesAreFree
	for _, op := range p.routines {
		for _, c := range op.calls() {
			all = append(all, c.changes()...)
			opaque = opaque || c.isOpaque()
		}
	}
	for i := range p.routines {
		op := &p.routines[i]
		for at, s := range op.steps {
			for _, c := range s.calls {
				for _, stored := range c.changes() {
					if stored.value != nil {
						disturbed := slices.ContainsFunc(all, func(other change) bool { return other.disturbs(stored) })
						p.addStore(op, at, stored, !opaque && !disturbed)
					}
				}
			}
		}
	}
}

func (p *program) addStore(op *routine, at int, stored change, alone bool) {
	// Whatever a built-in script writes is its key's value, and stays. Of a
	// file's data, inferPresence checks that it is there.
	kept := forever
	if p.origin != builtIn {
		kept = 0
		if !alone {
			return
		}
	}
	name := "GET"
	if len(stored.place) > 1 {
		name = "HGET"
	}
	read := step{request: template{lanes: op.lanes}}
	p.ask(&read, name, stored.place, nil, kept)
	op.audited = true
	op.stores = append(op.stores, store{step: uint16(at), value: *stored.value, check: len(p.checks), alone: alone})
	p.checks = append(p.checks, routine{steps: []step{read}, lanes: op.lanes})
}

// place is a string or a field that is to be read back.
type place struct {
	// last is the write that was answered last, by which the place is asked for.
	last  write
	store *store
	// candidates are the values that it may hold: those of the writes that had not
	// been answered when the latest was issued. That time is issued.
	candidates []candidate
	issued     int64
	// known says that no write which the logs have forgotten can be a candidate.
	known bool
}

type candidate struct{ number, version uint64 }

// latestPlaces returns the places that the threads wrote last.
func (p *program) latestPlaces(sources []*source) []place {
	if !slices.ContainsFunc(p.routines, func(r routine) bool { return len(r.stores) > 0 }) {
		return nil
	}
	var writes []write
	forgotten := int64(-1)
	for _, s := range sources {
		writes = append(writes, s.writes.latest...)
		forgotten = max(forgotten, s.writes.forgotten)
	}
	slices.SortFunc(writes, func(a, b write) int { return cmp.Compare(b.answered, a.answered) })

	finder := placeFinder{program: p, most: p.Threads * p.mostReadBack(), seed: maphash.MakeSeed()}
	expected := min(finder.most, len(writes))
	finder.places, finder.byName = make([]place, 0, expected), make(map[uint64]sighting, expected)
	for _, w := range writes {
		if len(finder.places) == finder.most && w.answered < finder.earliest {
			break
		}
		for i := range p.routines[w.operation].stores {
			if s := &p.routines[w.operation].stores[i]; s.step <= w.step {
				finder.add(w, s)
			}
		}
	}
	for i := range finder.places {
		at := &finder.places[i]
		at.known = at.store.alone && at.issued > forgotten
	}
	return finder.places
}

// placeFinder is given writes in the reverse order of their answers.
type placeFinder struct {
	*program
	most   int
	places []place
	// earliest is at most the issued of each place.
	earliest int64

	seed    maphash.Seed
	byName  map[uint64]sighting
	scratch []byte
}

// sighting is the position of a place and a copy of its issued. Most writes are too
// old to be candidates, which the copy tells without a second miss in the cache.
type sighting struct {
	position int
	issued   int64
}

func (f *placeFinder) add(w write, s *store) {
	r := w.request()
	f.scratch = f.appendStep(f.scratch[:0], &f.checks[s.check].steps[0], &r)
	name := maphash.Bytes(f.seed, f.scratch)
	seen, found := f.byName[name]
	if found && w.answered < seen.issued || !found && len(f.places) == f.most {
		return
	}
	if !found {
		if seen.position = len(f.places); seen.position == 0 || w.issued < f.earliest {
			f.earliest = w.issued
		}
		f.places = append(f.places, place{last: w, store: s})
	}
	at := &f.places[seen.position]
	at.candidates = append(at.candidates, candidate{f.number(&s.value, &r), f.version(&s.value, &r)})
	at.issued = max(at.issued, w.issued)
	f.byName[name] = sighting{seen.position, at.issued}
}

// judgePlace judges the reply to the reading of a place.
func (p *program) judgePlace(at *place, reply []byte) engine.Verdict {
	text, isBulk := bulkText(reply)
	if !isBulk {
		return missIfNull(reply)
	}
	itsOwn := p.values.is(text, at.candidates[0].number)
	switch {
	case !at.known:
		// A file may give one key the values of several numbers.
		return correctIf(itsOwn || p.origin != builtIn)
	case slices.ContainsFunc(at.candidates, func(c candidate) bool { return p.values.isVersion(text, c.number, c.version) }):
		return engine.Correct
	case itsOwn:
		return engine.Stale
	}
	return engine.Wrong
}
