// Measure prints the share of a real server's mutants that the suite catches,
// and fails if it is too low. Arguments such as SET or "CLIENT LIST" narrow it
// to those commands and their own specs.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/respgauge/respgauge/internal/realservers"
	_ "github.com/respgauge/respgauge/suites" // declares the specs
	"github.com/respgauge/respgauge/suites/internal/mutation"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

const leastPercent = 99

// unusedAreas send their requests in another order in each run, or need a cluster, Sentinels or a module.
var unusedAreas = []string{"concurrency", "durability", "cluster", "sentinel", "modules"}

func main() {
	verbose := flag.Bool("v", false, "also name the spec that caught each mutant")
	flag.Parse()
	if err := measure(flag.Args(), *verbose); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func measure(commands []string, verbose bool) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server, err := realservers.Command("redis-8.8")
	if err != nil {
		return err
	}
	for _, name := range commands {
		if !slices.ContainsFunc(spec.All(), func(one spec.Spec) bool { return covers(name, one.Command()) }) {
			return fmt.Errorf("no spec is about the command %q", name)
		}
	}
	chosen := func(command string) bool {
		return len(commands) == 0 || slices.ContainsFunc(commands, func(name string) bool { return covers(name, command) })
	}
	specs := slices.DeleteFunc(slices.Clone(spec.All()), func(one spec.Spec) bool {
		return slices.Contains(unusedAreas, one.Area) || !chosen(one.Command())
	})
	result, err := mutation.Run(ctx, append(server, "--enable-debug-command", "local"), specs, chosen)
	if err != nil {
		return err
	}
	for _, fate := range result.Fates {
		if verbose && fate.CaughtBy != "" {
			fmt.Printf("%s, caught by %s\n", fate, fate.CaughtBy)
		}
	}
	fmt.Print(result)
	if caught, tried := result.Caught(mutation.Faults...); tried == 0 || 100*caught < leastPercent*tried {
		return fmt.Errorf("the suite must catch %d%% of the mutants", leastPercent)
	}
	return nil
}

// covers reports whether a name is that of a command or of its parent.
func covers(name, command string) bool {
	return strings.HasPrefix(command+" ", strings.ToUpper(name)+" ")
}
