// Package zsets holds the specs of sorted sets.
package zsets

import (
	"strings"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// Describe declares a subject of this area.
var Describe = Area("zset")

var members = Members{
	Sample: AZSet,
	Add:    "ZADD",
	Entry:  func(name, score string) []string { return []string{score, name} },
	Remove: "ZREM",
}

var (
	five = Sample{Type: "zset", Lines: []string{"ZADD $key 3 c 1 a 5 e 2 b 4 d"}}
	// level has one score for all, as ranges by member require.
	level = Sample{Type: "zset", Lines: []string{"ZADD $key 0 c 0 a 0 e 0 b 0 d"}}
)

// beScored expects alternating members and scores, in order.
func beScored(pairs string) Shape { return BeScored(strings.Fields(pairs)...) }

// holds expects a key to be the sorted set of these alternating members and scores.
func holds(key, pairs string) Step { return Gets("ZRANGE "+key+" 0 -1 WITHSCORES", beScored(pairs)) }

// fillLarge stores many members, each with its rank as its score.
func fillLarge(c *Client, key string) []string {
	names := Numbered("m", Many)
	members.Fill(c, key, names)
	return names
}
