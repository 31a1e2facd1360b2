package main

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/respgauge/respgauge/refserver"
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

	"memtier_benchmark": {"memtier"},
}

type aliasKey struct{}

// executeAs runs a whole argument vector, whose first word may be an alias.
func executeAs(ctx context.Context, argv []string, stdin io.Reader, stdout, stderr io.Writer) int {
	name, args := filepath.Base(argv[0]), argv[1:]
	subcommand, isAlias := aliases[name]
	if !isAlias {
		return execute(ctx, args, stdin, stdout, stderr)
	}
	if len(args) == 1 && (args[0] == "-v" || args[0] == "--version") {
		fmt.Fprintln(stdout, versionLine(name))
		return 0
	}
	status := execute(context.WithValue(ctx, aliasKey{}, name), slices.Concat(subcommand, args), stdin, stdout, stderr)
	if status == int(reports.CouldNotRun) {
		// Redis's programs have one status for every failure.
		return 1
	}
	return status
}

// versionLine has the layout of the program's own in Redis, since scripts
// read the version from it. Where that one names its build, this one names respgauge.
func versionLine(program string) string {
	switch program {
	case "memtier_benchmark":
		return memtierVersionLine()
	case "redis-cli", "redis-benchmark":
		return fmt.Sprintf("%s %s (respgauge)", program, refserver.RedisVersion)
	case "redis-server", "redis-sentinel":
		program = "Redis server"
	}
	return fmt.Sprintf("%s v=%s sha=00000000:0 malloc=go bits=%d build=respgauge-%s", program, refserver.RedisVersion, strconv.IntSize, currentVersion())
}

// calledAs returns the name of the Redis program that is being stood in for, if any.
func calledAs(cmd *cobra.Command) string {
	name, _ := cmd.Context().Value(aliasKey{}).(string)
	return name
}
