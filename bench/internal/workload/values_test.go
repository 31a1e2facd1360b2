package workload

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
	"pgregory.net/rapid"

	"github.com/respgauge/respgauge/bench/internal/engine"
)

func TestAValueIsRightOnlyForItsKeyAndOnlyIfWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		low := rapid.OneOf(rapid.IntRange(headLength, 300), rapid.IntRange(4000, 9000)).Draw(t, "low")
		p := Params{Sizes: Sizes{low, low + rapid.IntRange(0, 40).Draw(t, "span")}, Compression: float64(rapid.IntRange(1, 5).Draw(t, "ratio"))}
		v := p.newValues(1 << 18)
		n, version := rapid.Uint64Range(0, 1<<18-1).Draw(t, "key"), rapid.Uint64().Draw(t, "version")
		text := v.append([]byte("before"), n, version)[len("before"):]
		if !v.isVersion(text, n, version) || !v.isAny(text) || len(text) < v.Min || len(text) > v.Max {
			t.Fatalf("%q is refused for key %d", text, n)
		}
		if v.isVersion(text, n, version+1) || v.is(text, n^1) || v.is(text[1:], n) {
			t.Fatalf("%q is taken for another", text)
		}
		at := rapid.IntRange(0, len(text)-1).Draw(t, "at")
		text[at] ^= 1
		if v.is(text, n) || at >= headLength && v.isAny(text) {
			t.Fatalf("%q passes for key %d", text, n)
		}
	})
}

func TestAShortValueHasItsVersionsAndNoOthers(t *testing.T) {
	for size, want := range map[int]int{1: 4, 2: 32, 3: 256} {
		v := Params{Sizes: Sizes{size, size}}.newValues(10)
		accepted, text := 0, make([]byte, 3)
		for n := range 1 << (8 * size) {
			if text[0], text[1], text[2] = byte(n), byte(n>>8), byte(n>>16); v.is(text[:size], 7) {
				accepted++
			}
		}
		if own := v.append(nil, 7, 1); accepted != want || !v.is(own, 7) || !v.isAny(own) {
			t.Errorf("%d values of %d bytes are accepted, want %d", accepted, size, want)
		}
	}
}

// sentValues returns up to about count arguments of so many bytes, which a workload loads and then sends.
func sentValues(t *testing.T, in *Instance, size, count int) (values [][]byte) {
	t.Helper()
	for _, s := range slices.Concat(in.Loaders, in.Sources) {
		for range count {
			r := new(engine.Request)
			if len(values) >= count || !s.Next(r) {
				break
			}
			for _, word := range slices.Concat(commands(t, s, r)...) {
				if len(word) == size {
					values = append(values, []byte(word))
				}
			}
		}
	}
	return values
}

func TestValuesTogetherCompressByTheRatioAskedFor(t *testing.T) {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedBetterCompression))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		workload string
		size     int
		ratio    float64
	}{
		{"set", 8, 1}, {"set", 100, 1}, {"set", 64 << 10, 1}, {"mset", 100, 1}, {"mget", 100, 1}, {"ycsb_a", 100, 1},
		{"lpop", 100, 1}, {"lpush", 1000, 1}, {"lrange_100", 2000, 1}, {"set", 1000, 2}, {"ycsb_a", 200, 3}, {"set", 64 << 10, 10},
	} {
		p := params()
		p.Sizes, p.Compression = Sizes{c.size, c.size}, c.ratio
		block := bytes.Join(sentValues(t, build(t, c.workload, p), c.size, min(2000, 1<<20/c.size)), nil)
		if got := float64(len(block)) / float64(len(encoder.EncodeAll(block, nil))); math.Abs(got/c.ratio-1) > 0.08 {
			t.Errorf("%+v compresses %.2f times", c, got)
		}
	}
}

func TestAnOverwriteChangesEvenTheShortestValue(t *testing.T) {
	for _, size := range []int{1, 3, 100} {
		p := params()
		p.Sizes, p.Keys = Sizes{size, size}, 256
		for _, p.Distribution = range []Distribution{Uniform, Sequential} {
			s, held := build(t, "set", p).Sources[0], map[string]string{}
			for range 5000 {
				var r engine.Request
				s.Next(&r)
				set := commands(t, s, &r)[0]
				if held[set[1]] == set[2] {
					t.Fatalf("%q is written twice in a row", set)
				}
				held[set[1]] = set[2]
			}
		}
	}
}

func BenchmarkValues(b *testing.B) {
	for _, size := range []int{3, 100, 1 << 10, 64 << 10} {
		v := Params{Sizes: Sizes{size, size}}.newValues(DefaultKeys)
		text := v.append(nil, 1, 1)
		b.Run(fmt.Sprint("make ", size), func(b *testing.B) {
			room := make([]byte, 0, size+headLength)
			for version := uint64(0); b.Loop(); version++ {
				v.append(room, 1, version)
			}
		})
		b.Run(fmt.Sprint("check ", size), func(b *testing.B) {
			for b.Loop() {
				v.is(text, 1)
			}
		})
	}
}
