package workload

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/resp"
)

// widestRange is that of -r.
const widestRange = 1 << 32

var variableName = regexp.MustCompile(`^[a-z][a-z0-9]*(_[a-z0-9]+)*$`)

// definitions are the placeholders that a file's "number" and "data" lines define.
type definitions struct {
	variables []*variable
	// columns are under their placeholders, in lower case and without the underscores.
	columns map[string]*column
}

// column returns what a placeholder such as __name__ stands for, or nil.
func (d *definitions) column(placeholder string) *column {
	if name := strings.Trim(placeholder, "_"); placeholder == "__"+name+"__" {
		return d.columns[strings.ToLower(name)]
	}
	return nil
}

// columnsIn returns those that a word holds.
func (d *definitions) columnsIn(word string) []*column {
	return lo.Compact(lo.Map(looksLikePlaceholder.FindAllString(word, -1), func(name string, _ int) *column { return d.column(name) }))
}

func (d *definitions) variable(name string) *variable {
	for _, v := range d.variables {
		if strings.EqualFold(v.name, name) {
			return v
		}
	}
	return nil
}

func (d *definitions) names() []string {
	return slices.Sorted(maps.Keys(d.columns))
}

// pattern matches every placeholder of a script.
func (d *definitions) pattern(from origin) *regexp.Regexp {
	if len(d.columns) == 0 {
		return placeholders[from]
	}
	return regexp.MustCompile(placeholders[from].String() + `|__(?i:` + strings.Join(d.names(), "|") + `)__`)
}

// bits has those of a term's draws that stand for variables.
func (d *definitions) bits() (bits uint64) {
	for _, v := range d.variables {
		bits |= v.bit()
	}
	return bits
}

// defineNumber reads NAME FIRST LAST and then perhaps a distribution.
func (d *definitions) defineNumber(words []string, held *inventory) error {
	usage := errors.New(`write "number NAME FIRST LAST", with whole numbers in rising order, and then perhaps a distribution`)
	if len(words) < 3 {
		return usage
	}
	first, firstErr := strconv.ParseInt(words[1], 10, 64)
	last, lastErr := strconv.ParseInt(words[2], 10, 64)
	if firstErr != nil || lastErr != nil || last < first {
		return usage
	}
	if uint64(last-first) >= 1<<63 {
		return errors.New("a range may hold 2^63 numbers")
	}
	v, err := d.newVariable(words[0], uint64(last-first)+1, words[3:], held)
	if err != nil {
		return err
	}
	v.first = first
	held.note("from", fmt.Sprint(first))
	return d.add(numberColumn(v))
}

// defineData reads NAME FILE and then perhaps a distribution. The file's path counts from dir.
func (d *definitions) defineData(words []string, dir string, held *inventory) error {
	if len(words) < 2 {
		return errors.New(`write "data NAME FILE", and then perhaps a distribution`)
	}
	path := words[1]
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	columns, err := readDataFile(path)
	if err != nil {
		return err
	}
	v, err := d.newVariable(words[0], uint64(len(columns[0].values)), words[2:], held)
	if err != nil {
		return err
	}
	for _, c := range columns {
		placeholder := strings.TrimSuffix(v.name+"_"+c.heading, "_")
		if err := d.add(dataColumn(v, placeholder, c.values)); err != nil {
			return err
		}
	}
	return nil
}

func (d *definitions) newVariable(name string, count uint64, picking []string, held *inventory) (*variable, error) {
	v := &variable{name: strings.ToLower(name), position: uint64(len(d.variables)), count: count}
	switch {
	case !variableName.MatchString(v.name):
		return nil, fmt.Errorf("%s is not a name: use letters, digits and single underscores, with a letter first", resp.Word(name))
	case d.variable(name) != nil:
		return nil, fmt.Errorf("%s is defined already", name)
	case len(d.variables) == mostVariables:
		return nil, fmt.Errorf("a file may define %s", display.Count(mostVariables, "name"))
	}
	distribution, exponent, err := parseDistribution(picking)
	v.distribution, v.zipf, v.bell = distribution, newZipf(count, exponent), newGaussian(0, count-1, 0, 0)
	d.variables = append(d.variables, v)
	held.note("variable", v.name, fmt.Sprint(count), string(distribution), fmt.Sprint(exponent))
	return v, err
}

func parseDistribution(words []string) (distribution Distribution, exponent float64, err error) {
	// These are the default and the bounds of --zipf-exponent.
	const usual, lowest, highest = 0.99, 0.01, 5
	if len(words) == 0 {
		return Uniform, usual, nil
	}
	distribution = Distribution(strings.ToLower(words[0]))
	if len(words) == 1 && distribution != Latest && slices.Contains(Distributions, distribution) {
		return distribution, usual, nil
	}
	if len(words) == 2 && distribution == Zipfian {
		if exponent, err := strconv.ParseFloat(words[1], 64); err == nil && lowest <= exponent && exponent <= highest {
			return Zipfian, exponent, nil
		}
	}
	return Uniform, usual, fmt.Errorf("%s is not uniform, sequential, gaussian, zipfian, or zipfian and an exponent from %v to %v", resp.Quote(strings.Join(words, " ")), lowest, highest)
}

func (d *definitions) add(c *column) error {
	if placeholder := "__" + c.placeholder + "__"; d.columns[c.placeholder] != nil || isBuiltIn(placeholder) {
		return fmt.Errorf("%s has a meaning already", placeholder)
	}
	if d.columns == nil {
		d.columns = map[string]*column{}
	}
	d.columns[c.placeholder] = c
	return nil
}
