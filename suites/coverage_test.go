package suites_test

import (
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
)

func TestEveryCommandHasSpecs(t *testing.T) {
	specs, err := suites.List(suites.Selection{Skip: []string{"arity"}, Slow: true})
	if err != nil {
		t.Fatal(err)
	}
	described := map[string]bool{"POST": true, "HOST:": true} // as "an HTTP request"
	for _, spec := range specs {
		parent, _, _ := strings.Cut(spec.Command, " ")
		described[spec.Command], described[parent] = true, true
	}
	for _, profile := range catalog.Profiles {
		for _, command := range catalog.For(profile).All() {
			name := catalog.Spell(command.Name)
			if !described[name] {
				described[name] = true
				t.Errorf("%s of %s has no spec", name, profile)
			}
		}
	}
}

// expectCoverage checks that a whole run sent every command, and 98% of the options.
func expectCoverage(t *testing.T, result reports.Conformance) {
	t.Helper()
	commands, options, inScope := result.Coverage.UnsentCommands, result.Coverage.UnsentOptions, result.Coverage.Options
	t.Logf("sent %d commands, and %d of %d options; not %q",
		result.Coverage.Commands-len(commands), inScope-len(options), inScope, options)
	if len(commands) > 0 {
		t.Errorf("never sent %q", commands)
	}
	if 100*len(options) > 2*inScope {
		t.Errorf("%d of %d options were never sent, which is more than 2%%", len(options), inScope)
	}
}
