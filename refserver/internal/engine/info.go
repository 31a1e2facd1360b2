package engine

import (
	"fmt"
	"strconv"
	"strings"
)

// Info returns the text of the sections whose lower-case titles are wanted.
func (s *Server) Info(wanted func(section string) bool) string {
	var info Info
	for _, info.Section = range s.Sections {
		if !wanted(strings.ToLower(info.Section)) {
			continue
		}
		if info.text.Len() > 0 {
			info.text.WriteString("\r\n")
		}
		info.text.WriteString("# " + info.Section + "\r\n")
		for _, reporter := range s.Reporters {
			reporter.Report(&info)
		}
	}
	return info.text.String()
}

// Info collects the fields of INFO.
type Info struct {
	// Section is the title of the one that is being written, such as "Persistence".
	Section string
	text    strings.Builder
}

var lineEnds = strings.NewReplacer("\r", " ", "\n", " ")

// Text sets a field.
func (i *Info) Text(name, value string) {
	for _, piece := range []string{name, ":", lineEnds.Replace(value), "\r\n"} {
		i.text.WriteString(piece)
	}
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
