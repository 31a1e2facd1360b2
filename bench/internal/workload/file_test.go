package workload

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/respgauge/respgauge/bench/internal/engine"
)

const sampleFile = "# Sessions\nload\nSET s:__key__ __data__\n\noperation read 80\n  GET s:__key__ => data\n"

func buildFile(text string) (*Instance, error) {
	w, err := ParseFile("f", strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	return w.Build(params())
}

func TestAMistakeInAFileNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     `f: the file has no "operation" line`,
		"\nGET a":                              "f:2: a command must come after",
		"#\r\r\nGET a":                         "f:3: a command must come after",
		"operation":                            "f:1: write \"operation NAME\"",
		"operation a -1":                       "f:1: a weight is a number above 0",
		"operation a NaN":                      "f:1: a weight is a number above 0",
		"operation a\nPING\noperation a":       "f:3: there is an operation \"a\" already",
		"operation a\nPING\noperation b":       "f:3: a command is missing",
		"load SET a b":                         "f:1: \"load\" stands alone",
		"load\nSET a b\nthen":                  "f:3: a load is one round trip",
		"prefix app:":                          "f:1: write \"prefix none\"",
		"number n 5 1":                         "f:1: write \"number NAME FIRST LAST\"",
		"number n 1 1,000":                     "f:1: write \"number NAME FIRST LAST\"",
		"number n 1 5 normal":                  "f:1: \"normal\" is not uniform",
		"number key 1 5":                       "f:1: __key__ has a meaning already",
		"number n 1 5\nnumber N 1 5":           "f:2: N is defined already",
		"\ndata d no-such.csv":                 "f:2: open no-such.csv",
		"load n":                               "f:1: no \"number\" or \"data\" line above defines n",
		"setup\nSET a __data__":                "f:2: a setup sends each command once",
		"number n 1 5\noperation a\nGET __m__": "f:3: __m__ is not one of __n__, __key__",
		"number n 1 5\noperation a\nDEL __n__:__key__": "f:3: a key may hold one number",
		"operation a\nGTE a":                           "f:2: there is no command GTE",
		"operation a\nGET a b":                         "f:2: wrong number of arguments for GET",
		"operation a\nGET \"a":                         "f:2: unbalanced quotes",
		"operation a\nGET __KEY__":                     "f:2: __KEY__ is not one of",
		"operation a\nGET a => text":                   "f:2: write a command, => and one of any, array",
		"operation a\n=> ok":                           "f:2: write a command",
		"operation a\nGET a => data":                   "f:2: => data needs __key__",
		"operation a\nSUBSCRIBE c":                     "f:2: SUBSCRIBE cannot be benchmarked",
		"operation a\nSELECT 1":                        "f:2: SELECT cannot be benchmarked",
		"operation a\nMULTI\nthen\nEXEC":               "f:1: a MULTI needs its EXEC",
		"operation a\n\nDEL __key__:__number__":        "f:3: a key may hold one number",
	} {
		if _, err := buildFile(text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sampleFile)
	want, _ := buildFile(sampleFile)
	for _, text := range []string{
		"\uFEFF" + strings.ReplaceAll(sampleFile, "\n", " \r\n\r\n"),
		strings.NewReplacer("operation read 80", "OPERATION\tread 80%", "=> data\n", "=> Data").Replace(sampleFile),
		strings.ReplaceAll(sampleFile, "\n", "\r"),
		wide,
	} {
		if got, err := buildFile(text); err != nil || !reflect.DeepEqual(got.Samples, want.Samples) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestAMistakeInALogNamesItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"OK\n":                             "f: the log has no command",
		"OK\nGET a":                        "f:2: not a line of MONITOR",
		"1.0 [0 a] \"PING\"\n1.0 [0 a] \"": "f:2: unbalanced quotes",
	} {
		if _, err := ParseLog("f", strings.NewReader(text), 1); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

// FuzzParse checks that whatever is accepted, as a file or a log, sends whole requests.
func FuzzParse(f *testing.F) {
	f.Add(sampleFile)
	f.Add("number n -5 5 zipfian 1.2\nsetup\nSET a b\nload n\nSET k:__n__ __n__\noperation o\nGET k:__n__ => __n__")
	f.Add("1.0 [0 a] \"MULTI\"\n1.0 [1 b] \"GET\" \"k\"\n1.0 [0 a] \"EXEC\"")
	f.Fuzz(func(t *testing.T, text string) {
		if regexp.MustCompile(`(?im)(^|\r)\W*data`).MatchString(text) {
			t.Skip("it would read a file of this machine")
		}
		in, err := buildFile(text)
		if w, logErr := ParseLog("f", strings.NewReader(text), 1); logErr == nil {
			in, err = w.Build(params())
		}
		if r := new(engine.Request); err == nil && in.Sources[0].Next(r) {
			if sent := commands(t, in.Sources[0], r); len(sent) != int(r.Extra)+1 {
				t.Errorf("%d replies are awaited for %q", r.Extra+1, sent)
			}
		}
	})
}
