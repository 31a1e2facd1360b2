package textspec

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

func TestAMistakeIsReportedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		`SET k "v`:                              "f:1: unbalanced quotes",
		"# title\n-> OK":                        "f:2: this reply has no request",
		"GET k\r\n(integer) 1":                  `f:2: "(integer)" is no command`,
		"GET k\r\rGET k -> two words":           "f:3: expected the end of the reply",
		"GET k -> [1, 2":                        "f:1: expected a comma or ]",
		"GET k -> 1.5":                          `f:1: "1.5" is no integer`,
		"GET k -> 5..1":                         "f:1: the range 5..1 is empty",
		"GET k -> /(/":                          "f:1: error parsing regexp",
		"GET k -> any thing":                    `f:1: "thing": any takes`,
		"GET k -> redis-5.0: 1":                 `f:1: "redis-5.0": expected either`,
		"GET k -> resp3: 1\n-> resp3: 2":        "f:2: the reply is already stated for resp3",
		"!sleep 5":                              "f:1: !sleep takes a time",
		"!label a/b":                            "f:1: the label",
		"GET k -> " + strings.Repeat("[", 1000): "f:1: the reply is nested more than",
	} {
		if _, err := Parse("f", text); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}

func TestAReplyMatchesWhatItSaysAndNoMore(t *testing.T) {
	for _, c := range [][3]string{
		{`"a"`, "$1\r\na", "+a"},
		{`set`, "+set", "$3\r\nset"},
		{`nil`, "$-1", "*-1"},
		{`(nil)`, "*-1", "*0"},
		{`(integer) 1`, ":1", "$1\r\n1"},
		{`-2..3`, ":-2", ":4"},
		{`1..`, ":9", ":0"},
		{`double 1.5 ~ 0.1`, "$4\r\n1.55", "$3\r\n1.7"},
		{`/^a\/b$/`, "$3\r\na/b", "$4\r\na/bc"},
		{`error ERR`, "-ERR x", "-WRONGTYPE x"},
		{`error "ERR a" ...`, "-ERR ab", "-ERR b"},
		{`[1, 2] # a comment`, "*2\r\n:1\r\n:2", "*2\r\n:2\r\n:1"},
		{`unordered [1, 2]`, "*2\r\n:2\r\n:1", "*2\r\n:1\r\n:1"},
		{`[any integer, ...]`, "*2\r\n:2\r\n:1", "*0"},
		{`{1: 2, 3: 4}`, "*4\r\n:3\r\n:4\r\n:1\r\n:2", "*4\r\n:1\r\n:4\r\n:3\r\n:2"},
		{`{"a": 1, ...}`, "*4\r\n+b\r\n:2\r\n+a\r\n:1", "*2\r\n+a\r\n:2"},
		{`1 | nil`, "$-1", ":2"},
		{`any`, ":2", "-ERR x"},
	} {
		shape, _, err := parseReply(c[0])
		if err != nil {
			t.Fatal(c[0], err)
		}
		for i, wire := range c[1:] {
			value, err := resp.NewReader(strings.NewReader(wire + "\r\n")).Read()
			if got := (spec.Reply{Value: value}).IsExactly(shape); err != nil || got != (i == 0) {
				t.Errorf("%s against %q: got %v, %v", c[0], wire, got, err)
			}
		}
	}
}

func TestNamesGetThePrefixAndValuesDoNot(t *testing.T) {
	firstArgument := func(request []string) []int { return keysFrom(resp.Value{}, request) }
	for line, want := range map[string]string{
		"mset a b c d":                       "mset P:a b P:c d",
		"EVAL s 1 k <prefix>x y":             "EVAL s 1 P:k P:x y",
		"GET <prefix>k":                      "GET P:k",
		"XREAD COUNT 1 STREAMS a b 0 0":      "XREAD COUNT 1 STREAMS P:a P:b 0 0",
		"SORT k BY w* GET # GET h*->f":       "SORT P:k BY P:w* GET # GET P:h*->f",
		"SCAN 0 COUNT 5":                     "SCAN 0 COUNT 5 MATCH P:*",
		"HSCAN h 0 MATCH f*":                 "HSCAN P:h 0 MATCH f*",
		"PUBLISH c c":                        "PUBLISH P:c c",
		"SPUBLISH c c":                       "SPUBLISH P:c c",
		"SUBSCRIBE __keyspace@0__:k":         "SUBSCRIBE __keyspace@0__:P:k",
		"SUBSCRIBE __keyevent@0__:del other": "SUBSCRIBE __keyevent@0__:del P:other",
		"JSON.SET doc $ 1":                   "JSON.SET P:doc $ 1",
	} {
		if got := strings.Join(withPrefix(strings.Fields(line), "P:", firstArgument), " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	named := resp.Value{Kind: resp.Array, Items: []resp.Value{{Text: "a"}, {Text: "b"}}}
	if got := keysFrom(named, strings.Fields("MOD.MERGE 2 a b a")); !slices.Equal(got, []int{2, 3}) {
		t.Errorf("a module's keys are at %v", got)
	}
}

func TestAnyBytesAreReadAsTheyWereWritten(t *testing.T) {
	awkward := rapid.SampledFrom([]string{arrow, " -> ", "#", `"`, "'", `\`, "nil", "any", "set", "resp3", "]", "\r\n"})
	text := rapid.OneOf(awkward, rapid.Map(rapid.SliceOf(rapid.Byte()), func(b []byte) string { return string(b) }))
	rapid.Check(t, func(t *rapid.T) {
		request := append([]string{"ECHO"}, rapid.SliceOf(text).Draw(t, "words")...)
		kind := rapid.SampledFrom([]resp.Kind{resp.Bulk, resp.Status, resp.Error}).Draw(t, "kind")
		reply := resp.Value{Kind: kind, Text: text.Draw(t, "reply")}
		other := resp.Value{Kind: kind, Text: reply.Text + "\x00"}
		if rapid.Bool().Draw(t, "nested") {
			reply, other = resp.Value{Kind: resp.Array, Items: []resp.Value{reply}}, resp.Value{Kind: resp.Array, Items: []resp.Value{other}}
		}
		file, err := Parse("f", fmt.Sprintln(spellRequest(request), arrow, exactly([]resp.Value{reply})))
		if err != nil {
			t.Fatal(err)
		}
		read := file.cases[0].steps[0]
		shape := read.answers[0].shape
		if !slices.Equal(read.request, request) || !(spec.Reply{Value: reply}).IsExactly(shape) || (spec.Reply{Value: other}).IsExactly(shape) {
			t.Fatalf("read %q and %s", read.request, read.answers[0].text)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add("\ufeff# GET: a\r\n@w BLPOP q 0 -> blocks\n@w -> resp3: {\"a\": set [1..2, /x/], ...} # c\n!sleep 1ms\n\nGET 'k' ->\r-> error ERR | double 1 ~ 2")
	f.Fuzz(func(t *testing.T, text string) {
		file, err := Parse("f", text)
		if got := file.edited(nil); got != text {
			t.Fatalf("it is written back as %q", got)
		}
		if err != nil {
			return
		}
		for _, c := range file.cases {
			for _, s := range c.steps {
				if s.request != nil {
					withPrefix(s.request, "P:", func([]string) []int { return nil })
					waitOf(s.request)
				}
				for _, stated := range s.answers {
					if !strings.HasPrefix(file.lines[stated.line-1].text[stated.column:], stated.text) {
						t.Fatalf("%q is not at column %d", stated.text, stated.column)
					}
					spec.Reply{}.Is(stated.shape)
				}
			}
		}
	})
}
