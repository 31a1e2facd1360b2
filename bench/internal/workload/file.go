package workload

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/resp"
)

const (
	longestLine = 64 << 20
	// mostCommands bounds a workload file. A longer list of commands is a log.
	mostCommands = 1000
)

// expectations are what may follow "=>" in a workload file.
var expectations = map[string]expectation{
	"any":     anything,
	"ok":      okay,
	"integer": ofKind(resp.Int),
	"string":  ofKind(resp.Bulk, resp.Verbatim, resp.Status, resp.Double),
	"array":   ofKind(resp.Array, resp.Set, resp.Map),
	"data":    itsData,
}

var looksLikePlaceholder = regexp.MustCompile(`__[a-zA-Z][a-zA-Z0-9]*(_[a-zA-Z0-9]+)*__`)

// serverChannels look like placeholders, and are names that servers use.
var serverChannels = []string{"__redis__", "__sentinel__"}

// checkPlaceholders refuses what looks like a placeholder and would be sent as text.
func checkPlaceholders(words []string) error {
	for _, word := range words {
		for _, name := range looksLikePlaceholder.FindAllString(word, -1) {
			if !placeholders[fromFile].MatchString(name) && !slices.Contains(serverChannels, name) {
				return fmt.Errorf("%s is not one of __key__, __number__, __data__, __rand_int__ and __rand_1st__ to __rand_9th__", name)
			}
		}
	}
	return nil
}

// eachLine calls visit with each line that is not blank, and puts the file and
// line before its error.
func eachLine(path string, r io.Reader, visit func(line, where string) error) error {
	lines := bufio.NewScanner(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, longestLine)
	number := 1
	for lines.Scan() {
		// A CR alone ends a line too.
		for line := range strings.SplitSeq(lines.Text(), "\r") {
			where := fmt.Sprintf("%s:%d", path, number)
			number++
			if line = strings.TrimSpace(line); line == "" {
				continue
			}
			if err := visit(line, where); err != nil {
				return fmt.Errorf("%s: %w", where, err)
			}
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("%s:%d: the line is longer than %s", path, number, display.Bytes(longestLine))
	}
	return lines.Err()
}

// section is a "load" or an "operation" of a file, as far as it has been read.
type section struct {
	operation
	isLoad bool
	where  string
}

// fileParser reads a workload file.
type fileParser struct {
	sections []section
	commands int
}

// ParseFile reads a workload file. Its errors name the line.
func ParseFile(path string, r io.Reader) (Workload, error) {
	var parser fileParser
	if err := eachLine(path, r, parser.line); err != nil {
		return Workload{}, err
	}
	s, held := script{origin: fromFile}, newInventory()
	for _, section := range parser.sections {
		if err := section.check(); err != nil {
			return Workload{}, fmt.Errorf("%s: %w", section.where, err)
		}
		section.addTo(held)
		if section.isLoad {
			s.loads = append(s.loads, load{trip: section.trips[0]})
		} else {
			s.operations = append(s.operations, section.operation)
		}
	}
	if len(s.operations) == 0 {
		return Workload{}, fmt.Errorf(`%s: the file has no "operation" line`, path)
	}
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	return Workload{Name: name, Title: name, Content: held.content(), script: func(Params) script { return s }}, nil
}

func (p *fileParser) line(line, where string) error {
	if strings.HasPrefix(line, "#") {
		return nil
	}
	words, err := resp.Split(line)
	if err != nil {
		return err
	}
	keyword := strings.ToLower(words[0])
	switch {
	case keyword == "operation":
		return p.beginOperation(words[1:], where)
	case (keyword == "load" || keyword == "then") && len(words) > 1:
		return fmt.Errorf("%q stands alone on its line, and its commands follow below", keyword)
	case keyword == "load":
		p.sections = append(p.sections, section{operation: operation{trips: []trip{nil}}, isLoad: true, where: where})
		return nil
	case len(p.sections) == 0:
		return errors.New(`a command must come after a "load" or an "operation NAME WEIGHT" line`)
	}
	current := &p.sections[len(p.sections)-1]
	if keyword == "then" {
		if current.isLoad {
			return errors.New(`a load is one round trip, and has no "then"`)
		}
		current.trips = append(current.trips, nil)
		return nil
	}
	if p.commands++; p.commands > mostCommands {
		return fmt.Errorf("a workload file may have %d commands: for a long list of them, replay a MONITOR log", mostCommands)
	}
	cmd, err := parseCommand(words, where)
	last := &current.trips[len(current.trips)-1]
	*last = append(*last, cmd)
	return err
}

func (p *fileParser) beginOperation(words []string, where string) error {
	if len(words) != 1 && len(words) != 2 {
		return errors.New(`write "operation NAME" or "operation NAME WEIGHT"`)
	}
	op := operation{name: words[0], weight: 1, trips: []trip{nil}}
	if slices.ContainsFunc(p.sections, func(s section) bool { return !s.isLoad && s.name == op.name }) {
		return fmt.Errorf("there is an operation %q already", op.name)
	}
	var err error
	if len(words) == 2 {
		op.weight, err = parseWeight(words[1])
	}
	p.sections = append(p.sections, section{operation: op, where: where})
	return err
}

func parseCommand(words []string, where string) (command, error) {
	cmd := command{words: words, expect: anything, where: where}
	if arrow := slices.Index(words, "=>"); arrow >= 0 {
		cmd.words = words[:arrow]
		cmd.expect = expectations[strings.ToLower(strings.Join(words[arrow+1:], " "))]
		if arrow == 0 || cmd.expect == nil {
			return cmd, fmt.Errorf("write a command, => and one of %s", strings.Join(slices.Sorted(maps.Keys(expectations)), ", "))
		}
		if strings.EqualFold(words[arrow+1], "data") && !cmd.namesKey() {
			return cmd, errors.New("=> data needs __key__ in its command, to know whose value to expect")
		}
	}
	if err := checkPlaceholders(cmd.words); err != nil {
		return cmd, err
	}
	facts := catalog.Find(catalog.Redis88, cmd.words)
	switch {
	case facts == nil && !strings.Contains(cmd.words[0], "."):
		// A module's commands have a dot in their names, and only the server knows them.
		return cmd, fmt.Errorf("there is no command %s", resp.Word(cmd.words[0]))
	case facts == nil:
	case !facts.Accepts(len(cmd.words)):
		return cmd, fmt.Errorf("wrong number of arguments for %s", strings.ToUpper(cmd.words[0]))
	case facts.Name == "select":
		return cmd, errors.New("SELECT cannot be benchmarked: name the database in the target")
	}
	return cmd, checkRepeatable(cmd.words)
}

func (s section) addTo(held *inventory) {
	held.note("weight", fmt.Sprint(s.weight))
	for _, commands := range s.trips {
		held.note("round trip")
		for _, cmd := range commands {
			held.command(cmd.words)
		}
	}
}

func (s section) check() error {
	for _, commands := range s.trips {
		if len(commands) == 0 {
			return errors.New("a command is missing after this line or after one of its \"then\" lines")
		}
		open := false
		for _, cmd := range commands {
			open = inTransaction(open, cmd.words[0])
		}
		if open {
			return errors.New("a MULTI needs its EXEC in the same round trip")
		}
	}
	return nil
}

// inTransaction reports whether a transaction is open after a command.
func inTransaction(open bool, name string) bool {
	switch strings.ToLower(name) {
	case "multi":
		return true
	case "exec", "discard":
		return false
	}
	return open
}
