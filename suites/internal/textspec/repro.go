package textspec

import (
	"slices"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/internal/runkeys"
)

// beyondOneServer are the commands that a repro cannot repeat on another server.
var beyondOneServer = strings.Fields("migrate replicaof slaveof failover shutdown module|load module|loadex cluster|meet")

// Draft returns the case, without replies, that takes the steps of a repro. It returns "" if text cannot state one of them.
func Draft(title string, repro []string) string {
	lines := []string{"# " + strings.Join(strings.Fields(title), " ")}
	on, isClean := "", false
	for i, text := range repro {
		if remark, isRemark := strings.CutPrefix(text, "# "); isRemark {
			verb, rest, _ := strings.Cut(remark, " ")
			_, timeErr := time.ParseDuration(rest)
			switch {
			case strings.HasPrefix(remark, "on connection "):
				on = lo.Ternary(rest == "connection 1", "", "@"+strings.ReplaceAll(rest, " ", "-")+" ")
			case verb == "disconnect":
				lines = append(lines, on+"!close")
			case verb == "wait":
				lines = append(lines, "!sleep "+lo.Ternary(timeErr == nil, rest, "200ms"))
			case verb == "read" || verb == "go" || verb == "pipeline":
				// A recording finds by itself what blocks and what is received.
			default:
				return ""
			}
			continue
		}
		request, err := resp.Split(text)
		if err != nil || len(request) == 0 || slices.Contains(beyondOneServer, nameOf(request)) {
			return ""
		}
		// A repro starts by deleting its keys, at the latest after HELLO. A case has new ones.
		if request[0] == "DEL" && i <= 1 && !isClean {
			isClean = true
			continue
		}
		lines = append(lines, on+spellRequest(request))
	}
	return strings.Join(lines, "\n") + "\n"
}

// spellRequest leaves out the prefix if it would come back in the same places, and marks it otherwise.
func spellRequest(request []string) string {
	with := func(mark string) []string {
		return lo.Map(request, func(word string, _ int) string { return strings.ReplaceAll(word, runkeys.ShownPrefix, mark) })
	}
	words := with("")
	if !slices.Equal(withPrefix(words, runkeys.ShownPrefix, func([]string) []int { return nil }), request) {
		words = with(prefixMark)
	}
	return strings.Join(lo.Map(words, func(word string, _ int) string {
		return lo.Ternary(word == arrow, resp.Quote(word), resp.Word(word))
	}), " ")
}
