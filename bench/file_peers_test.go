//go:build peers

package bench_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/internal/realservers"
)

// shop returns a file whose every read has to find its own value.
func shop(t *testing.T) string {
	t.Helper()
	return `number item 100 149 zipfian
number stock -5 5
data name ` + writeFile(t, "Ann Lee\nBo\nCy\n") + ` sequential
setup
  XGROUP CREATE orders tills $ MKSTREAM
  SET motto hello
load item
  HSET item:__item__ id __item__
load name
  SET user:__name__ __name__
operation look 3
  HGET item:__item__ id => __item__
  then
  GET user:__name__ => __name__
  then
  GET motto
operation order
  XADD orders * item __item__
  XREADGROUP GROUP tills a COUNT 1 STREAMS orders >
  then
  SET stock:__stock__ __data__
`
}

func TestAFileWithASetupNumbersAndData(t *testing.T) {
	t.Parallel()
	options := bench.Options{File: writeFile(t, shop(t)), Requests: 400, Connections: []int{1, 4}, Threads: 2}

	t.Run("it leaves nothing on a server that is not disposable", func(t *testing.T) {
		addr := realservers.Start(t, "redis-6.2").Addr()
		opened := shared(t, addr)
		if b := runClean(t, options, opened)[1]; b.Loaded != 53 || b.ReadBack == 0 {
			t.Errorf("got %+v", b.Tally)
		}
		_ = opened.Close()
		wantKeys(t, addr, 0)
	})

	t.Run("it runs in a cluster", func(t *testing.T) {
		nodes := startCluster(t)
		options := options
		options.File = writeFile(t, shop(t)+"operation call\nFCALL one 1 k:__key__\nsetup\n"+
			`FUNCTION LOAD "#!lua name=l\nredis.register_function('one', function() return 1 end)"`)
		if b := runClean(t, options, disposable(t, nodes[0].Addr()))[1]; len(b.Nodes) != 3 || b.Redirects > 0 {
			t.Errorf("got %+v on %d nodes", b.Tally, len(b.Nodes))
		}
		for _, node := range nodes[:3] {
			wantKeys(t, node.Addr(), 0)
		}
	})

	t.Run("a wrong value and a missing one are faults", func(t *testing.T) {
		addr := realservers.Start(t, "redis-8.8").Addr()
		for _, instead := range []string{"$2\r\nCy\r\n", "$-1\r\n"} {
			tampered := proxy(t, addr, func(reply []byte) []byte {
				return []byte(strings.Replace(string(reply), "$2\r\nBo\r\n", instead, 1))
			})
			if b := run(t, options, disposable(t, tampered))[0]; b.Wrong == 0 {
				t.Errorf("%q passed: %+v", instead, b.Tally)
			}
		}
	})

	t.Run("a setup that fails names its line", func(t *testing.T) {
		options := bench.Options{File: writeFile(t, "setup\nSET a b\nINCR a\noperation o\nPING"), Requests: 1}
		_, err := bench.Run(t.Context(), options, realservers.Arg(t, "redis-8.8"))
		if err == nil || !strings.Contains(err.Error(), "input.txt:3, INCR: ERR") {
			t.Errorf("got %v", err)
		}
	})
}

func TestKeysWithoutThePrefixNeedADisposableTarget(t *testing.T) {
	t.Parallel()
	addr := realservers.Start(t, "redis-8.8").Addr()
	options := bench.Options{Requests: 300, Pipelines: []int{1, 2}, File: writeFile(t, `prefix none
number a 8 10 sequential
number b -1 0
setup
  INCR setups
operation o
  SADD seen __a__:__b__`)}
	if _, err := runOn(t.Context(), options, shared(t, addr)); err == nil || !strings.Contains(err.Error(), "input.txt:1 leaves its keys without") {
		t.Errorf("got %v", err)
	}
	wantKeys(t, addr, 0)

	runClean(t, options, disposable(t, addr))
	seen := slices.Sorted(slices.Values(ask(t, addr, "SMEMBERS", "seen").Texts()))
	if setups, _ := strconv.Atoi(ask(t, addr, "GET", "setups").Text); setups != 1 || strings.Join(seen, " ") != "10:-1 10:0 8:-1 8:0 9:-1 9:0" {
		t.Errorf("%d setups, and %q", setups, seen)
	}
}
