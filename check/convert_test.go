package check_test

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/respgauge/respgauge/check"
	"github.com/respgauge/respgauge/fixtures"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver"
	"github.com/respgauge/respgauge/reports"
)

func textInput(name, content string) check.Input {
	return check.Input{Path: name, Stream: strings.NewReader(content), Replay: refserver.Replay}
}

func logOf(commands ...string) string {
	var log []byte
	for _, command := range commands {
		log = resp.AppendCommand(log, strings.Fields(command)...)
	}
	return string(log)
}

func exportOf(t *testing.T, in check.Input, format check.ExportFormat) string {
	t.Helper()
	var out strings.Builder
	if err := check.Export(t.Context(), in, &out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// converted returns a valid RDB, or an error after which its directory is empty.
func converted(t *testing.T, config check.ConvertConfig, inputs ...check.Input) (string, check.Conversion, error) {
	t.Helper()
	dir := t.TempDir()
	config.Inputs, config.Out = inputs, filepath.Join(dir, "out.rdb")
	conversion, err := check.Convert(t.Context(), config)
	if left, _ := os.ReadDir(dir); err != nil && len(left) > 0 {
		t.Errorf("%v is left after %v", left, err)
	}
	if err != nil {
		return "", conversion, err
	}
	checks, err := check.Run(t.Context(), check.Input{Path: config.Out}, check.Options{})
	if err != nil || checks[0].Status != reports.CheckOK || checks[0].Keys != conversion.Keys {
		t.Fatalf("%+v after %+v: %v", checks, conversion, err)
	}
	if conversion.LoadsIn != nil && !slices.Equal(checks[0].LoadsIn, conversion.LoadsIn) {
		t.Errorf("it loads in %v, and not in %v", checks[0].LoadsIn, conversion.LoadsIn)
	}
	file, err := os.ReadFile(config.Out)
	return string(file), conversion, err
}

func mustConvert(t *testing.T, config check.ConvertConfig, inputs ...check.Input) string {
	t.Helper()
	file, _, err := converted(t, config, inputs...)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

var (
	stringLine = regexp.MustCompile(`\{"db":(\d+),"key":"(.*?)","type":"string",(?:"expire_at":\d+,)?"value":"(.*?)"\}`)
	otherLine  = regexp.MustCompile(`\{"db":\d+,"key":"(.*?)".*|\{"(function|module_aux)".*`)
)

// summaryOf spells a string as db:key=value, and anything else as its name.
func summaryOf(lines string) string {
	return strings.Join(strings.Fields(otherLine.ReplaceAllString(stringLine.ReplaceAllString(lines, "$1:$2=$3"), "$1$2")), " ")
}

func TestEachFixtureKeepsItsDataThroughJSONLAndConversion(t *testing.T) {
	for name, original := range fixtures.RDBs() {
		lines := exportOf(t, textInput(name, string(original)), check.JSONL)
		for _, in := range []string{string(original), lines} {
			file := mustConvert(t, check.ConvertConfig{}, textInput(name+".jsonl", in))
			if diff := diffOf(t, string(original), file); diff.Outcome() != reports.Clean {
				t.Errorf("%s: %+v", name, diff)
			}
		}
		if again := exportOf(t, textInput(name+".jsonl", lines), check.JSONL); !strings.Contains(name, "8.") && again != lines {
			t.Errorf("%s: its lines changed on being read", name)
		}
	}
}

func TestWithoutATargetTheFormatIsTheOldestThatLosesNothing(t *testing.T) {
	for command, want := range map[string]string{
		"RPUSH k a": "RDB 9", "XGROUP CREATE k g 0 MKSTREAM": "RDB 10", "HSETEX k PXAT 4102444800000 FIELDS 1 f v": "RDB 12", "ARSET k 1 v": "RDB 14",
	} {
		if _, got, err := converted(t, check.ConvertConfig{}, textInput("a.aof", logOf(command))); err != nil || got.Format != want {
			t.Errorf("%s: %s, %v", command, got.Format, err)
		}
	}
	_, got, err := converted(t, check.ConvertConfig{}, textInput("dump.rdb", string(fixtures.RDBs()["valkey-9.1/full"])))
	if err != nil || !slices.Equal(got.LoadsIn, []string{"valkey-9.1"}) {
		t.Errorf("%+v, %v", got, err)
	}
}

const (
	libraryLine = `{"function":"#!lua name=lib\nredis.register_function('f', function() return 1 end)"}` + "\n"
	moduleLine  = `{"db":0,"key":"doc","type":"ReJSON-RL","value":{"module":"ReJSON-RL","version":3,"fields":[{"string":"{}"}]}}` + "\n"
)

func auxLine(indexes int) string {
	return fmt.Sprintf(`{"module_aux":{"module":"ft_index0","version":2,"fields":[{"unsigned":1},{"unsigned":%d}]}}`+"\n", indexes)
}

func keyLine(db int, key, value string) string {
	return fmt.Sprintf(`{"db":%d,"key":%q,"type":"string","value":%q}`+"\n", db, key, value)
}

func TestWhatATargetCannotHoldIsAnErrorThatNamesIt(t *testing.T) {
	for _, c := range []struct{ target, input, want string }{
		{"redis-7.2", logOf("HSETEX h PXAT 4102444800000 FIELDS 1 f v", "SELECT 2", "HSETEX g PXAT 9 FIELDS 1 f v"), "hash field: key h, key g of database 2"},
		{"redis-8.8", logOf("HSETEX h PXAT 999999999999999 FIELDS 1 f v"), "year 10889: key h"},
		{"valkey-9.1", logOf("ARSET a 1 v"), "valkey-9.1 cannot hold an array: key a"},
		{"redis-8.8", logOf("VADD v VALUES 1 1 e"), "convert its dump: key v"},
		{"redis-7.4", string(fixtures.RDBs()["redis-8.8/vectors"]), "cannot hold the type vectorset: key "},
		{"redis-6.2", libraryLine, "function library lib"},
		{"redis-8.8", strings.Replace(libraryLine, "redis.", "server.", 1), "function library lib"},
		{"redis-8.8", moduleLine, "without its module .*: key doc"},
		{"redis-8.8", auxLine(1), "the data of the module type ft_index0"},
	} {
		config := check.ConvertConfig{For: c.target}
		if _, _, err := converted(t, config, textInput("in", c.input)); err == nil || !regexp.MustCompile(c.want).MatchString(err.Error()) {
			t.Errorf("want %s, got %v", c.want, err)
		}
		in := textInput("in", c.input)
		in.Filter.Types = []string{"list"}
		mustConvert(t, config, in)
	}
}

func TestModuleDataIsKeptWithoutATargetUnlessItIsUnused(t *testing.T) {
	if got := exportOf(t, textInput("out", mustConvert(t, check.ConvertConfig{}, textInput("in", auxLine(1)+moduleLine))), check.JSONL); got != auxLine(1)+moduleLine {
		t.Errorf("got %s", got)
	}
	unused := auxLine(0) + keyLine(0, "k", "v")
	file := mustConvert(t, check.ConvertConfig{For: "redis-6.2"}, textInput("in", unused))
	if got := summaryOf(exportOf(t, textInput("out", file), check.JSONL)); got != "0:k=v" {
		t.Errorf("got %s", got)
	}
	if got := exportOf(t, textInput("in", unused), check.RESP); got != logOf("SELECT 0", "SET k v") {
		t.Errorf("got %q", got)
	}
	if err := check.Export(t.Context(), textInput("in", auxLine(1)), &bytes.Buffer{}, check.RESP); err == nil {
		t.Error("a module's indexes were left out in silence")
	}
}

func TestAClashIsAnErrorUnlessTold(t *testing.T) {
	inputs := func() []check.Input {
		return []check.Input{
			textInput("a", libraryLine+keyLine(1, "k", "a")+keyLine(0, "x", "a")+keyLine(1, "y", "a")),
			textInput("b", libraryLine+keyLine(0, "k", "b")+keyLine(1, "k", "b")),
			textInput("c", logOf("SET x c", "SET z c")),
		}
	}
	_, _, err := converted(t, check.ConvertConfig{}, inputs()...)
	if err == nil || !regexp.MustCompile(`(?s)between a and c: key x;.*between a and b: key k of database 1;`).MatchString(err.Error()) {
		t.Errorf("got %v", err)
	}
	for choice, want := range map[check.OnClash]string{
		check.KeepFirst: "function 0:x=a 0:k=b 0:z=c 1:k=a 1:y=a",
		check.KeepLast:  "function 0:k=b 0:x=c 0:z=c 1:y=a 1:k=b",
	} {
		file, conversion, err := converted(t, check.ConvertConfig{OnClash: choice}, inputs()...)
		if got := summaryOf(exportOf(t, textInput("out", file), check.JSONL)); err != nil || got != want || conversion.Clashes != 2 {
			t.Errorf("%s: %s, %+v, %v", choice, got, conversion, err)
		}
	}
	other := strings.Replace(libraryLine, "return 1", "return 2", 1)
	if _, _, err := converted(t, check.ConvertConfig{}, textInput("a", libraryLine), textInput("b", other)); err == nil {
		t.Error("two libraries of one name were merged")
	}
}

func TestConvertOverwritesNothing(t *testing.T) {
	out := saveFile(t, "dump.rdb", []byte("mine"))
	_, err := check.Convert(t.Context(), check.ConvertConfig{Inputs: []check.Input{textInput("in", keyLine(0, "k", "v"))}, Out: out})
	if content, _ := os.ReadFile(out); err == nil || string(content) != "mine" {
		t.Errorf("%q, %v", content, err)
	}
}

func TestConvertAndExportTakeTheSameFilters(t *testing.T) {
	lines := libraryLine + keyLine(0, "user:1", "a") + `{"db":0,"key":"old","type":"string","expire_at":5,"value":"b"}
{"db":0,"key":"gone","type":"hash","value":[{"field":"f","value":"1","expire_at":5}]}
{"db":0,"key":"user:h","type":"hash","value":[{"field":"f","value":"1"}]}
` + keyLine(3, "user:2", "c")
	for want, filter := range map[string]check.Filter{
		"0:user:1=a user:h 3:user:2=c":          {Match: []string{"user:*"}},
		"0:old=b 3:user:2=c":                    {Match: []string{"*[2-9]", "o?d"}},
		"function 0:old=b gone":                 {Exclude: []string{"user:*"}},
		"3:user:2=c":                            {DBs: []int{3}},
		"function gone user:h":                  {Types: []string{"HASH", "function"}},
		"function 0:user:1=a user:h 3:user:2=c": {DropExpiredAt: time.Now()},
		"":                                      {DBs: []int{3}, Types: []string{"hash"}},
	} {
		in := func() check.Input { return check.Input{Stream: strings.NewReader(lines), Filter: filter} }
		file := mustConvert(t, check.ConvertConfig{}, in())
		for _, got := range []string{exportOf(t, in(), check.JSONL), exportOf(t, in(), check.Keys), exportOf(t, textInput("out", file), check.JSONL)} {
			if summaryOf(got) != want {
				t.Errorf("%+v: got %s", filter, summaryOf(got))
			}
		}
	}
}

func TestDroppingExpiredFieldsKeepsALargeHashWhole(t *testing.T) {
	for _, alive := range []int{-1, 0, 2500, 4999} {
		hash := make(rdb.Hash, 5000)
		for i := range hash {
			hash[i] = rdb.Field{Name: fmt.Sprint(i), ExpireAt: 5}
		}
		want := ""
		if alive >= 0 {
			hash[alive].ExpireAt = 0
			want = fmt.Sprintf(`{"db":0,"key":"h","type":"hash","value":[{"field":"%d","value":""}]}`+"\n", alive)
		}
		in := textInput("dump.rdb", fileOf(t, rdb.Redis88, rdb.Entry{Key: []byte("h"), Value: hash}))
		in.Filter.DropExpiredAt = time.Now()
		if got := exportOf(t, in, check.JSONL); got != want {
			t.Errorf("got %.200s", got)
		}
	}
}

func TestAHistoryIsFilteredByTheKeysOfItsCommands(t *testing.T) {
	in := textInput("a.aof", logOf("SET a 1", "SET b 1", "RENAME b a", "SELECT 1", "SET a 2", "FLUSHALL"))
	in.Filter = check.Filter{Match: []string{"a"}, DBs: []int{0}}
	const want = `{"db":0,"command":["SET","a","1"]}
{"db":0,"command":["RENAME","b","a"]}
{"db":1,"command":["FLUSHALL"]}
`
	if got := exportOf(t, in, check.JSONL); got != want {
		t.Errorf("got %s", got)
	}
}

func TestTheLinesOfAnAOFLoadAsTheAOFDoes(t *testing.T) {
	log := fileOf(t, rdb.Redis72, rdb.Entry{Key: []byte("n"), Value: rdb.String("41")}) +
		logOf("SELECT 0", "INCR n", "MULTI", "SELECT 2", "RPUSH l a", "EXEC", "VADD v VALUES 1 1 e", "PEXPIREAT v 4102444800000", "XADD s 1 f v", "XDELEX s IDS 1 1")
	for _, format := range []check.ExportFormat{check.JSONL, check.Keys} {
		if diff := diffOf(t, log, exportOf(t, textInput("a.aof", log), format)); diff.Outcome() != reports.Clean || diff.Keys != [2]int64{4, 4} {
			t.Errorf("%s: %+v", format, diff)
		}
	}
}

func TestLinesAsEditorsSaveThemGiveTheSameFile(t *testing.T) {
	clean := keyLine(0, "é", "1") + keyLine(1, "b", "2")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	if _, err := zipper.Write([]byte(clean)); err != nil || zipper.Close() != nil {
		t.Fatal(err)
	}
	want := mustConvert(t, check.ConvertConfig{}, textInput("-", clean))
	for _, text := range []string{
		"\uFEFF" + strings.ReplaceAll(clean, "\n", "\r\n"), "\n \n" + strings.ReplaceAll(clean, "\n", "\n\n"), strings.TrimSpace(clean), wide, zipped.String(),
	} {
		if got := mustConvert(t, check.ConvertConfig{}, textInput("-", text)); got != want {
			t.Errorf("%q gives another file", text)
		}
	}
}

var badLines = map[string]string{
	`{"db":0,"key":"k"`: "ends inside", `[1]`: "not a JSON object", `{} {}`: "more follows", `{"db":0}`: "one of",
	`{"key":"k","type":"string","value":"v"}`:                                     `"db" is missing`,
	`{"db":0,"key":"k","type":"string"}`:                                          `"value" is missing`,
	`{"db":0,"key":"k","type":"string","value":5}`:                                "neither a string",
	`{"db":0,"key":"k","type":"string","value":"v","expires":5}`:                  `unknown field "expires"`,
	`{"db":0,"key":"k","type":"string","value":"\ud800"}`:                         "surrogate",
	"{\"db\":0,\"key\":\"\xff\"}":                                                 "not UTF-8",
	`{"db":0,"key":"k","type":"text","value":"v"}`:                                `the type "text"`,
	`{"db":0,"key":"k","type":"list","value":[]}`:                                 "empty",
	`{"db":0,"key":"k","type":"list","value":["a",null]}`:                         "neither a string",
	`{"db":0,"key":"k","type":"set","value":["a","a"]}`:                           "twice",
	`{"db":0,"key":"k","type":"hash","value":[{"field":"f"}]}`:                    "lacks",
	`{"db":0,"key":"k","type":"zset","value":[{"member":"m","score":"nan"}]}`:     "not a number",
	`{"db":0,"key":"k","type":"stream","value":{"entries":[{"id":"1-0"}]}}`:       "an entry needs",
	`{"db":0,"key":"k","type":"stream","value":{"last_id":"one"}}`:                "not a stream ID",
	`{"db":0,"key":"k","type":"array","value":{"elements":[{"value":"v"}]}}`:      "lacks",
	`{"db":0,"command":["SET","k"]}`:                                              "no known server",
	`{"db":0,"command":["MULTI"]}`:                                                "no EXEC",
	`{"db":0,"command":["SET","k","v","SOMEDAY"]}`:                                "cannot be replayed",
	`{"module_aux":{"module":"short","version":1,"fields":[{"unsigned":1}]}}`:     "no module's type",
	`{"db":0,"key":"k","type":"hash","value":[{"field":"f","value":{"b64":""}}]}`: "neither a string",
}

func TestABadLineIsAnErrorWithItsNumber(t *testing.T) {
	for line, want := range badLines {
		_, _, err := converted(t, check.ConvertConfig{}, textInput("in.jsonl", keyLine(0, "a", "1")+"\r\n"+line+"\n"))
		if err == nil || !strings.HasPrefix(err.Error(), "in.jsonl, line 3: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %s, got %v", line, want, err)
		}
	}
}

// FuzzJSONL holds that what is accepted is written as lines that mean the same.
func FuzzJSONL(f *testing.F) {
	for line := range badLines {
		f.Add(line)
	}
	f.Add(libraryLine + auxLine(1) + moduleLine)
	f.Add(`{"db":0,"key":{"base64":"AP8="},"type":"stream","expire_at":5,"value":{"entries":[{"id":"1-0","fields":["f","\u2028"]}],"last_id":"2-0",` +
		`"entries_added":2,"groups":[{"name":"g","last_id":"1-0","entries_read":1,"pending":[{"id":"1-0","consumer":"c"}],"consumers":[{"name":"c"}]}]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		var out strings.Builder
		if err := check.Export(t.Context(), textInput("in.jsonl", "{"+strings.TrimPrefix(text, "{")), &out, check.JSONL); err != nil {
			return
		}
		if again := exportOf(t, textInput("out.jsonl", out.String()), check.JSONL); again != out.String() && !strings.Contains(again, `"command`) {
			t.Errorf("%s became %s", &out, again)
		}
	})
}

func TestKeysThatComeInPiecesAreExportedWhole(t *testing.T) {
	names := numbered(5000)
	stream := &rdb.Stream{LastID: rdb.StreamID{Ms: 20_000}, EntriesAdded: 9000, MaxDeletedID: rdb.StreamID{Ms: 15_001}}
	group := rdb.Group{Name: "g", LastID: stream.LastID, EntriesRead: -1, Consumers: []rdb.Consumer{{Name: "c"}}}
	var members rdb.SortedSet
	var fields rdb.Hash
	var array rdb.Array
	for i, name := range names {
		members, fields = append(members, rdb.Member{Name: name, Score: float64(i % 7)}), append(fields, rdb.Field{Name: name, ExpireAt: int64(i%2) << 42})
		array.Elements = append(array.Elements, rdb.ArrayElement{Index: uint64(3 * i), Value: name})
		stream.Entries = append(stream.Entries, rdb.StreamEntry{ID: rdb.StreamID{Ms: uint64(2*i + 2)}, Fields: []string{"f", name}})
	}
	// The odd IDs are of deleted entries: before, among and after the others.
	for _, ms := range []uint64{1, 2, 4001, 9000, 15_001} {
		group.Pending = append(group.Pending, rdb.Pending{ID: rdb.StreamID{Ms: ms}, Consumer: "c", DeliveredAt: 5, Deliveries: 1})
	}
	stream.Groups, array.LastInsert, array.HasInserted = []rdb.Group{group}, 9, true
	var entries []rdb.Entry
	for i, value := range []rdb.Value{stream, fields, &array, rdb.List(names), rdb.Set(names), members} {
		entries = append(entries, rdb.Entry{DB: i / 3, Key: fmt.Append(nil, i), Value: value, ExpireAt: 1 << 42, HasExpiry: true})
	}
	for _, entry := range entries {
		file := fileOf(t, rdb.Redis88, entry)
		for _, format := range []check.ExportFormat{check.JSONL, check.RESP} {
			// The commands of an export are an AOF.
			if diff := diffOf(t, file, exportOf(t, textInput("dump.rdb", file), format)); diff.Outcome() != reports.Clean || diff.Keys[1] != 1 {
				t.Errorf("%s: %+v", format, diff)
			}
		}
	}
}
