package engine

import (
	"fmt"
	"strconv"
	"strings"
)

// Info returns the text of the sections whose lower-case titles are wanted.
func (s *Server) Info(wanted func(section string) bool) string {
	const usualSize = 6 << 10
	info := Info{text: make([]byte, 0, usualSize)}
	for _, info.Section = range s.Sections {
		if !wanted(strings.ToLower(info.Section)) {
			continue
		}
		if len(info.text) > 0 {
			info.text = append(info.text, "\r\n"...)
		}
		info.text = append(info.text, "# "+info.Section+"\r\n"...)
		for _, reporter := range s.Reporters {
			reporter.Report(&info)
		}
	}
	return string(info.text)
}

// Info collects the fields of INFO.
type Info struct {
	// Section is the title of the one that is being written, such as "Persistence".
	Section string
	text    []byte
}

var lineEnds = strings.NewReplacer("\r", " ", "\n", " ")

// Text sets a field.
func (i *Info) Text(name, value string) {
	i.text = append(append(append(append(i.text, name...), ':'), lineEnds.Replace(value)...), "\r\n"...)
}

// Textf sets a field from a format.
func (i *Info) Textf(name, format string, args ...any) {
	i.Text(name, fmt.Sprintf(format, args...))
}

// Int sets a field to a number.
func (i *Info) Int(name string, n int64) {
	i.text = append(strconv.AppendInt(append(append(i.text, name...), ':'), n, 10), "\r\n"...)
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
