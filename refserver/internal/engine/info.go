package engine

import (
	"fmt"
	"math"
	"strconv"
)

// Info returns the text of the sections whose titles are wanted, which is valid until the next call.
func (s *Server) Info(wanted func(section string) bool) []byte {
	info := &s.info
	info.text = info.text[:0]
	for _, info.Section = range s.Sections {
		if !wanted(info.Section) {
			continue
		}
		if len(info.text) > 0 {
			info.endLine()
		}
		info.text = append(append(info.text, "# "...), info.Section...)
		info.endLine()
		for _, reporter := range s.Reporters {
			reporter.Report(info)
		}
	}
	return info.text
}

// Info collects the fields of INFO.
type Info struct {
	// Section is the title of the one that is being written, such as "Persistence".
	Section string
	text    []byte
}

func (i *Info) field(name string) []byte {
	return append(append(i.text, name...), ':')
}

func (i *Info) endLine() {
	i.text = append(i.text, "\r\n"...)
}

// Text sets a field. Line ends in the value become spaces.
func (i *Info) Text(name, value string) {
	i.text = append(i.field(name), value...)
	for at := len(i.text) - len(value); at < len(i.text); at++ {
		if i.text[at] == '\r' || i.text[at] == '\n' {
			i.text[at] = ' '
		}
	}
	i.endLine()
}

// Textf sets a field from a format.
func (i *Info) Textf(name, format string, args ...any) {
	i.Text(name, fmt.Sprintf(format, args...))
}

// Int sets a field to a number.
func (i *Info) Int(name string, n int64) {
	i.text = strconv.AppendInt(i.field(name), n, 10)
	i.endLine()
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

// Decimal sets a field to a number with two decimals.
func (i *Info) Decimal(name string, n float64) {
	i.text = appendDecimal(i.field(name), n)
	i.endLine()
}

// Percent is Decimal with a percent sign.
func (i *Info) Percent(name string, n float64) {
	i.text = append(appendDecimal(i.field(name), n), '%')
	i.endLine()
}

// Size sets a field to a number of bytes, and a second one to the same for a person to read.
func (i *Info) Size(name string, n int64) {
	i.Int(name, n)
	i.text = append(i.text, name...)
	i.text = AppendHumanSize(i.field("_human"), n)
	i.endLine()
}

// AppendHumanSize spells a number of bytes as INFO does.
func AppendHumanSize(dst []byte, n int64) []byte {
	if n < 1024 {
		return append(strconv.AppendInt(dst, n, 10), 'B')
	}
	size, units := float64(n)/1024, "KMGTP"
	for ; size >= 1024 && len(units) > 1; units = units[1:] {
		size /= 1024
	}
	return append(appendDecimal(dst, size), units[0])
}

// appendDecimal is %.2f for a number that is not negative, in a fraction of the time.
func appendDecimal(dst []byte, n float64) []byte {
	hundredths := int64(math.RoundToEven(n * 100))
	return append(strconv.AppendInt(dst, hundredths/100, 10), '.', byte('0'+hundredths/10%10), byte('0'+hundredths%10))
}
