package resp_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/resp"
)

// parse feeds a stream in pieces and returns a line for each command and error.
func parse(requests resp.Requests, stream string, piece int) []string {
	var lines []string
	for input := range slices.Chunk([]byte(stream), piece) {
		requests.Feed(input)
		for {
			args, err := requests.Next()
			if err != nil {
				return append(lines, err.Error())
			}
			if args == nil {
				break
			}
			lines = append(lines, fmt.Sprintf("%q", args))
		}
	}
	return lines
}

var streams = map[string][]string{
	"*2\r\n$3\r\nGET\r\n$0\r\n\r\nPING\r\n": {`["GET" ""]`, `["PING"]`},
	"\r\n\n*0\r\n*-1\r\n  ECHO  a\n":        {`["ECHO" "a"]`},
	`SET "a\x00\n" 'b\'\n' c"d e"` + "\r\n": {`["SET" "a\x00\n" "b'\\n" "cd e"]`},
	"ECHO \"a\r\n":                          {"Protocol error: unbalanced quotes in request"},
	"ECHO \"a\"b\r\n":                       {"Protocol error: unbalanced quotes in request"},
	"PING\r\n*x\r\n":                        {`["PING"]`, "Protocol error: invalid multibulk length"},
	"*2147483648\r\n":                       {"Protocol error: invalid multibulk length"},
	"*1\r\n:1\r\n":                          {"Protocol error: expected '$', got ':'"},
	"*1\r\n\r\n":                            {"Protocol error: expected '$', got '\r'"},
	"*1\r\n$-1\r\n":                         {"Protocol error: invalid bulk length"},
	"*1\r\n$536870913\r\n":                  {"Protocol error: invalid bulk length"},
}

func TestRequestsParseAlikeHoweverTheyAreSplit(t *testing.T) {
	for stream, want := range streams {
		for piece := 1; piece <= len(stream); piece++ {
			if got := parse(resp.Requests{}, stream, piece); !slices.Equal(got, want) {
				t.Fatalf("%q in pieces of %d: got %q, want %q", stream, piece, got, want)
			}
		}
	}
}

func TestRequestLimits(t *testing.T) {
	endless := strings.Repeat("1", 70_000)
	for _, c := range []struct {
		requests     resp.Requests
		stream, want string
	}{
		{resp.Requests{}, endless, "too big inline request"},
		{resp.Requests{}, "*" + endless, "too big mbulk count string"},
		{resp.Requests{}, "*1\r\n$" + endless, "too big bulk count string"},
		{resp.Requests{MaxBulk: 5}, "*1\r\n$6\r\n", "invalid bulk length"},
		{resp.Requests{Untrusted: true}, "*11\r\n", "unauthenticated multibulk length"},
		{resp.Requests{Untrusted: true}, "*1\r\n$16385\r\n", "unauthenticated bulk length"},
	} {
		if got := parse(c.requests, c.stream, 4096); !slices.Equal(got, []string{"Protocol error: " + c.want}) {
			t.Errorf("%.20q: got %.60q, want %s", c.stream, got, c.want)
		}
	}
}

func TestParsingAllocatesNothingOnceWarm(t *testing.T) {
	var requests resp.Requests
	request := resp.AppendCommand(nil, "SET", "key", "value")
	allocations := testing.AllocsPerRun(100, func() {
		requests.Feed(request)
		if args, _ := requests.Next(); len(args) != 3 {
			t.Fatalf("got %q", args)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations a request", allocations)
	}
}

func FuzzUpcoming(f *testing.F) {
	f.Add("key", "*2\r\n$3\r\nGET\r\n$9")
	f.Fuzz(func(t *testing.T, key, rest string) {
		key = key[:min(len(key), 1000)]
		var requests resp.Requests
		requests.Feed(append(resp.AppendCommand(nil, "SET", key, "v"), rest...))
		if got := requests.Upcoming(make([][]byte, 0, 4)); len(got) == 0 || len(got) > 4 || string(got[0]) != key {
			t.Fatalf("got %q", got)
		}
	})
}

func FuzzRequests(f *testing.F) {
	for stream := range streams {
		f.Add(stream, uint8(1))
	}
	f.Fuzz(func(t *testing.T, stream string, piece uint8) {
		stream = stream[:min(len(stream), 60_000)]
		whole := parse(resp.Requests{}, stream, len(stream)+1)
		if split := parse(resp.Requests{}, stream, int(piece)+1); !slices.Equal(whole, split) {
			t.Fatalf("whole: %q, split: %q", whole, split)
		}
	})
}

func FuzzWords(f *testing.F) {
	f.Add("", "a b")
	f.Add("\x00\xff\"'\\", `\x41`)
	f.Fuzz(func(t *testing.T, a, b string) {
		_, _ = resp.Split(a)
		if words, err := resp.Split(resp.Join(a, b)); err != nil || !slices.Equal(words, []string{a, b}) {
			t.Fatalf("%s reads back as %q, %v", resp.Join(a, b), words, err)
		}
	})
}

func FuzzParseInt(f *testing.F) {
	for _, text := range strings.Fields("0 -0 01 +1 - 1.0 9223372036854775807 9223372036854775808 -9223372036854775808 -9223372036854775809") {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := strconv.ParseInt(text, 10, 64)
		canonical := err == nil && strconv.FormatInt(want, 10) == text
		if got, valid := resp.ParseInt(text); valid != canonical || valid && got != want {
			t.Fatalf("ParseInt(%q) = %d, %v", text, got, valid)
		}
	})
}
