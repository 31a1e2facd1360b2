//go:build peers

package apps

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/internal/resp"
)

// companions are the options that Redis takes only together with others.
var companions = map[string]string{
	"xadd LIMIT": "MAXLEN ~", "xtrim LIMIT": "~", "zrange LIMIT": "BYSCORE", "zrangestore LIMIT": "BYSCORE",
	"xadd IDMP": "*", "xadd IDMPAUTO": "*", "increx ENX": "EX",
}

// A probe takes an error for a missing option, so Redis must answer every sample.
func TestRedisTakesEachSample(t *testing.T) {
	conn, err := resp.Dial(realservers.Start(t, "redis-8.8").Addr(), 10*time.Second)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	sent := 0
	for _, command := range catalog.For(catalog.Redis88).All() {
		if !hasSoundSamples(command) || !isSafeToSample(command) {
			continue
		}
		for _, option := range append(command.Tokens(), "count") {
			sent++
			// AGGREGATE opens the way to MIN and MAX, and means nothing to other commands.
			request := sampleOf(command, Form{Options: option + " AGGREGATE " + companions[command.Name+" "+option]}, strconv.Itoa(sent))
			if option != "count" && !slices.Contains(request, option) {
				t.Errorf("%q lacks %s", request, option)
			}
			// Nothing blocks inside MULTI.
			var reply resp.Value
			for _, words := range [][]string{{"MULTI"}, request, {"EXEC"}} {
				if reply, err = conn.Do(words...); err != nil {
					t.Fatal(err)
				}
			}
			if len(reply.Items) != 1 || reply.Items[0].IsError() && !saysNothing(reply.Items[0].Text) {
				t.Errorf("%s: %s", strings.Join(request, " "), reply)
			}
		}
	}
	if sent < 300 {
		t.Errorf("only %d samples", sent)
	}
}
