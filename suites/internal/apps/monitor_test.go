package apps

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/samber/lo"
	"golang.org/x/text/encoding/unicode"
)

const cleanLog = `1.000001 [0 127.0.0.1:5] "SET" "secret:1" "NX" "EX" "10"
1.000002 [0 [::1]:6] "MULTI"
1.000003 [0 127.0.0.1:5] "LPOP" "secret:2" "2"
1.000004 [0 [::1]:6] "HSET" "secret:3" "a\"] \"b" "\xff\n"
1.000005 [0 [::1]:6] "EXPIRE" "secret:3" "-1"
1.000006 [0 [::1]:6] "EXEC"
1.000007 [0 unix:/run/a [b].sock] "EVAL" "local secret = cjson.decode(ARGV[1]) -- bit.band\nreturn redis.call('ZCARD', KEYS[1])" "1" "secret:4"
1.000008 [0 lua] "XADD" "secret:4" "MAXLEN" "~" "10" "*" "LIMIT" "1"
1.000009 [3 127.0.0.1:7] "JSON.GET" "secret:5"
`

func read(t *testing.T, log string) *Profile {
	t.Helper()
	profile, err := ReadMonitor(strings.NewReader(log))
	if err != nil {
		t.Fatal(err)
	}
	return profile
}

func TestALogGivesFactsAndNoData(t *testing.T) {
	profile := read(t, cleanLog)
	want := []string{
		"EVAL", "EXEC", "EXPIRE seconds=negative in MULTI", "HSET in MULTI", "JSON.GET", "LPOP count", "MULTI",
		"SELECT", "SET EX", "XADD * MAXLEN ~ in a script", "ZCARD in a script",
	}
	if got := lo.Map(profile.Forms, func(f Form, _ int) string { return f.String() }); !slices.Equal(got, want) {
		t.Errorf("forms: %q", got)
	}
	if !slices.Equal(profile.Lua, []string{"cjson.decode", "redis.call"}) || !slices.Equal(profile.Patterns, []string{"expiring hash", "expiring string"}) {
		t.Errorf("Lua: %q; patterns: %q", profile.Lua, profile.Patterns)
	}
	if all := fmt.Sprintf("%+v", profile); strings.Contains(all, "secret") {
		t.Errorf("data in %s", all)
	}
}

func TestALogAsUsersSaveItReadsLikeACleanOne(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(cleanLog)
	if err != nil {
		t.Fatal(err)
	}
	for name, log := range map[string]string{
		"redis-cli":     "OK\n" + cleanLog + "Error: Server closed the connection\n",
		"a terminal":    "127.0.0.1:6379> monitor\nOK\n\n" + cleanLog + "^C\n(3.10s)\n",
		"a socket":      "+OK\r\n+" + strings.ReplaceAll(strings.TrimSpace(cleanLog), "\n", "\r\n+"),
		"BOM and CRLF":  "\ufeffOK\r\n" + strings.ReplaceAll(cleanLog, "\n", "\r\n"),
		"UTF-16":        utf16,
		"no last break": strings.TrimSpace(cleanLog),
	} {
		if got := read(t, log); !reflect.DeepEqual(got, read(t, cleanLog)) {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestALastLineThatIsCutAnywhereAddsNothingFalse(t *testing.T) {
	const last = `2.000001 [0 127.0.0.1:5] "SET" "k" "v" "EX" "10"`
	whole := read(t, cleanLog)
	for size := 1; size < len(last); size++ {
		got := read(t, cleanLog+last[:size])
		forms := lo.Without(got.Forms, Form{Command: "set"})
		if isNoted := strings.Contains(fmt.Sprint(got.Unseen), "line 10"); !slices.Equal(forms, whole.Forms) || isNoted != (len(forms) == len(got.Forms)) {
			t.Errorf("%q: %+v", last[:size], got)
		}
	}
}

func TestAMistakeIsReportedWithItsLineAndNoData(t *testing.T) {
	for log, want := range map[string]string{
		"OK\nSET secret 1\n": "line 2: this is not what MONITOR writes",
		"secret":             "line 1: this is not what MONITOR writes",
		cleanLog + `1 [0 a] "GET" "secret` + "\n": "line 10: unbalanced quotes",
		`1 [0 a] "a secret"` + "\n":               "line 1: its first word",
		"OK\n":                                    "it has no command",
	} {
		if _, err := ReadMonitor(strings.NewReader(log)); err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: %v", log, err)
		}
	}
}

func TestAScriptKnownOnlyByDigestIsUnseen(t *testing.T) {
	const run = `1 [0 a] "EVALSHA" "E0E1F9FABFC9D4800C877A703B823AC0578FF8DB" "0"` + "\n"
	for log, want := range map[string]bool{run: true, run + `2 [0 a] "SCRIPT" "LOAD" "return 1"` + "\n" + run: false} {
		if unseen := fmt.Sprint(read(t, log).Unseen); strings.Contains(unseen, "digest") != want {
			t.Errorf("%q: %s", log, unseen)
		}
	}
}

func TestALongRequestKeepsItsOptions(t *testing.T) {
	log := `1 [0 a] "ZADD" "k" "NX"` + strings.Repeat(` "1" "m"`, 100_001) + "\n"
	if forms := read(t, log).Forms; !slices.Equal(forms, []Form{{Command: "zadd", Options: "NX"}}) {
		t.Errorf("got %v", forms)
	}
}

func TestAScriptIsReadPastCommentsAndStrings(t *testing.T) {
	got := scanScript("--[==[ bit.bor ]] math.max ]==] local rcall = server.call\n" +
		`local s = "cjson.null \" --" .. [[struct.pack]] rcall("hGet", s:sub(1), mine.encode) return {err = unpack(t)}`)
	if !slices.Equal(got.lua, []string{"redis.call", "..", "string.sub", ".err", "unpack"}) || !slices.Equal(got.commands, []string{"hget"}) {
		t.Errorf("got %q", got)
	}
}

func FuzzReadMonitor(f *testing.F) {
	for line := range strings.Lines(cleanLog) {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, log string) {
		profile, err := ReadMonitor(strings.NewReader(log))
		if err != nil {
			return
		}
		var again Profile
		encoded, _ := json.Marshal(profile)
		if err := json.Unmarshal(encoded, &again); err != nil || !slices.Equal(again.Forms, profile.Forms) {
			t.Errorf("%v reads back as %v: %v", profile.Forms, again.Forms, err)
		}
		for _, form := range profile.Forms {
			if command := lookup(form.Command); command != nil {
				sampleOf(command, form, "p:")
			}
		}
	})
}

func BenchmarkReadMonitor(b *testing.B) {
	log := strings.Repeat(cleanLog, 10_000)
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		if _, err := ReadMonitor(strings.NewReader(log)); err != nil {
			b.Fatal(err)
		}
	}
}
