package main

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/respgauge/respgauge/reports"
)

// aliases gives, for each of Redis's programs, the subcommand that does its job
// and the flags that restore its defaults.
var aliases = map[string][]string{
	"redis-server":     {"serve"},
	"redis-sentinel":   {"sentinel"},
	"redis-cli":        {"cli", "--follow=false", "--allow-save"},
	"redis-benchmark":  {"bench"},
	"redis-check-aof":  {"check"},
	"redis-check-rdb":  {"check"},
	"redis-check-dump": {"check"},
}

type aliasKey struct{}

// executeAs runs a whole argument vector, whose first word may be an alias.
func executeAs(ctx context.Context, argv []string, run func(context.Context, []string) int) int {
	name, args := filepath.Base(argv[0]), argv[1:]
	subcommand, isAlias := aliases[name]
	if !isAlias {
		return run(ctx, args)
	}
	if len(args) == 1 && (args[0] == "-v" || args[0] == "--version") {
		return run(ctx, []string{"--version"})
	}
	status := run(context.WithValue(ctx, aliasKey{}, name), slices.Concat(subcommand, args))
	if status == int(reports.CouldNotRun) {
		// Redis's programs have one status for every failure.
		return 1
	}
	return status
}

// calledAs returns the name of the Redis program that is being stood in for, if any.
func calledAs(cmd *cobra.Command) string {
	name, _ := cmd.Context().Value(aliasKey{}).(string)
	return name
}
