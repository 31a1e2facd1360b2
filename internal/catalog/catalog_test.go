package catalog_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/catalog"
)

func keysOf(profile catalog.Profile, request []string) []string {
	var names []string
	if command := catalog.Resolve(catalog.For(profile), request); command != nil {
		for _, key := range catalog.Keys(command, request) {
			names = append(names, request[key.Position])
		}
	}
	return names
}

// keyed has requests in which exactly the words that start with k are keys.
var keyed = []string{
	"GET k",
	"mset k1 v k2 v",
	"BLPOP k1 k2 0",
	"OBJECT ENCODING k",
	"ZUNIONSTORE k 2 k1 k2 WEIGHTS 1 2",
	"EVAL script 1 k arg",
	"XREAD COUNT 1 STREAMS k1 k2 0 0",
	"XREADGROUP GROUP streams consumer STREAMS k >",
	"SORT k BY store LIMIT 0 1 STORE first STORE k2",
	"GEORADIUS k 0 0 1 m STORE k2",
	"MIGRATE host 1 k 0 0",
	"MIGRATE host 1 - 0 0 AUTH KEYS KEYS k1 k2",
}

func TestKeysAreFoundInEveryProfile(t *testing.T) {
	for _, profile := range catalog.Profiles {
		for _, line := range keyed {
			request := strings.Fields(line)
			want := slices.DeleteFunc(slices.Clone(request), func(word string) bool { return word[0] != 'k' })
			if got := keysOf(profile, request); !slices.Equal(got, want) {
				t.Errorf("%s: %s has the keys %q", profile, line, got)
			}
		}
	}
}

func TestGrammarFollowsTheVersion(t *testing.T) {
	if tokens := catalog.For(catalog.Redis62).Lookup("EXPIRE").Tokens(); len(tokens) != 0 {
		t.Errorf("6.2's EXPIRE has %q", tokens)
	}
	if tokens := catalog.For(catalog.Redis72).Lookup("EXPIRE").Tokens(); !slices.Equal(tokens, []string{"GT", "LT", "NX", "XX"}) {
		t.Errorf("7.2's EXPIRE has %q", tokens)
	}
	if catalog.For(catalog.Redis62).Lookup("client|no-evict") != nil || catalog.For(catalog.Redis62).Lookup("client|info") == nil {
		t.Error("6.2 has the wrong subcommands of CLIENT")
	}
}

func TestSlot(t *testing.T) {
	for key, want := range map[string]int{"123456789": 0x31c3, "x{123456789}{y}": 0x31c3, "": 0, "foo": 12182} {
		if got := catalog.Slot(key); got != want {
			t.Errorf("Slot(%q) = %d, want %d", key, got, want)
		}
	}
	if catalog.Slot("{}{foo}") == catalog.Slot("foo") {
		t.Error("a tag after an empty one was used")
	}
}

func FuzzKeys(f *testing.F) {
	for _, line := range append(keyed, "ZUNION 9223372036854775807 k", "LMPOP", "XREAD STREAMS", "MSETEX 9223372036854775807 k v") {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		request := strings.Fields(line)
		if keys := keysOf(catalog.Redis88, request); len(keys) > 2*len(request) {
			t.Fatalf("%d keys in %d words", len(keys), len(request))
		}
	})
}
