package suite

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const whole = `name: first
name: whole
dbconfig:
  configuration-parameters: {save: '""', rdbcompression: no, hz: 20}
  check: {keyspacelen: 2}
  resources: {requests: {memory: 3g}}
  dataset_name: described
  novelty: 1
  preload_tool: {tool: memtier_benchmark, arguments: '"--data-size" "10" -n 5'}
  init_commands:
    - '"SET" "a b" "c\n"'
    - XGROUP CREATE s g 0
    - [SET, k, 1]
  init_lua: return 1
clientconfig:
  tool: memtier_benchmark
  arguments: >
    --command='RESTORE __key__ 0 "\x00\x41"'
    --test-time 120
`

func TestASuiteIsReadHoweverItWasSaved(t *testing.T) {
	for _, text := range []string{whole, "\ufeff" + strings.ReplaceAll(whole, "\n", "\r\n")} {
		s, err := Parse([]byte(text))
		if err != nil || s.Skip != nil {
			t.Fatal(err, s.Skip)
		}
		got := fmt.Sprintf("%s %q %d %d %q %q %d %q", s.Name, s.Settings, *s.Check.Exactly, s.Memory>>30, s.Ignored, s.Setup, s.Preload.Load.Data.Max, s.Clients[0].Load.Turns[0].Words)
		want := `whole map["hz":"20" "rdbcompression":"no" "save":""] 2 3 ["novelty"] ` +
			`[["SET" "a b" "c\\n"] ["XGROUP" "CREATE" "s" "g" "0"] ["SET" "k" "1"] ["EVAL" "return 1" "0"]] 10 ["RESTORE" "__key__" "0" "\x00A"]`
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestWhatReachesBeyondTheTargetIsSkipped(t *testing.T) {
	for _, c := range [][3]string{
		{"dataset_name: described", "dataset: dump.rdb", "needs a data set"},
		{"  tool: memtier_benchmark", "  tool: pubsub-sub-bench", "needs the tool pubsub-sub-bench"},
		{"--test-time 120", "--data-import keys.csv", "--data-import is not supported"},
		{"--test-time 120", "--json-out out.json", "may not give --json-out-file"},
		{"-n 5", "-p 1", "may not give --port"},
		{"hz: 20", "DBFILENAME: x", "may not set DBFILENAME"},
		{"XGROUP CREATE s g 0", "config set hz 1 dir x", "may not set dir"},
		{"XGROUP CREATE s g 0", "module load x.so", "may not send MODULE LOAD"},
		{"--test-time 120", "--command shutdown", "may not send SHUTDOWN"},
	} {
		s, err := Parse([]byte(strings.Replace(whole, c[0], c[1], 1)))
		if err != nil || s.Skip == nil || !strings.Contains(s.Skip.Error(), c[2]) {
			t.Errorf("%s: got %v, %v", c[1], s.Skip, err)
		}
	}
}

func TestOtherFilesAreNoSuites(t *testing.T) {
	for _, text := range []string{"", "a: b", "- a", "a: [", "clientconfig: {}\ndbconfig: {init_commands: [{a: b}]}"} {
		if _, err := Parse([]byte(text)); err == nil {
			t.Errorf("%q was taken for a suite", text)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(whole)
	f.Fuzz(func(t *testing.T, text string) {
		s, err := Parse([]byte(text))
		if err == nil && s.Skip == nil && (len(s.Clients) == 0 || slices.ContainsFunc(s.Setup, func(words []string) bool { return len(words) == 0 })) {
			t.Errorf("got %+v", s)
		}
	})
}
