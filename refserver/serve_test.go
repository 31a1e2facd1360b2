package refserver

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

const daemonArgs = "REFSERVER_TEST_DAEMON_ARGS"

// TestMain lets the test binary be the daemon that TestDaemonize starts.
func TestMain(m *testing.M) {
	if os.Getenv(daemonMark) == "" {
		m.Run()
	} else if Serve(Process{Args: strings.Split(os.Getenv(daemonArgs), "\n")}) != nil {
		os.Exit(1)
	}
}

func TestDaemonize(t *testing.T) {
	port := freePort(t)
	args := []string{"--daemonize", "yes", "--dir", t.TempDir(), "--bind", "127.0.0.1", "--port", port}
	t.Setenv(daemonArgs, strings.Join(args, "\n"))
	check(t, Serve(Process{Args: args}))
	c := connect(t, "127.0.0.1:"+port)
	defer c.rest()
	defer c.write("SHUTDOWN NOSAVE\r\n")
	if pid := c.info("process_id"); pid == strconv.Itoa(os.Getpid()) {
		t.Error("the server runs in this process")
	}
	expectError(t, Serve(Process{Args: args}), "address already in use")
}

func TestServeSavesOnASignal(t *testing.T) {
	dir, port := t.TempDir(), freePort(t)
	pidFile := filepath.Join(dir, "pid")
	signals, ended := make(chan os.Signal, 1), make(chan error)
	go func() {
		ended <- Serve(Process{
			Args:    []string{"-", "--dir", dir, "--bind", "127.0.0.1", "--port", port},
			Stdin:   strings.NewReader("pidfile pid\n"),
			Signals: signals,
		})
	}()
	eventually(t, "the pidfile", func() bool {
		text, _ := os.ReadFile(pidFile)
		return string(text) == strconv.Itoa(os.Getpid())+"\n"
	})
	connect(t, "127.0.0.1:"+port).given("SET k v")
	signals <- syscall.SIGTERM
	check(t, <-ended)
	if _, err := os.Stat(pidFile); !os.IsNotExist(err) {
		t.Errorf("the pidfile remains: %v", err)
	}
	_, c := startIn(t, dir)
	c.expect("GET k", "$1\r\nv")
}
