package bench

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/respgauge/respgauge/bench/internal/workload"
	"github.com/respgauge/respgauge/internal/display"
)

// Limits, each far above what is of use.
const (
	mostConnections = 1 << 20
	mostInFlight    = 1 << 24
	mostBuffered    = 8 << 30
	mostThreads     = 1024
	mostKeys        = 1 << 32
	mostRequests    = 1e12
	mostRounds      = 1000
	mostReceivers   = 100_000
	longestValue    = 512 << 20
	longestRun      = 7 * 24 * time.Hour
	lowestExponent  = 0.01
	lowestRate      = 1e-3
	highestRate     = 1e9
)

func within[T cmp.Ordered](name string, low, high T, values ...T) error {
	for _, value := range values {
		if within := low <= value && value <= high; !within {
			return fmt.Errorf("%s must be from %v to %v, not %v", name, low, high, value)
		}
	}
	return nil
}

// Validate returns the first mistake in the options for a run on so many
// targets. It reads no file. Run starts with it.
func (o Options) Validate(targets int) error {
	if err := cmp.Or(o.checkSuite(), o.checkSizeList()); err != nil {
		return err
	}
	o = o.withDefaults(targets)
	if err := o.check(); err != nil {
		return err
	}
	o.File, o.Replay = "", ""
	_, err := o.workloads(true)
	return err
}

// check returns the first mistake in options that have their defaults.
func (o *Options) check() error {
	return cmp.Or(
		within("connections", 1, mostConnections, o.Connections...),
		within("the pipeline", 1, mostInFlight, o.Pipelines...),
		within("threads", 1, mostThreads, o.Threads),
		within("keys", 0, mostKeys, o.Keys),
		within("requests", 0, mostRequests, o.Requests),
		within("a time", 0, longestRun, o.Duration, o.Warmup, o.Phase, o.Timeout, o.StoreLatency),
		within("rounds", 1, mostRounds, o.Rounds),
		within("the share", 0.001, 1, o.Share),
		within("the Zipf exponent", lowestExponent, 5, o.ZipfExponent),
		within("the compression ratio", 1, 100, o.CompressionRatio),
		within("receivers", 1, mostReceivers, o.Receivers),
		within("the share of writes", 0, 1, o.CacheWrites),
		within("dirty keys", 1, mostKeys, int64(o.DirtyKeys)),
		within("the number of shards", 1, mostConnections, o.Shards),
		within("the shard", 0, o.Shards-1, o.Shard),
		o.checkSizes(),
		o.checkPace(),
		o.checkCombination(),
	)
}

func (o *Options) checkSizes() error {
	inFlight := int64(slices.Max(o.Connections)) * int64(slices.Max(o.Pipelines)) / int64(max(1, o.Shards))
	if err := within("connections times pipeline", 0, mostInFlight, inFlight); err != nil {
		return err
	}
	for _, s := range o.ValueSizes {
		switch {
		case s == Sizes{}:
		case s.Min < 1 || s.Max < s.Min || s.Max > longestValue:
			return fmt.Errorf("a value size must be from 1 byte to 512 MiB, with the smaller first, not %v", workload.Sizes(s))
		case inFlight*int64(s.Max) > mostBuffered:
			return fmt.Errorf("%d requests of %d bytes at once are over %s: use fewer connections or a shorter pipeline", inFlight, s.Max, display.Bytes(mostBuffered))
		}
	}
	return nil
}

// checkSequence applies the limits on requests to sequences of so many commands.
func (o *Options) checkSequence(length int) error {
	if o.Requests > 0 && o.Requests <= int64(length*(o.Shards-1)) {
		return fmt.Errorf("%d shards need at least as many sequences, each of %d requests", o.Shards, length)
	}
	inFlight := int64(slices.Max(o.Connections)) * int64(slices.Max(o.Pipelines)) / int64(o.Shards)
	return within("connections times pipeline times commands", 0, mostInFlight, inFlight*int64(length))
}

// checkPace returns the first mistake in what says when requests are due.
func (o *Options) checkPace() error {
	err := cmp.Or(
		within("the rate", lowestRate, highestRate, cmp.Or(o.Rate, 1), cmp.Or(o.RampTo, 1)),
		within("the rate", lowestRate, highestRate, o.Rates...),
		within("the replay's speed", 1e-3, 1e6, cmp.Or(o.ReplaySpeed, 1)),
	)
	hasObjectives := o.searching() || len(o.FurtherObjectives) > 0
	setsOwnPace := o.paced() || o.searching() || o.Requests > 0 || o.Duration > 0
	switch {
	case err != nil:
		return err
	case o.Rate != 0 && len(o.Rates) > 0:
		return errors.New("give either one rate or a list of them")
	case o.RampTo > 0 && (o.Rate == 0 || o.Requests > 0 || o.Duration == 0):
		return errors.New("a ramp goes from one rate to another over --duration, and takes no -n")
	case hasObjectives && slices.ContainsFunc(o.objectives(), Objective.isMalformed):
		return errors.New("an objective needs a percentile up to 100 and a time above 0, such as p99=1ms")
	case o.searching() && (o.paced() || o.Requests > 0 || o.Rounds > 1):
		return errors.New("--slo picks its own rates, so it takes no --rate, -n or --rounds")
	case o.ReplaySpeed > 0 && (o.Replay == "" || setsOwnPace):
		return errors.New("--replay-speed plays the log of --replay once at its own pace, so it takes no --rate, --slo, -n or --duration")
	case o.Poisson && !o.paced() && !o.searching() && !o.automatic():
		return errors.New("--poisson needs --rate")
	case o.paced() && o.Duration == 0 && float64(o.Requests)/slices.Min(o.rates()) > longestRun.Seconds():
		return errors.New("at that rate the requests would take over a week")
	}
	return nil
}

func (o Objective) isMalformed() bool {
	return !(o.Percentile > 0 && o.Percentile <= 100) || o.Limit <= 0
}

func (o *Options) checkCombination() error {
	switch {
	case o.Distribution != "" && !slices.Contains(workload.Distributions, workload.Distribution(o.Distribution)):
		return fmt.Errorf("there is no distribution %q: the distributions are uniform, zipfian, sequential, latest and gaussian", o.Distribution)
	case o.Dump != "" && o.Suite != "":
		return errors.New("a suite begins with an empty server, so it takes no --dump")
	case o.Replay != "" && (len(o.Workloads) > 0 || o.Mix != "" || len(o.Command) > 0 || o.File != ""):
		return errors.New("a replay runs alone, without another workload")
	case o.Replay != "" && o.Warmup > 0 && o.Requests == 0 && o.Duration == 0:
		return errors.New("a warm-up would use up the log: give -n or --duration, which play it in a loop")
	case o.Shards > 1 && (o.automatic() || o.searching() || o.Rounds > 1):
		return errors.New("shards cannot confer, so --shard needs one target, one round, and -n, --duration or --rate")
	case slices.Min(o.Connections) < o.Shards || o.Requests > 0 && o.Requests < int64(o.Shards):
		return fmt.Errorf("%d shards need at least as many connections and requests", o.Shards)
	case time.Until(o.StartAt) > longestRun:
		return errors.New("the start is over a week away")
	}
	return nil
}
