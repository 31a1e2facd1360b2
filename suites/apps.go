package suites

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites/internal/apps"
	"github.com/respgauge/respgauge/suites/internal/spec"
)

// Application is what an application asks of a server, as its real traffic shows.
// It comes from [App] or [ReadMonitor].
type Application struct {
	profile *apps.Profile
}

// AppNames returns the names that [App] takes.
func AppNames() []string {
	return lo.Map(apps.Builtin(), func(profile *apps.Profile, _ int) string { return profile.Name })
}

// App returns a built-in application, such as "sidekiq". Letter case does not matter.
func App(name string) (Application, error) {
	i := slices.Index(AppNames(), strings.ToLower(strings.TrimSpace(name)))
	if i < 0 {
		return Application{}, fmt.Errorf("there is no profile of %q: choose from %s, or give its MONITOR log with --uses",
			name, strings.Join(AppNames(), ", "))
	}
	return Application{apps.Builtin()[i]}, nil
}

// ReadMonitor returns the application whose traffic is in a log of MONITOR. It keeps no key or value.
func ReadMonitor(name string, log io.Reader) (Application, error) {
	profile, err := apps.ReadMonitor(log)
	if err != nil {
		return Application{}, fmt.Errorf("%s: %w", name, err)
	}
	profile.Name = name
	return Application{profile}, nil
}

// examination returns nil if the run has nothing to say on applications. A full run answers for the built-in ones.
func (o Options) examination() (*apps.Examination, error) {
	switch {
	case len(o.Applications) == 0 && o.Select.isWhole():
		return apps.Examine(apps.Builtin()...), nil
	case len(o.Applications) == 0:
		return nil, nil
	case o.KnownFailures != "" || o.Strict:
		return nil, errors.New("--known-failures and --strict do not change whether an application runs: leave them out with --app and --uses")
	case o.Select.Specs != "":
		return nil, errors.New("--specs runs those specs and no others: leave it out with --app and --uses")
	case slices.Contains(o.Applications, Application{}):
		return nil, errors.New("an Application must come from App or ReadMonitor")
	}
	return apps.Examine(lo.Map(o.Applications, func(a Application, _ int) *apps.Profile { return a.profile })...), nil
}

// watchForApplications narrows the chosen specs if applications were asked for, and has the rest observed.
func (r *run) watchForApplications() (err error) {
	if r.applications, err = r.options.examination(); r.applications == nil {
		return err
	}
	if len(r.options.Applications) > 0 {
		r.chosen = lo.Filter(r.chosen, func(one spec.Spec, _ int) bool { return r.applications.Concerns(one) })
	}
	if len(r.chosen) == 0 {
		return errors.New("no spec of the selection concerns the application")
	}
	r.chosen = spec.Mapped(r.chosen, r.applications.Watch)
	return nil
}

// answerForApplications gives no answer after a run that ended early or in which nothing passed.
func (r *run) answerForApplications() {
	r.result.ForApplications = len(r.options.Applications) > 0
	if r.applications != nil && len(r.result.Specs) == len(r.chosen) && r.result.Stopped == "" && r.result.Counts()[reports.Pass] > 0 {
		r.result.Applications = r.applications.Answer(r.watched, r.session)
	}
	if r.watched.Err() != nil {
		r.result.Applications = nil
	}
}
