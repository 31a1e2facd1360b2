package spec

import (
	"regexp"
	"strings"
)

var (
	// goType is how Gomega introduces a value, as in "<[]string | len:2, cap:2>: ".
	goType = regexp.MustCompile(`<[\w.*\[\]{} ]+( \| [^<>]*)?>: ?`)
	// comparison has a description, the actual value and what it should be. Values are indented.
	comparison = regexp.MustCompile(`(?s)^(.*?)Expected\n(.*?)\n((?:not )?to .*)$`)
	// innerMatcher is how a MatchRegexp is dumped when it stands for an element.
	innerMatcher = regexp.MustCompile(`\{ ?Regexp: (".*?"), Args: nil,? ?\}`)
	// unexpectedError has the error's text, which comes before a dump of its fields.
	unexpectedError = regexp.MustCompile(`(?:Unexpected error|but got an error):\s+(.*)`)
)

// judgeAssertion describes the failure of a matcher that is no Shape.
func (t *trial) judgeAssertion(message string) outcome {
	expected, actual := readAssertion(message)
	result := t.judge(t.latest, pattern{text: expected})
	if actual != "" {
		result.actual = actual
	}
	return result
}

// readAssertion takes Gomega's message apart. The actual value is "" if the message has none.
func readAssertion(message string) (expected, actual string) {
	message = goType.ReplaceAllString(message, "")
	if parts := unexpectedError.FindStringSubmatch(message); parts != nil {
		return "no error", oneLine(parts[1])
	}
	parts := comparison.FindStringSubmatch(message)
	if parts == nil {
		return oneLine(message), ""
	}
	description, actual, wish := oneLine(parts[1]), oneLine(parts[2]), oneLine(parts[3])
	if description == "" {
		return wish, actual
	}
	return description + ": " + wish, actual
}

var listEdges = strings.NewReplacer("[ ", "[", ", ]", "]")

func oneLine(text string) string {
	text = listEdges.Replace(strings.Join(strings.Fields(text), " "))
	return innerMatcher.ReplaceAllString(text, "text matching $1")
}
