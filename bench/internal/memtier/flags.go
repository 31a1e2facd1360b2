package memtier

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/samber/lo"
	"github.com/spf13/pflag"

	"github.com/respgauge/respgauge/bench/internal/workload"
	"github.com/respgauge/respgauge/internal/resp"
)

// Limits, each far above what is of use.
const (
	mostConnections = 1 << 20
	mostRequests    = 1e12
	mostCommands    = 1000
	mostSeconds     = 7 * 24 * 3600
	highestKey      = 1<<62 - 1
	longestValue    = 512 << 20
)

// unsupported are the flags of memtier_benchmark that have no translation.
var unsupported = strings.Fields(`
	ipv4 ipv6 debug tls-protocols client-stats
	statsd-host statsd-port statsd-prefix statsd-run-label graphite-port
	clients-start clients-step step-duration max-reconnect-attempts reconnect-backoff-factor
	monitor-input monitor-pattern data-import data-verify verify-only generate-keys no-expiry
	wait-ratio num-slaves wait-timeout`)

// Usage lists the flags.
func Usage() string {
	return "Usage: memtier_benchmark [options]\n\n" + defaults().flags().FlagUsagesWrapped(100)
}

// parse has getopt's habits: a long flag may be cut short while it stays unique.
func (c *Config) parse(args []string) error {
	flags := c.flags()
	var names []string
	flags.VisitAll(func(f *pflag.Flag) { names = append(names, f.Name) })
	meanings := func(typed string) []string {
		return lo.Filter(names, func(name string, _ int) bool { return strings.HasPrefix(name, typed) })
	}
	flags.SetNormalizeFunc(func(_ *pflag.FlagSet, typed string) pflag.NormalizedName {
		if found := meanings(typed); len(found) == 1 {
			typed = found[0]
		}
		return pflag.NormalizedName(typed)
	})
	err := flags.ParseAll(args, func(f *pflag.Flag, value string) error {
		if slices.Contains(unsupported, f.Name) {
			return fmt.Errorf("--%s is not supported by respgauge", f.Name)
		}
		c.Given = append(c.Given, f.Name)
		if err := f.Value.Set(value); err != nil {
			return fmt.Errorf("--%s: %w", f.Name, err)
		}
		return nil
	})
	unknown, isUnknown := errors.AsType[*pflag.NotExistError](err)
	switch {
	case isUnknown && unknown.GetSpecifiedShortnames() != "":
		return fmt.Errorf("-%s is not supported by respgauge", unknown.GetSpecifiedName())
	case isUnknown && len(meanings(unknown.GetSpecifiedName())) > 1:
		return fmt.Errorf("--%s may be --%s", unknown.GetSpecifiedName(), strings.Join(meanings(unknown.GetSpecifiedName()), " or --"))
	case isUnknown:
		return fmt.Errorf("--%s is not supported by respgauge", unknown.GetSpecifiedName())
	case err == nil && flags.NArg() > 0:
		return fmt.Errorf("%s belongs to no flag: a --command needs quotes around it", resp.Word(flags.Arg(0)))
	}
	return err
}

func (c *Config) flags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("memtier_benchmark", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	c.addServerFlags(flags)
	c.addLoadFlags(flags)
	c.addCommandFlags(flags)
	c.addKeyFlags(flags)
	c.addValueFlags(flags)
	c.addOutputFlags(flags)
	for _, name := range unsupported {
		flags.Bool(name, false, "")
		_ = flags.MarkHidden(name)
	}
	return flags
}

func (c *Config) addServerFlags(flags *pflag.FlagSet) {
	flags.StringVarP(&c.Host, "host", "h", c.Host, "server `address`")
	flags.StringVarP(&c.Host, "server", "s", c.Host, "the same as --host `address`")
	flags.FuncP("port", "p", "server `port` (default 6379)", number(&c.Port, 1, math.MaxUint16))
	flags.StringVarP(&c.Socket, "unix-socket", "S", "", "`path` of a Unix socket")
	flags.StringVarP(&c.URI, "uri", "u", "", "`URL` such as redis://user:password@host:port/db")
	flags.FuncP("protocol", "P", "`name`: redis, resp2 or resp3 (default redis)", oneOf(&c.Protocol, "redis", "resp2", "resp3"))
	flags.FuncP("authenticate", "a", "`password`, or user:password", func(text string) error {
		var hasUser bool
		if c.User, c.Password, hasUser = strings.Cut(text, ":"); !hasUser {
			c.User, c.Password = "", text
		}
		return nil
	})
	flags.Func("select-db", "database `number`", number(&c.DB, 0, math.MaxInt32))
	flags.BoolVar(&c.Cluster, "cluster-mode", false, "insist that the server is in a cluster (one is detected anyway)")
	flags.BoolVar(&c.TLS.Enabled, "tls", false, "connect with TLS")
	flags.StringVar(&c.TLS.Cert, "cert", "", "client certificate `file`")
	flags.StringVar(&c.TLS.Key, "key", "", "client private key `file`")
	flags.StringVar(&c.TLS.CACert, "cacert", "", "`file` of CA certificates to trust")
	flags.BoolVar(&c.TLS.Insecure, "tls-skip-verify", false, "skip verification of the server's certificate")
	flags.StringVar(&c.TLS.ServerName, "sni", "", "server `name` to ask for and verify")
	flags.Func("connection-timeout", "`seconds` to wait for a connection or a reply, if over 60", number(&c.Timeout, 0, mostSeconds))
	flags.BoolVar(&c.Disposable, "disposable", false, "respgauge's own: the server may fill up and evict")
	flags.Var(&c.Budget, "budget", "respgauge's own: memory that the run may take otherwise (default 1g, or 1m if INFO tells no limit)")
}

func (c *Config) addLoadFlags(flags *pflag.FlagSet) {
	load := &c.Load
	flags.FuncP("requests", "n", "`number` of requests for each client, or allkeys (default 10000)", func(text string) error {
		if c.allKeys = text == "allkeys"; c.allKeys {
			return nil
		}
		return number(&load.Requests, 1, mostRequests)(text)
	})
	flags.Func("test-time", "`seconds` to run, in place of --requests", func(text string) error {
		var seconds int64
		err := number(&seconds, 1, mostSeconds)(text)
		load.Duration = time.Duration(seconds) * time.Second
		return err
	})
	flags.FuncP("clients", "c", "`number` of clients for each thread (default 50)", number(&c.Clients, 1, mostConnections))
	flags.FuncP("threads", "t", "`number` of threads (default 4)", number(&c.Threads, 1, mostConnections))
	flags.Func("pipeline", "`number` of requests in flight on each connection (default 1)", number(&c.Pipeline, 1, 1<<24))
	flags.Func("rate-limiting", "most `requests` a second on each connection", number(&load.RateLimit, 1, math.MaxInt32))
	flags.FuncP("run-count", "x", "`number` of runs (default 1)", number(&c.Runs, 1, 1000))
	flags.BoolVar(&load.DistinctSeeds, "distinct-client-seed", false, "give each client its own random numbers")
	flags.BoolVar(&load.Randomize, "randomize", false, "give each run its own random numbers")
	flags.Func("reconnect-interval", "reconnect after this `number` of requests, which must equal --pipeline", number(&c.Reconnect, 1, 1<<24))
	flags.Bool("reconnect-on-error", false, "ignored: a lost connection is always redialled")
	for _, bound := range []string{"min", "max"} {
		flags.Func("thread-conn-start-"+bound+"-jitter-micros", "ignored `number`: connections open one by one, before the clock starts", number(new(int64), 0, math.MaxUint32))
	}
}

func (c *Config) addCommandFlags(flags *pflag.FlagSet) {
	flags.Func("ratio", "`SETs:GETs` (default 1:10)", func(text string) error {
		if err := pair(text, ":", &c.sets, &c.gets, 0, math.MaxUint32); err != nil || c.sets+c.gets == 0 {
			return errors.New("write two numbers such as 1:10, of which one is above 0")
		}
		return nil
	})
	flags.Func("multi-key-get", "read with MGET, up to this `number` of keys at once", number(&c.multiKeyGet, 0, 1<<20))
	flags.Func("command", "a `command` in place of SET and GET, with __key__ and __data__; may be repeated", c.addCommand)
	flags.Func("command-ratio", "`times` in a row that the last --command is sent (default 1)", c.forLastCommand(func(turn *workload.Turn, text string) error {
		return number(&turn.Times, 1, math.MaxUint32)(text)
	}))
	flags.Func("command-key-pattern", "`letter` for the last --command, as in --key-pattern (default R)", c.forLastCommand(func(turn *workload.Turn, text string) error {
		if turn.Distribution = distributions[text]; turn.Distribution == "" {
			return errors.New("write one of R, G, Z, S and P")
		}
		return nil
	}))
	flags.Bool("transaction", false, "ignored on one server, where a client's commands share a connection anyway")
	flags.Func("command-stats-breakdown", "`command`: results are by command name", oneOf(new(string), "command"))
	flags.BoolVar(&c.Load.FollowsCursor, "scan-incremental-iteration", false, "follow the cursor of a --command SCAN")
	flags.Func("scan-incremental-max-iterations", "start over after this `number` of cursors", number(&c.Load.MostContinuations, 0, math.MaxUint32))
}

func (c *Config) addCommand(text string) error {
	words, err := resp.Split(text)
	if err != nil {
		return err
	}
	turn := workload.Turn{Words: words, Times: 1, Distribution: workload.Uniform, Sequence: len(c.commands)}
	if err := turn.Check(); err != nil {
		return err
	}
	if len(c.commands) == mostCommands {
		return fmt.Errorf("there may be %d at most", mostCommands)
	}
	turn.Name = strings.ToUpper(words[0])
	c.commands = append(c.commands, turn)
	return nil
}

func (c *Config) forLastCommand(set func(*workload.Turn, string) error) func(string) error {
	return func(text string) error {
		if len(c.commands) == 0 {
			return errors.New("it must come after its --command")
		}
		return set(&c.commands[len(c.commands)-1], text)
	}
}

func (c *Config) addKeyFlags(flags *pflag.FlagSet) {
	keys := &c.Load.Keys
	flags.StringVar(&keys.Prefix, "key-prefix", keys.Prefix, "`text` before each key's number")
	flags.Func("key-minimum", "lowest key `number` (default 0)", number(&keys.First, 0, highestKey))
	flags.Func("key-maximum", "highest key `number` (default 10000000)", number(&keys.Last, 0, highestKey))
	flags.Func("key-pattern", "`SET:GET`, each of R random, G Gaussian, Z Zipfian, S sequential, or P sequential with a part for each client (default R:R)", func(text string) error {
		if set, get, _ := strings.Cut(text, ":"); distributions[set] == "" || distributions[get] == "" {
			return errors.New("write two of R, G, Z, S and P, such as R:R")
		}
		c.pattern = text
		return nil
	})
	flags.Func("key-median", "key `number` at the middle of G (default: that of the range)", decimal(&keys.Median, 0, highestKey))
	flags.Func("key-stddev", "standard `deviation` of G (default: a sixth of the range)", decimal(&keys.Deviation, 0, highestKey))
	flags.Func("key-zipf-exp", "`exponent` of Z (default 1)", decimal(&keys.Exponent, 0.0001, 5))
}

func (c *Config) addValueFlags(flags *pflag.FlagSet) {
	data := &c.Load.Data
	flags.FuncP("data-size", "d", "`bytes` in a value (default 32)", func(text string) error {
		err := number(&data.Min, 1, longestValue)(text)
		data.Max = data.Min
		return err
	})
	flags.Func("data-size-range", "`min-max` bytes in a value", span(&data.Sizes, 1, longestValue))
	flags.Func("data-size-pattern", "`letter`: R draws from that range, and S spreads it over the keys (default R)", func(text string) error {
		data.GrowsWithKey = text == "S"
		return oneOf(new(string), "R", "S")(text)
	})
	flags.Func("data-size-list", "`size:weight,...` to take in turn", c.setSizeList)
	flags.Func("data-offset", "write and read at this `offset`, with SETRANGE and GETRANGE", number(&c.offset, 0, longestValue-1))
	flags.BoolVarP(&data.Random, "random-data", "R", false, "random bytes in values, in place of x")
	flags.Func("expiry-range", "`min-max` seconds after which what SET writes expires", span(&c.expiry, 0, math.MaxInt32))
}

func (c *Config) setSizeList(text string) error {
	var list workload.SizeList
	for entry := range strings.SplitSeq(strings.TrimSuffix(text, ","), ",") {
		var w workload.WeightedSize
		if err := pair(entry, ":", &w.Size, &w.Weight, 0, longestValue); err != nil || w.Size == 0 {
			return errors.New("write sizes from 1 byte to 512 MiB with their weights, such as 100:9,4096:1")
		}
		if w.Weight > 0 {
			list = append(list, w)
		}
	}
	if list == nil {
		return errors.New("some weight must be above 0")
	}
	c.Load.Data.List, c.Load.Data.Sizes = list, list.Bounds()
	return nil
}

func (c *Config) addOutputFlags(flags *pflag.FlagSet) {
	flags.StringVarP(&c.OutFile, "out-file", "o", "", "`file` for the summary, in place of standard output")
	flags.StringVar(&c.JSONFile, "json-out-file", "", "`file` for the results as JSON")
	flags.StringVar(&c.HistogramPrefix, "hdr-file-prefix", "", "`start` of the names of files for HdrHistogram's tools")
	flags.Func("print-percentiles", "`list` of percentiles to show (default 50,99,99.9)", func(text string) error {
		entries := strings.Split(strings.TrimSuffix(text, ","), ",")
		c.Percentiles = make([]float64, len(entries))
		for i, entry := range entries {
			if err := decimal(&c.Percentiles[i], 0, 100)(entry); err != nil {
				return err
			}
		}
		return nil
	})
	flags.BoolVar(&c.HideHistogram, "hide-histogram", false, "leave out the distribution of latency")
	flags.BoolVar(&c.PrintAllRuns, "print-all-runs", false, "show each of several runs")
	flags.BoolVar(&c.ShowConfig, "show-config", false, "show the settings first")
	flags.BoolVar(&c.Help, "help", false, "show this help")
	flags.BoolVarP(&c.Version, "version", "v", false, "show the version")
}

type integer interface{ int | int64 | uint64 }

// number reads a decimal integer, so that a leading zero does not make it octal.
func number[N integer](into *N, low, high uint64) func(string) error {
	return func(text string) error {
		n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 64)
		if err != nil || n < low || n > high {
			return fmt.Errorf("write a whole number from %d to %d, not %s", low, high, resp.Word(text))
		}
		*into = N(n)
		return nil
	}
}

func decimal(into *float64, low, high float64) func(string) error {
	return func(text string) error {
		n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if isWithin := low <= n && n <= high; err != nil || !isWithin {
			return fmt.Errorf("write a number from %g to %g, not %s", low, high, resp.Word(text))
		}
		*into = n
		return nil
	}
}

func pair[N integer](text, separator string, first, second *N, low, high uint64) error {
	before, after, _ := strings.Cut(text, separator)
	return errors.Join(number(first, low, high)(before), number(second, low, high)(after))
}

// span reads a range, whose ends may come in either order.
func span(into *workload.Sizes, low, high uint64) func(string) error {
	return func(text string) error {
		var from, to int
		if pair(text, "-", &from, &to, low, high) != nil {
			return fmt.Errorf("write a range such as 10-100, of numbers from %d to %d", low, high)
		}
		*into = workload.Sizes{Min: min(from, to), Max: max(from, to)}
		return nil
	}
}

func oneOf(into *string, choices ...string) func(string) error {
	return func(text string) error {
		if !slices.Contains(choices, text) {
			return fmt.Errorf("%s is not supported by respgauge, which takes %s", resp.Word(text), strings.Join(choices, ", "))
		}
		*into = text
		return nil
	}
}
