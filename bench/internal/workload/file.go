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

	"github.com/samber/lo"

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

var ofScalar = ofKind(resp.Bulk, resp.Verbatim, resp.Status, resp.Double, resp.Int)

var looksLikePlaceholder = regexp.MustCompile(`__[a-zA-Z][a-zA-Z0-9]*(_[a-zA-Z0-9]+)*__`)

// serverChannels look like placeholders, and are names that servers use.
var serverChannels = []string{"__redis__", "__sentinel__"}

func isBuiltIn(placeholder string) bool {
	return placeholders[fromFile].MatchString(placeholder) || slices.Contains(serverChannels, placeholder)
}

// checkPlaceholders refuses what looks like a placeholder and would be sent as text.
func (d *definitions) checkPlaceholders(words []string) error {
	for _, word := range words {
		for _, name := range looksLikePlaceholder.FindAllString(word, -1) {
			if isBuiltIn(name) || d.column(name) != nil {
				continue
			}
			known := strings.Join(append(d.names(), "key"), "__, __")
			return fmt.Errorf("%s is not one of __%s__, __number__, __data__, __rand_int__ and __rand_1st__ to __rand_9th__", name, known)
		}
	}
	return nil
}

// decoded reads text as UTF-8, whichever byte order mark it has.
func decoded(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// eachLine calls visit with each line that is not blank, and puts the file and
// line before its error.
func eachLine(path string, r io.Reader, visit func(line, where string) error) error {
	lines := bufio.NewScanner(decoded(r))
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

// section is a "setup", a "load" or an "operation" of a file, as far as it has been read.
type section struct {
	operation
	keyword string
	where   string
	// over is the variable that a load names.
	over *variable
}

// fileParser reads a workload file.
type fileParser struct {
	script
	dir      string
	held     *inventory
	noted    []*column
	sections []section
	commands int
	// unguarded says why the guard cannot vouch for the file, if it cannot.
	unguarded string
}

// ParseFile reads a workload file, and the data files that it names. Its errors name the line.
func ParseFile(path string, r io.Reader) (Workload, error) {
	parser := fileParser{script: script{origin: fromFile}, dir: filepath.Dir(path), held: newInventory()}
	if err := eachLine(path, r, parser.line); err != nil {
		return Workload{}, err
	}
	s := parser.script
	for _, section := range parser.sections {
		if err := section.check(); err != nil {
			return Workload{}, fmt.Errorf("%s: %w", section.where, err)
		}
		section.addTo(parser.held)
		switch section.keyword {
		case "setup":
			s.setup = append(s.setup, section.trips[0]...)
		case "load":
			s.loads = append(s.loads, load{trip: section.trips[0], over: section.over})
		default:
			s.operations = append(s.operations, section.operation)
		}
	}
	if len(s.operations) == 0 {
		return Workload{}, fmt.Errorf(`%s: the file has no "operation" line`, path)
	}
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	return Workload{
		Name: name, Title: name, Content: parser.held.content(), Unguarded: parser.unguarded,
		unprefixed: s.unprefixed, script: func(Params) script { return s },
	}, nil
}

// line reads one line. No keyword is the name of a command.
func (p *fileParser) line(line, where string) error {
	if strings.HasPrefix(line, "#") {
		return nil
	}
	words, err := resp.Split(line)
	if err != nil {
		return err
	}
	switch keyword := strings.ToLower(words[0]); keyword {
	case "prefix":
		return p.dropPrefix(words[1:], where)
	case "number":
		return p.defined.defineNumber(words[1:], p.held)
	case "data":
		return p.defined.defineData(words[1:], p.dir, p.held)
	case "setup", "load":
		return p.beginUntimed(keyword, words[1:], where)
	case "operation":
		return p.beginOperation(words[1:], where)
	}
	if len(p.sections) == 0 {
		return errors.New(`a command must come after a "setup", a "load" or an "operation NAME WEIGHT" line`)
	}
	current := &p.sections[len(p.sections)-1]
	if strings.EqualFold(words[0], "then") {
		return current.beginTrip(words[1:])
	}
	return p.addCommand(current, words, where)
}

func (p *fileParser) dropPrefix(words []string, where string) error {
	if len(words) != 1 || !strings.EqualFold(words[0], "none") {
		return errors.New(`write "prefix none", or leave the line out for keys under the run's prefix`)
	}
	p.unprefixed, p.unguarded = true, where+" leaves its keys without the run's prefix"
	p.held.note("prefix none")
	return nil
}

func (p *fileParser) beginUntimed(keyword string, words []string, where string) error {
	s := section{operation: operation{trips: []trip{nil}}, keyword: keyword, where: where}
	if keyword == "load" && len(words) == 1 {
		if s.over = p.defined.variable(words[0]); s.over == nil {
			return fmt.Errorf(`no "number" or "data" line above defines %s`, resp.Word(words[0]))
		}
		if s.over.count > widestRange {
			return fmt.Errorf("a load may run %s times", display.Number(int64(widestRange)))
		}
	} else if len(words) > 0 {
		return errNotAlone(keyword)
	}
	p.sections = append(p.sections, s)
	return nil
}

func errNotAlone(keyword string) error {
	return fmt.Errorf("%q stands alone on its line, and its commands follow below", keyword)
}

func (s *section) beginTrip(words []string) error {
	switch {
	case len(words) > 0:
		return errNotAlone("then")
	case s.keyword == "load":
		return errors.New(`a load is one round trip, and has no "then"`)
	case s.keyword == "setup":
		return errors.New(`a setup waits for each reply, and has no "then"`)
	}
	s.trips = append(s.trips, nil)
	return nil
}

func (p *fileParser) addCommand(to *section, words []string, where string) error {
	if p.commands++; p.commands > mostCommands {
		return fmt.Errorf("a workload file may have %d commands: for a long list of them, replay a MONITOR log", mostCommands)
	}
	cmd, err := p.parseCommand(words, to.over)
	if err != nil {
		return err
	}
	if to.keyword == "setup" && (slices.Contains(words, "=>") || inTransaction(false, words[0]) || p.holdsPlaceholder(words)) {
		return errors.New("a setup sends each command once and by itself, so it has no placeholder, MULTI or =>")
	}
	if err := p.checkOneAnswer(to, cmd); err != nil {
		return err
	}
	if p.unguarded == "" && p.dataMayMoveKeys(cmd.words) {
		p.unguarded = where + " has a value from a data file where it could decide which keys the command touches"
	}
	p.noteData(words)
	cmd.where = where
	last := &to.trips[len(to.trips)-1]
	*last = append(*last, cmd)
	return nil
}

// checkOneAnswer refuses a read that expects different replies for two rows which send
// the same commands, as with a repeated ID. A correct server would be blamed for one.
func (p *fileParser) checkOneAnswer(in *section, cmd command) error {
	if cmd.expected == nil || cmd.expected.values == nil || !literalCall(catalog.Redis88, cmd.words).readOnly {
		return nil
	}
	var sent []*column
	for _, each := range append(slices.Concat(in.trips...), cmd) {
		sent = append(sent, p.defined.columnsIn(strings.Join(each.words, " "))...)
	}
	sent = lo.Filter(lo.Uniq(sent), func(c *column, _ int) bool { return c.variable == cmd.expected.variable })
	if len(sent) == 0 || slices.Contains(sent, cmd.expected) {
		return nil
	}
	return cmd.expected.checkDeterminedBy(sent)
}

// noteData adds each column to the digest where it is first used. The others do not bear on the work.
func (p *fileParser) noteData(words []string) {
	for _, c := range p.defined.columnsIn(strings.Join(words, " ")) {
		if slices.Contains(p.noted, c) {
			continue
		}
		p.noted = append(p.noted, c)
		for _, value := range c.values {
			p.held.note(value)
		}
	}
}

func (p *fileParser) holdsPlaceholder(words []string) bool {
	return slices.ContainsFunc(words, p.defined.pattern(fromFile).MatchString)
}

// dataMayMoveKeys reports whether a value from a data file could be an option such
// as STORE, or a subcommand. The guard sees only one of the values.
func (p *fileParser) dataMayMoveKeys(words []string) bool {
	facts := catalog.Find(catalog.Redis88, words)
	keys := keyPositions(facts, words)
	isMovable := func(spec catalog.KeySpec) bool { return spec.Begin != "index" || spec.Find != "range" }
	if len(keys) > 0 && !slices.ContainsFunc(facts.KeySpecs, isMovable) {
		return false
	}
	for i, word := range words {
		holdsData := slices.ContainsFunc(p.defined.columnsIn(word), func(c *column) bool { return c.values != nil })
		if holdsData && !slices.Contains(keys, i) {
			return true
		}
	}
	return false
}

func (p *fileParser) beginOperation(words []string, where string) error {
	if len(words) != 1 && len(words) != 2 {
		return errors.New(`write "operation NAME" or "operation NAME WEIGHT"`)
	}
	op := operation{name: words[0], weight: 1, trips: []trip{nil}}
	if slices.ContainsFunc(p.sections, func(s section) bool { return s.keyword == "operation" && s.name == op.name }) {
		return fmt.Errorf("there is an operation %q already", op.name)
	}
	var err error
	if len(words) == 2 {
		op.weight, err = parseWeight(words[1])
	}
	p.sections = append(p.sections, section{operation: op, keyword: "operation", where: where})
	return err
}

// parseCommand reads a command, which may be in a load over a variable.
func (p *fileParser) parseCommand(words []string, over *variable) (command, error) {
	cmd := command{words: words, expect: anything}
	if arrow := slices.Index(words, "=>"); arrow >= 0 {
		cmd.words = words[:arrow]
		expected := strings.Join(words[arrow+1:], " ")
		cmd.expect = expectations[strings.ToLower(expected)]
		if c := p.defined.column(expected); c != nil {
			cmd.expect, cmd.expected = c.useIn(over).expect, c
		}
		if arrow == 0 || cmd.expect == nil {
			return cmd, fmt.Errorf("write a command, => and one of %s, or a placeholder that the file defines", strings.Join(slices.Sorted(maps.Keys(expectations)), ", "))
		}
		if strings.EqualFold(words[arrow+1], "data") && !cmd.namesKey() {
			return cmd, errors.New("=> data needs __key__ in its command, to know whose value to expect")
		}
	}
	if err := p.defined.checkPlaceholders(cmd.words); err != nil {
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
	held.note(s.keyword, fmt.Sprint(s.weight))
	if s.over != nil {
		held.note("over", s.over.name)
	}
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
