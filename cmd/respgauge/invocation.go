package main

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/shell"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
)

type invocationKey struct{}

// withInvocation records the command line and its start, for newDocument.
func withInvocation(ctx context.Context, cmd *cobra.Command, args []string) context.Context {
	return context.WithValue(ctx, invocationKey{}, reports.Document{
		Schema:  reports.Schema,
		Version: currentVersion(),
		Command: shell.Join(append([]string{"respgauge"}, withoutSecrets(cmd, args)...)...),
		Started: time.Now(),
	})
}

// newDocument returns an empty result that says how to repeat this run.
func newDocument(cmd *cobra.Command) *reports.Document {
	document, _ := cmd.Context().Value(invocationKey{}).(reports.Document)
	return &document
}

var passwordFlag = regexp.MustCompile(`^-+(pass|password|requirepass|masterauth)(=|$)`)

// cutPasswordFlag splits an argument after a flag that takes a password. As -a, that may end a bundle, such as -qa.
func cutPasswordFlag(cmd *cobra.Command, arg string) (flag, value string, found bool) {
	if flag = passwordFlag.FindString(arg); flag != "" {
		return flag, arg[len(flag):], true
	}
	for i := 1; i < len(arg) && arg[0] == '-'; i++ {
		if arg[i] == 'a' {
			return arg[:i+1], strings.TrimPrefix(arg[i+1:], "="), true
		}
		if before := cmd.Flags().ShorthandLookup(arg[i : i+1]); before == nil || before.NoOptDefVal == "" {
			break
		}
	}
	return "", "", false
}

func withoutSecrets(cmd *cobra.Command, args []string) []string {
	shown := target.RequestWithoutPasswords(args)
	var password string
	for i := 0; i < len(args); i++ {
		switch flag, value, found := cutPasswordFlag(cmd, args[i]); {
		case found && value != "":
			password, shown[i] = value, flag+target.Hidden
		case found && i+1 < len(args) && !strings.HasSuffix(flag, "="):
			i++
			password, shown[i] = args[i], target.Hidden
		}
	}
	for i, arg := range shown {
		shown[i] = target.WithoutPassword(arg, password)
	}
	return shown
}

// hideSecrets covers a message that quotes an argument with a password in it, whole or from its flag's value on.
func hideSecrets(cmd *cobra.Command, message string, args []string) string {
	for i, shown := range withoutSecrets(cmd, args) {
		if shown == target.Hidden || shown == args[i] {
			continue
		}
		typed, shown := fromPassword(strings.Split(args[i], ""), strings.Split(shown, ""))
		message = strings.NewReplacer(typed, shown, display.Escaped(typed), display.Escaped(shown)).Replace(message)
	}
	return message
}

// fromPassword drops the start that both share, but for two characters,
// which keep a short password from matching a message's own words.
func fromPassword(typed, shown []string) (string, string) {
	for len(typed) > 2 && len(shown) > 2 && slices.Equal(typed[:3], shown[:3]) {
		typed, shown = typed[1:], shown[1:]
	}
	return strings.Join(typed, ""), strings.Join(shown, "")
}
