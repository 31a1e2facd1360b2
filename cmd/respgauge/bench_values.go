package main

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/internal/display"
)

// timeValue is a duration. A bare number is seconds, as for valkey-benchmark.
type timeValue time.Duration

func (timeValue) Type() string { return "time" }

func (v timeValue) String() string {
	if v == 0 {
		return ""
	}
	return time.Duration(v).String()
}

func (v *timeValue) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration < 0 {
		return errors.New("write a time such as 500ms, 30s or 5m")
	}
	*v = timeValue(duration)
	return nil
}

// percentValue is a share, in which 5% is 0.05.
type percentValue float64

func (percentValue) Type() string { return "percent" }

func (v percentValue) String() string {
	if v == 0 {
		return ""
	}
	return fmt.Sprintf("%v%%", 100*float64(v))
}

// Set insists on the sign, because 0.5 could mean a half or half a percent.
func (v *percentValue) Set(text string) error {
	number, hasSign := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseFloat(number, 64)
	if !hasSign || err != nil || !(percent >= 0) || math.IsInf(percent, 0) {
		return errors.New("write a percentage with its sign, such as 5%")
	}
	*v = percentValue(percent / 100)
	return nil
}

// sizesValue is a list of sizes or ranges, such as "100,1k-4k".
type sizesValue []bench.Sizes

func (sizesValue) Type() string   { return "sizes" }
func (sizesValue) String() string { return "" }

func (v *sizesValue) Set(text string) error {
	*v = nil
	for entry := range strings.SplitSeq(text, ",") {
		low, high, isRange := strings.Cut(entry, "-")
		if !isRange {
			high = low
		}
		sizes := bench.Sizes{Min: display.ParseBytes(low), Max: display.ParseBytes(high)}
		if sizes.Min < 0 || sizes.Max < sizes.Min {
			return errors.New("write bytes, such as 100, 4k, a range 100-1000, or a list 100,1000")
		}
		*v = append(*v, sizes)
	}
	return nil
}

// sizeListValue is sizes with weights, such as "100:9,4k:1".
type sizeListValue []bench.WeightedSize

func (sizeListValue) Type() string   { return "list" }
func (sizeListValue) String() string { return "" }

func (v *sizeListValue) Set(text string) error {
	*v = nil
	for entry := range strings.SplitSeq(text, ",") {
		size, share, _ := strings.Cut(entry, ":")
		weight, err := strconv.Atoi(share)
		if err != nil || display.ParseBytes(size) < 0 {
			return errors.New("write sizes with their weights, such as 100:9,4k:1")
		}
		*v = append(*v, bench.WeightedSize{Size: display.ParseBytes(size), Weight: weight})
	}
	return nil
}

// rateValue is one rate, a list such as "1000,2000", or a ramp such as "1000-50000".
type rateValue struct{ options *bench.Options }

func (rateValue) Type() string   { return "rates" }
func (rateValue) String() string { return "" }

// rampForm leaves alone the minus of an exponent, as in 1e-2.
var rampForm = regexp.MustCompile(`^([^,]*\d) ?- ?([^,]+)$`)

func (v rateValue) Set(text string) error {
	entries, ramp := strings.Split(text, ","), rampForm.FindStringSubmatch(text)
	if ramp != nil {
		entries = ramp[1:]
	}
	var rates []float64
	for _, entry := range entries {
		// The second entry of 10,000 is no rate.
		rate, err := strconv.ParseFloat(strings.TrimSpace(entry), 64)
		if err != nil || rate == 0 {
			return errors.New("a rate must be above 0: write 5000, a list 1000,2000,4000 or a ramp 1000-50000")
		}
		rates = append(rates, rate)
	}
	o := v.options
	o.Rate, o.RampTo, o.Rates = rates[0], 0, nil
	if ramp != nil {
		o.RampTo = rates[1]
	} else if len(rates) > 1 {
		o.Rate, o.Rates = 0, rates
	}
	return nil
}

// objectivesValue is limits on percentiles, such as "p50=1ms,p99.9=2ms". Each use of the flag adds to them.
type objectivesValue struct{ options *bench.Options }

func (objectivesValue) Type() string   { return "objectives" }
func (objectivesValue) String() string { return "" }

func (v objectivesValue) Set(text string) error {
	for entry := range strings.SplitSeq(strings.ToLower(text), ",") {
		name, limit, _ := strings.Cut(strings.TrimSpace(entry), "=")
		percentile, percentileErr := strconv.ParseFloat(strings.TrimPrefix(name, "p"), 64)
		duration, durationErr := time.ParseDuration(limit)
		if percentileErr != nil || durationErr != nil || !(percentile > 0 && percentile <= 100) || duration <= 0 {
			return errors.New("write a percentile and a time, such as p99=1ms or p50=200us,p99.9=5ms")
		}
		objective := bench.Objective{Percentile: percentile, Limit: duration}
		if o := v.options; o.Objective == (bench.Objective{}) {
			o.Objective = objective
		} else {
			o.FurtherObjectives = append(o.FurtherObjectives, objective)
		}
	}
	return nil
}

// shardValue is "I/N".
type shardValue struct{ options *bench.Options }

func (shardValue) Type() string   { return "I/N" }
func (shardValue) String() string { return "" }

func (v shardValue) Set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	shard, shardErr := strconv.Atoi(index)
	shards, shardsErr := strconv.Atoi(count)
	if shardErr != nil || shardsErr != nil || shard < 0 || shard >= shards {
		return errors.New("write I/N with I counted from 0, so that the last of four is 3/4")
	}
	v.options.Shard, v.options.Shards = shard, shards
	return nil
}

// instantValue is a moment that means the same on every host.
type instantValue time.Time

func (instantValue) Type() string   { return "instant" }
func (instantValue) String() string { return "" }

func (v *instantValue) Set(text string) error {
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds > 1e9 && seconds < 1e10 {
		*v = instantValue(time.UnixMicro(int64(seconds * 1e6)))
		return nil
	}
	instant, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(text, " ", "T", 1)))
	if err != nil {
		return errors.New("write a time with its zone, such as 2030-01-31T12:00:00Z, or seconds since 1970")
	}
	*v = instantValue(instant)
	return nil
}
