package scripting

import . "github.com/respgauge/respgauge/suites/internal/spec"

// Lua promises no order, but Redis's is the same on every run, and scripts
// that hash or compare what they have encoded depend on it. Valkey has another.
var _ = Describe("table order", func() {
	const record = "{name = 1, id = 2, email = 3, tags = 4, score = 5}"
	const listKeys = "; local keys = {}; for k in pairs(t) do keys[#keys + 1] = k end; return table.concat(keys, ' ')"

	returns("is the same on every run in pairs", examples{
		{"local t = " + record + listKeys, BeBulk("name tags id score email")},
		{"local t = {}; for i = 1, 12 do t['k' .. i] = i; t['k' .. i - 3] = nil end" + listKeys, BeBulk("k12 k10 k11")},
		{"local t = {}; for i = 9, 1, -1 do t[i * 3] = i end" + listKeys, BeBulk("24 27 15 9 18 21 6 12 3")},
	})
	returns("is the same on every run in cjson.encode", examples{
		{"return cjson.encode(" + record + ")", BeBulk(`{"name":1,"tags":4,"id":2,"score":5,"email":3}`)},
		{`return cjson.encode(cjson.decode('{"user":1,"ts":2,"event":3,"ip":4,"ok":5}'))`, BeBulk(`{"ok":5,"ts":2,"user":1,"event":3,"ip":4}`)},
	})
	returns("is the same on every run in cmsgpack.pack", examples{
		{"return cmsgpack.pack(" + record + ")", BeBulk("\x85\xa4name\x01\xa4tags\x04\xa2id\x02\xa5score\x05\xa5email\x03")},
	})
}, Only(AllProfiles&^Valkey91), RESP2Only)
