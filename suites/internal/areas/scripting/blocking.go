package scripting

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("EVAL", func() {
	returns("ends a blocking pop at once", examples{
		{"return redis.call('BRPOP', KEYS[1], 0)", BeNull()},
		{"return redis.call('BLMOVE', KEYS[1], KEYS[1], 'LEFT', 'LEFT', 0)", BeNull()},
		{"return redis.call('BZPOPMIN', KEYS[1], 0)", BeNull()},
		{"return redis.call('BLMPOP', 0, 1, KEYS[1], 'LEFT')", BeNull()},
		{"return redis.call('BZMPOP', 0, 1, KEYS[1], 'MIN')", BeNull()},
	}, Only(Since72), RESP2Only)

	It("ends a stream's read with BLOCK at once, or refuses it before Redis 7.4", func(c *Client, key string) {
		c.Given("XGROUP", "CREATE", key, "g", "0", "MKSTREAM")
		for _, script := range []string{
			"return redis.call('XREAD', 'BLOCK', 0, 'STREAMS', KEYS[1], '$')",
			"return redis.call('XREADGROUP', 'GROUP', 'g', 'c', 'BLOCK', 0, 'STREAMS', KEYS[1], '>')",
		} {
			Expect(c.Do("EVAL", script, "1", key)).To(BeNull().On(Redis62|Redis72, beLuaError("not allowed with BLOCK option from scripts")))
		}
	}, RESP2Only)
})
