package main

import (
	"slices"
	"strings"
	"testing"
)

func TestTheShellCompletesFlagValues(t *testing.T) {
	for line, want := range map[string]string{
		"test --area str":           "string",
		"run --area hash,str":       "hash,string",
		"test --label dr":           "drill",
		"test --profile v":          "valkey-9.1",
		"repair --keep s":           "salvage",
		"bench -t set,g":            "set,get",
		"bench ref --format j":      "junit",
		"bench --distribution zipf": "zipfian",
	} {
		offered := respgauge(t, strings.Fields("__complete "+line)...).stdout
		if !slices.Contains(strings.Fields(offered), want) {
			t.Errorf("%q lacks %s among %q", line, want, offered)
		}
	}
}
