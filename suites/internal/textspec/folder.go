package textspec

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

const (
	byteOrderMark = "\ufeff"
	largestFile   = 32 << 20
)

// notCases matches the names of what else people keep in a folder of cases:
// hidden files, editors' copies, notes, scripts, reports and known failures.
var notCases = regexp.MustCompile(`(?i)^[.#]|~$|^(readme|license|makefile|thumbs\.db|desktop\.ini|known([-_]failures)?)(\.\w+)?$|` +
	`\.(bak|orig|rej|swp|tmp|md|html|xml|json|ya?ml|sh|py|go|lua|conf|log|rdb|aof|png)$`)

// Folder is a user's cases: one file, or those below a directory.
type Folder struct {
	files []storedFile
}

type storedFile struct {
	*File
	// area is made of the file's path in the folder.
	area string
	// content is what was read, in its encoding.
	content  []byte
	encoding encoding.Encoding
}

// Load reads a file, or every file below a directory except the one that is named as other.
func Load(path, other string) (*Folder, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the specs: %w", err)
	}
	root, names := filepath.Dir(path), []string{filepath.Base(path)}
	if info.IsDir() {
		root = path
		if names, err = filesBelow(root, other); err != nil {
			return nil, fmt.Errorf("cannot read the specs in %s: %w", path, err)
		}
	}
	var (
		folder   Folder
		mistakes []error
	)
	for _, name := range names {
		file, err := load(filepath.Join(root, name))
		if mistakes = append(mistakes, err); err == nil && len(file.cases) > 0 {
			file.area = idPart(strings.TrimSuffix(name, filepath.Ext(name)))
			folder.files = append(folder.files, file)
		}
	}
	if err = errors.Join(mistakes...); err == nil && len(folder.files) == 0 {
		err = fmt.Errorf("%s has no cases", path)
	}
	return &folder, err
}

func filesBelow(root, other string) (names []string, err error) {
	excluded, _ := os.Stat(other) // There may be none.
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		case entry.IsDir() || notCases.MatchString(entry.Name()):
			return nil
		}
		info, err := os.Stat(filepath.Join(root, name))
		if err == nil && info.Mode().IsRegular() && !os.SameFile(info, excluded) {
			names = append(names, name)
		}
		return err
	})
	return names, err
}

func load(path string) (file storedFile, err error) {
	if file.content, err = read(path); err != nil {
		return file, err
	}
	// Without a mark the bytes are taken as they are, as redis-cli takes them. A mark stays in the text.
	file.encoding = encoding.Nop
	if bytes.HasPrefix(file.content, []byte("\xff\xfe")) {
		file.encoding = unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	} else if bytes.HasPrefix(file.content, []byte("\xfe\xff")) {
		file.encoding = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	text, err := file.encoding.NewDecoder().Bytes(file.content)
	if err != nil || bytes.ContainsRune(text, 0) {
		return file, fmt.Errorf(`%s is not text: save it as UTF-8, and write a zero byte as "\x00"`, path)
	}
	file.File, err = Parse(path, string(text))
	return file, err
}

func read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the specs: %w", err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, largestFile+1))
	if len(content) > largestFile {
		return nil, fmt.Errorf("%s is larger than %d MiB: split it", path, largestFile>>20)
	}
	return content, err
}

// replace writes a new text in one step, to the file that a link leads to.
func (f storedFile) replace(text string) error {
	content, err := f.encoding.NewEncoder().Bytes([]byte(text))
	if err != nil || bytes.Equal(content, f.content) {
		return err
	}
	if len(content) > largestFile {
		return fmt.Errorf("with its replies it would be larger than %d MiB", largestFile>>20)
	}
	if current, err := read(f.path); err != nil || !bytes.Equal(current, f.content) {
		return errors.New("it has changed since it was read")
	}
	path, err := filepath.EvalSymlinks(f.path)
	if err != nil {
		return err
	}
	return maybe.WriteFile(path, content, 0o644)
}
