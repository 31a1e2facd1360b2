package differ

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
)

func TestASeedFixesItsEpisodes(t *testing.T) {
	r := newRepertoire(catalog.For(catalog.Redis72), nil)
	if !reflect.DeepEqual(r.episode(1, 5), r.episode(1, 5)) {
		t.Error("one seed gave two episodes")
	}
	if reflect.DeepEqual(r.episode(1, 5), r.episode(2, 5)) {
		t.Error("two seeds gave one episode")
	}
}

func TestEpisodesUseEveryCommandAndOptionAndNeverTheClock(t *testing.T) {
	for _, profile := range catalog.Profiles {
		r, sent := newRepertoire(catalog.For(profile), nil), map[string]bool{}
		for n := range uint64(1000) {
			for _, s := range r.episode(1, n).steps {
				for _, c := range s.calls {
					if c.dependsOnTime() {
						t.Fatalf("%s: %q depends on the clock", profile, c.words)
					}
					for _, word := range c.words {
						sent[c.name()+" "+word] = true
					}
				}
			}
		}
		for _, group := range append(r.groups, "generic") {
			for _, command := range r.byGroup[group] {
				name := call{command: command}.name()
				for _, token := range append(command.Tokens(), strings.Fields(name)[0]) {
					if !sent[name+" "+token] {
						t.Errorf("%s: %s was never sent with %s", profile, name, token)
					}
				}
			}
		}
	}
}

// read takes a reply with spaces for its line ends, and _ for its spaces.
func read(t *testing.T, wire string) resp.Value {
	t.Helper()
	v, err := resp.NewReader(strings.NewReader(strings.NewReplacer(" ", "\r\n", "_", " ").Replace(wire + " "))).Read()
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestContrastAllowsOnlyForWhatIsOpen(t *testing.T) {
	r := newRepertoire(catalog.For(catalog.Redis72), nil)
	for _, c := range []struct{ command, a, b, want string }{
		{"SMEMBERS k", "*2 $1 a $1 b", "*2 $1 b $1 a", ""},
		{"LRANGE k 0 -1", "*2 $1 a $1 b", "*2 $1 b $1 a", "another bulk in an element"},
		{"HGETALL k", "*4 $1 a $1 1 $1 b $1 2", "*4 $1 b $1 2 $1 a $1 1", ""},
		{"HGETALL k", "*4 $1 a $1 1 $1 b $1 2", "*4 $1 a $1 2 $1 b $1 1", "another bulk in an element"},
		{"SPOP k 1", "*1 $1 a", "*1 $1 b", ""},
		{"SPOP k 1", "*1 $1 a", "*0", "another number of elements"},
		{"TTL k", ":1000", ":999", ""},
		{"TTL k", ":1000", ":1060", "another integer"},
		{"TTL k", ":-1", ":-2", "another integer"},
		{"GET k", "$-1", "*-1", "null bulk against null array"},
		{"GET k", "-ERR", "$-1", `error "ERR" against success`},
		{"XADD k * f v", "$3 1-0", "$3 2-0", ""},
		{"XADD k 1-* f v", "$3 1-0", "$3 1-1", "another bulk"},
	} {
		if got := contrast(r.call(strings.Fields(c.command)...), read(t, c.a), read(t, c.b), 2*time.Second); got != c.want {
			t.Errorf("%s with %s and %s: got %q, want %q", c.command, c.a, c.b, got, c.want)
		}
	}
}

func TestShrinkKeepsOnlyWhatIsNeeded(t *testing.T) {
	r := newRepertoire(catalog.For(catalog.Redis72), nil)
	e := r.episode(1, 1)
	e.protocol = 3
	e.steps[10] = step{[]call{r.call("GET", "k1"), r.call("RPUSH", "k1", "a", "needle", "b")}, "EXEC"}
	got := shrink(e, func(e episode) bool {
		return slices.ContainsFunc(e.steps, func(s step) bool {
			return slices.ContainsFunc(s.calls, func(c call) bool { return c.has("k1") && c.has("needle") })
		})
	})
	if want := (episode{2, []step{{calls: []call{r.call("RPUSH", "k1", "needle")}}}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
