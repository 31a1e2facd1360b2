package scripting

import . "github.com/respgauge/respgauge/suites/internal/spec"

var _ = Describe("lua", func() {
	returns("prints numbers with 14 digits", examples{
		{"return 'n' .. 0.1 + 0.2", BeBulk("n0.3")},
		{"return 1700000000000000 .. ''", BeBulk("1.7e+15")},
		{"return tostring(1 / 3)", BeBulk("0.33333333333333")},
		{"return {tostring(1e15), tostring(123456789012), tostring(1e100), tostring(-1e-7)}",
			BeBulks("1e+15", "123456789012", "1e+100", "-1e-07")},
		{"return {tostring(math.huge), tostring(-math.huge)}", BeBulks("inf", "-inf")},
	})

	returns("reads numbers from strings", examples{
		{"return {tonumber('0x1F'), tonumber(' 12 '), tonumber('1e3'), tonumber('010'), '010' + 1, '2' * '3'}",
			BeInts(31, 12, 1000, 10, 11, 6)},
		{"return {tonumber('ff', 16), tonumber('101', 2), tonumber('z', 36)}", BeInts(255, 5, 35)},
		{"return {type(tonumber('')), type(tonumber('1a')), type(tonumber('1_0')), type(tonumber('2', 2))}",
			BeBulks("nil", "nil", "nil", "nil")},
	})

	returns("does arithmetic on doubles", examples{
		{"return {-5 % 3, 5 % -3, 2 ^ 10, -2 ^ 2, 2 ^ 3 ^ 2, 7 / 2 * 2}", BeInts(1, -1, 1024, -4, 512, 7)},
		{"return tostring(5.5 % 2)", BeBulk("1.5")},
		{"return 2 ^ 53 + 1", BeInt(int64(9007199254740992))},
	})

	returns("compares and short-circuits", examples{
		{"return {1 < 2, 'a' < 'b', '10' < '9', 1 ~= '1', 2 >= 2, not (1 > 1), nil or 3, 0 and 4}",
			BeInts(1, 1, 1, 1, 1, 1, 3, 4)},
	})

	returns("evaluates the right side before it assigns", examples{
		{"local a, b = 1, 2; a, b = b, a; return {a, b}", BeInts(2, 1)},
		{"local t, i = {}, 1; i, t[i] = 2, 'x'; return {i, t[1]}", BeArray(BeInt(2), BeBulk("x"))},
	})

	returns("gives each round of a loop its own variables", examples{
		{"local f = {}; for i = 1, 3 do f[i] = function() i = i + 10; return i end end; f[1](); return {f[1](), f[3]()}",
			BeInts(21, 13)},
	})

	returns("keeps a closure's variables after a caught error", examples{
		{"local n = 0; local function add() n = n + 1 end; pcall(error, 'x'); add(); return n", BeInt(1)},
	})

	returns("scopes a local after its declaration", examples{
		{"local f = 1; local f = function() return f end; return f()", BeInt(1)},
		{"local function f(n) return n == 0 and 1 or n * f(n - 1) end; return f(5)", BeInt(120)},
		{"local i = 0; repeat local done = i == 2; i = i + 1 until done; return i", BeInt(3)},
	})

	returns("runs loops and branches", examples{
		{"local s = ''; for i = 10, 1, -4 do s = s .. i .. ' ' end; return s", BeBulk("10 6 2 ")},
		{"local n = 0; while true do n = n + 1; if n == 1 then elseif n == 2 then else break end end; return n", BeInt(3)},
		{"local s = ''; for i, v in ipairs({'a', 'b', nil, 'd'}) do s = s .. i .. v end; return s", BeBulk("1a2b")},
	})

	returns("passes any number of values", examples{
		{"local function f(...) return select('#', ...), ... end; return {f(7, 8)}", BeInts(2, 7, 8)},
		{"local function f() return 1, 2 end; return {f(), f(), (f())}", BeInts(1, 1, 1)},
		{"return {select(-1, 'a', 'b'), select(2, 'a', 'b', 'c')}", BeBulks("b", "b", "c")},
		{"local t = {}; for i = 1, 5000 do t[i] = i end; return select('#', unpack(t))", BeInt(5000)},
	})

	returns("gives arg to a vararg function that does not use the dots", examples{
		{"local function f(a, ...) return {arg.n, arg[1], arg[2]} end; return f(6, 7, 8)", BeInts(2, 7, 8)},
		{"local arg = 1; local function f(...) return {type(arg), ...} end; return f('a')", BeBulks("nil", "a")},
	})

	returns("makes tail calls without a deeper stack", examples{
		{"local function f(n) if n == 0 then return 'done' end; return f(n - 1) end; return f(50000)", BeBulk("done")},
	})

	returns("holds sparse and emptied tables", examples{
		{`local t = {[50000000] = 1, [0] = 2, [-1] = 4, [1.5] = 8, x = 16}
			local n = 0
			for _, v in pairs(t) do n = n + v end
			return n`, BeInt(31)},
		{"local t = {1, 2, 3, a = 1, b = 2}; for k in pairs(t) do t[k] = nil end; return type(next(t))", BeBulk("nil")},
		{"local t = {}; for i = 20, 1, -1 do t[i] = i end; return #t", BeInt(20)},
	})

	returns("honours metamethods", examples{
		{"local t = setmetatable({}, {__index = function(_, k) return k .. '!' end}); return t.x", BeBulk("x!")},
		{"local to = {}; local t = setmetatable({}, {__newindex = to}); t.x = 1; return {to.x, type(rawget(t, 'x'))}",
			BeArray(BeInt(1), BeBulk("nil"))},
		{`local m = {__add = function() return 1 end, __unm = function() return 2 end, __concat = function() return 3 end}
			local t = setmetatable({}, m)
			return {1 + t, -t, 'a' .. 'b' .. t}`, BeArray(BeInt(1), BeInt(2), BeBulk("a3"))},
		{`local m = {__eq = function() return true end, __lt = function() return false end}
			local a, b = setmetatable({}, m), setmetatable({}, m)
			return {a == b, a <= b}`, BeInts(1, 1)},
		{`local t = setmetatable({}, {__call = function(_, x) return x end, __tostring = function() return 'T' end})
			return t(tostring(t))`, BeBulk("T")},
		{"local o = {n = 1}; function o:add(k) return self.n + k end; return o:add(2)", BeInt(3)},
	})

	returns("catches errors", examples{
		{"return select(2, pcall(function() error('x') end))", BeBulk("user_script:1: x")},
		{"return select(2, pcall(function() error('x', 0) end))", BeBulk("x")},
		{"return select(2, pcall(error, {code = 7})).code", BeInt(7)},
		{"return select(2, xpcall(function() error('x', 0) end, function(e) return e .. '!' end))", BeBulk("x!")},
		{"return select(2, pcall(assert, false, 'why'))", BeBulk("why")},
	})

	returns("runs coroutines", examples{
		{"local next = coroutine.wrap(function(a) local b = coroutine.yield(a + 1); return b * 2 end); return {next(1), next(5)}",
			BeInts(2, 10)},
		{`local co = coroutine.create(function() error('x', 0) end)
			return {select(2, coroutine.resume(co)), coroutine.status(co), select(2, coroutine.resume(co))}`,
			BeBulks("x", "dead", "cannot resume dead coroutine")},
		{"return coroutine.wrap(function() return redis.call('PING') end)()", BeStatus("PONG")},
	})

	returns("compiles strings", examples{
		{"return loadstring('return 1 + ...')(2)", BeInt(3)},
		{"local parts = {'return ', '7'}; return load(function() return table.remove(parts, 1) end)()", BeInt(7)},
		{"return type(loadstring('return +'))", BeBulk("nil")},
	})

	returns("names the culprit of a runtime error", examples{
		{"local t; return t.x", beLuaError("attempt to index local 't' (a nil value)")},
		{"local t = {}; return t.a.b", beLuaError("attempt to index field 'a' (a nil value)")},
		{"local t = {}; return t.f()", beLuaError("attempt to call field 'f' (a nil value)")},
		{"local t = {}; return t:f()", beLuaError("attempt to call method 'f' (a nil value)")},
		{"local n = false; return n + 1", beLuaError("attempt to perform arithmetic on local 'n' (a boolean value)")},
		{"local s; return 'a' .. s", beLuaError("attempt to concatenate local 's' (a nil value)")},
		{"return 1 < 'a'", beLuaError("attempt to compare number with string")},
		{"return {} < {}", beLuaError("attempt to compare two table values")},
		{"local t = {}; t[nil] = 1", beLuaError("table index is nil")},
		{"return #5", beLuaError("attempt to get length of a number value")},
		{"return string.rep()", beLuaError("bad argument #1 to 'rep' (string expected, got no value)")},
	})

	returns("stops endless recursion", examples{
		{"local function f() return 1 + f() end; return f()", beLuaError("stack overflow")},
	})
}, RESP2Only)
