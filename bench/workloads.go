package bench

import (
	"errors"
	"io"
	"os"

	"github.com/respgauge/respgauge/bench/internal/workload"
)

// Workloads lists the names of the built-in workloads.
func Workloads() []string {
	return workload.Names()
}

// workloads returns those that the options ask for, and the mistakes in them.
func (o *Options) workloads(disposable bool) ([]workload.Workload, error) {
	workloads, err := workload.Select(o.Workloads, disposable)
	add := func(w workload.Workload, mistake error) {
		workloads, err = append(workloads, w), errors.Join(err, mistake)
	}
	if o.Mix != "" {
		add(workload.Mix(o.Mix))
	}
	if len(o.Command) > 0 {
		add(workload.Typed(o.Command, o.Data...))
	}
	if o.File != "" {
		add(parseFile(o.File, workload.ParseFile))
	}
	if o.Replay != "" {
		add(parseFile(o.Replay, func(path string, r io.Reader) (workload.Workload, error) {
			return workload.ParseLog(path, r, o.ReplaySpeed)
		}))
	}
	return append(workloads, o.translated...), err
}

func parseFile(path string, parse func(string, io.Reader) (workload.Workload, error)) (workload.Workload, error) {
	file, err := os.Open(path)
	if err != nil {
		return workload.Workload{}, err
	}
	defer file.Close()
	return parse(path, file)
}
