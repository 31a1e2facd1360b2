package target

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
)

func TestAddressForms(t *testing.T) {
	for arg, want := range map[string]struct {
		name, user, password string
		db                   int
		tls                  bool
	}{
		"cache:6380":                      {name: "redis://cache:6380"},
		"cache":                           {name: "redis://cache:6379"},
		"[::1]:7000":                      {name: "redis://[::1]:7000"},
		"REDIS://ann:p%40ss@cache:1/3":    {name: "redis://ann@cache:1/3", user: "ann", password: "p@ss", db: 3},
		"redis://:p@ss@cache":             {name: "redis://cache:6379", password: "p@ss"},
		"redis://secret@cache":            {name: "redis://cache:6379", password: "secret"},
		"rediss://cache:1":                {name: "rediss://cache:1", tls: true},
		"valkey://cache:1":                {name: "valkey://cache:1"},
		"valkeys://cache:1":               {name: "valkeys://cache:1", tls: true},
		"unix://:secret@/run/r.sock?db=2": {name: "unix:///run/r.sock?db=2", password: "secret", db: 2},
	} {
		got, err := parse(arg, Options{})
		e := got.endpoint
		if err != nil || got.name != want.name || e.user != want.user || e.password != want.password || e.db != want.db || (e.tls != nil) != want.tls {
			t.Errorf("%s: got %+v, %v", arg, got, err)
		}
	}
}

var mangled = []string{
	"redis://:hunter2/x@cache", "redis://ann:12/hunter2@cache", "redis://:hunter2#@cache", "redis://:hunter2?@cache",
	"redis://:hunter2%zz@cache", "redis://:hunter2@cache:port", "redis://:hunter2@cache/db", "http://:hunter2@cache",
	"redis://cache?password=hunter2", "launch:server --requirepass 'hunter2", "redis://:hunter2@", "6379", "", "launch:",
}

func TestAMalformedTargetIsRefusedWithoutItsPassword(t *testing.T) {
	for _, arg := range mangled {
		_, err := parse(arg, Options{})
		if err == nil || strings.Contains(err.Error()+WithoutPassword(arg, ""), "hunter2") {
			t.Errorf("%s: got %v, shown as %s", arg, err, WithoutPassword(arg, ""))
		}
	}
}

func TestALaunchedServersNameHasNoPassword(t *testing.T) {
	for _, options := range []string{
		"--requirepass hunter2", "--requirepass=hunter2", "--masterauth hunter2", "--user ann on >hunter2", `--user "ann on >hunter2"`,
		"'--requirepass hunter2'", `-c 'exec server --requirepass "hunter2 and more"'`, "hunter2-of-the-login",
		"'ARGS=--requirepass hunter2'", "-c 'start hunter2-of-the-login'", "--requirepass h1 --masterauth h1-hunter2",
	} {
		got, err := parse("launch:server "+options+" --port {port}", Options{Password: "hunter2-of-the-login"})
		if err != nil || strings.Contains(got.name, "hunter2") || !strings.HasSuffix(got.name, "--port {port}") {
			t.Errorf("%s: named %s, %v", options, got.name, err)
		}
	}
}

func TestAPasswordIsHiddenAsAServerEscapesIt(t *testing.T) {
	if got := redact(`bad line: "hun\"ter2"`, []string{`hun"ter2`}); got != `bad line: "***"` {
		t.Errorf("got %s", got)
	}
}

// amongFiles moves the test to a directory with these files.
func amongFiles(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWhatIsUndoneOfAConfiguration(t *testing.T) {
	amongFiles(t, map[string]string{
		"packaged":      "# As it comes\r\n  Daemonize \"YES\"\r\n",
		"site.conf":     "include site.conf\ninclude pack*\n",
		"moved.conf":    "dir etc\ninclude local\n",
		"etc/local":     "daemonize yes\n",
		"mild.conf":     "# daemonize yes\ndaemonize no\npidfile here.pid\n",
		"server.rb":     "include Comparable\n",
		"absolute.conf": "pidfile /run/r.pid\nunixsocket /run/r.sock\ncluster-config-file /var/nodes\nlogfile /var/r.log\n",
	})
	const own = " --port {port} --dir {dir}"
	for line, want := range map[string]string{
		"server packaged":                            "--daemonize no",
		"server site.conf":                           "--daemonize no",
		"server moved.conf":                          "--daemonize no",
		"server --daemonize yes":                     "--daemonize no",
		"server mild.conf" + own:                     "",
		"ruby server.rb":                             "",
		"server absolute.conf":                       "",
		"server absolute.conf --pidfile /mine" + own: `--unixsocket /own/server.sock --cluster-config-file nodes.conf --logfile ""`,
	} {
		if got := resp.Join(Command(strings.Fields(line)).overrides("/own", nil)...); got != want {
			t.Errorf("%s: got %s", line, got)
		}
	}
}

func TestAPasswordInAConfigurationFileIsASecret(t *testing.T) {
	amongFiles(t, map[string]string{"my.conf": "requirepass hunter2 surplus\n"})
	if got := (Command{"server", "my.conf"}).secrets(); !slices.Equal(got, []string{"hunter2"}) {
		t.Errorf("got %q", got)
	}
}

func FuzzConfigured(f *testing.F) {
	f.Add("dir .\r\ninclude *\nDIR \"a b\"\n")
	f.Fuzz(func(t *testing.T, text string) {
		if strings.ContainsAny(text, `/\`) || strings.Contains(text, "..") {
			t.Skip("an include could leave the test's directory")
		}
		amongFiles(t, map[string]string{"my.conf": text + "\ndaemonize yes\n"})
		if got := (Command{"server", "my.conf"}).overrides("/own", nil); !slices.Contains(got, "--daemonize") {
			t.Errorf("the last line was lost: %q", got)
		}
	})
}

func TestWhichLaunchedServersAreIsolated(t *testing.T) {
	amongFiles(t, map[string]string{"my.cfg": "dir /var/lib/redis\n", "server.py": "import os\n"})
	for line, want := range map[string]bool{
		"python server.py {port} {dir}":                    true,
		"server my.cfg --port {port} --dir {dir}":          true,
		"server my.cfg --port {port}":                      false,
		"server my.conf --port {port} --logfile {dir}/log": false,
		"server my.conf --port {port} --log-dir {dir}":     false,
		"server --port {port} --dir {dir}":                 true,
		"server --port={port} --dir={dir}/data":            true,
		"server --port {port}":                             true,
		"server my.conf --port {port} --dir {dir}":         true,
		"server my.conf --port {port}":                     false,
		"server --port 7000 --dir {dir}":                   false,
		"server --port {port} --dir /var/lib/redis":        false,
		"server --port {port} --dir {dir} --data-dir=old":  false,
	} {
		if got := Command(strings.Fields(line)).isolated(); got != want {
			t.Errorf("%s: isolated is %v", line, got)
		}
	}
}

func TestProfileDetection(t *testing.T) {
	for want, infos := range map[string][]Info{
		"redis-6.2":           {{"redis_version": "6.2.6"}},
		"redis-6.2 redis-7.2": {{"redis_version": "7.0.12"}},
		"redis-7.2":           {{"redis_version": "7.2.11"}, {"redis_version": "4.0.0"}, {"redis_version": "?"}, {}},
		"redis-7.4 redis-8.8": {{"redis_version": "8.6.2"}},
		"redis-8.8":           {{"redis_version": "8.8.0"}, {"redis_version": "8.10.0"}},
		"valkey-9.1":          {{"redis_version": "7.2.4", "valkey_version": "9.1.0"}},
	} {
		for _, info := range infos {
			got := identityOf(info).Profiles
			if !slices.EqualFunc(got, strings.Fields(want), func(p catalog.Profile, name string) bool { return string(p) == name }) {
				t.Errorf("%v: got %v, want %s", info, got, want)
			}
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, arg := range mangled {
		f.Add(arg)
	}
	f.Fuzz(func(t *testing.T, arg string) {
		_ = WithoutPassword(arg, "")
		if got, err := parse(arg, Options{}); err == nil && got.name == "" {
			t.Fatal("a target without a name")
		}
	})
}
