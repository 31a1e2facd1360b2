package engine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// infoOrder is Redis's order of sections. Any other follows them.
var infoOrder = []string{
	"Server", "Clients", "Memory", "Persistence", "Stats", "Replication", "CPU", "Modules",
	"Commandstats", "Errorstats", "Latencystats", "Cluster", "Keyspace",
}

type infoSection struct {
	title   string
	sources []func(*Info)
}

// AddInfo adds a source of fields to a section of INFO, by its title, such as
// "Persistence". Several parts can share a section.
func (s *Server) AddInfo(title string, source func(*Info)) {
	if s.info == nil {
		for _, known := range infoOrder {
			s.info = append(s.info, &infoSection{title: known})
		}
	}
	at := slices.IndexFunc(s.info, func(section *infoSection) bool { return section.title == title })
	if at < 0 {
		at = len(s.info)
		s.info = append(s.info, &infoSection{title: title})
	}
	s.info[at].sources = append(s.info[at].sources, source)
}

// KeepInfo takes every other section out of INFO.
func (s *Server) KeepInfo(titles ...string) {
	s.info = slices.DeleteFunc(s.info, func(section *infoSection) bool { return !slices.Contains(titles, section.title) })
}

// Info returns the text of the sections whose lower-case titles are wanted.
func (s *Server) Info(wanted func(section string) bool) string {
	var sections []string
	for _, section := range s.info {
		if !wanted(strings.ToLower(section.title)) {
			continue
		}
		info := Info{values: map[string]string{}}
		for _, source := range section.sources {
			source(&info)
		}
		var text strings.Builder
		text.WriteString("# " + section.title + "\r\n")
		for _, name := range info.names {
			text.WriteString(name + ":" + info.values[name] + "\r\n")
		}
		text.WriteString(info.repeated)
		sections = append(sections, text.String())
	}
	return strings.Join(sections, "\r\n")
}

// Info collects the fields of one section.
type Info struct {
	names    []string
	values   map[string]string
	repeated string
}

var lineEnds = strings.NewReplacer("\r", " ", "\n", " ")

// Text sets a field.
func (i *Info) Text(name, value string) {
	i.Default(name, "")
	i.values[name] = lineEnds.Replace(value)
}

// Repeat adds a line for a field that has many.
func (i *Info) Repeat(name, value string) {
	i.repeated += name + ":" + lineEnds.Replace(value) + "\r\n"
}

// Textf sets a field from a format.
func (i *Info) Textf(name, format string, args ...any) {
	i.Text(name, fmt.Sprintf(format, args...))
}

// Int sets a field to a number.
func (i *Info) Int(name string, n int64) {
	i.Text(name, strconv.FormatInt(n, 10))
}

// Count is Int for an int.
func (i *Info) Count(name string, n int) {
	i.Int(name, int64(n))
}

// Flag sets a field to 1 or 0.
func (i *Info) Flag(name string, set bool) {
	if set {
		i.Int(name, 1)
	} else {
		i.Int(name, 0)
	}
}

// Default gives the value that a field has unless another part sets it.
func (i *Info) Default(name, value string) {
	if _, found := i.values[name]; !found {
		i.names = append(i.names, name)
		i.values[name] = value
	}
}

// WaitedKeys returns how many keys clients are blocked on.
func (s *Server) WaitedKeys() int {
	return s.waiting.len()
}
