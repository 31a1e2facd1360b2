package config

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/redisconf"
)

// writeFiles takes names and texts in turn, and returns their directory.
func writeFiles(t testing.TB, files ...string) string {
	dir := t.TempDir()
	for i := 0; i < len(files); i += 2 {
		if err := os.WriteFile(filepath.Join(dir, files[i]), []byte(files[i+1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func readIn(dir string, args ...string) (*Config, error) {
	c := New()
	return c, errors.Join(c.Set("dir", dir), c.ReadArgs(args, nil))
}

func mustRead(t *testing.T, dir string, args ...string) *Config {
	t.Helper()
	c, err := readIn(dir, args...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func expectValues(t *testing.T, c *Config, want map[string]string) {
	t.Helper()
	for name, value := range want {
		if got, _ := c.Lookup(name); got != value {
			t.Errorf("%s is %q, want %q", name, got, value)
		}
	}
}

const sample = `# A comment's quote needs no end
   MaxMemory	2GB

requirepass "two words\x21"
masterauth '#1'
appendonly YES
save 900 1
save 60 1000
slaveof 127.0.0.1 6000
client-output-buffer-limit pubsub 1k 1kb 5
include *.inc
`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"plain":        sample,
		"Windows":      "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n"),
		"CR":           strings.ReplaceAll(sample, "\n", "\r"),
		"no last line": strings.TrimSpace(sample),
	} {
		t.Run(name, func(t *testing.T) {
			dir := writeFiles(t, "redis.conf", text, "a.inc", "port 1\nhz 20", "b.inc", "port 2")
			expectValues(t, mustRead(t, dir, "redis.conf", "--hz", "30"), map[string]string{
				"maxmemory": "2147483648", "requirepass": "two words!", "masterauth": "#1", "appendonly": "yes",
				"save": "900 1 60 1000", "replicaof": "127.0.0.1 6000", "port": "2", "hz": "30",
				"client-output-buffer-limit": "normal 0 0 0 slave 268435456 67108864 60 pubsub 1000 1024 5",
			})
		})
	}
}

func TestArguments(t *testing.T) {
	c := mustRead(t, t.TempDir(), "--save", "--requirepass", "--odd", "--port 7", "--bind", "::1", "-127.0.0.2")
	expectValues(t, c, map[string]string{"save": "", "requirepass": "--odd", "port": "7", "bind": "::1 -127.0.0.2"})
}

func TestABareSaveLineRemovesOnlyTheDefaultPoints(t *testing.T) {
	for text, want := range map[string]string{"save": "", "save 1 1\nsave": "1 1", "save 1 1\nsave ''": "", "save\nsave 2 2": "2 2"} {
		expectValues(t, mustRead(t, writeFiles(t, "redis.conf", text), "redis.conf"), map[string]string{"save": want})
	}
}

func TestValuesAreSpelledAsRedisSpellsThem(t *testing.T) {
	c := mustRead(t, t.TempDir(), "--tls-auth-clients-user", "cn", "--cluster-slot-stats-enabled", "net", "no", "CPU",
		"--notify-keyspace-events", "VKoag", "--bio_cpulist", "1", "--io-threads-do-reads", "yes")
	expectValues(t, c, map[string]string{
		"tls-auth-clients-user": "CN", "cluster-slot-stats-enabled": "cpu net", "notify-keyspace-events": "gaoKV", "bio-cpulist": "1",
	})
}

func TestErrorsNameThePlaceAndNoPassword(t *testing.T) {
	for text, want := range map[string]string{
		"\nprot 1":                 "redis.conf:2: prot: no such directive",
		"port 6379 # usual":        "a comment needs a line of its own",
		"maxmemory 1.5gb":          "maxmemory: argument must be a memory value",
		"requirepass \"sesame":     "redis.conf:1: unbalanced quotes",
		"requirepass open sesame":  "requirepass: wrong number of arguments",
		"requirepass=sesame":       "requirepass: no such directive",
		"include redis.conf":       "includes itself",
		"include absent.conf":      "absent.conf: no such file",
		"\xff\xfep\x00o\x00r\x00t": "UTF-16",
	} {
		_, err := readIn(writeFiles(t, "redis.conf", text), "redis.conf")
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "sesame") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestSafetyDirectivesAreNeverIgnored(t *testing.T) {
	c := mustRead(t, t.TempDir(), "--io-threads", "4", "--syslog-enabled", "yes")
	if err := c.CheckHonoured(); err == nil || !strings.HasPrefix(err.Error(), "syslog-enabled:") {
		t.Errorf("got %v", err)
	}
	c = mustRead(t, t.TempDir(), "--io-threads", "4", "--appendonly", "yes")
	if err := c.CheckHonoured(); err != nil {
		t.Error(err)
	}
	if c.Update([]Setting{{"tls-ciphers", "HIGH"}}, true) == nil {
		t.Error("CONFIG SET took a directive that nothing honours")
	}
}

func TestUpdateChangesAllOrNothing(t *testing.T) {
	c := New()
	var hz int64
	c.Follow(func() { hz = c.Hz }, "hz")
	c.OnChange(func() error {
		if c.Port == 1 {
			return errors.New("taken")
		}
		return nil
	}, "port")
	for _, port := range []string{"1", "x"} {
		if err := c.Update([]Setting{{"hz", "99"}, {"port", port}}, false); err == nil || hz != 10 || c.Hz != 10 {
			t.Errorf("port %s: got %v and hz %d", port, err, hz)
		}
		expectValues(t, c, map[string]string{"hz": "10", "port": "6379"})
	}
}

func TestRewriteKeepsCommentsAndOverrulesIncludes(t *testing.T) {
	dir := writeFiles(t, "redis.conf", "# mine\nhz 20\ninclude more\ntimeout 1\ntimeout 2\n", "more", "hz 30\nsave 1 1")
	c := mustRead(t, dir, "redis.conf")
	want := map[string]string{"hz": "10", "save": "2 2", "requirepass": "a \"b\"\nport 1", "timeout": "2"}
	err := c.Update([]Setting{{"hz", "10"}, {"save", "2 2"}, {"requirepass", want["requirepass"]}}, false)
	var texts []string
	for range 2 {
		err = errors.Join(err, c.Rewrite())
		text, _ := os.ReadFile(c.File)
		texts = append(texts, string(text))
	}
	if err != nil || texts[0] != texts[1] || !strings.HasPrefix(texts[0], "# mine\ninclude more\ntimeout 2\n#") {
		t.Fatalf("got %q, %v", texts, err)
	}
	expectValues(t, mustRead(t, dir, "redis.conf"), want)
}

// FuzzRead checks that whatever is accepted is the same after a rewrite.
func FuzzRead(f *testing.F) {
	f.Add(strings.ReplaceAll(sample, "include", "#"))
	f.Add("bind \"\"\nsave \"\"\nnotify-keyspace-events KEA\nuser a on\nshutdown-on-sigint now save")
	f.Add(`bind "" ::1`)
	f.Fuzz(func(t *testing.T, text string) {
		first, second := New(), New()
		read := func(into *Config, text string) error {
			// The reader must open no file that the input names.
			nowhere := func(string) string { return "" }
			return (&redisconf.Reader{Set: (&reader{config: into}).set, Path: nowhere}).Read("fuzz", strings.NewReader(text))
		}
		if read(first, text) != nil {
			return
		}
		rewritten := strings.Join(first.rewritten(redisconf.SplitLines(text)), "\n")
		if err := read(second, rewritten); err != nil {
			t.Fatal(err)
		}
		for d := range maps.Values(byName) {
			if first.value(d) != second.value(d) || len(first.lines[d]) != len(second.lines[d]) {
				t.Errorf("%s was %q and is %q", d.name, first.value(d), second.value(d))
			}
		}
	})
}

func TestEveryFieldHasADirective(t *testing.T) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[Values]()) {
		isBound := slices.ContainsFunc(directives, func(d *directive) bool { return slices.Equal(fields[d], field.Index) })
		// The server's options give the seeds.
		if !isBound && !field.Anonymous && field.Name != "Seeds" {
			t.Errorf("no directive is named as %s is", field.Name)
		}
	}
}

func TestValuesHaveTheirTypes(t *testing.T) {
	c := mustRead(t, t.TempDir(), "--save", "9", "1", "--client-output-buffer-limit", "pubsub 1k 2 3", "--maxmemory-clients", "10%", "--user", "a", "on")
	got := fmt.Sprint(c.Save, c.ClientOutputBufferLimit.PubSub, c.MaxMemoryClients.Of(500), c.User, c.ReplTimeout.Duration(), c.ListMaxListpackSize)
	if want := "[{9 1}] {1000 2 3} 50 [[a on]] 1m0s -2"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
