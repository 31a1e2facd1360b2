package config

import (
	"errors"
	"fmt"
	"math"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
)

// form checks a directive's text and returns it in the spelling of CONFIG GET.
// A few forms change only a part of the old value.
type form func(text, old string) (string, error)

// refusal is an error in Redis's own words.
type refusal string

func (r refusal) Error() string { return string(r) }

const errWordCount = refusal("wrong number of arguments")

func anyText(text, _ string) (string, error) { return text, nil }

func anyWords(text, _ string) (string, error) { return strings.Join(strings.Fields(text), " "), nil }

func yesOrNo(text, _ string) (string, error) {
	text = strings.ToLower(text)
	if text != "yes" && text != "no" {
		return "", refusal("argument must be 'yes' or 'no'")
	}
	return text, nil
}

func oneOf(choices ...string) form {
	return func(text, _ string) (string, error) {
		at := slices.IndexFunc(choices, func(choice string) bool { return strings.EqualFold(choice, text) })
		if at < 0 {
			return "", refusal("argument(s) must be one of the following: " + strings.Join(choices, ", "))
		}
		return choices[at], nil
	}
}

func between(low, high int64) form {
	return func(text, _ string) (string, error) {
		n, valid := resp.ParseInt(text)
		if !valid {
			return "", refusal("argument couldn't be parsed into an integer")
		}
		if n < low || n > high {
			return "", fmt.Errorf("argument must be between %d and %d inclusive", low, high)
		}
		return text, nil
	}
}

// The common ranges.
var (
	anyInt   = between(math.MinInt32, math.MaxInt32)
	count    = between(0, math.MaxInt32)
	positive = between(1, math.MaxInt32)
	long     = between(0, math.MaxInt64)
	port     = between(0, math.MaxUint16)
	size     = sizeBetween(0, math.MaxInt64)
	anySize  = sizeBetween(0, math.MaxUint64)
)

var units = map[string]uint64{
	"": 1, "b": 1, "k": 1e3, "m": 1e6, "g": 1e9, "kb": 1 << 10, "mb": 1 << 20, "gb": 1 << 30,
}

// parseSize reads a number of bytes with an optional unit, such as 100mb.
func parseSize(text string) (bytes uint64, valid bool) {
	unit := strings.TrimLeft(text, "0123456789")
	n, err := strconv.ParseUint(strings.TrimSuffix(text, unit), 10, 64)
	factor, known := units[strings.ToLower(unit)]
	return n * factor, err == nil && known && n <= math.MaxUint64/factor
}

func sizeBetween(low, high uint64) form {
	return func(text, _ string) (string, error) {
		n, valid := parseSize(text)
		if !valid {
			return "", refusal("argument must be a memory value")
		}
		if n < low || n > high {
			return "", fmt.Errorf("argument must be between %d and %d inclusive", low, high)
		}
		return strconv.FormatUint(n, 10), nil
	}
}

func sizeOrPercent(text, old string) (string, error) {
	if number, isPercent := strings.CutSuffix(text, "%"); isPercent {
		if n, valid := resp.ParseInt(number); valid && n > 100 {
			return "", refusal("percentage argument must be less or equal to 100")
		} else if valid && n >= 0 {
			return text, nil
		}
	}
	text, err := size(text, old)
	if err != nil {
		return "", refusal("argument must be a memory or percent value")
	}
	return text, nil
}

func hertz(text, old string) (string, error) {
	const fastest = 500
	if _, err := count(text, old); err != nil {
		return "", err
	}
	n, _ := resp.ParseInt(text)
	return strconv.FormatInt(min(max(n, 1), fastest), 10), nil
}

func sliceSize(text, old string) (string, error) {
	text, err := between(256, 65536)(text, old)
	if n := integer(text); n&(n-1) != 0 {
		return "", refusal("array-slice-size must be a power of two")
	}
	return text, err
}

func hostOrIP(text, old string) (string, error) {
	if net.ParseIP(text) != nil {
		return text, nil
	}
	return hostName(text, old)
}

func permissions(text, _ string) (string, error) {
	mode, err := strconv.ParseUint(text, 8, 9)
	if err != nil {
		return "", refusal("argument must be an octal number up to 777")
	}
	return strconv.FormatUint(mode, 8), nil
}

func matching(pattern string, otherwise refusal) form {
	allowed := regexp.MustCompile(pattern)
	return func(text, _ string) (string, error) {
		if !allowed.MatchString(text) {
			return "", otherwise
		}
		return text, nil
	}
}

func baseName(otherwise refusal) form {
	return matching(`^[^/\\]+$`, otherwise)
}

// directory resolves a path against the old one, as a change of directory
// would, though the process's own is never changed.
func directory(text, old string) (string, error) {
	if !filepath.IsAbs(text) {
		text = filepath.Join(old, text)
	}
	info, err := os.Stat(text)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return "", refusal("No such file or directory")
	case err != nil:
		return "", err
	case !info.IsDir():
		return "", refusal("Not a directory")
	}
	return filepath.Abs(text)
}

func savePoints(text, _ string) (string, error) {
	words := strings.Fields(text)
	valid := len(words)%2 == 0
	for i, word := range words {
		n, err := strconv.ParseInt(word, 10, 64)
		isSeconds := i%2 == 0
		valid = valid && err == nil && (n > 0 || n == 0 && !isSeconds)
	}
	if !valid {
		return "", refusal("Invalid save parameters")
	}
	return strings.Join(words, " "), nil
}

func primaryAddress(text, _ string) (string, error) {
	words := strings.Fields(text)
	if len(words) != 2 {
		return "", errWordCount
	}
	if strings.EqualFold(strings.Join(words, " "), "no one") {
		return "", nil
	}
	if _, err := port(words[1], ""); err != nil {
		return "", refusal("Invalid master port")
	}
	return strings.Join(words, " "), nil
}

// someOf returns the flags that text names, in the order of the list. The first flag stands for none.
func someOf(text string, flags ...string) ([]string, error) {
	words := strings.Fields(strings.ToLower(text))
	for _, word := range words {
		if _, err := oneOf(flags...)(word, ""); err != nil {
			return nil, err
		}
	}
	chosen := slices.DeleteFunc(slices.Clone(flags[1:]), func(flag string) bool { return !slices.Contains(words, flag) })
	if len(chosen) == 0 {
		return flags[:1], nil
	}
	return chosen, nil
}

func shutdownFlags(text, _ string) (string, error) {
	chosen, err := someOf(text, "default", "save", "nosave", "now", "force")
	if slices.Contains(chosen, "save") && slices.Contains(chosen, "nosave") {
		return "", refusal("shutdown options SAVE and NOSAVE can't be used simultaneously")
	}
	return strings.Join(chosen, " "), err
}

// slotMetrics spells all three metrics as yes.
func slotMetrics(text, _ string) (string, error) {
	chosen, err := someOf(text, "no", "yes", "cpu", "net", "mem")
	if slices.Contains(chosen, "yes") || len(chosen) == 3 {
		return "yes", nil
	}
	return strings.Join(chosen, " "), err
}

func percentiles(text, _ string) (string, error) {
	words := strings.Fields(text)
	for i, word := range words {
		p, err := strconv.ParseFloat(word, 64)
		if err != nil || math.IsNaN(p) {
			return "", refusal("Invalid latency-tracking-info-percentiles parameters")
		}
		if p < 0 || p > 100 {
			return "", refusal("latency-tracking-info-percentiles parameters should sit between [0.0,100.0]")
		}
		words[i] = strconv.FormatFloat(p, 'f', -1, 64)
	}
	return strings.Join(words, " "), nil
}

// AllEvents are the letters of notify-keyspace-events that A stands for.
const AllEvents = "g$lshzxetda"

// eventClasses puts the letters in Redis's order, with A for all that it covers.
func eventClasses(text, _ string) (string, error) {
	const order = AllEvents + "nocKEmSTIV"
	text = strings.ReplaceAll(text, "A", AllEvents)
	if strings.Trim(text, order) != "" {
		return "", refusal("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.")
	}
	sorted := strings.Map(func(class rune) rune {
		if strings.ContainsRune(text, class) {
			return class
		}
		return -1
	}, order)
	return strings.Replace(sorted, AllEvents, "A", 1), nil
}

// wordsPerClass are the name, the hard and the soft limit, and the seconds.
const wordsPerClass = 4

// bufferLimits replaces the limits of the classes that text names.
func bufferLimits(text, old string) (string, error) {
	words, limits := strings.Fields(strings.ToLower(text)), strings.Fields(old)
	if len(words) == 0 || len(words)%wordsPerClass != 0 {
		return "", refusal("Wrong number of arguments in buffer limit configuration.")
	}
	for limit := range slices.Chunk(words, wordsPerClass) {
		at, known := map[string]int{"normal": 0, "slave": 1, "replica": 1, "pubsub": 2}[limit[0]]
		if !known {
			return "", refusal("Invalid client class specified in buffer limit configuration.")
		}
		for i, check := range []form{size, size, count} {
			value, err := check(limit[i+1], "")
			if err != nil {
				return "", refusal("Error in hard, soft or soft_seconds setting in buffer limit configuration.")
			}
			limits[at*wordsPerClass+i+1] = value
		}
	}
	return strings.Join(limits, " "), nil
}
