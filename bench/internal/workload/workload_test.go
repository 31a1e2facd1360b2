package workload

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/bench/internal/engine"
	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
)

func params() Params {
	return Params{Prefix: "p:", Profile: catalog.Redis88, Keys: 100, Exponent: 0.99, Seed: 1,
		Threads: 1, Clients: 1, Pipeline: 1, Shards: 1, Requests: 100, Receivers: 1, Cache: CacheModel{Writes: 0.5}}
}

func build(t testing.TB, name string, p Params) *Instance {
	t.Helper()
	named, err := lookUp(name)
	if err != nil {
		t.Fatal(err)
	}
	in, err := named[0].Build(p)
	if err != nil {
		t.Fatal(err)
	}
	return in
}

// commands parses what a source sends for a request.
func commands(t testing.TB, s engine.Source, r *engine.Request) [][]string {
	t.Helper()
	var requests resp.Requests
	requests.Feed(s.Append(nil, r))
	var all [][]string
	for requests.Buffered() > 0 {
		args, err := requests.Next()
		if err != nil || args == nil {
			t.Fatalf("not a request: %q, %v", s.Append(nil, r), err)
		}
		var words []string
		for _, arg := range args {
			words = append(words, string(arg))
		}
		all = append(all, words)
	}
	return all
}

func TestInAClusterAnOperationStaysInOneSlotAndUnderThePrefix(t *testing.T) {
	p := params()
	p.Cluster = true
	for _, name := range Names() {
		in := build(t, name, p)
		var written []string
		for _, s := range slices.Concat(in.Sources, in.Loaders) {
			for r := new(engine.Request); len(written) < 50 && r.Due < 20; r = (&engine.Request{Due: r.Due + 1}) {
				if !s.Next(r) {
					break
				}
				for _, words := range commands(t, s, r) {
					facts := catalog.Find(p.Profile, words)
					for _, at := range keyPositions(facts, words) {
						if !strings.HasPrefix(words[at], p.Prefix) || catalog.Slot(words[at]) != s.Slot(r) {
							t.Fatalf("%s sends %q to slot %d", name, words, s.Slot(r))
						}
						if facts.Has("write") {
							written = append(written, words[at])
						}
					}
				}
			}
		}
		owned := slices.Collect(in.Written)
		for _, key := range written {
			if !slices.Contains(owned, key) {
				t.Fatalf("%s would leave %s behind", name, key)
			}
		}
	}
}

func TestAStencilSendsWhatItsTemplateDoes(t *testing.T) {
	for _, size := range []int{1, 3, headLength, headLength + 1, longestStenciled} {
		for _, cluster := range []bool{false, true} {
			p := params()
			p.Keys, p.Sizes, p.Cluster = 50_000_000, Sizes{size, size}, cluster
			for _, name := range []string{"get", "set", "mset", "hset", "zadd", "incr"} {
				source := build(t, name, p).Sources[0]
				if writer, writes := source.(loneWriter); writes {
					source = writer.loneSource
				}
				lone := source.(*loneSource)
				if lone.step.stencil == nil {
					t.Fatalf("%s has no stencil", name)
				}
				for range 20 {
					var r engine.Request
					lone.Next(&r)
					got, want := lone.Append([]byte("before"), &r), lone.render([]byte("before"), &lone.step.request, &r)
					if string(got) != string(want) || !strings.Contains(string(got), fmt.Sprintf(":%012d", r.Key)) {
						t.Fatalf("%s sends key %d as %q, want %q", name, r.Key, got, want)
					}
				}
			}
		}
	}
}

func TestTheDefaultKeysCoverEverySlot(t *testing.T) {
	p := params()
	p.Cluster, p.Keys, p.Distribution = true, 0, Sequential
	s := build(t, "set", p).Sources[0]
	slots := map[int]bool{}
	for range DefaultKeys {
		var r engine.Request
		s.Next(&r)
		slots[s.Slot(&r)] = true
	}
	if len(slots) != catalog.Slots {
		t.Errorf("%d slots", len(slots))
	}
}

func TestARequestAllocatesNothing(t *testing.T) {
	p := params()
	p.Cluster, p.Keys, p.Sizes = true, 1, Sizes{5, 500}
	values := p.newValues(1)
	for name, reply := range map[string][]byte{
		"get":     resp.AppendBulk(nil, values.append(nil, 0, 0)),
		"mset":    []byte("+OK\r\n"),
		"zpopmin": resp.AppendCommand(nil, "element:000000000007", "7"),
	} {
		s := build(t, name, p).Sources[0]
		out, r := make([]byte, 0, 1<<16), new(engine.Request)
		allocations := testing.AllocsPerRun(100, func() {
			*r = engine.Request{}
			s.Next(r)
			s.Slot(r)
			s.Append(out, r)
			if s.Judge(r, reply) != engine.Correct {
				t.Fatalf("%s refuses %q", name, reply)
			}
		})
		if allocations > 0 {
			t.Errorf("%s allocates %v times", name, allocations)
		}
	}
}

func TestZipfianRanksHaveTheirWeights(t *testing.T) {
	const ranks, draws = 20, 100_000
	for _, exponent := range []float64{0.5, 0.99, 1, 2} {
		z := newZipf(ranks, exponent)
		var seen [ranks]float64
		var total float64
		for i := range uint64(draws) {
			seen[z.rank(scramble(i))]++
		}
		for k := range ranks {
			total += math.Pow(float64(k+1), -exponent)
		}
		for k := range ranks {
			if want := draws * math.Pow(float64(k+1), -exponent) / total; math.Abs(seen[k]-want) > 4*math.Sqrt(want) {
				t.Errorf("exponent %v: rank %d came %v times, want %.0f", exponent, k, seen[k], want)
			}
		}
	}
}

func TestLatestFavoursTheNewestKeyThatIsKnownToExist(t *testing.T) {
	s := build(t, "ycsb_d", params()).Sources[0].(*source)
	first, second := s.inserts.begin(), s.inserts.begin()
	hottest := func() uint64 { return s.pick(0) }
	s.inserts.end(second)
	if hottest() != 99 {
		t.Errorf("key %d is read while the insert of 100 is open", hottest())
	}
	s.inserts.end(first)
	if hottest() != 101 {
		t.Errorf("the hottest key is %d", hottest())
	}
}

func TestTheSeedFixesTheRequests(t *testing.T) {
	sent := func(seed uint64, shard int) (all []byte) {
		p := params()
		p.Seed, p.Shard, p.Shards = seed, shard, 2
		s := build(t, "leaderboard", p).Sources[0]
		for range 20 {
			var r engine.Request
			s.Next(&r)
			all = s.Append(all, &r)
		}
		return all
	}
	if first := sent(1, 0); !slices.Equal(first, sent(1, 0)) || slices.Equal(first, sent(2, 0)) || slices.Equal(first, sent(1, 1)) {
		t.Error("the requests must follow from the seed and the shard alone")
	}
}

func TestATypedCommandIsFilledInAndOtherwiseLeftAlone(t *testing.T) {
	w, err := Typed([]string{"set", "k{tag}:__rand_int__", "<__data__>"}, "__noise__")
	if err != nil {
		t.Fatal(err)
	}
	for keys, want := range map[uint64]string{0: "k{tag}:__rand_int__", 1: "k{tag}:000000000000"} {
		p := params()
		p.Keys = keys
		in, _ := w.Build(p)
		if got := commands(t, in.Sources[0], &engine.Request{})[0]; !regexp.MustCompile(`^set ` + regexp.QuoteMeta(want) + ` <[\w+/]{3}> __noise__$`).MatchString(strings.Join(got, " ")) {
			t.Errorf("with %d keys: %q", keys, got)
		}
	}
}

func TestWrongContentIsCaught(t *testing.T) {
	values := Params{Sizes: Sizes{3, 3}}.newValues(1)
	value := string(values.append(nil, 0, 1))
	array := func(words ...string) string { return string(resp.AppendCommand(nil, words...)) }
	for _, c := range []struct{ workload, reply string }{
		{"ping_mbulk", "+OK\r\n"},
		{"incr", ":0\r\n"},
		{"sadd", ":2\r\n"},
		{"lpop", "$3\r\nAAB\r\n"},
		{"spop", "$9\r\nelement:1\r\n"},
		{"zpopmin", array("element:000000000007", "8")},
		{"lrange_100", array(value)},
		{"xadd", "$-1\r\n"},
		{"mget", array(value)},
		{"ycsb_c", array("field0", value, "field0", value)},
		{"pubsub", ":0\r\n"},
		{"write_through", "$5\r\n9:" + value + "\r\n"},
	} {
		p := params()
		p.Keys, p.Sizes = 1, Sizes{3, 3}
		if verdict := build(t, c.workload, p).Sources[0].Judge(&engine.Request{}, []byte(c.reply)); verdict != engine.Wrong {
			t.Errorf("%s takes %q as %d", c.workload, c.reply, verdict)
		}
	}
}

// FuzzJudge gives every step of every workload any reply that is well framed.
func FuzzJudge(f *testing.F) {
	for _, seed := range []string{"+OK\r\n", "*1\r\n*2\r\n$1\r\na\r\n*0\r\n", "%1\r\n_\r\n,1\r\n", "|1\r\n:1\r\n:2\r\n$0\r\n\r\n", "*3\r\n-E\r\n:1\r\n*-1\r\n"} {
		f.Add([]byte(seed))
	}
	var instances []*Instance
	for _, name := range Names() {
		instances = append(instances, build(f, name, params()))
	}
	f.Fuzz(func(_ *testing.T, reply []byte) {
		size, _ := resp.Scan(reply)
		if size == 0 {
			return
		}
		for _, in := range instances {
			if in.Listeners != nil {
				in.Listeners(0)[0].Open(reply[:size])
			}
			s, scripted := in.Sources[0].(*source)
			if !scripted {
				in.Sources[0].Judge(&engine.Request{}, reply[:size])
				continue
			}
			for _, op := range s.routines[:s.operations] {
				for _, step := range op.steps {
					for _, expect := range step.expects {
						expect(s, &engine.Request{}, reply[:size])
					}
				}
			}
		}
	})
}
