// Package realapps runs the real applications that `make test-apps` installs. Each has
// a driver, which enqueues, works, retries, schedules, reads results and shuts down.
package realapps

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/respgauge/respgauge/internal/realservers"
)

// Names lists the applications.
var Names = []string{"bullmq", "celery", "huey", "rq", "sidekiq"}

// timeLimit leaves a driver time to give up by itself, which it does after 40 s without progress.
const timeLimit = 3 * time.Minute

var versionLine = regexp.MustCompile(`(?m)^version (\S+)$`)

// Failure says that a driver ran, and that the application did not work.
type Failure struct {
	// Output is the end of what it printed.
	Output string
}

func (f *Failure) Error() string { return "the application failed:\n" + f.Output }

// Run drives an application on the empty server at a port of 127.0.0.1, and returns its version.
func Run(ctx context.Context, name string, port int) (version string, err error) {
	dir, err := os.MkdirTemp("", "respgauge-"+name)
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()

	words, environment := command(name)
	driver := exec.CommandContext(ctx, words[0], words[1:]...)
	driver.Dir, driver.Env = dir, append(append(os.Environ(), environment...), "PORT="+strconv.Itoa(port))
	// A driver that fails can leave workers behind, which hold its output open.
	driver.SysProcAttr, driver.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	output, err := driver.CombinedOutput()
	if driver.Process != nil {
		_ = syscall.Kill(-driver.Process.Pid, syscall.SIGKILL) // Usually none is left.
	}
	told := versionLine.FindSubmatch(output)
	switch {
	case told == nil:
		return "", fmt.Errorf("%s did not start (run `make test-apps`): %w\n%s", name, err, output)
	case !driver.ProcessState.Success():
		return string(told[1]), &Failure{string(output[max(0, len(output)-600):])}
	default:
		return string(told[1]), nil
	}
}

func command(name string) (words, environment []string) {
	installed := filepath.Join(realservers.Root(), ".cache", "apps")
	driver := filepath.Join(realservers.Root(), "suites", "internal", "apps", "realapps", "drivers", name+"_driver")
	switch name {
	case "sidekiq":
		return rubyCommand(filepath.Join(installed, "ruby", "usr"), driver+".rb")
	case "bullmq":
		return []string{"node", driver + ".js"}, []string{"NODE_PATH=" + filepath.Join(installed, "node", "node_modules")}
	default:
		python := filepath.Join(installed, "python", "bin", "python")
		return []string{python, driver + ".py"}, []string{"PYTHONPATH=" + filepath.Dir(driver), "PYTHONDONTWRITEBYTECODE=1"}
	}
}

// rubyCommand puts unpacked Debian packages before the machine's own, of which Ruby itself may be one.
func rubyCommand(usr, driver string) (words, environment []string) {
	paths := func(patterns ...string) string {
		var found []string
		for _, pattern := range patterns {
			matches, _ := filepath.Glob(filepath.Join(usr, pattern)) // The patterns are well formed.
			found = append(found, matches...)
		}
		return strings.Join(found, ":")
	}
	return []string{"env", "ruby", driver}, []string{
		"PATH=" + filepath.Join(usr, "bin") + ":" + os.Getenv("PATH"),
		"LD_LIBRARY_PATH=" + paths("lib/*-linux-gnu"),
		"RUBYLIB=" + paths("lib/ruby/vendor_ruby", "lib/ruby/[0-9]*", "lib/*-linux-gnu/ruby/[0-9]*"),
		"GEM_PATH=" + paths("share/rubygems-integration/all") + ":",
	}
}
