//go:build peers && pace && linux

package main

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
)

// dataShape is the commands that fill a server. In each, %k stands for the number of the key, %n for that of the
// command, and %r for a random number.
type dataShape struct {
	name, command  string
	commands, keys int
}

var dataShapes = []dataShape{
	{"strings", "SET user:%k session-%r", 2 * million, 2 * million},
	{"strings with an expiry", "SET cache:page:%k rendered-%r-%r-%r EX 86400", million, million},
	{"small hashes", "HSET account:%k field%n text-%r", 4 * million, 500_000},
	{"a large hash", "HSET hash field:%n value:%r", 2 * million, 1},
	{"small sets", "SADD followers:%k %r", 6 * million, 500_000},
	{"a large set", "SADD set member:%r:%n", 2 * million, 1},
	{"small sorted sets", "ZADD board:%k %r player%n", 4 * million, 400_000},
	{"a large sorted set", "ZADD board %r.5 player:%n", million, 1},
	{"small lists", "RPUSH recent:%k item-%r", 4 * million, 500_000},
	{"a large list", "RPUSH queue job-%r-%r-%n", 4 * million, 1},
	{"a stream", "XADD events * sensor %r reading %r.25 status nominal", 3 * million, 1},
	{"small hashes with deadlines", "HSETEX session:%k EX 1%r FIELDS 1 field%n text-%r", 2 * million, 250_000},
	{"a large hash with deadlines", "HSETEX hash EX 1%r FIELDS 1 field:%n value:%r", million, 1},
	{"small arrays", "ARINSERT recent:%k item-%r", 2 * million, 250_000},
	{"a large array", "ARINSERT log event-%r-%n", 4 * million, 1},
	{"vector sets", "VADD shop:%k VALUES 8 %r -%r %r -%r %r -%r %r -%r item:%n EF 20", 100_000, 10},
}

// fill sends the shape's commands in pipelines, those of one key together, and calls between after each pipeline.
func (r rival) fill(t *testing.T, shape dataShape, between func()) {
	t.Helper()
	const pipeline = 1000
	random := rand.New(rand.NewPCG(1, 2))
	var wire, word []byte
	words := strings.Fields(shape.command)
	for n := range shape.commands {
		wire = resp.AppendHeader(wire, resp.Array, int64(len(words)))
		for _, rest := range words {
			for word = word[:0]; strings.Contains(rest, "%"); {
				text, after, _ := strings.Cut(rest, "%")
				number := []int{n / (shape.commands / shape.keys), n, random.IntN(1e7)}[strings.IndexByte("knr", after[0])]
				word, rest = strconv.AppendInt(append(word, text...), int64(number), 10), after[1:]
			}
			wire = resp.AppendBulk(wire, append(word, rest...))
		}
		if (n+1)%pipeline != 0 {
			continue
		}
		if _, err := r.conn.Write(wire); err != nil {
			t.Fatal(err)
		}
		for range pipeline {
			if reply, err := r.conn.Receive(); err != nil || reply.Err() != nil {
				t.Fatal(err, reply.Err())
			}
		}
		wire = wire[:0]
		between()
	}
}

// fastest returns the least time that a command takes in three runs, each after the set-up.
func (r rival) fastest(t *testing.T, setUp func(), command ...string) float64 {
	t.Helper()
	var seconds []float64
	for range 3 {
		setUp()
		start := time.Now()
		r.do(t, command...)
		seconds = append(seconds, time.Since(start).Seconds())
	}
	return slices.Min(seconds)
}

func TestPaceOfTheServersStorage(t *testing.T) {
	const mostMemory, meanMemory, mostTime = 1.25, 1.0, 1.5
	var logOfMemory, shapes float64
	for _, shape := range dataShapes {
		t.Run(shape.name, func(t *testing.T) {
			redis, ours := startEmptyRivals(t)
			redis.fill(t, shape, func() {})
			ours.fill(t, shape, func() {})
			awaitRest(t, redis, ours)
			compare := func(what, unit string, limit float64, measure func(rival) float64) float64 {
				theirs, got := measure(redis), measure(ours)
				t.Logf("%s: %.2f times, %.2f %s to Redis's %.2f", what, got/theirs, got, unit, theirs)
				if got > limit*theirs {
					t.Errorf("%s: want at most %.2f times", what, limit)
				}
				return got / theirs
			}
			logOfMemory += math.Log(compare("resident", "MiB", mostMemory, func(r rival) float64 { return r.residentMiB(t) }))
			shapes++
			t.Logf("used_memory: %.0f MiB", ours.usedMiB(t))
			compare("save", "s", mostTime, func(r rival) float64 { return r.fastest(t, func() {}, "SAVE") })
			compare("load", "s", mostTime, func(r rival) float64 {
				empty := func() {
					r.do(t, "FLUSHDB") // Unlike FLUSHALL, it leaves the file alone.
					awaitRest(t, redis, ours)
				}
				return r.fastest(t, empty, "DEBUG", "RELOAD", "NOSAVE")
			})
		})
	}
	mean := math.Exp(logOfMemory / shapes)
	t.Logf("resident: %.2f times, as the geometric mean of %.0f shapes", mean, shapes)
	if mean > meanMemory {
		t.Errorf("want a mean of at most %.1f", meanMemory)
	}
}

func (r rival) usedMiB(t *testing.T) float64 {
	t.Helper()
	used, _ := strconv.ParseFloat(regexp.MustCompile(`used_memory:(\d+)`).FindStringSubmatch(r.do(t, "INFO", "memory").Text)[1], 64)
	return used / (1 << 20)
}

func TestPaceOfTheServerUnderMaxmemory(t *testing.T) {
	const mostMB = 140
	text := strings.Repeat("%r", 8)
	for _, shape := range []dataShape{
		{"strings", "SET k:%k " + text, 4 * million, 4 * million},
		{"hashes", "HSET k:%k f%n " + text, 4 * million, 400_000},
		{"sets", "SADD k:%k " + text, 4 * million, 400_000},
		{"sorted sets", "ZADD k:%k %r " + text, 4 * million, 20_000},
		{"lists", "RPUSH k:%k " + text, 4 * million, 20_000},
		{"streams", "XADD k:%k * f " + text, 4 * million, 400_000},
	} {
		t.Run(shape.name, func(t *testing.T) {
			_, ours := startEmptyRivals(t)
			ours.do(t, "CONFIG", "SET", "maxmemory", "100mb", "maxmemory-policy", "allkeys-lru")
			peak := 0.0
			ours.fill(t, shape, func() { peak = max(peak, ours.residentMiB(t)*(1<<20)/1e6) })
			t.Logf("at most %.0f MB resident under maxmemory 100mb", peak)
			if peak >= mostMB {
				t.Errorf("want below %d MB", mostMB)
			}
		})
	}
}
