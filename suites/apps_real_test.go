//go:build apps

package suites_test

import (
	"errors"
	"testing"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/launch"
	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
	"github.com/respgauge/respgauge/suites/internal/apps/realapps"
)

func TestRealApplications(t *testing.T) {
	for _, name := range realapps.Names {
		for _, peer := range []string{"redis-8.8", "redis-6.2", "kvrocks", "miniredis", "ref"} {
			t.Run(name+"/"+peer, func(t *testing.T) {
				launcher := launcherOf(t, peer)
				application, err := suites.App(name)
				if err != nil {
					t.Fatal(err)
				}
				options := suites.Options{Applications: []suites.Application{application}}
				answer := mustRun(t, suites.Config{Launcher: launcher, Options: options}).Applications[0]
				failure := drive(t, name, launcher)
				t.Logf("--app says %s %q; it runs: %t", answer.Answer,
					lo.Map(answer.Obstacles, func(o reports.Obstacle, _ int) string { return o.Reason }), failure == nil)
				if (answer.Answer == reports.Yes) != (failure == nil) {
					t.Errorf("they disagree: %+v\n%v", answer, failure)
				}
			})
		}
	}
}

func launcherOf(t *testing.T, peer string) launch.Launcher {
	t.Helper()
	if peer == "ref" {
		return inProcess{}
	}
	command, err := realservers.Command(peer)
	if err != nil {
		t.Fatal(err)
	}
	return command
}

// drive returns nil if the application works.
func drive(t *testing.T, name string, launcher launch.Launcher) (failure *realapps.Failure) {
	t.Helper()
	server, err := launch.Start(t.Context(), launcher)
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	if _, err := realapps.Run(t.Context(), name, server.Port); err != nil && !errors.As(err, &failure) {
		t.Fatal(err)
	}
	return failure
}
