package resp_test

import (
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/resp"
)

func TestARedirectNamesANodeThatCanBeDialled(t *testing.T) {
	for text, want := range map[string]resp.Redirect{
		"MOVED 7 db:7001":  {Slot: 7, Node: "db:7001"},
		"ASK 0 :7001":      {Node: "asked:7001", Ask: true},
		"MOVED 7 ::1:7001": {Slot: 7, Node: "[::1]:7001"},
		"MOVED -1 db:7001": {},
		"MOVED 7 db":       {},
		"ERR 7 db:7001":    {},
	} {
		if got, ok := resp.ParseRedirect(text, "asked:7000"); got != want || ok != (want.Node != "") {
			t.Errorf("%s: got %+v, %v", text, got, ok)
		}
	}
}

func FuzzParseRedirect(f *testing.F) {
	f.Add("MOVED 7 ::1:7001")
	f.Fuzz(func(t *testing.T, text string) {
		if got, ok := resp.ParseRedirect(text, "asked:7000"); ok && (got.Slot < 0 || strings.HasPrefix(got.Node, ":")) {
			t.Errorf("got %+v", got)
		}
	})
}
