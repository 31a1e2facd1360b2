package workload

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"
)

var all = slices.Concat(classic, features, messaging, ycsb, caching)

// groups are the names that stand for several workloads.
var groups = map[string][]Workload{
	"ping":    startingWith("ping_"),
	"lrange":  startingWith("lrange_"),
	"ycsb":    ycsb,
	"caching": caching,
	"classic": classic,
	"all":     all,
}

func startingWith(prefix string) []Workload {
	return slices.DeleteFunc(slices.Clone(classic), func(w Workload) bool { return !strings.HasPrefix(w.Name, prefix) })
}

// Names lists the built-in workloads.
func Names() []string {
	return lo.Map(all, func(w Workload, _ int) string { return w.Name })
}

func lookUp(name string) ([]Workload, error) {
	spelled := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "-", "_")
	if group := groups[spelled]; group != nil {
		return group, nil
	}
	if i := slices.Index(Names(), spelled); i >= 0 {
		return all[i : i+1], nil
	}
	return nil, fmt.Errorf("there is no workload %q: the workloads are %s", name, strings.Join(Names(), ", "))
}

// Select returns the named workloads, each once. As in redis-benchmark, they
// run in a fixed order, whatever the order of the names. A group leaves out what
// needs a disposable target, unless the targets are.
func Select(names []string, disposable bool) ([]Workload, error) {
	wanted := map[string]bool{}
	for _, name := range names {
		group, err := lookUp(name)
		if err != nil {
			return nil, err
		}
		for _, w := range group {
			wanted[w.Name] = wanted[w.Name] || len(group) == 1 || disposable || w.Name != evalWorkload
		}
	}
	return slices.DeleteFunc(slices.Clone(all), func(w Workload) bool { return !wanted[w.Name] }), nil
}

// LeftOut returns the workloads that the names stand for only on disposable targets.
func LeftOut(names []string) []string {
	every, _ := Select(names, true)
	guarded, _ := Select(names, false)
	if len(guarded) < len(every) {
		return []string{evalWorkload}
	}
	return nil
}

// Mix returns one workload of weighted parts, such as "get=9,set=1".
func Mix(spec string) (Workload, error) {
	var parts []Workload
	var weights []float64
	var names []string
	for entry := range strings.SplitSeq(spec, ",") {
		name, number, _ := strings.Cut(entry, "=")
		weight, err := parseWeight(number)
		if err != nil {
			return Workload{}, fmt.Errorf("%q in the mix: write NAME=WEIGHT, as in get=9,set=1", entry)
		}
		group, err := lookUp(name)
		if err != nil {
			return Workload{}, err
		}
		for _, w := range group {
			if w.script == nil {
				return Workload{}, fmt.Errorf("%s cannot be part of a mix", w.Name)
			}
			// A workload that is named twice is still one, with one set of keys.
			at := slices.IndexFunc(parts, func(part Workload) bool { return part.Name == w.Name })
			if at < 0 {
				at = len(parts)
				parts, weights = append(parts, w), append(weights, 0)
			}
			weights[at] += weight / float64(len(group))
		}
		names = append(names, fmt.Sprintf("%s=%v", strings.ToLower(strings.TrimSpace(name)), weight))
	}
	name := strings.Join(names, "+")
	return Workload{Name: name, Title: strings.ToUpper(name), special: func(p Params) (*Instance, error) {
		scripts := lo.Map(parts, func(part Workload, i int) script { return part.asPart(p, weights[i]) })
		return instantiate(p, scripts...)
	}}, nil
}

func (w Workload) asPart(p Params, weight float64) script {
	s := w.script(p)
	s.weight = weight
	s.operations = slices.Clone(s.operations)
	for i := range s.operations {
		if op := &s.operations[i]; op.name != w.Name {
			op.name = w.Name + " " + op.name
		}
	}
	return s
}

func parseWeight(text string) (float64, error) {
	weight, err := strconv.ParseFloat(strings.TrimSuffix(strings.TrimSpace(text), "%"), 64)
	if err != nil || !(weight > 0 && weight < math.MaxInt32) {
		return 0, fmt.Errorf("a weight is a number above 0, not %q", text)
	}
	return weight, nil
}

// upsetting lists the commands after which a connection no longer gives one
// reply to each request, or that carry a password.
var upsetting = strings.Fields(`
	subscribe psubscribe ssubscribe unsubscribe punsubscribe sunsubscribe
	monitor sync psync replconf quit reset auth hello`)

func checkRepeatable(words []string) error {
	name := strings.ToLower(words[0])
	silences := name == "client" && len(words) > 1 && strings.EqualFold(words[1], "reply")
	if silences || slices.Contains(upsetting, name) {
		return fmt.Errorf("%s cannot be benchmarked, because it changes the connection", strings.ToUpper(name))
	}
	return nil
}
