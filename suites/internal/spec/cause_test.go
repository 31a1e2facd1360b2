package spec

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/reports"
)

func TestGomegasMessagesAreTakenApart(t *testing.T) {
	var got []string
	g := gomega.NewGomega(func(message string, _ ...int) {
		expected, actual := readAssertion(message)
		got = append(got, expected+" | "+actual)
	})
	g.Expect("a").To(gomega.Equal("b"))
	g.Expect(0).To(gomega.BeNumerically(">", 1), "pages")
	g.Expect([]string{"a"}).NotTo(gomega.ContainElement("a"))
	g.Expect([]string{}).To(gomega.ContainElements(gomega.MatchRegexp("^a")))
	g.Expect(fmt.Errorf("outer: %w", errors.New("inner"))).To(gomega.Succeed())
	g.Expect(errors.New("lost")).NotTo(gomega.HaveOccurred())
	want := []string{
		"to equal b | a",
		"pages: to be > 1 | 0",
		`not to contain element matching a | ["a"]`,
		`to contain elements [text matching "^a"] the missing elements were [text matching "^a"] | []`,
		"no error | outer: inner",
		"no error | lost",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestOneFaultHasOneCauseInEveryCommand(t *testing.T) {
	causeOf := func(command, text string, expected Shape) string {
		return sharedCause(Reply{Value: resp.Value{Kind: resp.Error, Text: text}, request: []string{command}}, expected.in(dialect{}))
	}
	for _, c := range []struct {
		a, b   string
		shared bool
	}{
		{causeOf("GET", "ERR wrong arity", BeArityError("get")), causeOf("SET", "ERR wrong arity", BeArityError("set")), true},
		{causeOf("GET", "ERR Oops: syntax error", BeSyntaxError()), causeOf("SET", "ERR Oops: value is not a valid float", BeNotFloat()), true},
		{causeOf("GET", "ERR bad", BeSyntaxError()), causeOf("GET", "ERR bad", BeNotFloat()), false},
		{causeOf("GET", "ERR disk full", BeOK()), causeOf("SET", "ERR disk full", BeInt(1)), true},
		{causeOf("GET", "ERR syntax error", BeOK()), causeOf("SET", "ERR syntax error", BeOK()), false},
	} {
		if shared := c.a == c.b && c.a != ""; shared != c.shared {
			t.Errorf("got %q and %q", c.a, c.b)
		}
	}
}

func TestATitleDoesNotBlameATopic(t *testing.T) {
	trial := &trial{spec: Spec{Subject: "a malformed request"}}
	trial.outcome = trial.judge(Reply{Value: resp.Value{Kind: resp.Error, Text: "ERR"}}, pattern{text: "a closed connection"})
	if got := trial.title(); got != "a malformed request: the server replies with an error where none is due" {
		t.Error(got)
	}
}

func TestAKindFollowsFromWhatIsSentAndExpected(t *testing.T) {
	for _, c := range []struct {
		line     string
		expected Shape
		want     reports.Kind
	}{
		{"ZCOUNT k -inf +inf", BeInt(0), reports.ValidUse},
		{"PEXPIREAT k 4102444800000", BeBulk("an error here"), reports.ValidUse},
		{"LRANGE k 0 " + MaxInt, BeEmptyArray(), reports.ErrorsAndLimits},
		{"GET k", BeWrongType(), reports.ErrorsAndLimits},
		{"EXEC", BeArray(BeOK(), BeNotInteger()), reports.ErrorsAndLimits},
	} {
		trial := &trial{steps: []step{{request: strings.Fields(c.line)}}}
		if _, err := c.expected.Match(Reply{trial: trial}); err != nil || trial.kind() != c.want {
			t.Errorf("%s is of kind %q, %v", c.line, trial.kind(), err)
		}
	}
}

func TestAPipelineEndsAtTheWrongReply(t *testing.T) {
	c := &Client{number: 1}
	steps := []step{{request: []string{"SET"}}, {request: []string{"GET"}, pipelined: true}, {request: []string{"TTL"}, pipelined: true, readers: []*Client{c, c, c}}}
	if got := upToReply(steps, Reply{request: []string{"GET"}}); len(got) != 2 || len(got[1].readers) != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestALongReproBecomesAnOutline(t *testing.T) {
	echoes := slices.Repeat([][]string{{"ECHO", strings.Repeat("x", 100_000)}}, 100)
	got := spell(reports.Steps{
		{Connection: 1, Requests: [][]string{Spread(Numbered("m", 1000), "SADD", "k")}, Reads: 1},
		{Connection: 1, Requests: echoes, Reads: 100},
	})
	echo := `# ECHO "` + strings.Repeat("x", widestWord) + `"... (100,000 bytes)`
	want := []string{
		"# an outline: respgauge test --id runs the whole",
		"# SADD k m0 m1 m2 m3 (994 more words) m998 m999",
		"# pipeline the next 100 in one write", echo, echo, "# ... 97 more like these", echo,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
