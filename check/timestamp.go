package check

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// latestSeconds is in the year 5138. A larger number is a count of milliseconds.
const latestSeconds = 100_000_000_000

// ParseTimestamp reads a value for [RepairOptions.TruncateTo]: Unix seconds, or an ISO 8601 date with
// an optional time. Without a zone it is UTC, so that it means the same on every machine.
func ParseTimestamp(text string) (time.Time, error) {
	text = strings.TrimSpace(text)
	if seconds, err := strconv.ParseInt(text, 10, 64); err == nil {
		if seconds <= 0 || seconds >= latestSeconds {
			return time.Time{}, fmt.Errorf("%s is out of range for Unix seconds; are they milliseconds?", text)
		}
		return time.Unix(seconds, 0), nil
	}
	spelling := strings.Replace(strings.ToUpper(text), " ", "T", 1)
	for _, clock := range []string{"T15:04:05", "T15:04", ""} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
			if at, err := time.Parse(time.DateOnly+clock+zone, spelling); err == nil && at.Unix() > 0 {
				return at, nil
			}
		}
	}
	return time.Time{}, fmt.Errorf("%q is neither Unix seconds nor a date such as 2026-03-01T14:30:00Z", text)
}
