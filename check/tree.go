package check

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/respgauge/respgauge/check/internal/input"
	"github.com/respgauge/respgauge/check/internal/outdir"
	"github.com/respgauge/respgauge/internal/aof"
	"github.com/respgauge/respgauge/reports"
)

// tree is the check of a directory with all that lies beneath it. It has one data set open at a time,
// since a folder of backups may hold thousands, and each compressed one takes room in TMPDIR.
type tree struct {
	options Options
	// root is where the walk began, and visited has each directory so far. Both are free of links.
	root    string
	visited map[string]bool
	// links lead to directories. They come last, so that a directory is reported under its own name.
	links []string
	// isUnpacked says that the directory came out of an archive. No archive in it is opened.
	isUnpacked bool

	// sources are closed, and each has the check of the same index.
	sources    []input.Source
	checks     []reports.Check
	passedOver []reports.Finding
}

func newTree(dir string, opts Options) (*tree, error) {
	root, err := realPath(dir)
	return &tree{options: opts, root: root, visited: map[string]bool{}}, err
}

func checkTree(ctx context.Context, dir string, opts Options) ([]reports.Check, error) {
	t, err := newTree(dir, opts)
	if err != nil {
		return nil, err
	}
	if err := t.walk(ctx, dir); err != nil {
		return nil, err
	}
	for i := 0; i < len(t.links); i++ {
		t.account(t.links[i], t.walk(ctx, t.links[i]))
	}
	return t.results(ctx, dir)
}

// results returns the checks of the directory or archive of that name.
func (t *tree) results(ctx context.Context, name string) ([]reports.Check, error) {
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if len(t.checks) == 0 {
		return nil, input.NoData(name)
	}
	offerFallbacks(ctx, t.sources, t.checks)
	separateCopies(t.checks)
	t.checks[0].Findings = append(t.checks[0].Findings, t.passedOver...)
	return t.checks, nil
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

// walk checks a directory. Its error is about that directory alone.
func (t *tree) walk(ctx context.Context, dir string) error {
	resolved, err := realPath(dir)
	if err != nil {
		return err
	}
	if t.visited[resolved] {
		t.passOver(dir, "it leads to a directory that was checked under another name")
		return nil
	}
	if down, _ := filepath.Rel(resolved, t.root); down != "." && filepath.IsLocal(down) {
		return errors.New("it is a link to a directory above the one that was named")
	}
	t.visited[resolved] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	if len(entries) == 0 && filepath.Base(dir) == "appendonlydir" {
		return errors.New("it is empty, so a server would start without data")
	}
	belongs := t.checkMultiParts(ctx, dir, entries)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch info, err := os.Stat(path); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil || !info.IsDir():
			if !belongs(path) {
				t.account(path, t.checkFile(ctx, path))
			} else if input.HasPlainTwin(entry.Name(), entries) {
				t.passOver(path, "it is a compressed copy of a file of the AOF")
			}
		case !outdir.IsContent(entry):
		case entry.Type()&fs.ModeSymlink != 0:
			t.links = append(t.links, path)
		default:
			t.account(path, t.walk(ctx, path))
		}
	}
	return nil
}

// checkMultiParts checks the multi-part AOFs in a directory, and returns the test for the files that belong to them.
func (t *tree) checkMultiParts(ctx context.Context, dir string, entries []os.DirEntry) func(path string) bool {
	files, prefixes := map[string]bool{}, map[string]bool{}
	for _, source := range input.MultiParts(dir, entries) {
		files[input.WithoutCompressionSuffix(source.Manifest)] = true
		t.account(source.Path, t.check(ctx, source))
		for _, file := range t.checks[len(t.checks)-1].Files {
			prefix, _ := partPrefix(file.Path)
			files[input.WithoutCompressionSuffix(file.Path)], prefixes[prefix] = true, true
		}
	}
	return func(path string) bool {
		prefix, isPart := partPrefix(path)
		return files[input.WithoutCompressionSuffix(path)] || isPart && prefixes[prefix]
	}
}

func partPrefix(path string) (string, bool) {
	return aof.PartPrefix(input.WithoutCompressionSuffix(filepath.Base(path)))
}

func (t *tree) checkFile(ctx context.Context, path string) error {
	role, source, err := input.Classify(ctx, path)
	defer source.Close()
	_, isPart := partPrefix(path)
	switch {
	case err != nil:
		return err
	case role == input.Leftover:
		t.passOver(path, "it is an unfinished file, or one that a repair has replaced or set aside")
	case role == input.Foreign:
		t.passOver(path, "neither its name nor its content is that of a data set or a backup")
	case role == input.Data && isPart:
		return errors.New("it is a part of an AOF whose manifest is missing or cannot be read")
	case role == input.Data && source.File.IsArchive() && !t.isUnpacked:
		return t.addArchive(ctx, source.File)
	case role == input.Data:
		return t.check(ctx, source)
	}
	return nil
}

func (t *tree) check(ctx context.Context, source input.Source) error {
	source = t.options.config.attach(source)
	check, err := checkSource(ctx, source, t.options)
	if err == nil {
		t.add(source, check)
	}
	return err
}

func (t *tree) add(source input.Source, check reports.Check) {
	t.sources, t.checks = append(t.sources, source), append(t.checks, check)
}

// account gives a verdict of its own to what could not be examined, so that it neither passes nor holds up the rest.
func (t *tree) account(path string, failure error) {
	if failure == nil {
		return
	}
	if cause, isPathError := errors.AsType[*fs.PathError](failure); isPathError && cause.Path == path {
		failure = fmt.Errorf("it cannot be read: %w", cause.Err)
	}
	finding := reports.Finding{Severity: reports.SeverityUnsupported, Code: reports.CodeNotExamined, File: path, Message: failure.Error()}
	t.add(input.Source{Path: path}, reports.Check{Source: path, Status: reports.CheckUnsupported, Findings: []reports.Finding{finding}})
}

func (t *tree) passOver(path, reason string) {
	t.passedOver = append(t.passedOver, reports.Finding{
		Severity: reports.SeverityNote, Code: reports.CodePassedOver, File: path, Message: "passed over: " + reason,
	})
}
