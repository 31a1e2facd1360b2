package lua_test

import (
	"errors"
	"runtime"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/refserver/internal/lua"
	"github.com/respgauge/respgauge/refserver/internal/lua/extras"
)

var errStopped = errors.New("stopped")

// run gives a script so many checks before it is stopped, and returns its first result or its error.
func run(code string, checks int, args ...lua.Value) string {
	function, err := lua.Compile(code, "@test")
	if err != nil {
		return err.Error()
	}
	m, result := lua.New(), "nothing"
	m.LimitGrowth(256 << 20)
	extras.Open(m.Globals)
	err = m.Run(func() error {
		if checks--; checks < 0 {
			return errStopped
		}
		return nil
	}, func() {
		if results := m.Call(function.Value(), args...); len(results) > 0 {
			result = lua.Describe(results[0])
		}
	})
	if err != nil {
		return err.Error()
	}
	return result
}

func TestRunawayScriptsEndInErrors(t *testing.T) {
	nested := func(open, middle, closing string, n int) string {
		return strings.Repeat(open, n) + middle + strings.Repeat(closing, n)
	}
	const overflow, tooDeep, noMemory = "stack overflow", "too many syntax levels", "not enough memory"
	for code, want := range map[string]string{
		"local function f() return " + nested("-(", "f()", ")", 900) + " end f()":                           overflow,
		"local function f() return select(2, pcall(f)) end return f()":                                      overflow,
		"local function f() return (('a'):gsub('a', f)) end f()":                                            overflow,
		"local function f() table.sort({1, 2}, f) end f()":                                                  overflow,
		"local function f() coroutine.wrap(f)() end f()":                                                    overflow,
		"return setmetatable({}, {__index = function(t, k) return (t[k]) end}).x":                           overflow,
		"return tostring(setmetatable({}, {__tostring = tostring}))":                                        overflow,
		"return cmsgpack.unpack(('\\145'):rep(1e5))":                                                        overflow,
		"local t = {} setmetatable(t, {__index = t}) return t.x":                                            "loop in gettable",
		"cjson.decode_max_depth(1e9) cjson.decode(('['):rep(1e5))":                                          "too many nested",
		"cjson.encode_max_depth(1e9) local t = {} t[1] = t cjson.encode(t)":                                 "excessive nesting",
		"return ('a'):find(('a?'):rep(2e5))":                                                                "too complex",
		"return unpack({}, 1, 1e9)":                                                                         "too many results",
		"local t = {} for i = 1, 1e6 do t[i] = coroutine.wrap(function() coroutine.yield() end) t[i]() end": noMemory,
		"return ('x'):rep(1e12)":                                                                            noMemory,
		"local t, s = {}, ('x'):rep(2 ^ 24) for i = 1, 100 do t[i] = s .. i end":                            noMemory,
		"return " + nested("{", "", "}", 2000):                                                              tooDeep,
		"return 1" + strings.Repeat("+1", 2000):                                                             tooDeep,
		nested("do ", "", " end", 2000):                                                                     tooDeep,
		strings.Repeat("(", 2<<20):                                                                          "more than 1000000 tokens",
		"local n = 0 if n == 1 then " + strings.Repeat("elseif n == 1 then ", 2000) + "end return 'flat'":   "flat",
	} {
		if got := run(code, 1e6); !strings.Contains(got, want) {
			t.Errorf("%.100s\ngave %.100q, want %q", code, got, want)
		}
	}
}

func TestEndlessWorkCanBeStopped(t *testing.T) {
	const shared = "local t = {} for i = 1, 15 do t = {t, t, t, t, t, t, t, t} end "
	for _, code := range []string{
		"repeat until false",
		"for i = 2, 1, 0 do end",
		"local function f() return f() end f()",
		"local function f() while true do pcall(f) end end f()",
		"while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
		"while true do xpcall(error, function() while true do end end) end",
		"load(function() return ' ' end)",
		"table.insert({}, -2 ^ 52, 1)",
		"string.find(('a'):rep(99), ('a*'):rep(99) .. 'b')",
		"local t, s = {a = 1}, ('x'):rep(1e5) for i = 1, 1000 do local v = t[s] end",
		shared + "cjson.encode(t)",
		shared + "cmsgpack.pack(t)",
	} {
		if got := run(code, 3); got != errStopped.Error() {
			t.Errorf("%s\ngave %.100q", code, got)
		}
	}
}

func TestSuspendedCoroutinesEndWithTheRun(t *testing.T) {
	const count = 1000
	before := runtime.NumGoroutine()
	got := run("local n = ... for i = 1, n do coroutine.wrap(function() pcall(coroutine.yield) end)() end return n", 1e6, lua.Number(count))
	if left := runtime.NumGoroutine() - before; got != "1000" || left > count/10 {
		t.Errorf("gave %s and left %d goroutines", got, left)
	}
}

func TestDroppedCoroutinesEndDuringTheRun(t *testing.T) {
	const dropped, fewAtOnce = 40_000, 20_000
	runtime.GC() // What earlier tests held would put off the first collection.
	most := 0
	note := lua.NewFunction("note", func(lua.Call) []lua.Value {
		most = max(most, runtime.NumGoroutine())
		return nil
	})
	got := run(`local n, note = ...
		local function count() for i = 1, math.huge do pcall(coroutine.yield, i) end end
		local kept, last = coroutine.wrap(count), 0
		coroutine.wrap(function()
			for i = 1, n do coroutine.wrap(count)() last = kept() note() end
		end)()
		return select(2, pcall(error, last, 0))`, 1e6, lua.Number(dropped), note)
	if got != "40000" || most > fewAtOnce {
		t.Errorf("gave %s, with %d goroutines at once", got, most)
	}
}

// FuzzScript fails by a panic that is no Lua error.
func FuzzScript(f *testing.F) {
	f.Add("local t = {1, a = 'b', ...} for k, v in pairs(t) do t[k] = #(v .. 1) % 2 end return table.concat(t, ',')")
	f.Add("local function f(a, ...) if a then return f(...) end end repeat local x = f(1, 2) until not x")
	f.Fuzz(func(_ *testing.T, code string) { run(code, 2) })
}

func FuzzLibraries(f *testing.F) {
	f.Add(`{"a": [1e2, "\ud83d\ude00", null]}`, "^(%b{})[^a-c%d]-%f[x]()%1$")
	f.Add("\x92\xcd\x01\x00\x81\xa1a\xc0", ">!4bi3c0s%5.2f")
	f.Fuzz(func(t *testing.T, data, layout string) {
		got := run(`local data, layout = ...
			pcall(string.gsub, data, layout, layout)
			pcall(string.format, layout, data, 1.5)
			pcall(struct.unpack, layout, data)
			pcall(struct.pack, layout, 1, data)
			pcall(cmsgpack.unpack, data)
			pcall(cjson.decode, data)
			return cjson.decode(cjson.encode(data)) == data and cmsgpack.unpack(cmsgpack.pack(data)) == data`,
			10, lua.String(data), lua.String(layout))
		if got != "true" && got != errStopped.Error() {
			t.Errorf("%q did not survive a round trip: %s", data, got)
		}
	})
}
