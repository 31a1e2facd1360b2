package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/respgauge/respgauge/check"
)

func init() {
	subcommands = append(subcommands, newExportCommand)
}

func newExportCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "export PATH --to jsonl|resp",
		Short: "Write the keys of an RDB or the commands of an AOF to standard output",
		Long: `Export writes a sound file's data as one JSON object a line, or as commands that
move it to another server. What cannot be expressed is an error, never left out.`,
		Example: `  respgauge export dump.rdb --to jsonl | jq -r .key
  respgauge export dump.rdb --to resp | redis-cli --pipe`,
		Args: withUsage(cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return check.Export(cmd.Context(), inputOf(cmd, args[0]), cmd.OutOrStdout(), check.ExportFormat(strings.ToLower(format)))
		},
	}
	cmd.Flags().StringVar(&format, "to", string(check.JSONL), "`format`: jsonl or resp")
	completeWith(cmd, "to", string(check.JSONL), string(check.RESP))
	return cmd
}
