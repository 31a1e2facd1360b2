package textspec

import (
	"regexp"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
)

// prefixMark stands for the run's prefix where the catalog knows of no key, as inside a script.
const prefixMark = "<prefix>"

// nameOf returns a request's command as the catalog spells it, or "" if no profile has it.
func nameOf(request []string) string {
	if command := catalog.Find(catalog.Redis88, request); command != nil {
		return command.Name
	}
	return ""
}

// withPrefix returns a request that names only keys and channels under a prefix.
// keysOf locates the keys of a command that no profile has.
func withPrefix(request []string, prefix string, keysOf func([]string) []int) []string {
	request = withPattern(slices.Clone(request))
	var names []int
	if command := catalog.Find(catalog.Redis88, request); command != nil {
		names = namesIn(command, request)
	} else {
		names = keysOf(request)
	}
	for _, at := range names {
		if !strings.Contains(request[at], prefixMark) {
			request[at] = marked(request[at])
		}
	}
	for i, word := range request {
		request[i] = strings.ReplaceAll(word, prefixMark, prefix)
	}
	return request
}

// withPattern gives a pattern to a search that has none, so that it too sees only the case's names.
func withPattern(request []string) []string {
	switch name := nameOf(request); {
	case name == "scan" && len(request)%2 == 0 && after(request, "MATCH") == nil:
		return append(request, "MATCH", "*")
	case (name == "pubsub|channels" || name == "pubsub|shardchannels") && len(request) == 2:
		return append(request, "*")
	default:
		return request
	}
}

// namesIn locates the keys, channels and patterns of them in a request.
func namesIn(command *catalog.Command, request []string) (names []int) {
	for _, key := range catalog.Keys(command, request) {
		names = append(names, key.Position)
	}
	switch command.Name {
	case "subscribe", "unsubscribe", "psubscribe", "punsubscribe", "keys":
		return span(1, len(request))
	case "publish":
		return span(1, min(2, len(request)))
	case "pubsub|channels", "pubsub|shardchannels", "pubsub|numsub", "pubsub|shardnumsub":
		return span(2, len(request))
	case "scan":
		return after(request, "MATCH")
	case "client|tracking":
		return after(request, "PREFIX")
	case "debug":
		return slices.Concat(after(request, "OBJECT"), after(request, "LISTPACK"), after(request, "QUICKLIST"))
	case "sort", "sort_ro":
		// A pattern without a star, such as # or nosort, names no key.
		patterns := slices.Concat(after(request, "BY"), after(request, "GET"))
		return append(names, slices.DeleteFunc(patterns, func(at int) bool { return !strings.Contains(request[at], "*") })...)
	default:
		return names
	}
}

func span(from, to int) (positions []int) {
	for at := from; at < to; at++ {
		positions = append(positions, at)
	}
	return positions
}

// after locates the value of each occurrence of an option.
func after(request []string, option string) (positions []int) {
	for at := 2; at < len(request); at++ {
		if strings.EqualFold(request[at-1], option) {
			positions = append(positions, at)
			at++
		}
	}
	return positions
}

var (
	// A keyspace channel ends in a key. The server's other channels name none.
	keyspaceChannel = regexp.MustCompile(`^__keyspace@[^:]*:`)
	serversChannel  = regexp.MustCompile(`^__(key[^:]*|redis__):`)
)

func marked(name string) string {
	if start := keyspaceChannel.FindString(name); start != "" {
		return start + prefixMark + name[len(start):]
	}
	if serversChannel.MatchString(name) {
		return name
	}
	return prefixMark + name
}

// keysFrom locates the keys that COMMAND GETKEYS has named. Where the server cannot
// tell, the first argument is one, as in nearly every module.
func keysFrom(named resp.Value, request []string) (keys []int) {
	if named.Kind != resp.Array && !strings.Contains(named.Text, "no key arguments") {
		return span(1, min(2, len(request)))
	}
	for _, key := range named.Texts() {
		for at := 1; at < len(request); at++ {
			if request[at] == key && !slices.Contains(keys, at) {
				keys = append(keys, at)
				break
			}
		}
	}
	return keys
}

// withoutPrefix returns a reply as a case spells it.
func withoutPrefix(reply resp.Value, prefix string) resp.Value {
	reply.Text = strings.ReplaceAll(reply.Text, prefix, "")
	reply.Items = slices.Clone(reply.Items)
	for i, item := range reply.Items {
		reply.Items[i] = withoutPrefix(item, prefix)
	}
	return reply
}
