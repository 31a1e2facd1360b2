package suites_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/refserver"
	"github.com/respgauge/respgauge/reports"
	"github.com/respgauge/respgauge/suites"
	"github.com/respgauge/respgauge/suites/internal/proxy"
)

// using returns the application that sends these lines. One that starts with "lua" is a script's.
func using(t *testing.T, lines ...string) suites.Options {
	t.Helper()
	var log strings.Builder
	for _, line := range lines {
		client := "127.0.0.1:1"
		if rest, found := strings.CutPrefix(line, "lua "); found {
			client, line = "lua", rest
		}
		words, err := resp.Split(line)
		if err != nil {
			t.Fatal(err)
		}
		log.WriteString("1.0 [0 " + client + "]")
		for _, word := range words {
			log.WriteString(" " + resp.Quote(word))
		}
		log.WriteString("\n")
	}
	application, err := suites.ReadMonitor("app.log", strings.NewReader(log.String()))
	if err != nil {
		t.Fatal(err)
	}
	return suites.Options{Applications: []suites.Application{application}}
}

// onRequest plants a change in the requests that match a regular expression from their start.
func onRequest(expression string, change proxy.Change) proxy.Meddler {
	matches := regexp.MustCompile(`(?is)^` + expression + `(\b|$)`).MatchString
	return func(request []string) proxy.Change {
		if matches(strings.Join(request, " ")) {
			return change
		}
		return proxy.Change{}
	}
}

func replying(reply resp.Value) proxy.Change {
	return proxy.Answer(func() resp.Value { return reply })
}

func refusal(text string) proxy.Change { return replying(resp.Value{Kind: resp.Error, Text: text}) }

// rewriting changes the replies of one type.
func rewriting(kind resp.Kind, edit func(reply *resp.Value)) proxy.Change {
	return proxy.Change{Reply: func(reply resp.Value) resp.Value {
		if reply.Kind == kind {
			edit(&reply)
		}
		return reply
	}}
}

func answerBehind(t *testing.T, meddle proxy.Meddler, config suites.Config) (reports.Conformance, reports.Application) {
	t.Helper()
	launcher := &proxy.Launcher{Server: inProcess{}}
	launcher.Meddle(func() proxy.Meddler { return meddle })
	config.Launcher, config.Timeout, config.Jobs = launcher, 3*time.Second, 1
	// These move much data, and no fault is planted in them.
	config.Select.Skip = []string{"large", "protocol"}
	result := mustRun(t, config)
	if len(result.Applications) != 1 {
		t.Fatalf("answers: %+v", result.Applications)
	}
	return result, result.Applications[0]
}

var (
	unknownCommand = refusal("ERR unknown command 'x'")
	syntaxError    = refusal("ERR syntax error")
	oneTooMany     = rewriting(resp.Int, func(reply *resp.Value) { reply.Int++ })
	reversed       = rewriting(resp.Array, func(reply *resp.Value) { slices.Reverse(reply.Items) })
	wrongBulk      = rewriting(resp.Bulk, func(reply *resp.Value) { reply.Text += "1" })
	ignored        = replying(resp.Value{Kind: resp.Status, Text: "OK"})
	emptyPage      = rewriting(resp.Array, func(reply *resp.Value) { reply.Items[1].Items = nil })
	popsNothing    = replying(resp.Value{Kind: resp.Array, Items: []resp.Value{{Kind: resp.Bulk, Text: "q"}, {Kind: resp.Bulk, Text: "1"}}})
)

func incrDropsExpiry(request []string) proxy.Change {
	if !strings.EqualFold(request[0], "INCR") || len(request) != 2 {
		return proxy.Change{}
	}
	const script = "local n = redis.pcall('INCR', KEYS[1]) redis.call('PERSIST', KEYS[1]) return n"
	return proxy.Change{Request: []string{"EVAL", script, "1", request[1]}}
}

// neverExpires makes a time to live of one digit a long one.
func neverExpires(request []string) proxy.Change {
	last := len(request) - 1
	if last < 2 || len(request[last]) > 1 || request[0] != "PEXPIRE" && request[last-1] != "EX" {
		return proxy.Change{}
	}
	return proxy.Change{Request: append(slices.Clone(request[:last]), request[last]+"00000")}
}

func withZeros(reply *resp.Value) {
	if strings.Contains(reply.Text, ".") && !strings.Contains(reply.Text, "e") {
		reply.Text += "000"
	}
}

func TestAPlantedFaultStandsInTheWayOnlyOfWhatReliesOnIt(t *testing.T) {
	const packs = `EVAL "return cmsgpack.pack(redis.call('GET', KEYS[1]))" 1 k`
	const digest = "EVALSHA 0123456789012345678901234567890123456789 0"
	queue := []string{"LPUSH q a", "RPOP q", "LRANGE q 0 -1"}
	cache := []string{"SET k v EX 10", "GET k"}
	for name, c := range map[string]struct {
		traffic []string
		fault   proxy.Meddler
		profile string
		// obstacle is a part of a reason for a no, or "" for a yes.
		obstacle string
	}{
		"a wrong reply":             {queue, onRequest("RPOP", wrongBulk), "", "RPOP"},
		"a wrong order":             {queue, onRequest("LRANGE", reversed), "", "LRANGE"},
		"a missing command":         {queue, onRequest("RPOP", unknownCommand), "", "lacks RPOP"},
		"a missing set-up":          {queue, onRequest("RPUSH", unknownCommand), "", ""},
		"a set-up that is lost":     {queue, onRequest("RPUSH", replying(resp.Value{Kind: resp.Int, Int: 3})), "", ""},
		"a wrong reader":            {[]string{"ZADD z 1 a", "ZCARD z"}, onRequest("ZRANGE", reversed), "", ""},
		"a write that is lost":      {cache, onRequest("SET", ignored), "", "SET"},
		"another error":             {queue, onRequest("RPOP", rewriting(resp.Error, func(r *resp.Value) { r.Text = "NO way" })), "", ""},
		"an error that is needed":   {[]string{digest}, onRequest("EVALSHA", rewriting(resp.Error, func(r *resp.Value) { r.Text = "ERR no" })), "", "EVALSHA"},
		"another null":              {queue, onRequest("RPOP", rewriting(resp.NullBulk, func(r *resp.Value) { r.Kind = resp.NullArray })), "", ""},
		"a limit":                   {[]string{"INCRBY n 5"}, onRequest(`INCRBY \S+ -?\d{19}`, oneTooMany), "", ""},
		"within the limits":         {[]string{"INCRBY n 5"}, onRequest("INCRBY", oneTooMany), "", "INCRBY"},
		"a missing option":          {cache, onRequest("SET .* EX", syntaxError), "", "SET"},
		"an option not sent":        {cache, onRequest("SET .* KEEPTTL", syntaxError), "", ""},
		"a value like an option":    {[]string{"SET k KEEPTTL"}, onRequest("SET .* KEEPTTL", syntaxError), "", ""},
		"a count not sent":          {queue, onRequest("RPOP", reversed), "", ""},
		"a count":                   {[]string{"RPOP q 2"}, onRequest("RPOP", reversed), "", "RPOP"},
		"a newer option":            {[]string{"EXPIRE k 10 NX"}, onRequest("EXPIRE .* NX", syntaxError), "redis-6.2", "refuses EXPIRE NX"},
		"a newer command":           {[]string{"GET k", "LMPOP 1 q LEFT"}, onRequest("LMPOP", unknownCommand), "redis-6.2", "lacks LMPOP"},
		"a module's command":        {[]string{"GET k", "JSON.GET k"}, onRequest("NONE", unknownCommand), "", "lacks JSON.GET"},
		"a library":                 {[]string{packs}, onRequest("EVAL .*cmsgpack", refusal("ERR nonexistent global")), "", "scripts lack cmsgpack"},
		"a library not called":      {[]string{packs}, onRequest("EVAL .*cjson", refusal("ERR nonexistent global")), "", ""},
		"a call in a script":        {[]string{"EVAL return 0", "lua LLEN q"}, onRequest("EVAL .*LLEN", refusal("ERR not allowed")), "", "LLEN in a script"},
		"a waiter that sleeps on":   {[]string{"LPUSH q a", "BRPOP q 5"}, onRequest(`BRPOP \S+ 0$`, replying(resp.Value{Kind: resp.NullArray})), "", "BRPOP"},
		"other digits":              {[]string{"ZSCORE z a"}, onRequest("ZSCORE", rewriting(resp.Bulk, withZeros)), "", ""},
		"a greeting":                {[]string{"CLIENT SETINFO LIB-NAME x", "GET k"}, onRequest("CLIENT SETINFO", unknownCommand), "", ""},
		"RESP3":                     {[]string{"HELLO 3", "GET k"}, onRequest("HELLO", unknownCommand), "", "lacks HELLO"},
		"one rule of many":          {[]string{"INCR n", "EXPIRE n 60"}, incrDropsExpiry, "", "INCR"},
		"bytes that are lost":       {cache, onRequest(`SET \S+ a\x00`, ignored), "", "SET"},
		"a key after the first":     {[]string{"DEL a b"}, onRequest(`DEL \S+ \S+missing`, oneTooMany), "", "DEL"},
		"keys in another order":     {[]string{"MGET a b"}, onRequest("MGET", reversed), "", "MGET"},
		"a plain glob":              {[]string{"SSCAN s 0 MATCH a* COUNT 9"}, onRequest("SSCAN .* MATCH", emptyPage), "", "SSCAN"},
		"an odd glob":               {[]string{"SSCAN s 0 MATCH a* COUNT 9"}, onRequest(`SSCAN .* MATCH m\*7`, emptyPage), "", ""},
		"set-up with other options": {[]string{"SET k v PX 5000"}, onRequest("SET .* PX 100000", ignored), "", "SET"},
		"an element that stays":     {[]string{"RPUSH q a", "BLPOP q 5"}, onRequest(`BLPOP \S+probe\S+ 0$`, popsNothing), "", "leaves in place"},
		"keys that never expire":    {cache, neverExpires, "", "keys do not expire"},
		"RESP3 not spoken":          {cache, onRequest("HELLO", unknownCommand), "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			result, app := answerBehind(t, c.fault, suites.Config{Profile: c.profile, Options: using(t, c.traffic...)})
			isRight := app.Answer == reports.Yes && !result.Failed()
			if c.obstacle != "" {
				isRight = app.Answer == reports.No && result.Failed() && slices.ContainsFunc(app.Obstacles, func(o reports.Obstacle) bool {
					return strings.Contains(o.Reason, c.obstacle)
				})
			}
			if !isRight {
				t.Errorf("want the obstacle %q, got %+v", c.obstacle, app)
			}
		})
	}
}

func TestWhatNoSpecCouldExamineIsNamed(t *testing.T) {
	_, app := answerBehind(t, onRequest("NONE", unknownCommand), suites.Config{Profile: "redis-6.2", Options: using(t, "EXPIRE k 10 NX")})
	if app.Answer != reports.Yes || !slices.Equal(app.Unexamined, []string{"EXPIRE NX"}) {
		t.Errorf("an option that the profile lacks: %+v", app)
	}

	options := using(t, "GET k", `EVAL "return cjson.encode(1)" 0`)
	app = mustRun(t, suites.Config{Target: refserver.Test(t).Addr(), Options: options}).Applications[0]
	if app.Answer != reports.Yes || !slices.Equal(app.Unexamined, []string{"EVAL", "Lua"}) || app.Undecided == 0 {
		t.Errorf("scripts on a server that is not disposable: %+v", app)
	}
}

func TestAFaultInARareCaseIsListedAndIsNoObstacle(t *testing.T) {
	countsTwice := func(request []string) proxy.Change {
		if strings.EqualFold(request[0], "DEL") && len(lo.Uniq(request)) < len(request) {
			return oneTooMany
		}
		return proxy.Change{}
	}
	_, app := answerBehind(t, countsTwice, suites.Config{Options: using(t, "DEL a b")})
	if app.Answer != reports.Yes || len(app.RareFaults) != 1 {
		t.Errorf("got %+v", app)
	}
}

func TestALoginThatMayNotRunACommandStandsInTheWay(t *testing.T) {
	addr := refserver.Test(t, strings.Fields("--user app on >pw ~* +@all -llen")...).Addr()
	app := mustRun(t, suites.Config{Target: "redis://app:pw@" + addr, Options: using(t, "GET k", "LLEN q")}).Applications[0]
	if len(app.Obstacles) != 1 || app.Obstacles[0].Reason != "the login may not run LLEN" {
		t.Errorf("got %+v", app)
	}
}

func TestAnOldVersionInINFOStandsInTheWay(t *testing.T) {
	bullmq, err := suites.App("BullMQ")
	if err != nil {
		t.Fatal(err)
	}
	old := onRequest("INFO", rewriting(resp.Bulk, func(reply *resp.Value) { reply.Text += "redis_version:4.0.0\r\n" }))
	options := suites.Options{Applications: []suites.Application{bullmq}, Select: suites.Selection{Commands: []string{"LLEN"}}}
	if _, app := answerBehind(t, old, suites.Config{Options: options}); len(app.Obstacles) != 1 || !strings.Contains(app.Obstacles[0].Reason, "before 5.0.0") {
		t.Errorf("got %+v", app)
	}
}

func TestApplicationsRefuseOptionsThatMeanNothingForThem(t *testing.T) {
	options := using(t, "GET k")
	options.Strict = true
	if _, err := suites.App("nosuch"); err == nil || options.Validate() == nil {
		t.Errorf("an unknown name: %v; --strict: %v", err, options.Validate())
	}
}
