package check

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/respgauge/respgauge/check/internal/aofcheck"
	"github.com/respgauge/respgauge/check/internal/dataset"
	"github.com/respgauge/respgauge/check/internal/input"
	"github.com/respgauge/respgauge/check/internal/jsonl"
	"github.com/respgauge/respgauge/check/internal/rdbcheck"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/reports"
)

// data is the one data set of an input, found valid and open for reading.
type data struct {
	source input.Source
	replay Replay
	filter dataset.Filter
	// log is nil for an RDB.
	log      dataset.Log
	closeLog func()
	// notes are what the check found.
	notes   []reports.Finding
	isPlain bool
}

// reading says how an input is opened as data.
type reading struct {
	// takesPartAlone says that a part of a multi-part AOF does not stand for the whole.
	takesPartAlone bool
	// trustsChecksum spares an RDB its check, which takes memory for each key. Reading it still finds all damage.
	trustsChecksum bool
}

// openData returns the input's data, which the caller closes.
func (in Input) openData(ctx context.Context, how reading) (*data, error) {
	filter, err := in.Filter.checked()
	if err != nil {
		return nil, err
	}
	open := in.openWhole
	if how.takesPartAlone {
		open = in.open
	}
	sources, err := open(ctx)
	if err != nil {
		return nil, err
	}
	if len(sources) > 1 {
		defer input.CloseAll(sources)
		var paths []string
		for _, source := range sources {
			paths = append(paths, source.Path)
		}
		return nil, fmt.Errorf("%s holds more than one data set: name one of %s", in.Path, strings.Join(paths, ", "))
	}
	d := &data{source: sources[0], replay: in.Replay, filter: filter, closeLog: func() {}}
	if err := d.validate(ctx, how); err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

func (d *data) close() {
	d.closeLog()
	input.CloseAll([]input.Source{d.source})
}

func (d *data) validate(ctx context.Context, how reading) error {
	source := d.source
	isWhole := source.File == nil || source.File.Broken == nil
	switch {
	case jsonl.Is(source):
		log, err := jsonl.Read(ctx, source.File)
		if err == nil {
			d.log, d.closeLog = log, func() { _ = log.Close() } // It was only read.
		}
		return err
	case isWhole && (source.Kind == input.MultiPart || source.Kind == input.AOF):
		log, err := aofcheck.Read(ctx, source, aofcheck.Options{})
		if err != nil {
			return err
		}
		d.log, d.closeLog = log, func() { log.Close() }
		return d.accept(log.Check())
	case isWhole && source.Kind == input.RDB:
		if how.trustsChecksum && source.File.Tail(1 + rdb.ChecksumSize)[0] == rdb.EndMarker {
			return nil
		}
		survey, err := rdbcheck.Examine(ctx, source.File, rdbcheck.Options{})
		if err != nil {
			return err
		}
		d.isPlain = survey.IsPlain()
		return d.accept(survey.Check)
	}
	check, err := checkSource(ctx, source, Options{})
	if err != nil {
		return err
	}
	return d.accept(check)
}

func (d *data) accept(check reports.Check) error {
	if problem := firstProblem(check); problem != "" {
		return fmt.Errorf("%s; only valid files can be read for their data, so see respgauge check", problem)
	}
	d.notes = check.Findings
	return nil
}

// firstProblem tells the first finding that is more than a note.
func firstProblem(check reports.Check) string {
	for _, f := range check.Findings {
		if f.Severity != reports.SeverityNote {
			return fmt.Sprintf("%s, offset %d: %s", f.File, f.Offset, f.Message)
		}
	}
	return ""
}

// set returns what the data loads to, through its filter.
func (d *data) set(ctx context.Context) (set *dataset.Set, err error) {
	if d.log == nil {
		set = dataset.OfRDB(d.source.File)
	} else if set, err = dataset.OfLog(ctx, d.log, d.replay.start()); errors.Is(err, dataset.ErrNoServer) {
		return nil, fmt.Errorf("%w: set check.Input.Replay to refserver.Replay", err)
	} else if err != nil {
		return nil, err
	}
	set.Filter, set.IsPlain = d.filter, d.isPlain
	return set, nil
}

// mode returns the permissions that a copy of the data may have.
func (d *data) mode() fs.FileMode {
	if d.source.File != nil {
		return d.source.File.Mode
	}
	mode := fs.FileMode(0o600)
	if dir, err := os.Stat(d.source.Dir); err == nil {
		if manifest, err := os.Stat(d.source.Manifest); err == nil {
			mode |= dir.Mode().Perm() & manifest.Mode().Perm()
		}
	}
	return mode
}
