package apps

import (
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/catalog"
)

var spell = catalog.Spell

// find returns a request's command, or nil if neither Redis nor Valkey has it.
func find(request ...string) *catalog.Command {
	return catalog.Find(catalog.Redis88, request)
}

// lookup is find for a name such as "client|list".
func lookup(name string) *catalog.Command {
	return find(strings.Split(name, "|")...)
}

// infoSections are the values of INFO that count as its options, since a server may have only some.
var infoSections = strings.Fields(`ALL CLIENTS CLUSTER COMMANDSTATS CPU DEFAULT ERRORSTATS EVERYTHING
	KEYSPACE LATENCYSTATS MEMORY MODULES PERSISTENCE REPLICATION SERVER STATS`)

// The options of a form that are not a word of the request.
const (
	// malformed stands for all options of a request that does not follow its grammar.
	malformed     = "syntax=unknown"
	lowerKeywords = "keywords=lower-case"
	severalKeys   = "keys=several"
)

// optionsOf returns Form.Options. It reads a request by its grammar, so that a value is not taken for a keyword.
func optionsOf(command *catalog.Command, request []string) string {
	if runsScript(command.Name) {
		return ""
	}
	roles, conforms := catalog.Roles(command, request, fits)
	if !conforms {
		return malformed
	}
	var options []string
	keys := 0
	for i, word := range request[len(request)-len(roles):] {
		upper := strings.ToUpper(word[:min(len(word), longestKeyword)])
		switch argument := roles[i].Argument; {
		case roles[i].IsKeyword:
			options = append(options, upper, lo.Ternary(word == upper, "", lowerKeywords))
		case command.Name == "info":
			options = append(options, lo.Ternary(slices.Contains(infoSections, upper), upper, malformed))
		case argument.Type == "key" && argument.Multiple:
			keys++
			options = append(options, lo.Ternary(keys > 1, severalKeys, ""))
		case isOptionalValue(argument):
			options = append(options, argument.Name, oddity(argument, word))
		default:
			options = append(options, oddity(argument, word))
		}
	}
	slices.Sort(options)
	return strings.TrimSpace(strings.Join(slices.Compact(options), " "))
}

// mostWords is how much of a request is read by its grammar, which can take quadratic time.
const mostWords = 600

// wordings remembers what optionsOf has found.
type wordings struct {
	byOutline map[string]string
	keywords  map[*catalog.Command][]string
	outline   []byte
}

func newWordings() *wordings {
	return &wordings{byOutline: map[string]string{}, keywords: map[*catalog.Command][]string{}}
}

// of reads the grammar once for all requests with the same outline of keywords and classes.
func (w *wordings) of(command *catalog.Command, request []string) string {
	if over := len(request) - mostWords; over > 0 {
		// A multiple of 6 keeps pairs and triples whole.
		request = slices.Concat(request[:mostWords/2], request[mostWords/2+over/6*6:])
	}
	keywords, known := w.keywords[command]
	if !known {
		keywords = command.Tokens()
		if command.Name == "info" {
			keywords = infoSections
		}
		w.keywords[command] = keywords
	}
	w.outline = append(w.outline[:0], command.Name...)
	for _, word := range request[1:] {
		if slices.ContainsFunc(keywords, func(keyword string) bool { return strings.EqualFold(keyword, word) }) {
			w.outline = append(append(w.outline, ' '), word...)
		} else {
			w.outline = append(w.outline, classOf(word)[0], signOf(word))
		}
	}
	options, known := w.byOutline[string(w.outline)]
	if !known {
		options = optionsOf(command, request)
		remember(w.byOutline, string(w.outline), options)
	}
	return options
}

// signOf returns what else oddity reads of a value: a minus, or the bracket of an exclusive bound.
func signOf(value string) byte {
	if value != "" && (value[0] == '-' || value[0] == '(') {
		return value[0]
	}
	return '+'
}

// isOptionalValue matches one that no keyword announces, such as the count of LPOP.
func isOptionalValue(argument catalog.Argument) bool {
	return argument.Optional && argument.Token == "" && !argument.Multiple
}

func runsScript(command string) bool {
	return strings.HasPrefix(command, "eval") || strings.HasPrefix(command, "fcall")
}

var isStreamID = regexp.MustCompile(`^(\d+(-(\d+|\*))?|[$>+])$`).MatchString

// fits tells values from keywords. It need not tell good values from bad.
func fits(argument catalog.Argument, value string) bool {
	switch {
	case argument.Name == "id":
		return isStreamID(value)
	case isNumeric(argument) && !strings.HasSuffix(argument.Name, "digest"):
		return classOf(value) != text
	default:
		return true
	}
}

func isNumeric(argument catalog.Argument) bool {
	return argument.Type == "integer" || argument.Type == "double" || argument.Type == "unix-time"
}
