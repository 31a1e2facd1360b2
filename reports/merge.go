package reports

import (
	"slices"
	"strings"
)

// Merge returns several runs as one document, in which the shards of a split
// benchmark have become one. A lone shard stays as it is.
func Merge(documents ...*Document) (*Document, error) {
	if len(documents) == 1 {
		return documents[0], nil
	}
	merged := &Document{Schema: Schema}
	var commands []string
	for i, d := range documents {
		if i == 0 || d.Started.Before(merged.Started) {
			merged.Version, merged.Started = d.Version, d.Started
		}
		commands = append(commands, d.Command)
		merged.Interrupted = merged.Interrupted || d.Interrupted
		merged.Omissions = append(merged.Omissions, d.Omissions...)
		merged.Conformance = append(merged.Conformance, d.Conformance...)
		merged.Benchmarks = append(merged.Benchmarks, d.Benchmarks...)
		merged.Checks = append(merged.Checks, d.Checks...)
		merged.Differentials = append(merged.Differentials, d.Differentials...)
		merged.Changes = append(merged.Changes, d.Changes...)
	}
	merged.Command = strings.TrimSpace(strings.Join(slices.Compact(commands), "\n"))
	var err error
	merged.Benchmarks, err = mergeShards(merged.Benchmarks)
	return merged, err
}
