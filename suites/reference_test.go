package suites_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/refserver"
	"github.com/respgauge/respgauge/refserver/modulehost"
	"github.com/respgauge/respgauge/suites"
)

// inProcess launches the reference server inside the test, where -race and -cover see it.
type inProcess struct{}

func (inProcess) Launch(port int, dir string, directives []string) (suites.Process, error) {
	args := []string{"--port", strconv.Itoa(port), "--save", "", "--enable-debug-command", "local"}
	if len(directives) > 0 && !strings.HasPrefix(directives[0], "--") {
		args, directives = append([]string{directives[0]}, args...), directives[1:]
	}
	server, err := refserver.Start(refserver.Options{Args: append(args, directives...), Dir: dir, Modules: modulehost.New})
	return embedded{server}, err
}

type embedded struct{ *refserver.Server }

func (e embedded) Stop() { _ = e.Close() } // one that fails to stop is killed

func TestReferenceServer(t *testing.T) {
	t.Parallel() // It runs while the recordings wait for the clock.
	expectConformance(t, suites.Config{Launcher: inProcess{}})
}
