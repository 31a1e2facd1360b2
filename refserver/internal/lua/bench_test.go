package lua_test

import (
	"testing"

	"github.com/respgauge/respgauge/refserver/internal/lua"
	"github.com/respgauge/respgauge/refserver/internal/lua/extras"
)

const document = `local doc = {id = 12345, name = "Ada Lovelace", email = "ada@example.com", score = 98.25, active = true,
	tags = {"one", "two", "three"}, address = {city = "London", zip = "N1 9GU"}, history = {10, 200, 3000, 40000, 5}} `

var loads = []struct{ name, code string }{
	{"loop", `local s = 0 for i = 1, 100000 do s = s + i * 2 % 7 end return s`},
	{"branches", `local n, i = 0, 0 while i < 50000 do i = i + 1 if i % 3 == 0 and i > 10 then n = n + 1 else n = n - 1 end end return n`},
	{"list", `local t, s = {}, 0 for i = 1, 10000 do t[#t + 1] = i end for _, v in ipairs(t) do s = s + v end for i = 1, #t do s = s + t[i] end`},
	{"map", `local t, s = {}, 0 for i = 1, 5000 do t["key:" .. i] = i end for _, v in pairs(t) do s = s + v end return s`},
	{"records", `local s = 0 for i = 1, 10000 do local p = {x = i, y = 2, tags = {i}} p.x = p.x + p.y s = s + p.x end return s`},
	{"concat", `local t = {} for i = 1, 5000 do table.insert(t, "a" .. i .. ":b") end return #table.concat(t, ",")`},
	{"strings", `for i = 1, 2000 do local s = string.format("user:%d:%s:%.2f", i, "name", i / 3) local a, b = s:match("^(%a+):(%d+)")
		local u = s:sub(2, 6):upper() .. s:gsub(":", "-") local at = s:find("name", 1, true) + tonumber(b) + s:byte(1) end`},
	{"calls", `local function fib(n) if n < 2 then return n end return fib(n - 1) + fib(n - 2) end return fib(21)`},
	{"closures", `local function counter() local n = 0 return function(by) n = n + by return n end end
		for i = 1, 10000 do local c = counter() c(1) c(math.floor(i / 2)) end`},
	{"builtins", `local s, h = ("abc"):rep(3000), 0 for i = 1, #s do h = bit.bxor(math.max(h, i), string.byte(s, i)) + select("#", pcall(type, i)) end`},
	{"sort", `local t = {} for i = 1, 2000 do t[i] = i * 7919 % 2003 end table.sort(t, function(a, b) return a > b end)`},
	{"coroutines", `local next = coroutine.wrap(function() for i = 1, 10000 do coroutine.yield(i) end end) for i = 1, 10000 do next() end`},
	{"cjson.encode", document + `for i = 1, 1000 do cjson.encode(doc) end`},
	{"cjson.decode", document + `local text = cjson.encode(doc) for i = 1, 1000 do cjson.decode(text) end`},
	{"cmsgpack.pack", document + `for i = 1, 1000 do cmsgpack.pack(doc) end`},
	{"cmsgpack.unpack", document + `local text = cmsgpack.pack(doc) for i = 1, 1000 do cmsgpack.unpack(text) end`},
}

func BenchmarkScripts(b *testing.B) {
	m := lua.New()
	extras.Open(m.Globals)
	m.Globals.Freeze()
	for _, load := range loads {
		b.Run(load.name, func(b *testing.B) {
			function, err := lua.Compile(load.code, "@test")
			for b.ReportAllocs(); err == nil && b.Loop(); {
				err = m.Run(func() error { return nil }, func() { m.Call(function.Value()) })
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}
