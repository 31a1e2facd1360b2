package matrix

import (
	"slices"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/catalog"
)

func TestTheRecordIsReadWhole(t *testing.T) {
	if Format(Recorded()) != recorded {
		t.Error("answers.txt is not what Format makes of its tables")
	}
}

func TestAReleaseMayAnswerAsItselfOrAsALaterOne(t *testing.T) {
	step := parseSteps("GET $key => a\n\tredis 7.0.4 => b\n\tredis 7.4.0 => c\n\tvalkey 9.1.0 => d")[0]
	for release, want := range map[string]string{
		"redis 6.2.6": "abc", "redis 7.0.4": "bc", "redis 7.2.11": "bc", "redis 8.2.1": "c", "valkey 8.0.0": "bd", "valkey 9.1.0": "d",
	} {
		product, version, _ := strings.Cut(release, " ")
		var got string
		for _, answer := range step.Accepted(catalog.Release{Product: product, Version: version}) {
			got += answer.Text
		}
		if got != want {
			t.Errorf("%s may answer %q, want %q", release, got, want)
		}
	}
}

// eachCommand visits the commands of every profile, but for those that a test leaves out.
func eachCommand(leftOut []string, visit func(name string, command *catalog.Command)) {
	for _, profile := range catalog.Profiles {
		for _, command := range catalog.For(profile).All() {
			if name := catalog.Spell(command.Name); !slices.Contains(leftOut, name) && command.Group != "cluster" {
				visit(name, command)
			}
		}
	}
}

func has(command string, fits func(Table) bool) bool {
	return slices.ContainsFunc(Recorded(), func(table Table) bool { return table.Command == command && fits(table) })
}

func labelled(label string) func(Table) bool {
	return func(table Table) bool { return table.Label == label }
}

func TestEveryNumberIsTriedAtItsLimits(t *testing.T) {
	// A server that misreads a number of these would connect somewhere, or take the client for a replica.
	// Slots need a cluster, and FCALL a function, so its limits are in specs written by hand.
	leftOut := []string{"MIGRATE", "REPLICAOF", "SLAVEOF", "PSYNC", "FAILOVER", "TRIMSLOTS", "HOTKEYS START", "FCALL", "FCALL_RO"}
	eachCommand(leftOut, func(name string, command *catalog.Command) {
		arguments := Values(command.Arguments)
		for i, argument := range arguments {
			rule := "takes " + Name(argument) + " at its limits"
			if IsNumber(argument) && !has(name, func(table Table) bool { return table.Rule == rule }) {
				t.Errorf("%s has no spec that it %s", name, rule)
			}
			if i > 0 && IsRange(arguments[i-1], argument) && !has(name, labelled(Reversed)) {
				t.Errorf("%s gets no reversed range", name)
			}
		}
	})
}

func TestEveryCursorIsTriedOnAMissingKey(t *testing.T) {
	eachCommand(nil, func(name string, command *catalog.Command) {
		isCursor := func(argument catalog.Argument) bool { return argument.Name == "cursor" || argument.Name == "start" }
		if len(command.KeySpecs) > 0 && slices.ContainsFunc(Values(command.Arguments), isCursor) && !has(name, labelled(Missing)) {
			t.Errorf("%s is not sent for a missing key", name)
		}
	})
}

func TestEveryWriteIsReadBackByEveryReader(t *testing.T) {
	readers := map[string]bool{}
	for _, table := range Recorded() {
		for _, round := range table.Rounds {
			for _, step := range round.Steps[1:] {
				readers[catalog.Find(catalog.Redis88, strings.Fields(step.Line)).Name] = true
			}
		}
	}
	leftOut := []string{
		// These write to another database or server.
		"MOVE", "MIGRATE",
		// These reply by chance, or tell how a value is stored.
		"SRANDMEMBER", "HRANDFIELD", "ZRANDMEMBER", "VRANDMEMBER", "VLINKS", "VINFO", "ARINFO", "DUMP", "PFDEBUG",
		"MEMORY USAGE", "OBJECT ENCODING", "OBJECT FREQ", "OBJECT IDLETIME", "OBJECT REFCOUNT",
	}
	eachCommand(leftOut, func(name string, command *catalog.Command) {
		switch {
		case len(command.KeySpecs) == 0 || command.Group == "scripting" || len(command.Subcommands) > 0:
		case command.Has("write") && !has(name, labelled(ReadBack)):
			t.Errorf("what %s writes is not read back", name)
		case command.Has("readonly") && !readers[command.Name]:
			t.Errorf("%s reads back no write", name)
		}
	})
}
