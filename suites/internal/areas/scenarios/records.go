package scenarios

import (
	"errors"
	"strconv"
	"time"

	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

var _ = Describe("url shortener", func() {
	It("gives each address one code, and counts its visits", func(c *Client) {
		ctx, db := GoRedis(c)
		codes, addresses, visits := c.Key("codes"), c.Key("addresses"), c.Key("visits")
		shorten := func(address string) string {
			code := strconv.FormatInt(1000+must(db.Incr(ctx, c.Key("sequence"))), 36)
			if !must(db.HSetNX(ctx, codes, address, code)) {
				return must(db.HGet(ctx, codes, address))
			}
			must(db.HSet(ctx, addresses, code, address))
			return code
		}
		visit := func(code string) string {
			must(db.HIncrBy(ctx, visits, code, 1))
			return must(db.HGet(ctx, addresses, code))
		}

		const home, search = "https://example.com/", "https://example.com/?q=grüße aus köln"
		Expect([]string{shorten(home), shorten(search), shorten(home)}).To(HaveExactElements("rt", "ru", "rt"))
		Expect([]string{visit("ru"), visit("rt"), visit("ru")}).To(HaveExactElements(search, home, search))
		Expect(must(db.HGetAll(ctx, visits))).To(Equal(map[string]string{"rt": "1", "ru": "2"}))
		Expect(db.HGet(ctx, addresses, "rv").Err()).To(MatchError(redis.Nil))
	})
})

type user struct {
	Email string `redis:"email"`
	Age   int    `redis:"age"`
}

var _ = Describe("table", func() {
	It("numbers its rows and keeps an index unique", func(c *Client) {
		ctx, db := GoRedis(c)
		ids, byEmail := c.Key("ids"), c.Key("emails")
		row := func(id string) string { return c.Key("user:" + id) }
		insert := func(u user) bool {
			id := Itoa(must(db.Incr(ctx, c.Key("sequence"))))
			if !must(db.HSetNX(ctx, byEmail, u.Email, id)) {
				return false
			}
			_, err := db.TxPipelined(ctx, func(tx redis.Pipeliner) error {
				tx.HSet(ctx, row(id), u)
				tx.SAdd(ctx, ids, id)
				return nil
			})
			Expect(err).NotTo(HaveOccurred())
			return true
		}
		find := func(email string) (found user) {
			Expect(db.HGetAll(ctx, row(must(db.HGet(ctx, byEmail, email)))).Scan(&found)).To(Succeed())
			return found
		}

		ada, bo := user{"ada@example.com", 36}, user{"bo@example.com", 9}
		Expect([]bool{insert(ada), insert(user{ada.Email, 50}), insert(bo)}).To(HaveExactElements(true, false, true))
		Expect(must(db.SMembers(ctx, ids))).To(ConsistOf("1", "3"))
		Expect(find(ada.Email)).To(Equal(ada))

		byAge := &redis.Sort{By: row("*->age"), Get: []string{row("*->email")}}
		Expect(must(db.Sort(ctx, ids, byAge))).To(HaveExactElements(bo.Email, ada.Email))

		must(db.Del(ctx, row("1")))
		must(db.HDel(ctx, byEmail, ada.Email))
		Expect(insert(user{ada.Email, 50})).To(BeTrue(), "an address is free again once its row is deleted")
		Expect(find(ada.Email).Age).To(Equal(50))
	})
})

var _ = Describe("tags", func() {
	It("finds things by set algebra", func(c *Client, red, round, either string) {
		ctx, db := GoRedis(c)
		must(db.SAdd(ctx, red, "apple", "cherry", "brick"))
		must(db.SAdd(ctx, round, "apple", "cherry", "ball"))

		Expect(must(db.SInter(ctx, red, round))).To(ConsistOf("apple", "cherry"))
		Expect(must(db.SUnion(ctx, red, round))).To(ConsistOf("apple", "cherry", "brick", "ball"))
		Expect(must(db.SDiff(ctx, red, round))).To(ConsistOf("brick"))

		// The symmetric difference has no command of its own.
		both := c.Key("both")
		must(db.SUnionStore(ctx, either, red, round))
		must(db.SInterStore(ctx, both, red, round))
		Expect(must(db.SDiffStore(ctx, either, either, both))).To(BeEquivalentTo(2))
		Expect(must(db.SMembers(ctx, either))).To(ConsistOf("brick", "ball"))
	})
})

var _ = Describe("optimistic locking", func() {
	It("repeats an update that another client has overtaken", func(c *Client, balance string) {
		ctx, db := GoRedis(c)
		must(db.Set(ctx, balance, 100, 0))
		withdraw := func(meanwhile func()) error {
			return db.Watch(ctx, func(tx *redis.Tx) error {
				funds, err := tx.Get(ctx, balance).Int()
				if err != nil {
					return err
				}
				meanwhile()
				_, err = tx.TxPipelined(ctx, func(queue redis.Pipeliner) error {
					return queue.Set(ctx, balance, funds-30, 0).Err()
				})
				return err
			}, balance)
		}

		deposit := func() { c.Given("INCRBY", balance, "5") }
		Expect(withdraw(deposit)).To(MatchError(redis.TxFailedErr))
		Expect(must(db.Get(ctx, balance))).To(Equal("105"))
		Expect(withdraw(func() {})).To(Succeed())
		Expect(must(db.Get(ctx, balance))).To(Equal("75"))
	})
})

var _ = Describe("expiring cache", func() {
	It("serves a value until its time runs out, and then loads it again", func(c *Client, key string) {
		ctx, db := GoRedis(c)
		loads := 0
		fetch := func() string {
			cached := db.Get(ctx, key)
			if !errors.Is(cached.Err(), redis.Nil) {
				return must(cached)
			}
			loads++
			page := "version " + Itoa(loads)
			must(db.Set(ctx, key, page, time.Hour))
			return page
		}

		Expect([]string{fetch(), fetch()}).To(HaveEach("version 1"))
		Expect(must(db.TTL(ctx, key))).To(BeNumerically("~", time.Hour, time.Minute))
		c.Expire(key)
		Expect([]string{fetch(), fetch()}).To(HaveEach("version 2"))
	})
})
