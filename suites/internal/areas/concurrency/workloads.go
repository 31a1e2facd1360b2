package concurrency

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

var (
	register     = workload{calls: []func(draw) call{get, get, put, getSet, setNX, del}, read: get}
	counter      = workload{calls: []func(draw) call{get, incrBy}, read: get}
	queue        = workload{calls: []func(draw) call{rpush, blpop}, choose: passAlong, read: lrange}
	set          = workload{calls: []func(draw) call{sadd, srem, sismember, smembers}, read: smembers}
	pair         = workload{calls: []func(draw) call{mset, mget, mget, put}, read: mget}
	transactions = workload{calls: []func(draw) call{transfer, transfer, getBoth, mget}, read: mget}
	watching     = workload{calls: []func(draw) call{watchedSet, watchedSet, put, get}, read: get}
	scripts      = workload{calls: []func(draw) call{shift, shift, put, mget}, read: mget}
)

// passAlong has clients pop and push in turn, and two of them push in place of their first pop. So
// each pop is served in the end, and the queue stays short: a long one has too many orders to check.
func passAlong(client, turn int) int {
	const push, pop = 0, 1
	if turn%2 == 1 || turn == 0 && client < 2 {
		return push
	}
	return pop
}

func command(words ...string) [][]string { return [][]string{words} }

func reply(words ...string) []string { return words }

func flag(truth bool) []string {
	if truth {
		return reply("1")
	}
	return reply("0")
}

func plus(digits string, amount int) string {
	n, _ := strconv.Atoi(digits) // a missing key counts as 0
	return strconv.Itoa(n + amount)
}

func get(d draw) call {
	return call{requests: command("GET", d.a), model: func(s state) (state, []string) {
		return s, reply(s.a)
	}}
}

func put(d draw) call {
	return call{requests: command("SET", d.a, d.value), model: func(s state) (state, []string) {
		return state{d.value, s.b}, reply("OK")
	}}
}

func getSet(d draw) call {
	return call{requests: command("GETSET", d.a, d.value), model: func(s state) (state, []string) {
		return state{a: d.value}, reply(s.a)
	}}
}

func setNX(d draw) call {
	return call{requests: command("SETNX", d.a, d.value), model: func(s state) (state, []string) {
		return state{a: cmp.Or(s.a, d.value)}, flag(s.a == "")
	}}
}

func del(d draw) call {
	return call{requests: command("DEL", d.a), model: func(s state) (state, []string) {
		return state{}, flag(s.a != "")
	}}
}

func incrBy(d draw) call {
	return call{requests: command("INCRBY", d.a, strconv.Itoa(d.amount)), model: func(s state) (state, []string) {
		sum := plus(s.a, d.amount)
		return state{a: sum}, reply(sum)
	}}
}

func holding(elements []string) state { return state{a: strings.Join(elements, " ")} }

func (s state) elements() []string { return strings.Fields(s.a) }

func rpush(d draw) call {
	return call{requests: command("RPUSH", d.a, d.value), model: func(s state) (state, []string) {
		elements := append(s.elements(), d.value)
		return holding(elements), reply(strconv.Itoa(len(elements)))
	}}
}

func blpop(d draw) call {
	return call{requests: command("BLPOP", d.a, "1"), model: func(s state) (state, []string) {
		if s.a == "" {
			return s, reply("")
		}
		head, rest, _ := strings.Cut(s.a, " ")
		return state{a: rest}, reply(d.a, head)
	}}
}

func lrange(d draw) call {
	return call{requests: command("LRANGE", d.a, "0", "-1"), model: func(s state) (state, []string) {
		return s, s.elements()
	}}
}

// member is one of so few that calls collide.
func (d draw) member() string { return "m" + strconv.Itoa(d.amount%4) }

func sadd(d draw) call {
	return call{requests: command("SADD", d.a, d.member()), model: func(s state) (state, []string) {
		at, found := slices.BinarySearch(s.elements(), d.member())
		if !found {
			s = holding(slices.Insert(s.elements(), at, d.member()))
		}
		return s, flag(!found)
	}}
}

func srem(d draw) call {
	return call{requests: command("SREM", d.a, d.member()), model: func(s state) (state, []string) {
		at, found := slices.BinarySearch(s.elements(), d.member())
		if found {
			s = holding(slices.Delete(s.elements(), at, at+1))
		}
		return s, flag(found)
	}}
}

func sismember(d draw) call {
	return call{requests: command("SISMEMBER", d.a, d.member()), model: func(s state) (state, []string) {
		return s, flag(slices.Contains(s.elements(), d.member()))
	}}
}

func smembers(d draw) call {
	return call{requests: command("SMEMBERS", d.a), unordered: true, model: func(s state) (state, []string) {
		return s, s.elements()
	}}
}

func mset(d draw) call {
	return call{requests: command("MSET", d.a, d.value, d.b, d.value), model: func(state) (state, []string) {
		return state{d.value, d.value}, reply("OK")
	}}
}

func readBoth(s state) (state, []string) { return s, reply(s.a, s.b) }

func mget(d draw) call {
	return call{requests: command("MGET", d.a, d.b), model: readBoth}
}

func getBoth(d draw) call {
	return call{requests: [][]string{{"GET", d.a}, {"GET", d.b}}, model: readBoth}
}

func transfer(d draw) call {
	amount := strconv.Itoa(d.amount)
	return call{requests: [][]string{{"DECRBY", d.a, amount}, {"INCRBY", d.b, amount}}, model: func(s state) (state, []string) {
		return readBoth(state{plus(s.a, -d.amount), plus(s.b, d.amount)})
	}}
}

// watchedSet may commit only while the key still has the value that the client read.
func watchedSet(d draw) call {
	return call{watched: d.a, requests: command("SET", d.a, d.value), model: func(s state) (state, []string) {
		return state{a: d.value}, reply(s.a, "OK")
	}}
}

const shiftScript = `local a, b = redis.call('GET', KEYS[1]), redis.call('GET', KEYS[2]) ` +
	`redis.call('SET', KEYS[1], ARGV[1]) redis.call('SET', KEYS[2], a or ARGV[1]) return {a, b}`

// shift moves the first key's value to the second, and replies with what both held.
func shift(d draw) call {
	return call{requests: command("EVAL", shiftScript, "2", d.a, d.b, d.value), model: func(s state) (state, []string) {
		return state{d.value, cmp.Or(s.a, d.value)}, reply(s.a, s.b)
	}}
}
