// Respgauge tests, benchmarks and checks any Redis-compatible server, and is one.
package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports"
)

// version is set by the Makefile.
var version string

// exitStatus ends a command whose output has already said why.
type exitStatus reports.Outcome

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	// The signals stay caught to the end, so that a second Ctrl-C or a closed
	// pipe cannot cut short the clean-up of a server's keys.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		endings = append(endings, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), endings...)
	status := executeAs(ctx, os.Args, os.Stdin, os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// execute runs one command line and returns its exit status.
func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	called, _, _ := root.Find(args) // Executing reports an unknown command.
	err := root.ExecuteContext(withInvocation(ctx, called, args))
	var status exitStatus
	switch {
	case err == nil:
		return int(reports.Clean)
	case errors.As(err, &status):
		return int(status)
	case errors.Is(err, syscall.EPIPE) && errors.As(err, new(*os.PathError)):
		return int(reports.CouldNotRun)
	case ctx.Err() != nil:
		fmt.Fprintln(stderr, "respgauge: interrupted")
		return int(reports.Interrupted)
	}
	complain(root, errors.New(commandLine(called, args).HideIn(err.Error())))
	return int(reports.CouldNotRun)
}

func complain(cmd *cobra.Command, err error) {
	for line := range strings.Lines(err.Error()) {
		fmt.Fprintln(cmd.ErrOrStderr(), "respgauge:", display.Printable(strings.TrimSuffix(line, "\n")))
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "respgauge",
		Short: "Test, benchmark and check any Redis-compatible server",
		Long: `respgauge tests, benchmarks and checks any Redis-compatible server.

A TARGET is one of:
  ref                        the built-in reference server
  host:port                  a running server; also redis://user:pass@host:port/db,
                             rediss://, valkey://, valkeys:// and unix:///path
  'launch:COMMAND'           a server to start and stop, given {port} and {dir}

Exit status: 0 nothing wrong, 1 findings, 2 could not run, 130 interrupted.`,
		Example: `  respgauge run
  respgauge run 'launch:redis-server --bind 127.0.0.1 --port {port} --dir {dir}'
  respgauge check dump.rdb`,
		Version:            currentVersion(),
		SilenceErrors:      true,
		SilenceUsage:       true,
		DisableSuggestions: true,
	}
	root.SetFlagErrorFunc(wordFlagError)
	root.AddCommand(
		newRunCommand(), newTestCommand(), newDiffCommand(), newBenchCommand(), newMemtierCommand(), newReportCommand(), newCleanCommand(),
		newCheckCommand(), newRepairCommand(), newExportCommand(), newConvertCommand(),
		newServeCommand(), newSentinelCommand(), newClusterCommand(), newCLICommand(),
	)
	return root
}

// wordFlagError names an unknown short flag alone, since the rest of its bundle may be -a and a password.
func wordFlagError(cmd *cobra.Command, err error) error {
	var unknown *pflag.NotExistError
	if errors.As(err, &unknown) && unknown.GetSpecifiedShortnames() != "" {
		err = fmt.Errorf("unknown flag: -%s", unknown.GetSpecifiedName())
	}
	return fmt.Errorf("%w (see %s --help)", err, cmd.CommandPath())
}

// withUsage words cobra's complaint about the number of arguments.
func withUsage(count cobra.PositionalArgs) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if count(cmd, args) != nil {
			return fmt.Errorf("usage: respgauge %s (see %s --help)", cmd.Use, cmd.CommandPath())
		}
		return nil
	}
}

func currentVersion() string {
	if info, known := debug.ReadBuildInfo(); version == "" && known && info.Main.Version != "(devel)" {
		return cmp.Or(info.Main.Version, "devel")
	}
	return cmp.Or(version, "devel")
}
