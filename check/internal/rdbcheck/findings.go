package rdbcheck

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/respgauge/respgauge/check/internal/describe"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

const (
	// maxFindings is the number of findings of one kind that are told one by one.
	maxFindings = 1000
	// defaultDatabases is how many databases a server has unless it is told otherwise.
	defaultDatabases = 16
)

// describe fills the survey's Check.
func (s *Survey) describe() {
	s.Format, s.Writer = "RDB", display.Printable(fmt.Sprintf("%.80s", s.tally.writer))
	// JSON cannot hold a year past 9999, which a damaged field may give.
	if at := s.tally.savedAt; at > 0 && at < 1<<37 {
		s.Saved = time.Unix(at, 0).UTC()
	}
	if s.content.header.Version != 0 {
		s.Format = s.content.header.String()
	}
	s.Bytes, s.Keys = s.file.Size(), s.tally.keys-int64(len(s.duplicates.dropped))
	s.Files = []reports.CheckedFile{{Path: s.file.Path, Bytes: s.file.Size()}}
	s.Findings = []reports.Finding{}
	if s.tally.stats != nil {
		s.Stats = s.tally.stats.report()
	}
	if s.unreadable != nil {
		s.describeUnreadable()
		return
	}
	s.describeDamage()
	if len(s.Findings) == 0 {
		s.LoadsIn = s.loaders().Names()
	}
	s.describeFlaws()
	s.describeNotes()
}

func (s *Survey) add(severity reports.Severity, code string, where span, message string) *reports.Finding {
	s.Findings = append(s.Findings, reports.Finding{
		Severity: severity, Code: code, File: s.file.Path, Offset: where.start, Length: where.size(), Message: message,
	})
	finding := &s.Findings[len(s.Findings)-1]
	if severity != reports.SeverityNote {
		finding.Excerpt = describe.Excerpt(s.content, where.start)
	}
	return finding
}

// some returns the items to tell one by one. The caller reports the rest with more.
func some[T *damage | flaw | *duplicate | []byte](items []T) []T {
	return items[:min(len(items), maxFindings)]
}

func (s *Survey) more(total int, noun string) {
	if total > maxFindings {
		last := s.Findings[len(s.Findings)-1].Offset
		s.add(reports.SeverityDamage, "more-damage", span{last, last}, display.Count(total-maxFindings, "more "+noun)+" from here on")
	}
}

func (s *Survey) describeUnreadable() {
	message := s.unreadable.Reason
	switch {
	case s.MayBeDamage:
		message += "; the file has no checksum to tell whether that is a vendor's own or damage"
	case s.seal == sealIntact:
		message += "; the checksum matches, so the file is as its server wrote it"
	default:
		message += "; use the checker of the server that wrote it"
	}
	at := max(0, s.unreadable.Offset-1)
	s.add(reports.SeverityUnsupported, "unsupported", span{at, at}, message)
}

func (s *Survey) describeDamage() {
	if s.converted {
		s.add(reports.SeverityDamage, "line-ends", span{}, "a CR was put before each LF; later offsets count the bytes without them").
			Cause = reports.CauseLineEnds
	}
	for _, flip := range s.flips {
		s.describeFlip(flip)
	}
	for _, h := range some(s.damages) {
		s.describeHole(h)
	}
	s.more(len(s.damages), "damaged place")
	if s.isUnlocated() {
		message := "the checksum does not match, and nothing in the structure explains that: more than one byte is wrong, inside names, values or the checksum itself"
		if lost := s.lost; lost > 0 {
			message += ", and the file claims " + display.Count(lost, "more key")
		}
		s.add(reports.SeverityDamage, "checksum", span{s.content.size - rdb.ChecksumSize, s.content.size}, message).
			Cause = reports.CauseOverwritten
	}
	for _, key := range some(s.duplicates.keys) {
		message := fmt.Sprintf("database %d holds this key %d times, first at offset %s", key.db, len(key.records), display.Number(key.records[0].start))
		s.add(reports.SeverityDamage, "duplicate-key", key.records[1], message).Key = describe.Name(key.name)
	}
	s.more(len(s.duplicates.keys), "duplicate key")
}

func (s *Survey) describeFlip(flip rdb.Flip) {
	at := flip.Offset
	right := s.content.peek(at, 1)[0]
	message := fmt.Sprintf("the checksum shows that one byte changed, from 0x%02x to 0x%02x", right, right^byte(flip.Mask))
	finding := s.add(reports.SeverityDamage, "flipped-byte", span{at, at + 1}, message)
	finding.Cause, finding.Excerpt = reports.CauseFlippedByte, describe.Excerpt(s.file, at)
	_ = s.walk(func(record *rdb.Record) error { // The finding stands without its key.
		if record.End <= at {
			return nil
		}
		if record.Kind == rdb.KindKey && record.Offset <= at {
			finding.Key = describe.Name(record.Key)
		}
		return io.EOF
	})
}

func (s *Survey) describeHole(h *damage) {
	code, message := "hole", h.reason
	switch {
	case h.cause == reports.CauseTornTail && h.end < s.content.size:
		message += "; what parses behind offset " + display.Number(h.end) + " may be the inside of this record"
	case h.cause == reports.CauseTornTail:
		code = "torn-tail"
	case h.cause == "":
		code = "bad-record"
		message += "; the checksum matches, so the server wrote it that way"
	default:
		message += " at offset " + display.Number(h.at) + ", so " + display.Count(h.size(), "byte") + " cannot be used"
	}
	if h.end >= s.content.size && code != "torn-tail" {
		message += ", up to the end of the file"
	}
	finding := s.add(reports.SeverityDamage, code, h.span, message)
	finding.Cause, finding.Excerpt = h.cause, describe.Excerpt(s.content, h.at)
	if h.name != nil {
		finding.Key = describe.Name(h.name)
	}
}

func (s *Survey) describeFlaws() {
	for _, f := range some(s.tally.flaws) {
		message := f.Reason + "; no current server loads that"
		if refusing := f.refusedBy & s.content.header.LoadsIn(); f.refusedBy != rdb.AllServers && refusing != 0 {
			message = f.Reason + "; that is refused by " + refusing.String()
		}
		if len(s.LoadsIn) > 0 {
			message += ", and only " + strings.Join(s.LoadsIn, ", ") + " can load the file"
		}
		s.add(reports.SeverityDamage, "inconsistent-value", span{f.Edits[0].Offset, f.Edits[0].End}, message).Key = describe.Name(f.key)
	}
	s.more(len(s.tally.flaws), "inconsistent value")
}

func (s *Survey) describeNotes() {
	note := func(code string, offset int64, message string) {
		s.add(reports.SeverityNote, code, span{offset, offset}, message)
	}
	if s.seal == sealAbsent {
		note("no-checksum", s.content.size, "the file was saved without a checksum, so damage inside a name or value cannot be seen")
	}
	if extra := s.file.Size() - s.End; extra > 0 && !s.options.Preamble {
		note("trailing-bytes", s.End, "servers ignore the "+display.Count(extra, "byte")+" after the checksum")
	}
	if at := s.tally.earlyFunction; at != 0 {
		note("early-function", at, "a function is stored as release candidates of Redis 7.0 did, which no later version loads")
	}
	if reports.StatusOf(s.Findings) == reports.CheckOK && len(s.LoadsIn) == 0 {
		note("no-known-loader", 0, "none of "+rdb.AllServers.String()+" loads the file; it needs the server that wrote it, or a conversion")
	}
	if at := s.tally.memberExpiry; at != 0 {
		note("member-expiry", at, "some members of keys expire in KeyDB; other servers, and an export, keep them for ever")
	}
	modules := s.tally.modules
	for _, name := range slices.SortedFunc(maps.Keys(modules), func(a, b string) int { return cmp.Compare(modules[a], modules[b]) }) {
		note(reports.CodeModule, modules[name], "a server needs the module with "+name+" to load the file")
	}
	if highest := slices.Max(append(slices.Collect(maps.Keys(s.tally.databases)), 0)); highest >= defaultDatabases {
		note(reports.CodeDatabases, 0, fmt.Sprintf("a server needs the setting \"databases %d\" or more to load the file", highest+1))
	}
}

// Outcome says what a repair would keep.
func (s *Survey) Outcome() string {
	keys := display.Count(s.Keys, "key")
	if s.ownAside.keys > 0 {
		keys += ", sets aside " + display.Number(s.ownAside.keys)
	}
	switch lost := s.lost; {
	case !s.Lossy && len(s.tally.flaws) == 0 && len(s.duplicates.keys) == 0 && s.seal == sealIntact:
		return "restores the file byte for byte, with " + keys
	case !s.Lossy:
		return "keeps " + keys + ", loses none"
	case s.isUnlocated():
		return "keeps " + keys + " with the damage still in them, and hides it under a new checksum"
	case s.Keys == 0 && s.ownAside.keys > 0:
		return "keeps " + display.Count(s.ownAside.keys, "key") + " in a side file and none in the copy, so a server would start empty"
	case s.Keys == 0:
		return "keeps no key, so a server would start empty"
	case lost > 0:
		return "keeps " + keys + ", loses at least " + display.Number(lost)
	}
	return "keeps " + keys + ", leaves out what is damaged"
}

// KeysOfSalvage counts the whole keys that a repair under [Options.Salvage] would keep.
func (s *Survey) KeysOfSalvage() int64 {
	if s.options.Salvage {
		return s.Keys
	}
	return s.Keys + s.assumable + int64(len(s.doubtedCollections))
}

// SalvageKeepsMore reports whether [Options.Salvage] would add to what a plain repair keeps.
func (s *Survey) SalvageKeepsMore() bool {
	return s.KeysOfSalvage() > s.Keys || slices.ContainsFunc(s.damages, (*damage).isInCollection)
}

// SalvageOutcome says what a repair under [Options.Salvage] would keep.
func (s *Survey) SalvageOutcome() string {
	if !s.SalvageKeepsMore() || s.isUnlocated() {
		return s.Outcome()
	}
	outcome := "keeps " + display.Count(s.KeysOfSalvage(), "key")
	if s.assumable > 0 {
		outcome += ", " + display.Number(s.assumable) + " of them in a database that is not proved"
	}
	if slices.ContainsFunc(s.damages, (*damage).isInCollection) {
		outcome += ", and what is left of each damaged collection"
	}
	return outcome
}

// isUnlocated reports whether the checksum fails and no damage that was found explains it.
func (s *Survey) isUnlocated() bool {
	return s.seal == sealBroken && !s.isExplained
}

// NeedsConsent reports whether a repair could be worse than none: its copy may lack a vendor's sound data,
// hold wrong bytes, or be empty, and a server would load it without a word.
func (s *Survey) NeedsConsent() bool {
	return s.MayBeDamage || s.unreadable == nil && s.Lossy && (s.isUnlocated() || s.Keys+int64(len(s.extras)) == 0)
}
