package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"github.com/respgauge/respgauge/bench/internal/memtier"
	"github.com/respgauge/respgauge/bench/internal/workload"
	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/reports"
)

// Memtier is a command line of memtier_benchmark, and the means to carry it out.
type Memtier struct {
	Args []string
	// Output receives the help, or the summary unless the arguments name a file for it.
	Output io.Writer
	// Version is the line that --version prints.
	Version string
	// Access has what the arguments cannot give, such as Log.
	Access Access
	// Progress is as in Options, and Finished is called when it has shown its last.
	Progress func(Status)
	Finished func()
}

// Run sends what memtier_benchmark would, and writes its summary and its JSON. It
// returns a result for each run, as [Run] does.
func (m Memtier) Run(ctx context.Context) (results []reports.Benchmark, err error) {
	config, err := memtier.Parse(m.Args)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%w (see memtier_benchmark --help)", err)
	case config.Help:
		return nil, m.print(memtier.Usage())
	case config.Version:
		return nil, m.print(m.Version + "\n")
	case config.ShowConfig:
		err = m.print(config.Settings())
	}
	options, mistake := m.options(config)
	if err = cmp.Or(err, mistake, checkWritable(config.OutFile, ""), checkWritable(config.JSONFile, ""), checkWritable(config.HistogramPrefix, "_FULL_RUN_1.txt")); err != nil {
		return nil, err
	}
	var runs []memtier.Run
	for i := 0; i < int(config.Runs) && err == nil; i++ {
		load := config.Load
		load.Run, load.Traffic = i, &workload.Traffic{}
		options.laterRuns = int(config.Runs) - i - 1
		var measured []reports.Benchmark
		measured, err = Run(ctx, options.sending(config, load, strings.Join(load.Operations(), "+")), config.Target())
		for _, b := range measured {
			noteRateLimit(&b, &load)
			results = append(results, b)
			runs = append(runs, memtier.Run{Benchmark: b, Traffic: load.Traffic, Interrupted: ctx.Err() != nil})
		}
	}
	if m.Finished != nil {
		m.Finished()
	}
	if runs == nil {
		return nil, err
	}
	return results, errors.Join(err, m.write(config, runs), config.SaveHistograms(runs))
}

func (m Memtier) print(text string) error {
	_, err := io.WriteString(m.Output, text)
	return err
}

func (m Memtier) options(config *memtier.Config) (Options, error) {
	o := Options{
		Access:   m.Access,
		Threads:  min(int(config.Threads), runtime.GOMAXPROCS(0)),
		Cluster:  config.Cluster,
		Progress: m.Progress,

		keepsHistograms: config.JSONFile != "",
	}
	o.Access.User, o.Access.Password, o.Access.DB, o.Access.Disposable = config.User, config.Password, int(config.DB), config.Disposable
	o.Access.Budget = cmp.Or(int64(config.Budget), o.Access.Budget)
	var err error
	o.Access.TLS, err = config.TLS.Config()
	return o, err
}

// sending returns the options with the load of a memtier_benchmark command line.
func (o Options) sending(config *memtier.Config, load workload.Rotation, name string) Options {
	o.translated = []workload.Workload{load.Workload(name)}
	o.Connections, o.Pipelines = []int{config.Connections()}, []int{int(config.Pipeline)}
	o.Requests, o.Duration = load.Requests*int64(config.Connections()), load.Duration
	o.Keys = int64(min(load.Keys.Last-load.Keys.First+1, mostKeys))
	o.ZipfExponent = max(load.Keys.Exponent, lowestExponent)
	o.RESP3 = o.RESP3 || config.Protocol == "resp3"
	o.Reconnect = config.Reconnect > 0
	o.Timeout = cmp.Or(o.Timeout, o.Access.Timeout, config.Patience())
	return o
}

// noteRateLimit completes a result whose clients were held back. A limit is no
// promise, so a load that stays below it has not failed.
func noteRateLimit(b *reports.Benchmark, load *workload.Rotation) {
	const tolerated = 0.05
	if load.RateLimit == 0 || b.Incomplete != "" {
		return
	}
	if load.Requests == 0 {
		// The clients wait out the time after their last requests.
		b.Seconds = max(b.Seconds, load.Duration.Seconds())
		b.OpsPerSec = float64(b.Ops) / b.Seconds
	}
	b.Notes = append(b.Notes, "Each connection was limited to "+display.Count(load.RateLimit, "request")+" a second.")
	if b.OpsPerSec < (1-tolerated)*float64(load.RateLimit)*float64(b.Settings.Connections) {
		b.Caveats = append(b.Caveats, "the load stayed below its rate limit")
	}
}

// checkWritable finds out before a long run that its results could not be saved. It changes no file.
func checkWritable(given, suffix string) error {
	if given == "" {
		return nil
	}
	path := given + suffix
	_, absence := os.Lstat(path)
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil || absence == nil {
		return err
	}
	return os.Remove(path)
}

func (m Memtier) write(config *memtier.Config, runs []memtier.Run) (err error) {
	if summary := config.Summary(runs); config.OutFile == "" {
		err = m.print(summary)
	} else {
		err = os.WriteFile(config.OutFile, []byte(summary), 0o666)
	}
	if config.JSONFile == "" {
		return err
	}
	document, malformed := config.JSON(runs)
	if malformed != nil {
		return errors.Join(err, malformed)
	}
	return errors.Join(err, os.WriteFile(config.JSONFile, document, 0o666))
}
