package aofcheck

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/respgauge/respgauge/check/internal/describe"
	"github.com/respgauge/respgauge/internal/aof"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

const (
	// maxDamages is the number of damaged places in one file that are described one by one.
	maxDamages = 1000
	// maxRemarks is the number of notes on one file.
	maxRemarks = 100
)

// outcome is what a scan found in the commands of one part.
type outcome struct {
	// sound counts the commands that a server can run, and kept those of them that lie in no gap.
	sound, kept int64
	gaps        []gap
	// damages are the first of damageCount.
	damages     []damage
	damageCount int64
	remarks     []reports.Finding
	// refusing are the servers that lack one of the commands or options.
	refusing rdb.Servers
	// databases are those that the commands name or use.
	databases map[int64]bool
	strays    []stray
	flushes
	// differing are the commands that another copy has differently.
	differing []aof.Span
	// disputed are the runs of commands inside holes that may be the log's.
	disputed        []aof.Span
	hasTransactions bool
	// spansHoles says that commands are kept between two holes with no MULTI or EXEC to place them.
	spansHoles bool
}

// damage is one place where a server would stop, or go wrong.
type damage struct {
	start, end int64
	// hole is nil if the bytes parse. Then code and problem say what is wrong with them.
	hole          *aof.Hole
	code, problem string
	cause         reports.Cause
	// after counts the valid commands before the damage.
	after int64
	// db is the database selected before the damage.
	db int64
	fragments
}

func (d damage) hidesCommands() bool {
	return d.hole == nil || d.hole.HidesCommands()
}

// scanner follows a part's commands as a loading server would, and marks what a salvage must drop.
type scanner struct {
	*part
	words *vocabulary
	db    int64
	// isAstray says that the last of the strays goes on, and isCounted that db is among the databases.
	isAstray, isCounted bool
	// lastHole is the offset of the last damage that may hide a SELECT.
	lastHole int64
	// transaction is the open one, if its start is not negative.
	transaction transaction
	// loose are the indexes of the gaps that hide commands, since the last MULTI or EXEC.
	loose    []int
	remarked map[string]bool
}

func (p *part) scan(ctx context.Context, words *vocabulary) error {
	if p.file == nil {
		return nil
	}
	p.outcome = outcome{databases: map[int64]bool{}}
	s := &scanner{part: p, words: words, transaction: noTransaction, remarked: map[string]bool{}}
	for reader := p.reader(ctx, 0); ; {
		record, err := reader.Next()
		if err == nil {
			if len(record.Args) > 0 {
				s.command(record)
			} else {
				s.refusing |= rdb.AllServers &^ sinceRedis7
			}
			continue
		}
		if errors.Is(err, io.EOF) {
			s.abandonTransaction(p.text.Size())
			return nil
		}
		hole, isHole := errors.AsType[*aof.Hole](err)
		if !isHole {
			return fmt.Errorf("reading %s: %w", p.path, err)
		}
		s.hole(hole)
	}
}

func (s *scanner) command(record *aof.Record) {
	v := s.words.lookup(record.Args)
	if len(s.conflicts) > 0 && s.isConflict(record) {
		s.dispute(record, v)
		return
	}
	if !s.admit(record, v) {
		return
	}
	switch v.role {
	case plain:
		s.place(record, v)
		return
	case selects:
		if !s.selectDB(record, v) {
			return
		}
	case opens:
		s.begin(record.Offset)
	case closes:
		s.sound++
		s.kept++
		if !s.commit(record.End()) {
			s.remark(record, "stray-exec", "no MULTI precedes this command; servers log an error and go on")
		}
		return
	}
	s.sound++
	s.kept++
}

func (s *scanner) selectDB(record *aof.Record, v *verb) bool {
	db, ok := selected(v, record.Args)
	if !ok {
		s.lose(damage{
			start: record.Offset, end: record.End(), code: "bad-select",
			problem: "SELECT names no database, so the commands after it would change the wrong one",
		}, record.Args)
		return false
	}
	if db >= int64(s.words.storage.Databases) {
		s.remark(record, "high-database", fmt.Sprintf("this selects database %d; check the server's databases setting", db))
	}
	s.prove(db)
	return true
}

// admit notes which servers can run a command, and reports whether it is valid. One that is not is dropped.
func (s *scanner) admit(record *aof.Record, v *verb) bool {
	accepting := v.acceptedBy(len(record.Args))
	switch {
	case accepting == 0 && (v.command != nil || !v.isName || v.isMisspelt(len(record.Args))):
		s.unloadable(record, v)
		return false
	case v.isDisabled:
		s.remark(record, reports.CodeUnknownCommand, "rename-command has taken this name away, so the server stops here: start it once without that line")
		accepting = 0
	case v.isModule:
		s.remark(record, "module-command", "no known server has this command; it loads only with the module that provides it")
		return true
	case accepting == 0:
		s.remark(record, reports.CodeUnknownCommand, "no known server has this command: it may be a fork's, a newer server's or a module's; "+
			"for one that rename-command has named, pass --config")
	case v.options != nil:
		accepting &= v.options(record.Args)
	}
	s.refusing |= rdb.AllServers &^ accepting
	return true
}

func (s *scanner) unloadable(record *aof.Record, v *verb) {
	d := damage{start: record.Offset, end: record.End(), code: reports.CodeUnknownCommand, problem: "no command can have this name"}
	args := record.Args
	if v.command != nil {
		d.code = "wrong-arity"
		d.problem = "no known server takes this command with " + display.Count(len(args)-1, "argument")
	} else if v.isMisspelt(len(args)) {
		v.misspellings++
		d.problem = "no known server has this command; its name is one byte from " + strings.ToUpper(v.meant.Name)
		d.cause = reports.CauseFlippedByte
		d.name = describe.Name(args[0])
		args = append([][]byte{[]byte(v.meant.Name)}, args[1:]...)
	}
	s.lose(d, args)
}

func (s *scanner) hole(hole *aof.Hole) {
	d := damage{start: hole.Offset, end: hole.End, hole: hole}
	switch {
	case !hole.HidesCommands():
		s.record(d)
		s.drop(s.here(d.start), d.end).fate = blank // A transaction around it stays whole.
	case hole.Mended != nil:
		s.lose(d, hole.Mended)
	default:
		d.fragments = readFragments(s.text, hole, s.words)
		s.record(d)
		s.disputed = append(s.disputed, hole.Disputed...)
		for _, db := range d.selects {
			s.databases[db] = true
		}
		s.loseStretch(d)
	}
}

// lose drops one command whose words are known. Its effect on the commands around it still counts.
func (s *scanner) lose(d damage, args [][]byte) {
	v := s.words.lookup(args)
	d.add(v, args)
	s.record(d)
	if v.role == opens {
		s.begin(d.start)
	}
	at := s.here(d.start)
	if db, ok := selected(v, args); ok {
		s.prove(db)
	} else if v.role == selects || v.command == nil && len(args) == 2 && len(args[0]) == len("SELECT") {
		s.goAstray(d.start)
	}
	s.drop(at, d.end)
	s.transaction.isSpoiled = true
	if v.role == closes {
		s.commit(d.end)
	}
}

func (s *scanner) record(d damage) {
	d.after = s.sound
	d.db = s.db
	if s.damageCount++; s.damageCount <= maxDamages {
		s.damages = append(s.damages, d)
	}
}

// remark adds a note, once for each command name.
func (s *scanner) remark(record *aof.Record, code, message string) {
	name := record.Args[0]
	if s.remarked[string(name)] || len(s.remarks) == maxRemarks {
		return
	}
	s.remarked[string(name)] = true
	s.remarks = append(s.remarks, reports.Finding{
		Severity: reports.SeverityNote, Code: code, File: s.path, Offset: record.Offset,
		Command: describe.Name(name), Message: message,
	})
}
