package scripting

import . "github.com/respgauge/respgauge/suites/internal/spec"

var _ = Describe("cjson", func() {
	returns("encodes each type", examples{
		{"return cjson.encode({1, 'a', true, false, cjson.null, 1.5, {}, {k = {2}}})",
			BeBulk(`[1,"a",true,false,null,1.5,{},{"k":[2]}]`)},
		{`return cjson.encode('"\\/\n\t\1\127\233')`, BeBulk("\"\\\"\\\\\\/\\n\\t\\u0001\\u007f\xe9\"")},
		{"return cjson.encode({1e15, 123456789012345678, 0.1})", BeBulk("[1e+15,1.2345678901235e+17,0.1]")},
	})

	returns("encodes gaps and other keys", examples{
		{"return cjson.encode({[1] = 1, [3] = 3})", BeBulk("[1,null,3]")},
		{"return cjson.encode({[0] = 1})", BeBulk(`{"0":1}`)},
		{"return cjson.encode({[1000] = 1})", beLuaError("Cannot serialise table: excessively sparse array")},
	})

	returns("refuses to encode what JSON lacks", examples{
		{"return cjson.encode(math.huge)", beLuaError("Cannot serialise number: must not be NaN or Inf")},
		{"return cjson.encode(type)", beLuaError("Cannot serialise function: type not supported")},
		{"return cjson.encode({[true] = 1})",
			beLuaError("Cannot serialise boolean: table key must be a number or string")},
		{"local t = {}; t[1] = t; return cjson.encode(t)", beLuaError("Cannot serialise, excessive nesting (1001)")},
	})

	returns("decodes each type", examples{
		{`local t = cjson.decode(' {"a": [1, -2e2, "x", true], "n": null} '); return {t.a, t.n == cjson.null}`,
			BeArray(BeArray(BeInt(1), BeInt(-200), BeBulk("x"), BeInt(1)), BeInt(1))},
		{`return cjson.decode('"\\u00e9\\ud83d\\ude00\\n\\/"')`, BeBulk("\xc3\xa9\xf0\x9f\x98\x80\n/")},
		{"return tostring(cjson.decode('0.1'))", BeBulk("0.1")},
	})

	returns("refuses malformed JSON", examples{
		{"return cjson.decode('')", beLuaError("Expected value but found T_END at character 1")},
		{"return cjson.decode('nope')", beLuaError("Expected value but found invalid token at character 1")},
		{"return cjson.decode('[1,]')", beLuaError("Expected value but found T_ARR_END at character 4")},
		{`return cjson.decode('{"a" 1}')`, beLuaError("Expected colon but found T_NUMBER at character 6")},
		{"return cjson.decode('{1: 2}')", beLuaError("Expected object key string but found T_NUMBER at character 2")},
		{"return cjson.decode('[1] 2')", beLuaError("Expected the end but found T_NUMBER at character 5")},
		{`return cjson.decode('"open')`, beLuaError("Expected value but found unexpected end of string at character 6")},
		{`return cjson.decode('"\\ud800"')`,
			beLuaError("Expected value but found invalid unicode escape code at character 2")},
		{"return cjson.decode(('['):rep(1001))",
			beLuaError("Found too many nested data structures (1001) at character 1001")},
	})

	returns("keeps an empty array apart from an empty object if asked to", examples{
		{"local json = cjson.new(); json.decode_array_with_array_mt(true); return json.encode(json.decode('[[],{}]'))", BeBulk("[[],{}]")},
		{"return cjson.encode(cjson.decode('[[],{}]'))", BeBulk("[{},{}]")},
		{"return cjson.encode(setmetatable({1, 2, x = 3}, {__is_cjson_array = true}))", BeBulk("[1,2]")},
	}, Only(Redis88))

	returns("keeps the settings of a new instance apart", examples{
		{"local json = cjson.new(); json.encode_number_precision(3); return {json.encode(3.14159), cjson.encode(3.14159)}",
			BeBulks("3.14", "3.14159")},
		{"local json = cjson.new(); json.encode_sparse_array(true); return json.encode({[1000] = 1})",
			BeBulk(`{"1000":1}`)},
		{"local json = cjson.new(); json.encode_invalid_numbers('null'); return json.encode(math.huge)", BeBulk("null")},
		{"local json = cjson.new(); json.encode_max_depth(1); return json.encode({{}})",
			beLuaError("Cannot serialise, excessive nesting (2)")},
		{"local json = cjson.new(); json.decode_max_depth(1); return json.decode('[[]]')",
			beLuaError("Found too many nested data structures (2) at character 2")},
		{"local json = cjson.new(); json.decode_invalid_numbers(false); return json.decode('0x10')",
			beLuaError("Expected value but found invalid number at character 1")},
	})
}, RESP2Only)

var _ = Describe("cmsgpack", func() {
	returns("packs each number in its smallest form", examples{
		{"return cmsgpack.pack(0, 127, 128, 256, 65536, 2 ^ 32)",
			BeBulk("\x00\x7f\xcc\x80\xcd\x01\x00\xce\x00\x01\x00\x00\xcf\x00\x00\x00\x01\x00\x00\x00\x00")},
		{"return cmsgpack.pack(-1, -32, -33, -129, -32769, -2 ^ 31 - 1)",
			BeBulk("\xff\xe0\xd0\xdf\xd1\xff\x7f\xd2\xff\xff\x7f\xff\xd3\xff\xff\xff\xff\x7f\xff\xff\xff")},
		{"return cmsgpack.pack(1.5, 0.1)", BeBulk("\xca?\xc0\x00\x00\xcb?\xb9\x99\x99\x99\x99\x99\x9a")},
	})

	returns("packs strings, lists and maps", examples{
		{"return cmsgpack.pack(nil, false, true, 'ab', {}, {1, 2}, {a = 1}, {[2] = 1})",
			BeBulk("\xc0\xc2\xc3\xa2ab\x90\x92\x01\x02\x81\xa1a\x01\x81\x02\x01")},
		{"return {cmsgpack.pack(('x'):rep(32)):sub(1, 2), cmsgpack.pack(('x'):rep(256)):sub(1, 3)}",
			BeBulks("\xd9 ", "\xda\x01\x00")},
		{"local t = {}; for i = 1, 16 do t[i] = i end; return cmsgpack.pack(t):sub(1, 3)", BeBulk("\xdc\x00\x10")},
		{"local t = {}; t[1] = t; return cmsgpack.pack(t)",
			BeBulk("\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\x91\xc0")},
	})

	returns("unpacks what it packed", examples{
		{"return {cmsgpack.unpack(cmsgpack.pack(-200, 70000, 2 ^ 40, 'a', {1, {2}}, true))}",
			BeArray(BeInt(-200), BeInt(70000), BeInt(int64(1099511627776)), BeBulk("a"), BeArray(BeInt(1), BeInts(2)), BeInt(1))},
		{"return tostring(cmsgpack.unpack(cmsgpack.pack({k = 0.1})).k)", BeBulk("0.1")},
	})

	returns("unpacks from an offset", examples{
		{`return {cmsgpack.unpack_one('\1\2\3')}`, BeInts(1, 1)},
		{`return {cmsgpack.unpack_limit('\1\2\3', 2, 1)}`, BeInts(-1, 2, 3)},
	})

	returns("refuses malformed input", examples{
		{`return cmsgpack.unpack('\146\1')`, beLuaError("Missing bytes in input.")},
		{`return cmsgpack.unpack('\193')`, beLuaError("Bad data format in input.")},
	})
}, RESP2Only)

var _ = Describe("struct", func() {
	returns("packs in either byte order", examples{
		{"return struct.pack('>bHi3l', -1, 258, 65536, 1)",
			BeBulk("\xff\x01\x02\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x01")},
		{"return struct.pack('<hIfd', -2, 1, 1.5, 1.5)",
			BeBulk("\xfe\xff\x01\x00\x00\x00\x00\x00\xc0?\x00\x00\x00\x00\x00\x00\xf8?")},
		{"return struct.pack('sc2xc0', 'ab', 'cde', 'f')", BeBulk("ab\x00cd\x00f")},
	})

	returns("unpacks and gives the next position", examples{
		{`return {struct.unpack('>bBh', '\255\255\255\254')}`, BeInts(-1, 255, -2, 5)},
		{`return {struct.unpack('Bc0s', 'x\2abcd\0', 2)}`, BeArray(BeBulk("ab"), BeBulk("cd"), BeInt(8))},
		{"return tostring((struct.unpack('>d', struct.pack('>d', 0.1))))", BeBulk("0.1")},
	})

	returns("aligns fields on request", examples{
		{"return {struct.size('bi'), struct.size('!4bi'), struct.size('!2bd')}", BeInts(5, 8, 10)},
	})

	returns("refuses a bad format or short data", examples{
		{"return struct.pack('?')", beLuaError("bad argument #1 to 'pack' (invalid format option '?')")},
		{"return struct.unpack('>i', 'ab')", beLuaError("bad argument #2 to 'unpack' (data string too short)")},
	})
}, RESP2Only)

var _ = Describe("bit", func() {
	returns("works on 32 bits with a sign", examples{
		{"return {bit.band(12, 10), bit.bor(1, 2, 4), bit.bxor(5, 1), bit.bnot(0), bit.tobit(2 ^ 32 + 1), bit.tobit(2 ^ 31)}",
			BeInts(8, 7, 4, -1, 1, -2147483648)},
		{"return {bit.lshift(1, 31), bit.lshift(1, 33), bit.rshift(-1, 28), bit.arshift(-16, 2)}",
			BeInts(-2147483648, 2, 15, -4)},
		{"return {bit.rol(0x80000001, 1), bit.ror(1, 1), bit.bswap(0x01020304)}", BeInts(3, -2147483648, 67305985)},
	})

	returns("writes hexadecimal", examples{
		{"return {bit.tohex(255), bit.tohex(-1, 4), bit.tohex(171, -2)}", BeBulks("000000ff", "ffff", "AB")},
	})
}, RESP2Only)
