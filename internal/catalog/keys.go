package catalog

import (
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
)

// KeySpec says where one run of keys stands in a request, in the terms of
// COMMAND's key specifications.
type KeySpec struct {
	// Flags are RO, RW, OW, RM, access, update, insert, delete, not_key and so on.
	Flags []string `json:"flags,omitempty"`

	// Begin is "index", "keyword" or "unknown".
	Begin     string `json:"begin"`
	Index     int    `json:"index,omitempty"`
	Keyword   string `json:"keyword,omitempty"`
	StartFrom int    `json:"start_from,omitempty"`

	// Find is "range", "keynum" or "unknown". Its positions count from the beginning.
	Find        string `json:"find"`
	LastKey     int    `json:"last_key,omitempty"`
	Limit       int    `json:"limit,omitempty"`
	KeyNumIndex int    `json:"key_num_index,omitempty"`
	FirstKey    int    `json:"first_key,omitempty"`
	KeyStep     int    `json:"key_step,omitempty"`
}

// Has reports whether the specification has a flag.
func (s *KeySpec) Has(flag string) bool {
	return slices.Contains(s.Flags, flag)
}

// Key is one key of a request. With the flag not_key it is a shard channel.
type Key struct {
	Position int
	Spec     *KeySpec
}

// Keys locates the keys of a request, whose first word is the command's name.
// Where the request is malformed it returns the keys that can still be located.
// The keys that SORT's BY and GET patterns lead to are not among them.
func Keys[T resp.Text](c *Command, request []T) []Key {
	return AppendKeys(nil, c, request)
}

// AppendKeys is Keys for a caller that has room for them.
func AppendKeys[T resp.Text](keys []Key, c *Command, request []T) []Key {
	switch c.Name {
	case "sort":
		return append(keys, sortKeys(c, request)...)
	case "migrate":
		return append(keys, migrateKeys(c, request)...)
	}
	for i := range c.KeySpecs {
		spec := &c.KeySpecs[i]
		first, last := span(spec, request, begin(c, spec, request))
		for at := first; at <= min(last, len(request)-1); at += spec.KeyStep {
			keys = append(keys, Key{at, spec})
		}
	}
	return keys
}

// optionWords gives the length of the options that can stand before or among
// a key's keyword, so that their values are not mistaken for it.
var optionWords = map[string]map[string]int{
	"sort":       {"LIMIT": 3, "GET": 2, "BY": 2, "STORE": 2},
	"migrate":    {"AUTH": 2, "AUTH2": 3},
	"xread":      {"COUNT": 2, "BLOCK": 2},
	"xreadgroup": {"COUNT": 2, "BLOCK": 2, "CLAIM": 2, "GROUP": 3},

	"georadius":         {"STORE": 2, "STOREDIST": 2},
	"georadiusbymember": {"STORE": 2, "STOREDIST": 2},
}

// afterKeyword returns the position after the keyword, or 0. Where an option
// with one value is repeated, as STORE can be, the last one counts.
func afterKeyword[T resp.Text](c *Command, request []T, from int, keyword string) int {
	found := 0
	for at := from; at < len(request); {
		word := strings.ToUpper(string(request[at]))
		words := optionWords[c.Name][word]
		if word == keyword && at+1 < len(request) {
			found = at + 1
			if words == 0 {
				break
			}
		}
		at += max(words, 1)
	}
	return found
}

// begin returns where a specification's search starts, or 0 if nowhere.
func begin[T resp.Text](c *Command, spec *KeySpec, request []T) int {
	if spec.Begin != "keyword" {
		return spec.Index
	}
	if spec.Keyword == "STREAMS" {
		// XREADGROUP takes its options in any order, so GROUP need not come first.
		return afterKeyword(c, request, 1, spec.Keyword)
	}
	return afterKeyword(c, request, max(spec.StartFrom, 1), spec.Keyword)
}

// span returns the positions of the first and the last key. It is empty if
// last is before first.
func span[T resp.Text](spec *KeySpec, request []T, begin int) (first, last int) {
	switch {
	case begin == 0:
		return 0, -1
	case spec.Find == "keynum":
		if begin+spec.KeyNumIndex >= len(request) {
			return 0, -1
		}
		n, valid := resp.ParseInt(request[begin+spec.KeyNumIndex])
		if !valid || n < 1 {
			return 0, -1
		}
		first = begin + spec.FirstKey
		return first, first + (int(min(n, int64(len(request))))-1)*spec.KeyStep
	case spec.LastKey >= 0:
		return begin, begin + spec.LastKey
	case spec.Limit > 1:
		return begin, begin + (len(request)-begin)/spec.Limit + spec.LastKey
	default:
		return begin, len(request) + spec.LastKey
	}
}

func sortKeys[T resp.Text](c *Command, request []T) []Key {
	if len(request) < 2 {
		return nil
	}
	keys := []Key{{1, &c.KeySpecs[0]}}
	if at := afterKeyword(c, request, 2, "STORE"); at > 0 {
		keys = append(keys, Key{at, &c.KeySpecs[2]})
	}
	return keys
}

func migrateKeys[T resp.Text](c *Command, request []T) []Key {
	const single, options = 3, 6
	first := afterKeyword(c, request, options, "KEYS")
	if first == 0 && len(request) > single {
		return []Key{{single, &c.KeySpecs[0]}}
	}
	var keys []Key
	for at := first; first > 0 && at < len(request); at++ {
		keys = append(keys, Key{at, &c.KeySpecs[0]})
	}
	return keys
}
