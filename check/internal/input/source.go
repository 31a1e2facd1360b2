package input

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/aof"
	"github.com/respgauge/respgauge/internal/redisconf"
)

// Kind says which reader a source needs.
type Kind int

// The kinds of source.
const (
	// Unknown is neither format, as far as both ends of the file and its name tell.
	Unknown Kind = iota
	RDB
	// AOF is a single file of commands, with or without an RDB preamble.
	AOF
	// MultiPart is a directory of AOF files, with or without their manifest.
	MultiPart
)

// Source is one data set.
type Source struct {
	Kind Kind
	// Path is the file or directory to name in reports and commands.
	Path string
	// File is the content, unless Kind is MultiPart.
	File *File
	// Dir holds the parts of a MultiPart source.
	Dir string
	// Manifest is the path of a MultiPart source's manifest. It is empty if Dir has none.
	Manifest string
	// Config is the server's configuration, or nil if the user has given none.
	Config *redisconf.Storage
}

// Close releases the source.
func (s Source) Close() error {
	if s.File == nil {
		return nil
	}
	return s.File.Close()
}

const sniffBytes = 4096

var (
	manifestLine = regexp.MustCompile(`\A(\s*#[^\n]*\n)*\s*(file|seq|type) [^\n]*\b(file|seq|type) `)
	// An aux field whose value is the integer 1.
	preambleMark = regexp.MustCompile(`(aof-preamble|aof-base)\x{fffd}\x01`)
	// A server begins an AOF with SELECT.
	serverFileStart = regexp.MustCompile(`\A(REDIS\d{4}|VALKEY\d{3}|\*2\r\n\$6\r\n)`)
	commandStart    = regexp.MustCompile(`\*\d+\r?\n\$\d+\r?\n[A-Za-z]|\A#TS:\d`)
)

// HasRDBMagic reports whether the file begins as an RDB does.
func (f *File) HasRDBMagic() bool {
	head := f.Head(len("VALKEY"))
	return bytes.HasPrefix(head, []byte("REDIS")) || string(head) == "VALKEY"
}

// packings are the first bytes of the archives and compressed files that are not read.
var packings = map[string]string{
	"PK\x03\x04":         "a zip archive",
	"7z\xbc\xaf\x27\x1c": "a 7z archive",
	"VCS":                "compressed by Valkey in a way that is newer than 9.2's",
	"\x89LZO":            "compressed with lzop",
	"BZh":                "compressed with bzip2",
	"Salted__":           "encrypted",
	"age-encryption.org": "encrypted",
}

// Packing says, in words that follow "this is", what keeps the file's content from being read. It is empty if nothing does.
func (f *File) Packing() string {
	head := f.Head(sniffBytes)
	switch {
	case f.IsArchive():
		return "a tar archive"
	case isCompressed(head):
		return "compressed twice"
	}
	for magic, packing := range packings {
		if bytes.HasPrefix(head, []byte(magic)) {
			return packing
		}
	}
	return ""
}

// Identify tells the kind of a file. The content decides; the name counts only where damage hides both ends.
func Identify(file *File) Source {
	return Source{Kind: sniff(file), Path: file.Path, File: file}
}

func sniff(file *File) Kind {
	head := file.Head(sniffBytes)
	tail := file.Tail(sniffBytes)
	endsInCommand := bytes.HasSuffix(tail, []byte("\n")) && commandStart.Match(tail)
	endsAsRDB := len(tail) > 9 && tail[len(tail)-9] == 0xff
	name := strings.ToLower(file.Name)
	isRDB := file.HasRDBMagic()
	switch {
	case file.Packing() != "":
		return Unknown // The commands of an AOF inside it must not pass for its own.
	case isRDB && endsAsRDB && (!endsInCommand || !bytes.HasSuffix(tail, []byte("\r\n"))):
		return RDB
	case isRDB && endsInCommand:
		return AOF
	case isRDB && !strings.HasSuffix(name, ".rdb") && (preambleMark.Match(head) || strings.HasSuffix(name, ".aof")):
		return AOF
	case isRDB, bytes.Contains(head[:min(len(head), 24)], []byte("-ver")) && endsAsRDB:
		return RDB
	case manifestLine.Match(head), strings.HasSuffix(name, ".manifest"):
		return MultiPart
	case endsInCommand, strings.HasSuffix(name, ".aof"):
		return AOF
	case strings.HasSuffix(name, ".rdb"):
		return RDB
	case commandStart.Match(head), commandStart.Match(tail):
		return AOF
	case endsAsRDB && bytes.HasPrefix(head, make([]byte, 9)):
		return RDB
	}
	return Unknown
}

// Resolve returns the sources at path: one for a file or an appendonlydir, and all that a data directory holds.
// The caller closes them.
func Resolve(ctx context.Context, path string) ([]Source, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		source, err := openSource(ctx, path)
		if err != nil {
			return nil, err
		}
		return []Source{source}, nil
	}
	sources, err := resolveDirectory(ctx, path)
	if err != nil {
		CloseAll(sources)
		return nil, err
	}
	if len(sources) == 0 {
		return nil, NoData(path)
	}
	return sources, nil
}

// NoData is the error for a directory without a data set.
func NoData(dir string) error {
	return fmt.Errorf("%s holds no RDB file, AOF or appendonlydir", dir)
}

// Whole returns the multi-part AOF that a file is one part of, if its manifest or another part lies beside it.
func Whole(path string) (Source, bool) {
	prefix, isPart := aof.PartPrefix(WithoutCompressionSuffix(filepath.Base(path)))
	dir := filepath.Dir(path)
	if info, err := os.Stat(path); !isPart || err != nil || info.IsDir() {
		return Source{}, false
	}
	entries, _ := os.ReadDir(dir) // A file in a directory that cannot be listed stands alone.
	entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
		owner, _ := aof.PartPrefix(entry.Name())
		return entry.Name() == filepath.Base(path) || owner != prefix && entry.Name() != prefix+aof.ManifestSuffix
	})
	wholes := MultiParts(dir, entries)
	if len(wholes) == 0 {
		return Source{}, false
	}
	wholes[0].Path = cmp.Or(wholes[0].Manifest, dir)
	return wholes[0], true
}

// CloseAll releases sources. They were only read, so a failure to close loses nothing.
func CloseAll(sources []Source) {
	for _, source := range sources {
		_ = source.Close()
	}
}

func openSource(ctx context.Context, path string) (Source, error) {
	file, err := Open(ctx, path)
	if err != nil {
		return Source{}, err
	}
	source := Identify(file)
	if source.Kind == MultiPart {
		return Source{Kind: MultiPart, Path: path, Dir: filepath.Dir(path), Manifest: path}, source.Close()
	}
	return source, nil
}

func resolveDirectory(ctx context.Context, dir string) ([]Source, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	if sources := MultiParts(dir, entries); len(sources) > 0 {
		return sources, nil
	}
	var sources []Source
	for _, entry := range entries {
		if isLeftover(entry.Name()) {
			continue
		}
		found, err := resolveEntry(ctx, filepath.Join(dir, entry.Name()))
		if err != nil {
			return sources, err
		}
		sources = append(sources, found...)
	}
	return sources, nil
}

// resolveEntry returns the data at one entry of a data directory. Logs, configuration and sockets yield nothing.
func resolveEntry(ctx context.Context, path string) ([]Source, error) {
	name := WithoutCompressionSuffix(filepath.Base(path))
	namedAsData := slices.Contains([]string{".rdb", ".aof"}, filepath.Ext(name)) || name == "appendonlydir"
	sources, err := sourcesAt(ctx, path, namedAsData)
	if err != nil && (namedAsData || ctx.Err() != nil) {
		return nil, err
	}
	return sources, nil // Others may be unreadable, as lost+found is.
}

func sourcesAt(ctx context.Context, path string, namedAsData bool) ([]Source, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		entries, err := os.ReadDir(path)
		return MultiParts(path, entries), err
	}
	if !info.Mode().IsRegular() || WithoutCompressionSuffix(path) != path && !namedAsData {
		return nil, nil
	}
	source, err := openSource(ctx, path)
	if err != nil {
		return nil, err
	}
	if source.File == nil || !namedAsData && !serverFileStart.Match(source.File.Head(sniffBytes)) {
		return nil, source.Close()
	}
	return []Source{source}, nil
}

// isLeftover reports whether name is a server's unfinished file, a hidden one, or a backup or side file of a repair.
func isLeftover(name string) bool {
	return strings.HasPrefix(name, "temp-") || strings.HasPrefix(name, ".") || strings.HasSuffix(name, ".bak") || strings.Contains(name, SetAsideMark)
}

// SetAsideMark is in the name of each file with what a repair has set aside, which is no data set.
const SetAsideMark = ".set-aside"

// AllSetAsideMark ends the name of the side file that a repair writes in place of a copy.
const AllSetAsideMark = SetAsideMark + "-all"

// HasPlainTwin reports whether name is that of a compressed file whose original is among the entries.
func HasPlainTwin(name string, entries []os.DirEntry) bool {
	plain := WithoutCompressionSuffix(name)
	return plain != name && slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return entry.Name() == plain })
}

// MultiParts returns a source for each manifest in dir, or one without a manifest if only parts are left.
func MultiParts(dir string, entries []os.DirEntry) []Source {
	var sources []Source
	hasParts := false
	for _, entry := range entries {
		name := entry.Name()
		if isLeftover(name) {
			continue
		}
		plain := WithoutCompressionSuffix(name)
		_, isPart := aof.PartPrefix(plain)
		hasParts = hasParts || isPart
		if strings.HasSuffix(plain, ".manifest") && !HasPlainTwin(name, entries) {
			manifest := filepath.Join(dir, name)
			sources = append(sources, Source{Kind: MultiPart, Path: manifest, Dir: dir, Manifest: manifest})
		}
	}
	if len(sources) == 1 {
		sources[0].Path = dir
	}
	if len(sources) == 0 && hasParts {
		return []Source{{Kind: MultiPart, Path: dir, Dir: dir}}
	}
	return sources
}
