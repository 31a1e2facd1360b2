package display

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// Size is the value of a flag that takes one size, such as "64m".
type Size int64

// Type names the value in the help.
func (Size) Type() string { return "size" }

// String is empty, so that the help shows no default.
func (Size) String() string { return "" }

// Set reads a size above zero.
func (v *Size) Set(text string) error {
	if *v = Size(ParseBytes(text)); *v <= 0 {
		return errors.New("write a size such as 512k, 64m or 2g")
	}
	return nil
}

// ParseBytes returns a negative number for what is not a size.
func ParseBytes(text string) int {
	parts := sizeForm.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text)))
	if parts == nil {
		return -1
	}
	n, _ := strconv.ParseFloat(parts[1], 64) // The form admits only numbers.
	return int(min(n*float64(sizeUnits[parts[2]]), 1<<50))
}

var (
	sizeForm  = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?(?:([kmg])(?:i?b)?|b?)$`)
	sizeUnits = map[string]int{"": 1, "k": 1 << 10, "m": 1 << 20, "g": 1 << 30}
)
