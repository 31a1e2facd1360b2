// Package memtier owns what is memtier_benchmark's: its command line, which it
// translates into a rotation of package workload, and the layout of its results.
package memtier

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/bench/internal/workload"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/endpoint"
)

// Config is a command line of memtier_benchmark, with its defaults.
type Config struct {
	// Given has the long names of the flags that were typed.
	Given []string

	Host, Socket, URI, Protocol string
	Port, DB                    int64
	User, Password              string
	TLS                         endpoint.TLS
	Cluster, Disposable         bool
	Budget                      display.Size
	Timeout                     int64

	// Clients is the number on each of the Threads.
	Clients, Threads, Pipeline int64
	Runs, Reconnect            int64
	// Load is what each client sends.
	Load workload.Rotation

	OutFile, JSONFile, HistogramPrefix      string
	Percentiles                             []float64
	HideHistogram, ShowConfig, PrintAllRuns bool
	Help, Version                           bool

	// These become the turns of Load.
	commands            []workload.Turn
	sets, gets          int64
	pattern             string
	multiKeyGet, offset int64
	expiry              workload.Sizes
	allKeys             bool
}

func defaults() *Config {
	return &Config{
		Host: "localhost", Port: 6379, Protocol: "redis",
		Clients: 50, Threads: 4, Pipeline: 1, Runs: 1,
		Percentiles: []float64{50, 99, 99.9},
		sets:        1, gets: 10, pattern: "R:R",
		Load: workload.Rotation{
			Keys: workload.KeyRange{Prefix: "memtier-", Exponent: 1},
			Data: workload.Payload{Sizes: workload.Sizes{Min: 32, Max: 32}},
		},
	}
}

// A zero for one of these flags also stands for the default.
const (
	defaultRequests   = 10_000
	defaultKeyMaximum = 10_000_000
)

// Parse reads the arguments of memtier_benchmark.
func Parse(args []string) (*Config, error) {
	c := defaults()
	if err := c.parse(args); err != nil {
		return nil, err
	}
	if c.Help || c.Version {
		return c, nil
	}
	load := &c.Load
	load.Keys.Last = cmp.Or(load.Keys.Last, defaultKeyMaximum)
	load.Data.GrowsWithKey = load.Data.GrowsWithKey && c.has("data-size-range")
	if load.Turns = c.commands; c.commands == nil {
		load.Turns = c.setsAndGets()
	}
	if err := cmp.Or(c.checkFlags(), c.checkKeys(), c.checkScan()); err != nil {
		return nil, err
	}
	if c.allKeys {
		// The last key is left out, and only P:P shares the keys among the clients.
		load.Requests = int64(load.Keys.Last - load.Keys.First)
		if c.pattern == "P:P" {
			load.Requests = load.Requests/int64(c.Connections()) + 1
		}
	}
	if load.Requests == 0 && load.Duration == 0 {
		load.Requests = defaultRequests
	}
	if load.FollowsCursor {
		load.Turns[0].Name = "SCAN 0"
	}
	return c, c.checkSize()
}

// Connections is the number of clients on all threads.
func (c *Config) Connections() int {
	return int(c.Clients * c.Threads)
}

// Target names the server as respgauge's tools take it.
func (c *Config) Target() string {
	switch {
	case c.URI != "":
		return c.URI
	case c.Socket != "":
		return "unix://" + c.Socket
	}
	return net.JoinHostPort(c.Host, strconv.FormatInt(c.Port, 10))
}

// Patience is how long a connection or a reply may take. memtier_benchmark waits
// for ever, so this is long enough for thousands of clients that queue up.
func (c *Config) Patience() time.Duration {
	return max(time.Minute, time.Duration(c.Timeout)*time.Second)
}

// HasLength reports whether the line says how many requests to send, or for how long.
func (c *Config) HasLength() bool {
	return c.has("requests") || c.has("test-time")
}

func (c *Config) has(flag string) bool {
	return slices.Contains(c.Given, flag)
}

// distributions are the letters of a key pattern.
var distributions = map[string]workload.Distribution{
	"R": workload.Uniform, "G": workload.Gaussian, "Z": workload.Zipfian, "S": workload.Sequential, "P": workload.Partitioned,
}

// setsAndGets is the load without --command. The ratio counts keys, so that an
// MGET takes the place of several GETs.
func (c *Config) setsAndGets() []workload.Turn {
	const key, data = workload.KeyPlaceholder, workload.DataPlaceholder
	set := workload.Turn{Name: "SET", Words: []string{"SET", key, data}, Times: c.sets, Distribution: distributions[c.pattern[:1]], Expiry: c.expiry}
	get := workload.Turn{Name: "GET", Words: []string{"GET", key}, Times: c.gets, Distribution: distributions[c.pattern[2:]]}
	if c.offset > 0 {
		offset := strconv.FormatInt(c.offset, 10)
		set.Words, get.Words = []string{"SETRANGE", key, offset, data}, []string{"GETRANGE", key, offset, "-1"}
	}
	if c.sets > 0 {
		get.Sequence = 1
	}
	mget := func(keys, times int64) workload.Turn {
		turn := get
		turn.Words, turn.Times = append([]string{"MGET"}, slices.Repeat([]string{key}, int(keys))...), times
		return turn
	}
	turns := []workload.Turn{set, get}
	if c.multiKeyGet > 0 {
		rest := c.gets % c.multiKeyGet
		turns = []workload.Turn{set, mget(c.multiKeyGet, c.gets/c.multiKeyGet), mget(rest, min(rest, 1))}
	}
	return slices.DeleteFunc(turns, func(t workload.Turn) bool { return t.Times == 0 })
}

// conflicts are the flags that do not go together.
var conflicts = [][2]string{
	{"requests", "test-time"},
	{"command", "ratio"}, {"command", "key-pattern"},
	{"data-size", "data-size-range"}, {"data-size", "data-size-list"}, {"data-size-range", "data-size-list"},
	{"unix-socket", "host"}, {"unix-socket", "server"}, {"unix-socket", "port"},
	{"cluster-mode", "unix-socket"},
}

func (c *Config) checkFlags() error {
	for _, pair := range conflicts {
		if c.has(pair[0]) && c.has(pair[1]) {
			return fmt.Errorf("--%s and --%s do not go together", pair[0], pair[1])
		}
	}
	switch {
	case c.offset > 0 && c.expiry.Max > 0:
		return errors.New("--data-offset and --expiry-range do not go together")
	case c.Reconnect > 0 && c.Reconnect != c.Pipeline:
		return errors.New("--reconnect-interval is supported only where it equals --pipeline, which is 1 by default")
	}
	return nil
}

func (c *Config) checkKeys() error {
	// A wider bell is flat, and nearly every draw from it would fall outside the keys.
	const widestBell = 100
	keys := c.Load.Keys
	uses := func(d workload.Distribution) int {
		return lo.CountBy(c.Load.Turns, func(t workload.Turn) bool { return t.Distribution == d })
	}
	isPartlyParallel := uses(workload.Partitioned)%len(c.Load.Turns) != 0 || strings.Count(c.pattern, "P") == 1
	switch {
	case keys.First > keys.Last:
		return fmt.Errorf("--key-minimum %d is above --key-maximum %d", keys.First, keys.Last)
	case isPartlyParallel:
		return errors.New("the key pattern P is for every command or for none")
	case (keys.Median > 0 || keys.Deviation > 0) && uses(workload.Gaussian) == 0 && !strings.Contains(c.pattern, "G"):
		return errors.New("--key-median and --key-stddev need the key pattern G")
	case keys.Median > 0 && (keys.Median < float64(keys.First) || keys.Median > float64(keys.Last)):
		return errors.New("--key-median must be from --key-minimum to --key-maximum")
	case keys.Deviation > widestBell*float64(keys.Last-keys.First+1):
		return fmt.Errorf("--key-stddev may be %d times the number of keys at most", widestBell)
	}
	return nil
}

func (c *Config) checkScan() error {
	switch {
	case !c.Load.FollowsCursor && c.Load.MostContinuations > 0:
		return errors.New("--scan-incremental-max-iterations needs --scan-incremental-iteration")
	case !c.Load.FollowsCursor:
		return nil
	case len(c.commands) != 1 || c.commands[0].Name != "SCAN" || len(c.commands[0].Words) < 2:
		return errors.New(`--scan-incremental-iteration needs one --command, such as "SCAN 0 COUNT 100"`)
	case strings.Contains(strings.Join(c.commands[0].Words, " "), workload.KeyPlaceholder):
		return errors.New("--scan-incremental-iteration is not supported with " + workload.KeyPlaceholder)
	case c.Pipeline != 1:
		return errors.New("--scan-incremental-iteration needs --pipeline 1")
	}
	return nil
}

func (c *Config) checkSize() error {
	// The requests in flight are held in memory.
	const mostBuffered = 8 << 30
	connections := float64(c.Connections())
	switch {
	case connections > mostConnections:
		return fmt.Errorf("--clients times --threads may be %d at most", mostConnections)
	case connections*float64(c.Load.Requests) > mostRequests:
		return errors.New("the clients together may send a trillion requests at most")
	case connections*float64(c.Pipeline)*float64(c.Load.LongestRequest()) > mostBuffered:
		return errors.New("the requests in flight would take over 8 GiB: use fewer clients or a shorter pipeline")
	}
	return nil
}
