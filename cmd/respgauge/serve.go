package main

import (
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/respgauge/respgauge/refserver"
	"github.com/respgauge/respgauge/refserver/modulehost"
)

func newServeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve [redis.conf] [--directive value...]",
		Short: "Run the reference server",
		Long: `Run the reference server, which follows Redis 8.8 and takes redis-server's arguments.

It listens on loopback, port 6379, and keeps its files in the current directory.
SIGINT, SIGTERM and SHUTDOWN save the data and stop it. With "-" in place of a
file, it reads the configuration from standard input.`,
		Example: `  respgauge serve
  respgauge serve --port 6380 --dir /var/tmp --appendonly yes
  respgauge serve redis.conf --maxmemory 100mb --maxmemory-policy allkeys-lru`,
		DisableFlagParsing:    true,
		DisableFlagsInUseLine: true,
		RunE:                  serve,
	}
}

func serve(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		switch args[0] {
		case "-h", "--help":
			return cmd.Help()
		case "-v", "--version":
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "respgauge version", currentVersion())
			return err
		}
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	return refserver.Serve(refserver.Process{
		Args:    args,
		Stdin:   cmd.InOrStdin(),
		Log:     cmd.ErrOrStderr(),
		Signals: signals,
		Version: currentVersion(),
		Modules: modulehost.New,
	})
}
