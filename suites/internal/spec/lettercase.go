package spec

import (
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/suites/internal/matrix"
)

const nameInLowerCase = "takes its name in lower case"

// needOwnSpecs are commands that one call cannot try in lower case. A keyword of theirs shows only in
// a wait, a large value or another command, or the first of their specs does not get a plain reply.
var needOwnSpecs = []string{
	"HSCAN", "SSCAN", "ZSCAN", "XREAD", "XREADGROUP", "XTRIM", "XCFGSET", "RESTORE", "RESTORE-ASKING",
	"DISCARD", "FUNCTION KILL", "SCRIPT KILL", "SUBSCRIBE", "WAIT", "ACL LOAD", "ACL SAVE", "CONFIG REWRITE", "HOTKEYS GET",
}

// withLowerCase adds copies of specs that send their command and its keywords in lower case. Where
// the matrices lack one of a command's keywords, each valid use is copied. Otherwise one is
// enough, for the command's name, unless that has a spec already.
func withLowerCase(specs []Spec) []Spec {
	ofCommand := lo.GroupBy(specs, Spec.Command)
	isTabled := lo.MapValues(ofCommand, func(_ []Spec, command string) bool {
		return matrix.HasEveryKeyword(command) && !slices.Contains(needOwnSpecs, command)
	})
	isNamed := lo.MapValues(ofCommand, func(own []Spec, _ string) bool { return slices.ContainsFunc(own, Spec.lowersName) })
	ids := lo.Keyify(Mapped(specs, func(one Spec) string { return one.ID }))
	var all []Spec
	for _, one := range specs {
		all = append(all, one)
		_, isInRESP2 := ids[strings.TrimSuffix(one.ID, "/resp3")]
		switch command := one.Command(); {
		case command == "" || !one.isPlainUse() || one.Protocol == 3 && isInRESP2:
		case !isTabled[command]:
			all = append(all, one.inLowerCase(one.Rule+", in lower case"))
		case !isNamed[command]:
			isNamed[command] = true
			all = append(all, one.inLowerCase(nameInLowerCase))
		}
	}
	return all
}

func (s Spec) lowersName() bool {
	return s.Rule == nameInLowerCase || slices.Contains(s.Labels, matrix.LetterCase)
}

// isPlainUse leaves out refusals, and specs whose copies would cost much or show nothing new.
func (s Spec) isPlainUse() bool {
	leftOut := []string{"slow", "multi", matrix.Limits, matrix.Reversed, matrix.Missing, matrix.ReadBack}
	return !strings.HasPrefix(s.Rule, "refuses ") && !s.lowersName() && !lo.Some(s.Labels, leftOut)
}

func (s Spec) inLowerCase(rule string) Spec {
	s.ID = s.Area + "/" + slug(s.Subject) + "/" + slug(rule)
	if s.Protocol == 3 {
		s.ID += "/resp3"
	}
	s.Rule, s.isInLowerCase = rule, true
	Label(matrix.LetterCase)(&s)
	return s
}

// spelled returns a request as the spec sends it.
func (t *trial) spelled(request []string) []string {
	if !t.spec.isInLowerCase {
		return request
	}
	// One subcommand may show the effect of another's keyword, as CLIENT CACHING does of CLIENT TRACKING OPTIN.
	if !strings.EqualFold(request[0], strings.Fields(t.spec.Subject)[0]) {
		return request
	}
	// Only in upper case does an option skip the servers that lack it.
	t.admitByProfile(request)
	t.admitByAge(request)
	command := featureOf(request)
	request = slices.Clone(request)
	for i, word := range request {
		if i <= strings.Count(command.name, "|") || command.options[word] != 0 {
			request[i] = strings.ToLower(word)
		}
	}
	return request
}
