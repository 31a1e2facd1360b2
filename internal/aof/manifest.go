package aof

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
)

// ManifestSuffix follows appendfilename in the name of the manifest.
const ManifestSuffix = ".manifest"

// Part is one file of a multi-part AOF.
type Part struct {
	Name string
	Seq  int64
}

// Manifest lists the files of a multi-part AOF.
type Manifest struct {
	// Base is the state that the increments build on. Its name is empty if there is none.
	Base       Part
	Increments []Part
	// History holds files that a rewrite has replaced. They need not exist.
	History []Part
}

// BasePart names a base file. The prefix is appendfilename.
func BasePart(prefix string, seq int64, isRDB bool) Part {
	format := "aof"
	if isRDB {
		format = "rdb"
	}
	return Part{fmt.Sprintf("%s.%d.base.%s", prefix, seq, format), seq}
}

// IncrementPart names an incremental file.
func IncrementPart(prefix string, seq int64) Part {
	return Part{fmt.Sprintf("%s.%d.incr.aof", prefix, seq), seq}
}

// Parts returns the files to load, in order.
func (m Manifest) Parts() []Part {
	if m.Base.Name == "" {
		return m.Increments
	}
	return append([]Part{m.Base}, m.Increments...)
}

// Bytes returns the content of the manifest's file.
func (m Manifest) Bytes() []byte {
	var text []byte
	add := func(kind string, parts ...Part) {
		for _, part := range parts {
			text = fmt.Appendf(text, "file %s seq %d type %s\n", resp.Word(part.Name), part.Seq, kind)
		}
	}
	if m.Base.Name != "" {
		add("b", m.Base)
	}
	add("h", m.History...)
	add("i", m.Increments...)
	return text
}

// ParseManifest reads a manifest. The error is the first fault that makes a server refuse it;
// the manifest then holds the lines that could still be read.
func ParseManifest(text []byte) (Manifest, error) {
	var m Manifest
	var first error
	number := 0
	for line := range strings.Lines(string(text)) {
		number++
		if err := m.addLine(line); err != nil && first == nil {
			first = fmt.Errorf("line %d %w", number, err)
		}
	}
	if first == nil && len(m.Parts()) == 0 {
		first = errors.New("it names no file")
	}
	return m, first
}

func (m *Manifest) addLine(line string) error {
	if line[0] == '#' {
		return nil
	}
	part, kind, err := parseLine(line)
	switch {
	case err != nil:
		return err
	case kind == "b" && m.Base.Name != "":
		return errors.New("names a second base file")
	case kind == "b":
		m.Base = part
	case kind == "h":
		m.History = append(m.History, part)
	case kind != "i":
		return errors.New("has a type other than b, i or h")
	case len(m.Increments) > 0 && part.Seq <= m.Increments[len(m.Increments)-1].Seq:
		return errors.New("is out of sequence")
	default:
		m.Increments = append(m.Increments, part)
	}
	if !strings.HasSuffix(line, "\n") {
		return errors.New("has no line end")
	}
	return nil
}

func parseLine(line string) (part Part, kind string, err error) {
	words, err := resp.Split(line)
	switch {
	case err != nil:
		return part, "", fmt.Errorf("has %w", err)
	case len(words) == 0:
		return part, "", errors.New("is blank")
	case len(words)%2 != 0:
		return part, "", errors.New("is not made of names and values")
	}
	for pair := range slices.Chunk(words, 2) {
		switch strings.ToLower(pair[0]) {
		case "file":
			part.Name = pair[1]
		case "seq":
			part.Seq, _ = resp.ParseInt(pair[1])
		case "type":
			kind = pair[1]
		}
	}
	if part.Name == "" || part.Seq <= 0 || kind == "" {
		return part, "", errors.New("lacks a file, a seq or a type")
	}
	if strings.ContainsAny(part.Name, "/\\\x00") || part.Name == "." || part.Name == ".." {
		return part, "", errors.New("names a path, not a file")
	}
	return part, kind, nil
}

var partName = regexp.MustCompile(`^(?s)(.+)\.(\d{1,18})\.(base\.rdb|base\.aof|incr\.aof)$`)

// PartPrefix returns the appendfilename in the name of a base or incremental file.
func PartPrefix(name string) (string, bool) {
	match := partName.FindStringSubmatch(name)
	if match == nil || strings.HasPrefix(name, "temp-") {
		return "", false
	}
	return match[1], true
}

// Rebuild returns the manifest that the names in a directory imply for one appendfilename.
// Files that a finished rewrite must have replaced become history.
func Rebuild(prefix string, names []string) Manifest {
	var bases, increments []Part
	for _, name := range names {
		match := partName.FindStringSubmatch(name)
		switch {
		case name == prefix: // A single file that a server moved into the directory.
			bases = append(bases, Part{name, 1})
		case match != nil && match[1] == prefix:
			seq, _ := strconv.ParseInt(match[2], 10, 64) // The pattern admits only what fits.
			if match[3] == "incr.aof" {
				increments = append(increments, Part{name, seq})
			} else {
				bases = append(bases, Part{name, seq})
			}
		}
	}
	bySeq := func(a, b Part) int { return cmp.Compare(a.Seq, b.Seq) }
	slices.SortStableFunc(bases, bySeq)
	slices.SortStableFunc(increments, bySeq)
	if len(bases) == 0 {
		return Manifest{Increments: increments}
	}
	// Each finished rewrite replaces a base and at least one increment.
	older := len(bases) - 1
	replaced := max(0, min(older, len(increments)-1))
	return Manifest{
		Base:       bases[older],
		Increments: increments[replaced:],
		History:    slices.Concat(bases[:older], increments[:replaced]),
	}
}
