package main

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/respgauge/respgauge/internal/shell"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
)

type invocationKey struct{}

// withInvocation records the command line and its start, for newDocument.
func withInvocation(ctx context.Context, args []string) context.Context {
	return context.WithValue(ctx, invocationKey{}, reports.Document{
		Schema:  reports.Schema,
		Version: currentVersion(),
		Command: shell.Join(append([]string{"respgauge"}, withoutSecrets(args)...)...),
		Started: time.Now(),
	})
}

// newDocument returns an empty result that says how to repeat this run.
func newDocument(cmd *cobra.Command) *reports.Document {
	document, _ := cmd.Context().Value(invocationKey{}).(reports.Document)
	return &document
}

var (
	passwordFlags = []string{"-a", "--pass", "--requirepass", "--masterauth"}
	joinedSecret  = regexp.MustCompile(`(?s)^(-a=?|--(?:pass|password|requirepass|masterauth)=).+`)
)

func withoutSecrets(args []string) []string {
	shown := target.RequestWithoutPasswords(args)
	for i, arg := range shown {
		if i > 0 && slices.Contains(passwordFlags, args[i-1]) {
			shown[i] = target.Hidden
		} else {
			shown[i] = joinedSecret.ReplaceAllString(target.WithoutPassword(arg), "${1}"+target.Hidden)
		}
	}
	return shown
}

// hideSecrets covers a message that quotes an argument with a password in it.
func hideSecrets(message string, args []string) string {
	for i, shown := range withoutSecrets(args) {
		if shown != target.Hidden {
			message = strings.ReplaceAll(message, args[i], shown)
		}
	}
	return message
}
