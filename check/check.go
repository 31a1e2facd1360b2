// Package check tells whether RDB and AOF files are valid, repairs those that are not, and exports their data.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/respgauge/respgauge/check/internal/describe"
	"github.com/respgauge/respgauge/check/internal/input"
	"github.com/respgauge/respgauge/reports"
)

// Input names the data to read. It may be compressed with gzip, zstd, xz or lz4, and for [Run] be a tar archive.
type Input struct {
	// Path is an RDB, an AOF, a manifest, an appendonlydir or a whole data directory.
	// One part of a multi-part AOF stands for the whole, but see [Export].
	Path string
	// Stream, if set, is the content of one file, and Path is only what to call it.
	Stream io.Reader
	// Replay is needed for the keys that the commands of an AOF lead to. Set it to refserver.Replay.
	Replay Replay
	// Config, if set, is that of the server whose files these are. Of a data directory, only the files that it names are read.
	Config *ServerConfig
	// Filter selects the data that [Export], [Convert] and [Diff] take.
	Filter Filter
	// Server, if set, is asked for a snapshot in place of either. Only [Run] takes one.
	Server *Server
}

// open returns the data sets of the input. The caller closes them.
func (in Input) open(ctx context.Context) ([]input.Source, error) {
	sources, err := in.find(ctx)
	for i, source := range sources {
		sources[i] = in.Config.attach(source)
	}
	return sources, err
}

func (in Input) find(ctx context.Context) ([]input.Source, error) {
	if in.Server != nil {
		return nil, errors.New("a server's snapshot can only be checked: save it with `respgauge cli --rdb` first")
	}
	if in.Stream == nil {
		return in.Config.resolve(ctx, in.Path)
	}
	file, err := input.Spool(ctx, in.Path, in.Stream)
	if err != nil {
		return nil, err
	}
	source := input.Identify(file)
	switch source.Kind {
	case input.MultiPart:
		return nil, cmp.Or(source.Close(), fmt.Errorf("%s is a manifest, which is nothing without its files: name their directory", in.Path))
	case input.AOF:
		file.Name = "appendonly.aof"
	default:
		file.Name = "dump.rdb"
	}
	return []input.Source{source}, nil
}

// openWhole is open, but takes one part of a multi-part AOF for all of it. A server's log names the part, yet
// no server starts on a part alone, and a cut in one is a hole if others follow.
func (in Input) openWhole(ctx context.Context) ([]input.Source, error) {
	if whole, isPart := input.Whole(in.Path); isPart && in.Stream == nil {
		return []input.Source{in.Config.attach(whole)}, nil
	}
	return in.open(ctx)
}

// Run checks each data set of the input: one, unless it is a directory or an archive. Damage is a finding, not an error.
//
// A directory is searched to any depth. What may be a data set but cannot be examined gets a check with the
// status [reports.CheckUnsupported].
func Run(ctx context.Context, in Input, opts Options) ([]reports.Check, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	if in.Server != nil {
		return in.Server.check(ctx, opts)
	}
	ctx = withProgress(ctx, opts.Progress)
	opts.config, opts.replay = in.Config, in.Replay
	if info, err := os.Stat(in.Path); in.Stream == nil && err == nil && info.IsDir() && len(in.Config.dataIn(in.Path)) == 0 {
		return checkTree(ctx, in.Path, opts)
	}
	sources, err := in.openWhole(ctx)
	if err != nil {
		return nil, err
	}
	defer input.CloseAll(sources)
	if file := sources[0].File; len(sources) == 1 && file != nil && file.IsArchive() {
		return checkArchive(ctx, file, opts)
	}
	checks, err := checkAll(ctx, sources, opts)
	in.Config.noteOthers(ctx, in.Path, sources, checks)
	return checks, err
}

func checkAll(ctx context.Context, sources []input.Source, opts Options) ([]reports.Check, error) {
	var checks []reports.Check
	for _, source := range sources {
		check, err := checkSource(ctx, source, opts)
		if err != nil {
			return checks, err
		}
		checks = append(checks, check)
	}
	offerFallbacks(ctx, sources, checks)
	separateCopies(checks)
	return checks, nil
}

func checkSource(ctx context.Context, source input.Source, opts Options) (check reports.Check, err error) {
	switch source.Kind {
	case input.RDB:
		check, err = checkRDB(ctx, source, opts)
	case input.AOF, input.MultiPart:
		if check, err = checkAOF(ctx, source, opts); err == nil {
			check.Findings = append(check.Findings, opts.unmet(source, check, nil)...)
		}
	default:
		check = unrecognised(source.File)
	}
	if err != nil {
		return check, err
	}
	if file := source.File; file != nil && file.Broken != nil {
		check.Findings = append(check.Findings, reports.Finding{
			Severity: reports.SeverityDamage, Code: "compression", File: file.Path, Offset: file.Size(),
			Message: fmt.Sprintf("the %s data is damaged (%v); what came out before that was checked", file.Compression, file.Broken),
		})
		if len(check.Remedies) == 0 && source.Kind != input.Unknown {
			check.Remedies = []reports.Remedy{{Command: describe.RepairCommand(source.Path), Outcome: "keeps what can be decompressed"}}
		}
	}
	check.Source, check.Status = source.Path, reports.StatusOf(check.Findings)
	return check, nil
}

func unrecognised(file *input.File) reports.Check {
	message := "this is neither an RDB nor an AOF, as far as its start, its end and its name tell"
	switch {
	case file.Size() == 0:
		message = "there is no data to check"
	case file.IsArchive():
		message = "this is a tar archive, which only a check reads, and only outside another: unpack it first"
	case file.Packing() != "":
		message = "this is " + file.Packing() + ", which respgauge does not read: unpack it, and check what comes out"
	}
	return reports.Check{Bytes: file.Size(), Findings: []reports.Finding{{
		Severity: reports.SeverityUnsupported, Code: reports.CodeUnknownFormat, File: file.Path, Message: message, Excerpt: describe.Excerpt(file, 0),
	}}}
}
