package scripting

import . "github.com/respgauge/respgauge/suites/internal/spec"

var _ = Describe("lua string", func() {
	returns("cuts and builds strings", examples{
		{"return {('hello'):sub(2, -2), ('hello'):sub(-3), ('hello'):sub(0), ('hello'):sub(4, 2)}",
			BeBulks("ell", "llo", "hello", "")},
		{`return {('ab'):rep(2), ('ab'):rep(-1), ('abc'):reverse(), #'a\0b'}`,
			BeArray(BeBulk("abab"), BeBulk(""), BeBulk("cba"), BeInt(3))},
		{"return {string.char(72, 105), ('abc'):byte(), ('abc'):byte(2, -1)}",
			BeArray(BeBulk("Hi"), BeInt(97), BeInt(98), BeInt(99))},
		{`return {('a\233'):upper(), ('A\201'):lower()}`, BeBulks("A\xe9", "a\xc9")},
	})

	returns("formats as C does", examples{
		{"return string.format('%5d|%-5d|%05d|%+d|%x|%X|%o|%c|%%', 42, 42, 42, 42, 255, 255, 8, 65)",
			BeBulk("   42|42   |00042|+42|ff|FF|10|A|%")},
		{"return string.format('%.2f|%e|%g|%g|%.17g|%d|%.0f', 2.675, 1234.5, 1e20, 1 / 3, 0.1, 3.9, 1700000000000000)",
			BeBulk("2.67|1.234500e+03|1e+20|0.333333|0.10000000000000001|3|1700000000000000")},
		{`return string.format('%5s|%-5s|%.2s|%s|%q', 'a', 'b', 'xyz', 1.5, 'a"b\n')`,
			BeBulk("    a|b    |xy|1.5|\"a\\\"b\\\n\"")},
	})

	returns("finds patterns", examples{
		{"return {('a.b'):find('.', 1, true)}", BeInts(2, 2)},
		{"return {('key:42:x'):find('(%d+)')}", BeArray(BeInt(5), BeInt(6), BeBulk("42"))},
		{"return {('user:42'):match('^(%a+):(%d+)$')}", BeBulks("user", "42")},
		{"return {('  a b  '):match('^%s*(.-)%s*$'), ('f(a(b))c'):match('%b()'), ('aab'):match('(.)%1'), ('ab'):match('()b')}",
			BeArray(BeBulk("a b"), BeBulk("(a(b))"), BeBulk("a"), BeInt(2))},
		{`return {('a-z]'):match('[%]-]+'), ('abc1'):match('[^a-c]'), ('x THE y'):match('%f[%u]%a+'), ('color'):match('colou?r')}`,
			BeBulks("-", "1", "THE", "color")},
		{"local t = {}; for k, v in ('a=1, b=2'):gmatch('(%w+)=(%w+)') do t[#t + 1] = v .. k end; return t",
			BeBulks("1a", "2b")},
	})

	returns("replaces patterns", examples{
		{"return {('hello world'):gsub('(%w+) (%w+)', '%2 %1 %0 %%')}",
			BeArray(BeBulk("world hello hello world %"), BeInt(1))},
		{"return {('aaa'):gsub('a', 'b', 2)}", BeArray(BeBulk("bba"), BeInt(2))},
		{"return {('abc'):gsub('', '-')}", BeArray(BeBulk("-a-b-c-"), BeInt(4))},
		{"return {('a b'):gsub('%a', {a = 1})}", BeArray(BeBulk("1 b"), BeInt(2))},
		{"return {('a b'):gsub('%a', string.upper)}", BeArray(BeBulk("A B"), BeInt(2))},
	})

	returns("refuses a malformed pattern", examples{
		{"return ('a'):match('[a')", beLuaError("malformed pattern (missing ']')")},
		{"return ('a'):match('(a')", beLuaError("unfinished capture")},
		{"return ('a'):match('a%')", beLuaError("malformed pattern (ends with '%')")},
	})
}, RESP2Only)

var _ = Describe("lua table", func() {
	returns("inserts and removes", examples{
		{"local t = {1, 3}; table.insert(t, 4); table.insert(t, 2, 2); return t", BeInts(1, 2, 3, 4)},
		{"local t = {1, 2, 3}; return {table.remove(t), table.remove(t, 1), #t, t[1]}", BeInts(3, 1, 1, 2)},
		{"return {table.getn({1, 2}), table.maxn({[9] = 1})}", BeInts(2, 9)},
	})

	returns("joins a list", examples{
		{"return table.concat({1, 'b', 2.5}, ', ')", BeBulk("1, b, 2.5")},
		{"return table.concat({1, 2, 3, 4}, '', 2, 3)", BeBulk("23")},
		{"local t = {}; for i = 1, 10000 do t[i] = 'ab' end; return #table.concat(t, ',')", BeInt(29999)},
		{"return table.concat({{}})", beLuaError("invalid value (table) at index 1 in table for 'concat'")},
	})

	returns("sorts a list", examples{
		{"local t = {3, 1, 2}; table.sort(t); return t", BeInts(1, 2, 3)},
		{"local t = {'b', 'c', 'a'}; table.sort(t, function(a, b) return a > b end); return t", BeBulks("c", "b", "a")},
	})
}, RESP2Only)

var _ = Describe("lua math", func() {
	returns("rounds and compares", examples{
		{"return {math.floor(-1.5), math.ceil(1.2), math.abs(-3), math.max(1, 5, 2), math.min(4, 2), math.fmod(-5, 3)}",
			BeInts(-2, 2, 3, 5, 2, -2)},
		{"return {math.sqrt(16), math.pow(2, 8), math.log10(1000), (math.modf(3.7))}", BeInts(4, 256, 3, 3)},
	})

	returns("repeats random numbers from a seed", examples{
		{"math.randomseed(7); return {math.random(1000), math.random(10, 20), tostring(math.random())}",
			BeArray(BeInt(267), BeInt(17), BeBulk("0.26549059351231"))},
	})
}, RESP2Only)
