package lua_test

import "testing"

// The lengths and keys are the answers of Redis 8.8.
func TestTablesHaveTheOrderAndLengthOfRedis(t *testing.T) {
	const listKeys = " local keys = {} for k in pairs(t) do keys[#keys + 1] = tostring(k):sub(1, 8) end return #t .. ': ' .. table.concat(keys, ' ')"
	for _, c := range []struct{ table, want string }{
		{`{name = 1, id = 2, email = 3, tags = 4, score = 5}`,
			"0: name tags id score email"},
		{`{} for i = 1, 12 do t['field:' .. i] = i end`,
			"0: field:12 field:11 field:7 field:6 field:9 field:8 field:10 field:5 field:3 field:4 field:2 field:1"},
		{`{} for i = 1, 12 do t['k' .. i] = i t['k' .. i - 3] = nil end`,
			"0: k12 k10 k11"},
		{`{} for i = 9, 1, -1 do t[i * 3] = i end`,
			"0: 24 27 15 9 18 21 6 12 3"},
		{`{1, 2, nil, 4, [0.5] = 1, [-1] = 1, [1e10] = 1, [true] = 1, [false] = 1}`,
			"4: 1 2 4 0.5 true 10000000 -1 false"},
		{`{1, 2, 3, 4, 5, 6, 7, 8} for i = 2, 7 do t[i] = nil end t.x = 1`,
			"1: 1 8 x"},
		{`{a = 1, b = 2, c = 3, unpack({1, 2, 3})}`,
			"3: 1 2 3 a c b"},
		{`{} for i = 1, 5 do t[i .. ('x'):rep(40) .. i * i] = i end for k, v in pairs(t) do t[k] = -v end`,
			"0: 3xxxxxxx 1xxxxxxx 4xxxxxxx 2xxxxxxx 5xxxxxxx"},
		{`cjson.decode('{"user":1,"ts":2,"event":3,"ip":4,"ok":5}')`,
			"0: ok ts user event ip"},
		{`cjson.decode('[1,2,3,4,5]') t[4] = nil t[7] = 1`,
			"3: 1 2 3 5 7"},
	} {
		if got := run("local t = "+c.table+listKeys, 10); got != c.want {
			t.Errorf("%s\ngave %s\nwant %s", c.table, got, c.want)
		}
	}
}
