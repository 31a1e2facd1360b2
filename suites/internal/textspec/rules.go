package textspec

import (
	"fmt"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
)

// What Redis leaves to chance often comes out the same in a few runs: a small set
// keeps its order, and an idle time is 0. So the request decides how much of a reply is written down.

// chance has the keys whose members a random removal has decided.
type chance map[string]bool

// ruleFor returns the rule for a request's reply. The queue is that of an open transaction.
func (c chance) ruleFor(request []string, queue [][]string) rule {
	command := catalog.Find(catalog.Redis88, request)
	switch {
	case command == nil || queue != nil && command.Name != "exec":
		return exactly
	case command.Name == "exec":
		return byPosition(lo.Map(queue, func(queued []string, _ int) rule { return c.ruleFor(queued, nil) })...)
	}
	keys := lo.Map(catalog.Keys(command, request), func(key catalog.Key, _ int) string { return request[key.Position] })
	switch isDecided := slices.ContainsFunc(keys, func(key string) bool { return c[key] }); {
	case command.Name == "del" || command.Name == "unlink":
		for _, key := range keys {
			delete(c, key)
		}
	case isDecided || command.Name == "spop":
		for _, key := range keys {
			c[key] = true
		}
		if !slices.Contains(blindToMembers, command.Name) {
			return typeOnly
		}
	}
	return ruleOf(command, request)
}

// blindToMembers are the commands whose rule does not depend on which members a set has.
var blindToMembers = strings.Fields("spop srandmember scard exists type ttl pttl expire pexpire persist rename")

func ruleOf(command *catalog.Command, request []string) rule {
	has := func(option string) bool {
		return slices.ContainsFunc(request[1:], func(word string) bool { return strings.EqualFold(word, option) })
	}
	switch command.Name {
	case "ttl", "httl":
		return timeLeft(1)
	case "pttl", "hpttl":
		return timeLeft(1000)
	case "spop", "srandmember", "hrandfield", "zrandmember", "vrandmember":
		return typesOnly
	case "scan", "sscan", "hscan", "zscan":
		if at := cursorAt[command.Name]; at < len(request) && request[at] == "0" {
			return byPosition(exactly, inAnyOrder)
		}
		return typeOnly
	case "hgetall", "config|get":
		return asPairs
	case "pubsub|channels", "pubsub|shardchannels":
		return inAnyOrder
	case "geosearch", "georadius", "georadius_ro", "georadiusbymember", "georadiusbymember_ro":
		return lo.Ternary[rule](has("ASC") || has("DESC"), exactly, inAnyOrder)
	case "sort", "sort_ro":
		return lo.Ternary[rule](has("nosort"), inAnyOrder, exactly)
	case "unsubscribe", "punsubscribe", "sunsubscribe":
		// Without names, the channels are confirmed in any order.
		return lo.Ternary(len(request) == 1, byPosition(exactly, typeOnly), exactly)
	case "xpending", "xreadgroup":
		return withoutIdleTimes
	case "xinfo|stream", "xinfo|consumers":
		return withoutInternals
	case "xadd", "xtrim", "xclaim", "xautoclaim", "object|encoding":
		// The catalog warns of these, but what varies in them shows in the runs.
		return exactly
	case "randomkey":
		return func([]resp.Value) string { return "any bulk | nil" }
	case "dbsize", "hello", "role", "client|id", "client|getredir", "memory|usage", "pubsub|numpat", "acl|genpass", "acl|log", "lolwut":
		return typeOnly
	}
	switch {
	case slices.Contains(command.Tips, "nondeterministic_output"):
		return typeOnly
	case slices.Contains(command.Tips, "nondeterministic_output_order"):
		return inAnyOrder
	default:
		return exactly
	}
}

// timeLeft is the rule for times to live, of which perSecond make a second.
func timeLeft(perSecond int64) rule {
	// slackSeconds is how much of one a slow link may use up.
	const slackSeconds = 20
	return func(replies []resp.Value) string {
		if len(replies[0].Items) > 0 {
			return elements(replies, func(int) rule { return timeLeft(perSecond) })
		}
		times := lo.Map(replies, func(reply resp.Value, _ int) int64 { return reply.Int })
		least, most := slices.Min(times), slices.Max(times)
		switch {
		case least < 0 || replies[0].Kind != resp.Int:
			return exactly(replies)
		case most-least >= perSecond:
			// It counts down to a date, and so will have any value.
			return "0.."
		}
		most += (perSecond - most%perSecond) % perSecond
		return fmt.Sprintf("%d..%d", max(most-slackSeconds*perSecond, min(least, 1)), most)
	}
}

// withoutIdleTimes leaves open the third of a pending entry's four elements.
func withoutIdleTimes(replies []resp.Value) string {
	items := replies[0].Items
	return elements(replies, func(i int) rule {
		return lo.Ternary[rule](len(items) == 4 && i == 2 && items[i].Kind == resp.Int, typeOnly, withoutIdleTimes)
	})
}

// withoutInternals leaves open XINFO's idle times and its counts of tree nodes.
func withoutInternals(replies []resp.Value) string {
	internals := []string{"idle", "inactive", "radix-tree-keys", "radix-tree-nodes"}
	return elements(replies, func(i int) rule {
		return lo.Ternary[rule](i > 0 && slices.Contains(internals, replies[0].Items[i-1].Text), typeOnly, withoutInternals)
	})
}
