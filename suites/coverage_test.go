package suites_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
)

// needTopology are the commands that mean something only with a module, and
// have no specs yet.
var needTopology = []string{"MODULE"}

// isExcused takes a command, a subcommand or an option, such as "SET KEEPTTL".
func isExcused(feature string) bool {
	return slices.Contains(needTopology, strings.Fields(feature)[0])
}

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
			name := strings.ToUpper(strings.ReplaceAll(command.Name, "|", " "))
			if !described[name] && !isExcused(name) {
				described[name] = true
				t.Errorf("%s of %s has no spec", name, profile)
			}
		}
	}
}

// expectCoverage checks that a whole run sent every command, and 98% of the options.
func expectCoverage(t *testing.T, result reports.Conformance) {
	t.Helper()
	commands := slices.DeleteFunc(slices.Clone(result.Coverage.UnsentCommands), isExcused)
	options := slices.DeleteFunc(slices.Clone(result.Coverage.UnsentOptions), isExcused)
	inScope := result.Coverage.Options - len(result.Coverage.UnsentOptions) + len(options)
	t.Logf("sent %d commands, and %d of %d options; not %q",
		result.Coverage.Commands-len(result.Coverage.UnsentCommands), inScope-len(options), inScope, options)
	if len(commands) > 0 {
		t.Errorf("never sent %q", commands)
	}
	if 100*len(options) > 2*inScope {
		t.Errorf("%d of %d options were never sent, which is more than 2%%", len(options), inScope)
	}
}
