// Package suite owns the suites of redis-benchmarks-specification: reading their
// files, and putting a disposable server into the state that one asks for.
package suite

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
	"go.yaml.in/yaml/v3"

	"github.com/respgauge/respgauge/bench/internal/memtier"
	"github.com/respgauge/respgauge/bench/internal/workload"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/shell"
)

// longestFile is a thousand times the usual suite.
const longestFile = 16 << 20

// Suite is one file. Its steps come in the order of its fields.
type Suite struct {
	Name string
	// Skip, unless nil, says why it cannot be run. The other fields are then incomplete.
	Skip error
	// Topologies are those that it is meant for, and Memory the bytes that it wants a server to have.
	Topologies []string
	Memory     int64
	// Ignored names the entries of dbconfig that are not known.
	Ignored []string

	Settings map[string]string
	// Preload may be nil.
	Preload *memtier.Config
	// Setup has the commands, and then the scripts as EVALs.
	Setup [][]string
	Check KeyCount
	// Clients run at the same time.
	Clients []*memtier.Config
}

// KeyCount is how many keys the server must have before the load. A nil field asks nothing.
type KeyCount struct {
	Exactly *int64 `yaml:"keyspacelen"`
	AtLeast *int64 `yaml:"keyspacelen_min"`
}

// file is the part of the format that bears on a run.
type file struct {
	Name       string
	Topologies []string `yaml:"redis-topologies"`
	DB         dbConfig `yaml:"dbconfig"`
	Client     *tool    `yaml:"clientconfig"`
	Clients    []tool   `yaml:"clientconfigs"`
}

type dbConfig struct {
	Settings  map[string]string `yaml:"configuration-parameters"`
	Dataset   string
	Preload   *tool     `yaml:"preload_tool"`
	Commands  yaml.Node `yaml:"init_commands"`
	Scripts   yaml.Node `yaml:"init_lua"`
	Check     KeyCount
	Resources struct{ Requests struct{ Memory string } }
	Others    map[string]yaml.Node `yaml:",inline"`
}

// harmless are the entries of dbconfig that describe it, or that are for the suites' own runner.
var harmless = []string{"dataset_name", "dataset_description", "dataset_load_timeout_secs", "preload_before_replica"}

type tool struct {
	Tool, Arguments string
}

// Load reads the suite in a file, or those in a folder in the order of their names.
func Load(path string) (suites []Suite, err error) {
	paths, err := list(path)
	if err != nil {
		return nil, err
	}
	for _, path := range paths {
		s, err := read(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		// Results are told apart by their names.
		if s.Name == "" || slices.ContainsFunc(suites, func(other Suite) bool { return other.Name == s.Name }) {
			s.Name = filepath.Base(path)
		}
		suites = append(suites, s)
	}
	return suites, nil
}

func list(path string) (paths []string, err error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		// The specification keeps its exporter's settings in defaults.yml, among the suites.
		if extension := filepath.Ext(name); (extension == ".yml" || extension == ".yaml") && name != "defaults.yml" && name[0] != '.' {
			paths = append(paths, filepath.Join(path, entry.Name()))
		}
	}
	if err == nil && paths == nil {
		err = fmt.Errorf("%s: the folder has no .yml file", path)
	}
	return paths, err
}

func read(path string) (Suite, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > longestFile {
		return Suite{}, fmt.Errorf("a suite may have %s at most", display.Bytes(longestFile))
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return Suite{}, err
	}
	return Parse(text)
}

// Parse reads a suite. Its error says that the text is none.
func Parse(text []byte) (Suite, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return Suite{}, err
	}
	keepLastOfEachKey(&document)
	var f file
	if err := document.Decode(&f); err != nil {
		return Suite{}, err
	}
	if f.Client != nil && f.Clients == nil {
		f.Clients = []tool{*f.Client}
	}
	if len(f.Clients) == 0 {
		return Suite{}, errors.New("it is not a suite: it has no clientconfig")
	}
	s := Suite{
		Name:       f.Name,
		Topologies: f.Topologies,
		Memory:     gigabytes(f.DB.Resources.Requests.Memory),
		Ignored:    lo.Without(slices.Sorted(maps.Keys(f.DB.Others)), harmless...),
		Check:      f.DB.Check,
		// The values are written for a command line, where "" is the empty one.
		Settings: lo.MapValues(f.DB.Settings, func(value, _ string) string { return strings.Trim(value, `"'`) }),
	}
	if err := s.readSetup(&f.DB); err != nil {
		return Suite{}, err
	}
	s.Skip = s.translate(&f)
	return s, nil
}

// keepLastOfEachKey follows the suites' own reader, which lets a key come twice.
func keepLastOfEachKey(node *yaml.Node) {
	if node.Kind == yaml.MappingNode {
		pairs := lo.Chunk(node.Content, 2)
		slices.Reverse(pairs)
		node.Content = slices.Concat(lo.UniqBy(pairs, func(pair []*yaml.Node) string { return pair[0].Value })...)
	}
	for _, child := range node.Content {
		keepLastOfEachKey(child)
	}
}

// gigabytes reads a size such as 2g. It returns 0 for any smaller unit.
func gigabytes(text string) int64 {
	n, _ := strconv.ParseUint(strings.TrimSuffix(strings.ToLower(text), "g"), 10, 20)
	return int64(n) << 30
}

func (s *Suite) readSetup(db *dbConfig) error {
	for _, node := range oneOrMany(&db.Commands) {
		words, err := splitCommand(node)
		if err != nil {
			return fmt.Errorf("line %d: %w", node.Line, err)
		}
		if len(words) > 0 {
			s.Setup = append(s.Setup, words)
		}
	}
	for _, node := range oneOrMany(&db.Scripts) {
		var script string
		if err := node.Decode(&script); err != nil {
			return err
		}
		s.Setup = append(s.Setup, []string{"EVAL", script, "0"})
	}
	return nil
}

func oneOrMany(node *yaml.Node) []*yaml.Node {
	switch {
	case node.IsZero():
		return nil
	case node.Kind == yaml.SequenceNode:
		return node.Content
	}
	return []*yaml.Node{node}
}

// splitCommand takes a list of words, or a line. That is quoted as CSV is, so a backslash is text.
func splitCommand(node *yaml.Node) (words []string, err error) {
	if node.Kind == yaml.SequenceNode {
		err = node.Decode(&words)
		return words, err
	}
	var line string
	if err := node.Decode(&line); err != nil || !strings.Contains(line, `"`) {
		return strings.Fields(line), err
	}
	reader := csv.NewReader(strings.NewReader(strings.TrimSpace(line)))
	reader.Comma, reader.LazyQuotes, reader.TrimLeadingSpace, reader.FieldsPerRecord = ' ', true, true, -1
	records, err := reader.ReadAll()
	return slices.Concat(records...), err
}

// translate fills in the loads, or says why the suite cannot be run.
func (s *Suite) translate(f *file) (err error) {
	if f.DB.Dataset != "" {
		return errors.New("it needs a data set that is not in the file: " + resp.Word(f.DB.Dataset))
	}
	if f.DB.Preload != nil {
		if s.Preload, err = f.DB.Preload.translate(); err != nil {
			return err
		}
	}
	for _, client := range f.Clients {
		config, err := client.translate()
		if err != nil {
			return err
		}
		s.Clients = append(s.Clients, config)
	}
	s.noteStoredValues()
	s.noteSetup()
	return s.checkContained()
}

func (t *tool) translate() (*memtier.Config, error) {
	// A suite that names no tool is for redis-benchmark.
	if name := cmp.Or(t.Tool, "redis-benchmark"); filepath.Base(name) != "memtier_benchmark" {
		return nil, errors.New("it needs the tool " + resp.Word(name))
	}
	args, err := shell.Split(t.Arguments)
	if err != nil {
		return nil, fmt.Errorf("in its arguments, %w", err)
	}
	return memtier.Parse(args)
}

// loads returns the preload and the clients.
func (s *Suite) loads() []*memtier.Config {
	return lo.Compact(append([]*memtier.Config{s.Preload}, s.Clients...))
}

// noteStoredValues lets the clients check what they read, if all that is written is known.
func (s *Suite) noteStoredValues() {
	if s.Setup != nil || !lo.EveryBy(s.loads(), func(c *memtier.Config) bool { return c.Load.StoresOnlyData() }) {
		return
	}
	stored := []workload.Payload{}
	for _, c := range s.loads() {
		if c.Load.Writes() {
			stored = append(stored, c.Load.Data)
		}
	}
	for _, c := range s.Clients {
		c.Load.Stored = stored
	}
}

// noteSetup makes a baseline of the same name, but with other data or settings, one of other work.
func (s *Suite) noteSetup() {
	setup := fmt.Sprintf("%q %q", s.Settings, s.Setup)
	if s.Preload != nil {
		setup += fmt.Sprintln(s.Preload.Load.Content().Digest, s.Preload.Connections())
	}
	for _, c := range s.Clients {
		c.Load.Setup = setup
	}
}

// ChangesData reports whether the load may leave other data than it found.
func (s *Suite) ChangesData() bool {
	return slices.ContainsFunc(s.Clients, func(c *memtier.Config) bool { return c.Load.Writes() })
}
