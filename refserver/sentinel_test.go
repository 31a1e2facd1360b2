package refserver

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const candidate = "1111111111111111111111111111111111111111"

// sentinelIn starts a sentinel on a file with this text, or on the one that is there.
func sentinelIn(t *testing.T, dir, text string) (*Server, *session) {
	t.Helper()
	if text != "" {
		check(t, os.WriteFile(filepath.Join(dir, "sentinel.conf"), []byte(text), 0o600))
	}
	s, c := startIn(t, dir, "sentinel.conf", "--sentinel")
	c.must("SENTINEL DEBUG ping-period 20 info-period 50 ask-period 50 publish-period 50 script-retry-delay 1 tilt-trigger 60000")
	return s, c
}

func TestSentinelReadsItsFileAsPeopleWriteIt(t *testing.T) {
	primary := hostAndPort(Test(t).Addr())
	clean := "sentinel monitor main " + primary + " 2\nsentinel down-after-milliseconds main 5000\n"
	for name, text := range map[string]string{
		"clean":     clean,
		"windows":   "\ufeff# Ours\r\n\r\n" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"reordered": "  SENTINEL Down-After-Milliseconds 'main' 5000\n\tSentinel MONITOR \"main\" " + primary + " 2",
		"by name":   strings.Replace(clean, "127.0.0.1", "localhost", 1) + "sentinel resolve-hostnames YES\n",
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			for _, text := range []string{text, ""} {
				s, c := sentinelIn(t, dir, text)
				got := c.must("SENTINEL MASTER main")
				if got.Field("ip").Text+" "+got.Field("port").Text != primary || got.Field("down-after-milliseconds").Text != "5000" {
					t.Errorf("got %v", got)
				}
				s.Kill()
			}
		})
	}
}

func TestSentinelNamesWhatIsWrongWithItsFile(t *testing.T) {
	monitor := "sentinel monitor main " + hostAndPort(Test(t).Addr()) + " 2\n"
	for text, want := range map[string]string{
		"sentinel monitor main 127.0.0.1 2":                 "sentinel monitor: it takes NAME HOST PORT QUORUM",
		"sentinel monitor main localhost 1 2":               "resolve-hostnames yes",
		"sentinel monitor main 127.0.0.1 1 0":               "the quorum: it takes a whole number from 1",
		monitor + monitor:                                   "main is monitored twice",
		monitor + "sentinel auth-pass sesame main":          "no `sentinel monitor` line",
		monitor + "sentinel failover-timeout main 5 # five": "a comment needs a line of its own",
		monitor + "sentinel down-after main 5":              "sentinel down-after: no such directive",
		monitor + "sentinel notification-script main gone":  "no such file",
		monitor + "appendonly yes":                          "a sentinel holds no data",
	} {
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, "s.conf"), []byte(text), 0o600))
		_, err := Start(Options{Dir: dir, Args: []string{"s.conf", "--sentinel"}})
		if expectError(t, err, want); strings.Contains(err.Error(), "sesame") {
			t.Errorf("the error shows a password: %v", err)
		}
	}
	_, err := Start(Options{Args: []string{"--sentinel"}})
	expectError(t, err, "needs a configuration file")
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "s.conf"), []byte(monitor), 0o600))
	_, err = Start(Options{Dir: dir, Args: []string{"s.conf"}})
	expectError(t, err, "respgauge sentinel")
}

func TestSentinelCastsNoVoteThatItCannotSave(t *testing.T) {
	primary, dir := hostAndPort(Test(t).Addr()), filepath.Join(t.TempDir(), "state")
	check(t, os.Mkdir(dir, 0o700))
	_, c := sentinelIn(t, dir, "sentinel monitor main "+primary+" 2")
	ask := "SENTINEL IS-MASTER-DOWN-BY-ADDR " + primary + " 7 " + candidate

	check(t, os.Rename(dir, dir+".away"))
	if vote := c.must(ask); vote.Items[1].Text != "*" || vote.Items[2].Int != 0 {
		t.Errorf("without a disk it voted %v", vote)
	}
	check(t, os.Rename(dir+".away", dir))
	vote := c.must(ask)
	saved, err := os.ReadFile(filepath.Join(dir, "sentinel.conf"))
	check(t, err)
	if vote.Items[1].Text != candidate || !strings.Contains(string(saved), "sentinel leader-epoch main 7\n") {
		t.Errorf("it voted %v, and saved\n%s", vote, saved)
	}
}

// The primary needs a password, calls CONFIG something else, and is named in a
// file that the sentinel cannot rewrite.
func TestSentinelFailsOverAndRunsTheScripts(t *testing.T) {
	locked := []string{"--requirepass", "sesame", "--masterauth", "sesame", "--rename-command", "config", "settings", "--repl-diskless-sync-delay", "0"}
	primary := Test(t, locked...)
	replica := Test(t, slices.Concat(locked, []string{"--replicaof"}, strings.Fields(hostAndPort(primary.Addr())))...)
	dir := t.TempDir()
	for name, text := range map[string]string{
		"base.conf": "sentinel monitor main " + hostAndPort(primary.Addr()) + " 1\n",
		// It asks to be run again the first time.
		"moved.sh":  "#!/bin/sh\n[ -e tried ] || { : > tried; exit 1; }\necho \"$@\" >> heard\n",
		"notify.sh": "#!/bin/sh\necho \"$1\" >> heard\n",
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o700))
	}
	s, c := sentinelIn(t, dir, `include base.conf
		sentinel auth-pass main sesame
		sentinel rename-command main CONFIG settings
		sentinel notification-script main notify.sh
		sentinel client-reconfig-script main moved.sh`)
	eventually(t, "the replica in sync", func() bool {
		replicas := c.must("SENTINEL REPLICAS main").Items
		return len(replicas) == 1 && replicas[0].Field("master-link-status").Text == "ok"
	})

	primary.Kill()
	c.must("SENTINEL DEBUG ping-period 200")
	c.must("SENTINEL SET main down-after-milliseconds 400 failover-timeout 2000")
	eventually(t, "both scripts run", func() bool {
		heard, _ := os.ReadFile(filepath.Join(dir, "heard"))
		return strings.Contains(string(heard), "+switch-master\n") &&
			strings.Contains(string(heard), "main leader start "+hostAndPort(primary.Addr())+" "+hostAndPort(replica.Addr())+"\n")
	})
	promoted := connect(t, replica.Addr())
	promoted.must("AUTH sesame")
	promoted.must("SET k v")

	s.Kill()
	_, c = sentinelIn(t, dir, "")
	if got := strings.Join(c.must("SENTINEL GET-MASTER-ADDR-BY-NAME main").Texts(), " "); got != hostAndPort(replica.Addr()) {
		t.Errorf("after a restart the primary is %s, want %s", got, hostAndPort(replica.Addr()))
	}
}

func TestSentinelGivesNoOpinionAfterAStall(t *testing.T) {
	primary := Test(t)
	_, c := sentinelIn(t, t.TempDir(), "sentinel monitor main "+hostAndPort(primary.Addr())+" 2\nsentinel down-after-milliseconds main 50")
	saysDown := func() bool {
		return c.must("SENTINEL IS-MASTER-DOWN-BY-ADDR " + hostAndPort(primary.Addr()) + " 0 *").Items[0].Int == 1
	}
	primary.Kill()
	eventually(t, "the primary down", saysDown)
	c.must("SENTINEL DEBUG tilt-trigger 1")
	eventually(t, "the opinion withheld", func() bool { return !saysDown() })
	c.must("SENTINEL DEBUG tilt-trigger 60000 tilt-period 1")
	eventually(t, "the opinion given again", saysDown)
}

func TestSentinelUsersMayBeLimitedToSubcommands(t *testing.T) {
	_, c := sentinelIn(t, t.TempDir(), "user app on >sesame +sentinel|masters")
	c.must("AUTH app sesame")
	c.must("SENTINEL MASTERS")
	_, err := c.Must("SENTINEL", "RESET", "*")
	expectError(t, err, "NOPERM")
}
