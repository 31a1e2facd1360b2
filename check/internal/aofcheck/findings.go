package aofcheck

import (
	"fmt"
	"slices"

	"github.com/respgauge/respgauge/check/internal/describe"
	"github.com/respgauge/respgauge/internal/aof"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

var causes = map[aof.Cause]reports.Cause{
	aof.Overwritten: reports.CauseOverwritten,
	aof.CutShort:    reports.CauseTornTail,
	aof.Zeroed:      reports.CauseZeroed,
	aof.FlippedByte: reports.CauseFlippedByte,
	aof.LineEnds:    reports.CauseLineEnds,
}

// Check returns the account of the log, but for its source and status.
func (l *Log) Check() reports.Check {
	check := reports.Check{Format: "AOF", Findings: []reports.Finding{}}
	loading := rdb.AllServers
	if l.layout != nil {
		check.Format, loading = "multi-part AOF", sinceRedis7
		check.Findings = append(check.Findings, l.layout.findings...)
	}
	for i, p := range l.parts {
		check.Commands += p.sound
		check.Findings = append(check.Findings, l.findings(i)...)
		loading &^= p.refusing
		if p.file != nil {
			check.Bytes += p.file.Size()
			check.Files = append(check.Files, reports.CheckedFile{Path: p.path, Bytes: p.file.Size()})
		}
	}
	check.Findings = append(check.Findings, l.flushNotes()...)
	check.LoadsIn = loading.Names()
	for _, p := range l.parts {
		if s := p.snapshot; s != nil {
			check.Format += " with " + s.Format
			check.Writer, check.Stats = s.Writer, s.Stats
			check.Keys += s.Keys
			check.LoadsIn = slices.DeleteFunc(check.LoadsIn, func(name string) bool { return !slices.Contains(s.LoadsIn, name) })
		}
	}
	if reports.StatusOf(check.Findings) == reports.CheckDamaged {
		check.Remedies = l.Whole().Remedies()
	}
	return check
}

func (l *Log) findings(index int) []reports.Finding {
	p := l.parts[index]
	var findings []reports.Finding
	add := func(code string, cause reports.Cause, offset int64, message string) {
		findings = append(findings, reports.Finding{
			Severity: reports.SeverityDamage, Code: code, File: p.path, Offset: offset, Cause: cause, Message: message,
		})
	}
	if p.file == nil {
		add("part-missing", "", 0, l.layout.absence(p.name)+"; look for it in a backup before you repair")
		return findings
	}
	if l.layout != nil && p.file.Compression != "" {
		add("part-compressed", "", 0, "a server cannot read a part that is compressed with "+p.file.Compression)
	}
	if l.layout != nil && p.file.Broken != nil {
		add("part-compressed", "", p.file.Size(), "decompression failed: "+p.file.Broken.Error())
	}
	if p.snapshot != nil {
		findings = append(findings, p.snapshot.Findings...)
	}
	if p.isRestored {
		add("line-ends", reports.CauseLineEnds, p.start,
			"the line ends were converted, and the lengths show how to turn them back; later offsets count the restored bytes")
		findings[len(findings)-1].Excerpt = describe.Excerpt(p.file, p.start)
	}
	for _, d := range p.damages {
		findings = append(findings, l.finding(index, d))
	}
	if more := p.damageCount - int64(len(p.damages)); more > 0 {
		add("more-damage", "", p.damages[len(p.damages)-1].end, display.Count(more, "more damaged place")+" from here on")
	}
	return append(findings, p.remarks...)
}

func (l *Log) finding(index int, d damage) reports.Finding {
	p := l.parts[index]
	f := reports.Finding{
		Severity: reports.SeverityDamage, Code: d.code, File: p.path, Offset: d.start, Length: d.end - d.start,
		Command: d.name, Cause: d.cause, Message: d.problem, Excerpt: describe.Excerpt(p.text, d.start),
	}
	if len(d.keys) > 0 {
		f.Key = describe.Name(d.keys[0])
	}
	if d.code == "open-multi" && d.end == p.text.Size() {
		f.Cause = reports.CauseTornTail
	}
	if hole := d.hole; hole != nil {
		f.Code, f.Cause, f.Message = "hole", causes[hole.Cause], holeMessage(hole)
		if hole.Torn {
			f.Code = "torn-tail"
			if hole.Cause != aof.FlippedByte {
				f.Cause = reports.CauseTornTail
			}
		}
	}
	following := p.sound - d.after
	for _, later := range l.parts[index+1:] {
		following += later.sound
	}
	f.Message += fmt.Sprintf("; %s before it in this file, %s after it",
		display.Count(d.after, "valid command"), display.Number(following))
	return f
}

func holeMessage(hole *aof.Hole) string {
	size := hole.End - hole.Offset
	var message string
	switch hole.Cause {
	case aof.CutShort:
		message = "the file ends " + display.Count(size, "byte") + " into a command"
	case aof.Zeroed:
		message = fmt.Sprintf("%s at offset %s", display.Count(hole.Zeros, "zero byte"), display.Number(hole.Fault))
	case aof.FlippedByte:
		message = "one wrong byte at offset " + display.Number(hole.Fault) + " breaks a record"
	case aof.Blank:
		message = display.Count(size, "byte") + " of white space where a command should begin"
	case aof.LineEnds:
		message = "line ends were converted in " + display.Count(size, "byte") + ", and the lengths do not show how to turn them back"
	case aof.Overwritten:
		message = display.Count(size, "byte") + " cannot be read as commands"
	}
	if hole.Contested {
		message += "; a length there reaches past the commands that follow, which Redis takes for a torn tail and cuts off"
	}
	return message
}
