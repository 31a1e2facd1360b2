package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/respgauge/respgauge/check"
	"github.com/respgauge/respgauge/internal/target"
)

// fileDiffFlags are those that diff has only for two files.
type fileDiffFlags struct {
	filter  filterFlags
	listAll bool
}

func (f *fileDiffFlags) addTo(cmd *cobra.Command) {
	f.filter.addTo(cmd)
	cmd.Flags().BoolVar(&f.listAll, "all", false, "list every key in which two files differ, and not only the first 1,000")
}

var fileDiffFlagNames = []string{"match", "exclude", "db", "type", "drop-expired", "all"}

// namesFiles reports whether the arguments of diff are files, and refuses the flags of its other use.
func namesFiles(cmd *cobra.Command, args []string) (areFiles bool, err error) {
	if areFiles = slices.ContainsFunc(args, looksLikeFile); areFiles && slices.ContainsFunc(args, isTarget) {
		return false, errors.New("diff takes two files or two servers: save the server's data with `respgauge cli --rdb FILE` first")
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if isForFiles := slices.Contains(fileDiffFlagNames, flag.Name); isForFiles != areFiles && flag.Name != "format" && flag.Name != "verbose" {
			err = fmt.Errorf("--%s does not go with these arguments: diff has some flags for files, and others for servers", flag.Name)
		}
	})
	return areFiles, err
}

// dataFileName matches a path, or a name with the suffix of a data file.
var dataFileName = regexp.MustCompile(`(?i)/|\.(rdb|aof|jsonl|manifest)(\.\w+)*$`)

// looksLikeFile tells a file, even a missing one, from a host without a port.
func looksLikeFile(arg string) bool {
	_, err := os.Lstat(arg)
	return !target.Is(arg) && (err == nil || arg == "-" || dataFileName.MatchString(arg))
}

func (f *fileDiffFlags) run(cmd *cobra.Command, args []string, output *outputFlags) error {
	document := newDocument(cmd)
	result, err := check.Diff(cmd.Context(), check.DiffConfig{Inputs: [2]check.Input(f.filter.inputs(cmd, args)), ListAll: f.listAll})
	if err != nil {
		return err
	}
	document.DataDiffs = append(document.DataDiffs, result)
	return output.finish(cmd, document)
}
