package member

import (
	"strings"
	"testing"
)

var ids = strings.NewReplacer("<a>", strings.Repeat("a", 40), "<b>", strings.Repeat("b", 40), "<c>", strings.Repeat("c", 40))

var sampleConf = ids.Replace(`<c> ::1:7003@17003,,tls-port=0,shard-id=<a> slave,fail <a> 0 0 1 disconnected
<a> 127.0.0.1:7001@17001,h1.example,tls-port=8001,nodename=nn,shard-id=<a> myself,master - 0 0 1 connected 0-5460 16383 [5->-<b>] [6000-<-<b>]
<b> :0@0,,tls-port=0,shard-id=<b> master,noaddr - 0 0 2 disconnected 5461-10922
vars currentEpoch 3 lastVoteEpoch 2
`)

func rewrite(conf string) (string, error) {
	v := newView()
	err := v.parse(conf, false)
	return v.conf(false), err
}

func TestNodesConfIsReadHoweverItWasSaved(t *testing.T) {
	for name, conf := range map[string]string{
		"as written":  sampleConf,
		"CRLF":        strings.ReplaceAll(sampleConf, "\n", "\r\n"),
		"BOM":         "\ufeff" + sampleConf,
		"blank lines": strings.ReplaceAll(sampleConf, "\n", " \n\n"),
		"no last end": strings.TrimSpace(sampleConf),
		"upper case":  strings.NewReplacer("master", "MASTER", "vars", "VARS").Replace(sampleConf),
		"more fields": strings.ReplaceAll(sampleConf, ",shard-id", ",client-ipv4=,shard-id"),
		"after TLS":   strings.Replace(sampleConf, "7001@17001,h1.example,tls-port=8001", "8001@17001,h1.example,tcp-port=7001", 1),
	} {
		if got, err := rewrite(conf); err != nil || got != sampleConf {
			t.Errorf("%s: got %v and\n%s", name, err, got)
		}
	}
}

func TestADamagedNodesConfIsRefusedByLine(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"myself,", "", "no line has the flag myself"},
		{"noaddr", "myself", "line 3: an earlier line has the flag myself"},
		{"noaddr", "happy", `line 3: "happy" is not a flag`},
		{"7003@", "70030@", `"70030" is not a port`},
		{"5461-", "5460-", "line 3: slots \"5460-10922\": slot 5460 already belongs to"},
		{"16383", "16384", "not a slot from 0 to 16383"},
		{" 0 0 1 disconnected", "", "line 1: it has 4 fields"},
		{"lastVoteEpoch 2", "lastVoteEpoch", `line 4: "lastVoteEpoch" has no value`},
		{"[5->-b", "[5->-d", "the other node has no line"},
	} {
		if _, err := rewrite(strings.Replace(sampleConf, c.from, c.to, 1)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q for %q: got %v, want %q", c.to, c.from, err, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sampleConf)
	f.Fuzz(func(t *testing.T, conf string) {
		written, err := rewrite(conf)
		if err != nil {
			return
		}
		if _, err := rewrite(written); err != nil {
			t.Errorf("%v in what was written:\n%s", err, written)
		}
	})
}
