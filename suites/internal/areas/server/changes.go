package server

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// The count of changes decides when a save point is reached.
var _ = Describe("INFO", func() {
	type write struct {
		line    string
		changes int64
	}
	countsOn := func(profiles Profiles, rule string, writes ...write) {
		It(rule, func(c *Client) {
			c.Configure("save", "")
			for _, w := range writes {
				before := c.Info("persistence", "rdb_changes_since_last_save").Int
				c.GivenLines(w.line)
				Expect(c.Info("persistence", "rdb_changes_since_last_save")).To(BeInt(before + w.changes))
			}
		}, RESP2Only, Only(profiles))
	}
	counts := func(rule string, writes ...write) { countsOn(AllProfiles, rule, writes...) }

	counts("counts a change for each element of a list",
		write{"RPUSH $key a a b c d e f", 7}, write{"LREM $key 0 a", 2}, write{"LTRIM $key 0 -1", 0}, write{"LTRIM $key 0 2", 2},
		write{"SORT $key ALPHA STORE $other", 3}, write{"LPOP $key 2", 2}, write{"RPOP $key", 1})
	counts("counts a change for each member of a set",
		write{"SADD $key a b c d d e", 5}, write{"SREM $key a b x", 2}, write{"SUNIONSTORE $other $key", 1}, write{"SREM $key c d e", 3})
	counts("counts a change for each member of a sorted set",
		write{"ZADD $key 1 a 2 b 3 c 4 d 5 e", 5}, write{"ZADD $key 1 a 9 b", 1}, write{"ZPOPMIN $key 2", 2},
		write{"ZREMRANGEBYRANK $key 0 -1", 3}, write{"GEOADD $key 1 1 a 2 2 b", 2}, write{"GEORADIUS $key 1 1 900 km STORE $other", 2})
	counts("counts a change for each field of a hash",
		write{"HSET $key a 1 b 2 c 3", 3}, write{"HDEL $key a b c x", 3})
	counts("counts a change for each field of bits and each register",
		write{"BITFIELD $key SET u8 0 1 GET u8 0 INCRBY u8 8 1", 2}, write{"PFADD $other", 1}, write{"PFADD $other a b b", 2})
	countsOn(Redis88, "counts a change for each element of an array",
		write{"ARSET $key 0 a b c", 3}, write{"ARMSET $key 0 a 5 b", 2}, write{"ARDEL $key 0 1 4", 2}, write{"ARINSERT $key a b c", 3},
		write{"ARSEEK $key 0", 1}, write{"ARDELRANGE $key 0 9", 4}, write{"ARRING $other 2 a b c", 3})
	counts("counts a move as one change",
		write{"RPUSH $key a", 1}, write{"LMOVE $key $other LEFT RIGHT", 1}, write{"RPOPLPUSH $other $other", 1}, write{"RENAME $other $key", 1})
})
