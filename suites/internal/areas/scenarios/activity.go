package scenarios

import (
	"time"

	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("capped list", func() {
	It("keeps the latest entries", func(c *Client, log string) {
		ctx, db := GoRedis(c)
		for _, event := range Numbered("event", 20) {
			_, err := db.TxPipelined(ctx, func(tx redis.Pipeliner) error {
				tx.LPush(ctx, log, event)
				tx.LTrim(ctx, log, 0, 2)
				return nil
			})
			Expect(err).NotTo(HaveOccurred())
		}
		Expect(must(db.LRange(ctx, log, 0, -1))).To(HaveExactElements("event19", "event18", "event17"))
	})
})

var _ = Describe("reliable queue", func() {
	It("hands out again the job of a worker that failed", func(c *Client, waiting, working string) {
		ctx, db := GoRedis(c)
		take := func() string { return must(db.BLMove(ctx, waiting, working, "RIGHT", "LEFT", time.Second)) }
		finish := func(job string) string {
			Expect(must(db.LRem(ctx, working, 1, job))).To(BeEquivalentTo(1))
			return job
		}
		must(db.LPush(ctx, waiting, "first", "second", "third"))

		Expect(take()).To(Equal("first"))
		Expect(finish(take())).To(Equal("second"))
		Expect(must(db.LMove(ctx, working, waiting, "RIGHT", "RIGHT"))).To(Equal("first"))
		Expect([]string{finish(take()), finish(take())}).To(HaveExactElements("first", "third"))
		Expect(must(db.Exists(ctx, waiting, working))).To(BeZero())
	})

	It("does the same with a consumer group", func(c *Client, jobs string) {
		ctx, db := GoRedis(c)
		must(db.XGroupCreateMkStream(ctx, jobs, "workers", "$"))
		id := must(db.XAdd(ctx, &redis.XAddArgs{Stream: jobs, Values: []string{"task", "resize"}}))
		job := HaveExactElements(And(HaveField("ID", id), HaveField("Values", HaveKeyWithValue("task", "resize"))))

		read := &redis.XReadGroupArgs{Group: "workers", Consumer: "failing", Streams: []string{jobs, ">"}, Block: time.Second}
		Expect(must(db.XReadGroup(ctx, read))).To(HaveExactElements(HaveField("Messages", job)))
		claim := &redis.XClaimArgs{Stream: jobs, Group: "workers", Consumer: "healthy", Messages: []string{id}}
		Expect(must(db.XClaim(ctx, claim))).To(job)
		Expect(must(db.XPending(ctx, jobs, "workers")).Consumers).To(Equal(map[string]int64{"healthy": 1}))
		must(db.XAck(ctx, jobs, "workers", id))
		Expect(must(db.XPending(ctx, jobs, "workers")).Count).To(BeZero())
	})
})

var _ = Describe("leaderboard", func() {
	It("ranks players by day and over all days", func(c *Client, monday, tuesday, week string) {
		ctx, db := GoRedis(c)
		must(db.ZAdd(ctx, monday, redis.Z{Member: "ada", Score: 30}, redis.Z{Member: "bo", Score: 20}, redis.Z{Member: "cy", Score: 10}))
		must(db.ZIncrBy(ctx, tuesday, 12.5, "cy"))
		Expect(must(db.ZIncrBy(ctx, tuesday, 10, "cy"))).To(Equal(22.5))
		must(db.ZAddGT(ctx, monday, redis.Z{Member: "ada", Score: 5}))

		Expect(must(db.ZUnionStore(ctx, week, &redis.ZStore{Keys: []string{monday, tuesday}}))).To(BeEquivalentTo(3))
		Expect(must(db.ZRevRangeWithScores(ctx, week, 0, 1))).To(Equal([]redis.Z{{Member: "cy", Score: 32.5}, {Member: "ada", Score: 30}}))
		Expect(must(db.ZRevRank(ctx, week, "bo"))).To(BeEquivalentTo(2))
		Expect(must(db.ZCount(ctx, week, "(20", "+inf"))).To(BeEquivalentTo(2))
		Expect(db.ZRevRank(ctx, week, "nobody").Err()).To(MatchError(redis.Nil))
	})
})

var _ = Describe("unique visitors", func() {
	It("estimates them by name", func(c *Client, monday, tuesday, week string) {
		ctx, db := GoRedis(c)
		visitors := Numbered("visitor", 3000)
		must(db.PFAdd(ctx, monday, visitors[:2000]))
		must(db.PFAdd(ctx, tuesday, visitors[1000:]))
		must(db.PFMerge(ctx, week, monday, tuesday))

		Expect(must(db.PFCount(ctx, monday))).To(BeNumerically("~", 2000, 50))
		Expect(must(db.PFCount(ctx, week))).To(BeNumerically("~", 3000, 75))
	})

	It("counts them exactly by number", func(c *Client, monday, tuesday, loyal string) {
		ctx, db := GoRedis(c)
		visit := func(day string, ids ...int64) {
			for _, id := range ids {
				must(db.SetBit(ctx, day, id, 1))
			}
		}
		visit(monday, 7, 4096, 7, 12)
		visit(tuesday, 12, 4096, 9000)
		must(db.BitOpAnd(ctx, loyal, monday, tuesday))

		Expect(must(db.BitCount(ctx, monday, nil))).To(BeEquivalentTo(3))
		Expect(must(db.BitCount(ctx, loyal, nil))).To(BeEquivalentTo(2))
		Expect(must(db.BitPos(ctx, loyal, 1))).To(BeEquivalentTo(12))
	})
})
