package memtier

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/bench/internal/workload"
	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/shell"
)

func parse(line string) (*Config, error) {
	args, err := shell.Split(line)
	if err != nil {
		return nil, err
	}
	return Parse(args)
}

// requestsOf returns what each client sends, up to a limit.
func requestsOf(t *testing.T, c *Config, most int) (clients [][]string) {
	t.Helper()
	in, err := c.Load.Workload("").Build(workload.Params{Profile: catalog.Redis88, Threads: 1, Clients: c.Connections(), Pipeline: 1, Shards: 1, Requests: 1, Seed: 7})
	if err != nil {
		t.Fatal(err)
	}
	source := in.Sources[0]
	for client := range c.Connections() {
		var lines []string
		for r := (engine.Request{Client: int32(client)}); len(lines) < most && source.Next(&r); {
			var requests resp.Requests
			requests.Feed(source.Append(nil, &r))
			words, err := requests.Next()
			if err != nil || words == nil {
				t.Fatalf("%q is no request: %v", source.Append(nil, &r), err)
			}
			lines = append(lines, strings.Join(resp.Strings(words), " "))
			source.Abandon(&r)
		}
		clients = append(clients, lines)
	}
	return clients
}

// sent is requestsOf for a line that follows these defaults.
func sent(t *testing.T, line string) [][]string {
	t.Helper()
	c, err := parse("-t 1 -c 1 --key-prefix= " + line)
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return requestsOf(t, c, math.MaxInt)
}

// The numbers are those of the GNU C library's random(3) for the seed 1.
func TestTheDefaultsAreMemtiers(t *testing.T) {
	c, err := Parse(nil)
	if err != nil || c.Target() != "localhost:6379" || c.Connections() != 200 || c.Load.Requests != 10_000 {
		t.Fatalf("got %+v, %v", c, err)
	}
	want := []string{"SET memtier-6263819 " + strings.Repeat("x", 32), "GET memtier-1168204", "GET memtier-5586315", "GET memtier-3771236"}
	for _, lines := range requestsOf(t, c, 12) {
		if !slices.Equal(lines[:4], want) || lines[10][:3] != "GET" || lines[11][:3] != "SET" {
			t.Fatalf("got %q", lines)
		}
	}
}

func TestEachClientSendsWhatTheFlagsSay(t *testing.T) {
	for line, want := range map[string]string{
		"-n 6 -d1 --ratio 2:1 --key-pattern S:S --key-minimum 7 --key-max=9":                             "SET 7 x, SET 8 x, GET 7, SET 9 x, SET 7 x, GET 8",
		"-n allkeys -c 3 --ratio 0:1 --key-pattern P:P --key-maximum 6":                                  "GET 0, GET 1, GET 2 | GET 3, GET 4, GET 5 | GET 6, GET 6, GET 6",
		"-n allkeys -t2 --command 'get __key__' --command-key-pattern P --key-minimum 1 --key-maximum 4": "get 1, get 2, get 1 | get 3, get 4, get 3",

		"-n 4 -d 1 --ratio 1:5 --multi-key-get 2 --key-pattern S:S":                                      "SET 0 x, MGET 0 1, MGET 2 3, MGET 4",
		"-n 2 -d 2 --ratio 1:1 --data-offset 010 --key-pattern S:S":                                      "SETRANGE 0 10 xx, GETRANGE 0 10 -1",
		"-n 1 -d 1 --expiry-range 5-5 --key-pattern S:S":                                                 "SETEX 0 5 x",
		"-n 4 --ratio 1:0 --data-size-list 1:2,9:0,3:1 --key-pattern S:S":                                "SET 0 x, SET 1 x, SET 2 xxx, SET 3 x",
		"-n 3 --ratio 1:0 --data-size-range 5-1 --data-size-pattern S --key-pattern S:S --key-maximum 2": "SET 0 x, SET 1 xxx, SET 2 xxxxx",

		`-n 4 -d 1 --key-prefix k --command 'A {__key__}b __key__ __data__' --command-key-pattern S --command 'B "\x41 c" __key__' --command-ratio 2 --command-key-pattern S`: "A {k0}b k1 x, B A c k0, B A c k1, A {k2}b k3 x",
	} {
		got := strings.Join(lo.Map(sent(t, line), func(lines []string, _ int) string { return strings.Join(lines, ", ") }), " | ")
		if got != want {
			t.Errorf("%s:\n got %s\nwant %s", line, got, want)
		}
	}
}

func TestSeedsAndRandomData(t *testing.T) {
	same, distinct, randomized := sent(t, "-n 5 -c 2"), sent(t, "-n 5 -c 2 --distinct-client-seed"), sent(t, "-n 5 -c 2 --randomize")
	if !slices.Equal(same[0], distinct[0]) || slices.Equal(distinct[0], distinct[1]) {
		t.Errorf("distinct seeds gave %q", distinct)
	}
	if slices.Equal(same[0], randomized[0]) || !slices.Equal(randomized[0], randomized[1]) {
		t.Errorf("a random seed gave %q", randomized)
	}
	if values := sent(t, "-n 100 -Rd 16 --command 'SET k __data__'")[0]; len(lo.Uniq(values)) != 100 || len(values[99]) != len("SET k ")+16 {
		t.Errorf("random data gave %q", values)
	}
}

func TestRandomChoicesHaveTheirDistributions(t *testing.T) {
	const reads, writes = "-n 20000 --ratio 0:1 --key-minimum 1001 --key-maximum 1600 ", "-n 20000 --ratio 1:0 "
	number := func(position int) func([]string) float64 {
		return func(words []string) float64 { return lo.Must(strconv.ParseFloat(words[position], 64)) }
	}
	for _, c := range []struct {
		line                       string
		figure                     func(words []string) float64
		low, high, mean, deviation float64
	}{
		{reads, number(1), 1001, 1600, 1300.5, 173.2},
		{reads + "--key-pattern G:G", number(1), 1001, 1600, 1300.5, 98.5},
		{reads + "--key-pattern R:G --key-median 1100 --key-stddev 10", number(1), 1001, 1600, 1099.5, 10},
		// The weights are 1/2, 1/3 and 1/4.
		{reads + "--key-pattern Z:Z --key-minimum 2 --key-maximum 4", number(1), 2, 4, 2.769, 0.799},
		{writes + "--expiry-range 10-19", number(2), 10, 19, 14.5, 2.872},
		{writes + "--data-size-range 1-4", func(words []string) float64 { return float64(len(words[2])) }, 1, 4, 2.5, 1.118},
	} {
		drawn := lo.Map(sent(t, c.line)[0], func(line string, _ int) float64 { return c.figure(strings.Fields(line)) })
		mean := lo.Mean(drawn)
		deviation := math.Sqrt(lo.MeanBy(drawn, func(x float64) float64 { return (x - mean) * (x - mean) }))
		if slices.Min(drawn) < c.low || slices.Max(drawn) > c.high || math.Abs(mean-c.mean) > c.deviation/30 || math.Abs(deviation/c.deviation-1) > 0.03 {
			t.Errorf("%s: from %v to %v, mean %v, deviation %v", c.line, slices.Min(drawn), slices.Max(drawn), mean, deviation)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for line, want := range map[string]string{
		"--wait-ratio 1:1":                    "--wait-ratio is not supported",
		"--no-such":                           "--no-such is not supported",
		"-D":                                  "-D is not supported",
		"-P memcache_text":                    "memcache_text is not supported",
		"--key-m 1":                           "may be --key-minimum or",
		"-n 1 --test-time 1":                  "--requests and --test-time",
		"-c 0":                                "--clients: write a whole number",
		"--ratio 0:0":                         "--ratio",
		"--command-ratio 2":                   "after its --command",
		"--command GET k":                     "k belongs to no flag",
		"--command 'SET k a__data__'":         "by itself",
		"--command 'SUBSCRIBE c'":             "changes the connection",
		"--key-pattern P:R":                   "for every command",
		"--key-minimum 9 --key-maximum 8":     "is above",
		"--key-stddev 5":                      "need the key pattern G",
		"--key-pattern G:G --key-stddev 1e15": "at most",
		"--scan-incremental-iteration":        "needs one --command",
		"-d 100000000":                        "8 GiB",
	} {
		if _, err := parse(line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}

func TestCredentialsAreSplitAndNeverShown(t *testing.T) {
	for given, want := range map[string][2]string{"s3cret": {"", "s3cret"}, "me:s3cret:": {"me", "s3cret:"}, ":a:s3cret": {"", "a:s3cret"}} {
		c, err := Parse([]string{"-a", given, "-u", "redis://me:s3cret@example:1"})
		if err != nil || [2]string{c.User, c.Password} != want || strings.Contains(c.Settings(), "s3cret") {
			t.Errorf("%s: got %+v, %v", given, c, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("-t1 -c2 --ratio 1:3 --multi-key-get 2 --key-pattern G:Z --key-stddev 3 --data-size-list 1:2,3:0 --expiry-range 0-1")
	f.Add("-t1 -c3 -n allkeys -R --key-maximum 2 --command 'EVAL s 1 a__key__ __data__' --command-key-pattern P --data-size-range 1-9 --data-size-pattern S")
	f.Fuzz(func(t *testing.T, line string) {
		c, err := parse(line)
		if err == nil && !c.Help && !c.Version && c.Connections()*c.Load.LongestRequest() < 1<<16 && c.Load.Data.Max < 1<<16 {
			requestsOf(t, c, 5)
		}
	})
}
