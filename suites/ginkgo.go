package suites

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"io"
	"strings"
	"sync"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/extensions/globals"
	"github.com/onsi/ginkgo/v2/formatter"
	"github.com/onsi/ginkgo/v2/types"
	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/reports"
)

// Register adds the suite to the caller's Ginkgo suite, labelled by area. The
// Options are read when Ginkgo builds its tree and the rest when the first spec
// runs, so a BeforeSuite may still set the Target.
//
//	var _ = suites.Register(&config)
func Register(config *Config) bool {
	return ginkgo.Describe("conformance", ginkgo.Ordered, ginkgo.ContinueOnFailure, func() {
		planned, err := newRun(config.Options)
		if err != nil {
			ginkgo.It("is configured", func() { ginkgo.Fail(err.Error()) })
			return
		}
		ginkgo.BeforeAll(func(ctx context.Context) {
			arg, options, err := config.server()
			failOn(err)
			server, err := target.Open(ctx, arg, options)
			failOn(err)
			ginkgo.DeferCleanup(server.Close)
			failOn(planned.start(ctx, server))
			ginkgo.DeferCleanup(planned.conclude)
		})
		// The caller's focus and hooks apply to each spec, so none may run ahead of its turn.
		planned.declare(func(i int) {
			planned.runOne(context.Background(), planned.session, i)
			planned.tell(planned.await(i))
		})
	})
}

func failOn(err error) {
	if err != nil {
		ginkgo.Fail(err.Error())
	}
}

// conclude reports to a Ginkgo suite what no single spec can.
func (r *run) conclude() error {
	result, err := r.finish()
	switch {
	case err != nil:
		return err
	case len(result.Stale) > 0:
		return errors.New("stale known failures: " + strings.Join(result.Stale, ", "))
	case result.Stopped != "":
		return errors.New("the run ended early: " + result.Stopped)
	case len(result.Unexamined) > 0:
		return errors.New("all specs were skipped of: " + strings.Join(result.Unexamined, ", "))
	case result.Counts()[reports.Pass] == 0:
		return errors.New("no spec passed")
	default:
		return nil
	}
}

// declare makes a Ginkgo container of each subject, and a Ginkgo spec of each spec.
func (r *run) declare(body func(i int)) {
	for _, specs := range lo.PartitionBy(lo.Range(len(r.chosen)), func(i int) string { return r.chosen[i].Area + "/" + r.chosen[i].Subject }) {
		first := r.chosen[specs[0]]
		ginkgo.Describe(first.Subject, ginkgo.Label(first.Area), func() {
			for _, i := range specs {
				one := r.chosen[i]
				text := one.Rule
				if one.Protocol == 3 {
					text += " (RESP3)"
				}
				ginkgo.It(text, ginkgo.Label(one.Labels...), func() { body(i) })
			}
		})
	}
}

// tell gives Ginkgo a spec's verdict.
func (r *run) tell(result reports.Spec, ran bool) {
	switch {
	case !ran:
		ginkgo.Skip("the run has ended early")
	case result.Flaky != nil:
		ginkgo.Skip("flaky: " + result.Flaky.Join(" or "))
	case result.Known:
		ginkgo.Skip("known failure: " + result.Reason)
	case r.isFinding(result):
		ginkgo.Fail(result.Explain())
	case result.Verdict == reports.Skipped:
		ginkgo.Skip(result.Reason)
	}
}

// ginkgoInUse makes concurrent runs take turns at Ginkgo's global state.
var ginkgoInUse sync.Mutex

var errInGinkgo = errors.New("suites.Run would erase this program's own Ginkgo specs: call suites.Register instead")

func (r *run) underGinkgo(ctx context.Context, server *target.Target) (reports.Conformance, error) {
	ginkgoInUse.Lock()
	defer ginkgoInUse.Unlock()
	defer isolateGinkgo()()
	if ginkgo.CurrentSpecReport().LeafNodeType != types.NodeTypeInvalid || len(ginkgo.PreviewSpecs("").SpecReports) > 0 {
		return reports.Conformance{}, errInGinkgo
	}
	if err := r.start(ctx, server); err != nil {
		return reports.Conformance{}, err
	}

	globals.Reset()
	defer globals.Reset()
	// Ginkgo takes one spec at a time, so they run ahead of it and it collects each in its turn.
	ahead, stop := context.WithCancel(ctx)
	var runner sync.WaitGroup
	runner.Go(func() { r.runAll(ahead) })
	ginkgo.Describe("conformance", ginkgo.Ordered, ginkgo.ContinueOnFailure, func() {
		r.declare(func(i int) { r.tell(r.await(i)) })
	})
	settings := types.NewDefaultSuiteConfig()
	settings.Timeout = 0
	ginkgo.RunSpecs(bystander{}, "respgauge", settings, types.NewDefaultReporterConfig())
	stop()
	runner.Wait()

	result, err := r.finish()
	if len(result.Specs) < len(r.chosen) && result.Stopped == "" {
		// Ginkgo catches SIGINT and SIGTERM itself, so ctx may not have ended.
		result.Stopped = "interrupted"
		err = errors.Join(err, cmp.Or(ctx.Err(), context.Canceled))
	}
	return result, err
}

// isolateGinkgo silences Ginkgo, and hides the flags of `go test` from it: it
// would exit on -count and -parallel, which do no harm after a reset.
func isolateGinkgo() (restore func()) {
	output, flags := formatter.ColorableStdOut, *flag.CommandLine
	formatter.ColorableStdOut = io.Discard
	*flag.CommandLine = flag.FlagSet{}
	return func() {
		formatter.ColorableStdOut = output
		*flag.CommandLine = flags
	}
}

// bystander stands in for testing.T, since the verdicts are in the result.
type bystander struct{}

func (bystander) Fail() {}
