package matrix

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/resp"
)

// Canonical spells a RESP2 reply without what may differ between two valid servers:
// the prefix of the keys, the order of what has none, and readings of the clock.
func Canonical(request []string, reply resp.Value, prefix string) string {
	if tidy := tidiers[strings.ToUpper(request[0])]; tidy != nil {
		reply = everywhere(reply, tidy)
	}
	return strings.ReplaceAll(reply.String(), prefix, "$")
}

var tidiers = map[string]func(resp.Value) resp.Value{
	"TTL": roundedUp(slackSeconds), "HTTL": roundedUp(slackSeconds),
	"PTTL": roundedUp(slackSeconds * 1000), "HPTTL": roundedUp(slackSeconds * 1000),

	"SMEMBERS": sorted(1), "SINTER": sorted(1), "SUNION": sorted(1), "SDIFF": sorted(1), "SSCAN": sorted(1),
	"HKEYS": sorted(1), "HVALS": sorted(1), "HGETALL": sorted(2), "HSCAN": sorted(2), "ZSCAN": sorted(2),

	"XPENDING": timeless, "XREADGROUP": timeless,
	"XINFO": func(v resp.Value) resp.Value { return described(timeless(v)) },
}

// everywhere applies a change to each part of a reply, from the inside out.
func everywhere(v resp.Value, change func(resp.Value) resp.Value) resp.Value {
	v.Items = slices.Clone(v.Items)
	for i, item := range v.Items {
		v.Items[i] = everywhere(item, change)
	}
	return change(v)
}

// slackSeconds is what a time to live is rounded up to. Each time that the calls set
// lies at least 40 seconds above a multiple of it, which is room for a slow link.
const slackSeconds = 100

func roundedUp(unit int64) func(resp.Value) resp.Value {
	return func(v resp.Value) resp.Value {
		if v.Kind == resp.Int && v.Int > 0 {
			v.Int += (unit - v.Int%unit) % unit
		}
		return v
	}
}

// sorted orders an array of strings, in runs of a width.
func sorted(width int) func(resp.Value) resp.Value {
	return func(v resp.Value) resp.Value {
		if !slices.ContainsFunc(v.Items, func(item resp.Value) bool { return item.Kind != resp.Bulk }) {
			runs := slices.Collect(slices.Chunk(v.Items, width))
			slices.SortFunc(runs, func(a, b []resp.Value) int { return cmp.Compare(a[0].Text, b[0].Text) })
			v.Items = slices.Concat(runs...)
		}
		return v
	}
}

var streamID = regexp.MustCompile(`^\d+-\d+$`)

// timeless zeroes the time in a pending entry, which starts with its ID and ends with
// that time and the count of deliveries.
func timeless(v resp.Value) resp.Value {
	if n := len(v.Items); n >= 3 && streamID.MatchString(v.Items[0].Text) {
		v.Items[n-2].Int = 0
	}
	return v
}

// lastingFields are the fields of XINFO that tell of the data, and not of the
// clock, the server's storage or a feature that most releases lack.
var lastingFields = []string{
	"name", "length", "last-generated-id", "max-deleted-entry-id", "entries-added", "recorded-first-entry-id",
	"first-entry", "last-entry", "entries", "groups",
	"last-delivered-id", "entries-read", "lag", "pel-count", "pending", "consumers",
}

// described keeps the lasting fields of a stream, a group or a consumer, and orders
// a list of groups or consumers by name.
func described(v resp.Value) resp.Value {
	name := func(record resp.Value) string { return record.Field("name").Text }
	switch {
	case name(v) != "" || v.Field("length").Kind != 0:
		record := resp.Value{Kind: v.Kind}
		for _, field := range lastingFields {
			if value := v.Field(field); value.Kind != 0 {
				record.Items = append(record.Items, resp.Value{Kind: resp.Bulk, Text: field}, value)
			}
		}
		return record
	case len(v.Items) > 0 && name(v.Items[0]) != "":
		slices.SortFunc(v.Items, func(a, b resp.Value) int { return cmp.Compare(name(a), name(b)) })
	}
	return v
}
