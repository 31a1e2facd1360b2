package streams

import . "github.com/respgauge/respgauge/suites/internal/spec"

// ahead has a last ID beyond the clock, which makes the IDs that XADD chooses known.
var ahead = Sample{Type: "stream", Lines: []string{"XADD $key 99999999999999-0 f v"}}

func beAhead(sequence int) Shape { return BeBulk("99999999999999-" + Itoa(sequence)) }

var _ = Describe("XADD", func() {
	Refuses("IDMP with an ID of the caller's", AStream, BeError("ERR syntax error, IDMP/IDMPAUTO can be used only with auto-generated IDs"),
		"XADD $key IDMP p 1 9-1 f v", "XADD $key IDMPAUTO p 9-1 f v")
	Refuses("IDMP with an empty name", AStream, BeErrorStarting("ERR syntax error, IDMP requires a non-empty "),
		`XADD $key IDMP "" 1 * f v`, `XADD $key IDMP p "" * f v`)
	Refuses("IDMP with IDMPAUTO", AStream, BeError("ERR syntax error, IDMP/IDMPAUTO specified multiple times"),
		"XADD $key IDMP p 1 IDMPAUTO p * f v")

	Runs("adds each message of a producer once with IDMP", ahead,
		Gets("XADD $key IDMP p 1 * f v", beAhead(1)),
		Gets("XADD $key IDMP p 1 * f other", beAhead(1)),
		Gets("XADD $key IDMP p 2 * f v", beAhead(2)),
		Gets("XADD $key IDMP q 1 * f v", beAhead(3)),
		streamHas(Fields{
			"length":          BeInt(4),
			"pids-tracked":    BeInt(2),
			"iids-tracked":    BeInt(3),
			"iids-added":      BeInt(3),
			"iids-duplicates": BeInt(1),
		}))
	Runs("tells messages apart by their fields with IDMPAUTO", ahead,
		Gets("XADD $key IDMPAUTO p * f v", beAhead(1)),
		Gets("XADD $key IDMPAUTO p * f v", beAhead(1)),
		Gets("XADD $key IDMPAUTO p * f other", beAhead(2)))
	Runs("ignores the order of the fields, but not their borders, with IDMPAUTO", ahead,
		Gets("XADD $key IDMPAUTO p * ab c d e", beAhead(1)),
		Gets("XADD $key IDMPAUTO p * d e ab c", beAhead(1)),
		Gets("XADD $key IDMPAUTO p * a bc d e", beAhead(2)))
	Runs("neither trims for a duplicate nor forgets a deleted entry's message", ahead,
		Given("XADD $key IDMP p 1 * f v", "XDEL $key 99999999999999-1"),
		Gets("XADD $key IDMP p 1 MAXLEN 0 * f v", beAhead(1)),
		Gets("XLEN $key", BeInt(1)))
})

var _ = Describe("XCFGSET", func() {
	TypicalUnwatched(AStream, "XCFGSET $key IDMP-DURATION 50", BeOK())
	RefusesOtherTypes(AStream, "XCFGSET $key IDMP-DURATION 50")
	Refuses("a missing key", Nothing, BeError("ERR no such key"), "XCFGSET $key IDMP-DURATION 50")
	Refuses("a request without a parameter", AStream, BeError("ERR At least one parameter must be specified"), "XCFGSET $key")
	Refuses("an unknown parameter", AStream, BeSyntaxError(), "XCFGSET $key MAXLEN 1")
	Refuses("a value that is no integer", AStream, BeNotInteger(), Each("XCFGSET $key ? x", "IDMP-DURATION", "IDMP-MAXSIZE")...)
	Refuses("an IDMP-DURATION out of range", AStream, BeError("ERR IDMP-DURATION must be between 1 and 86400 seconds"),
		Each("XCFGSET $key IDMP-DURATION ?", "0", "86401")...)
	Refuses("an IDMP-MAXSIZE out of range", AStream, BeError("ERR IDMP-MAXSIZE must be between 1 and 10000 entries"),
		Each("XCFGSET $key IDMP-MAXSIZE ?", "0", "10001")...)

	Runs("sets both parameters", AStream,
		Gets("XCFGSET $key IDMP-DURATION 50 IDMP-MAXSIZE 7", BeOK()),
		streamHas(Fields{"idmp-duration": BeInt(50), "idmp-maxsize": BeInt(7)}))
	Runs("forgets every message, but only if a value changes", ahead,
		Given("XCFGSET $key IDMP-MAXSIZE 7", "XADD $key IDMP p 1 * f v", "XCFGSET $key IDMP-MAXSIZE 7"),
		Gets("XADD $key IDMP p 1 * f v", beAhead(1)),
		Given("XCFGSET $key IDMP-MAXSIZE 8"),
		Gets("XADD $key IDMP p 1 * f v", beAhead(2)))
	Runs("makes XADD forget all but the last IDMP-MAXSIZE messages", ahead,
		Gets("XCFGSET $key IDMP-MAXSIZE 1", BeOK()),
		Given("XADD $key IDMP p 1 * f v", "XADD $key IDMP p 2 * f v"),
		Gets("XADD $key IDMP p 2 * f v", beAhead(2)),
		Gets("XADD $key IDMP p 1 * f v", beAhead(3)))
})

var _ = Describe("XIDMPRECORD", func() {
	TypicalUnwatched(AStream, "XIDMPRECORD $key p 1 2-1", BeOK())
	RefusesOtherTypes(AStream, "XIDMPRECORD $key p 1 2-1")
	Refuses("a missing key", Nothing, BeError("ERR no such key"), "XIDMPRECORD $key p 1 2-1")
	Refuses("a missing entry", AStream, BeError("ERR No such message in stream"), "XIDMPRECORD $key p 1 9-9")
	Refuses("a malformed ID", AStream, beInvalidID(), notIDs("XIDMPRECORD $key p 1 ?")...)

	Runs("ties a producer's message to one entry", AStream,
		Gets("XIDMPRECORD $key p 1 2-1", BeOK()),
		Gets("XIDMPRECORD $key p 1 2-1", BeOK()),
		Gets("XIDMPRECORD $key p 1 3-1", BeError("ERR IID already exists for this producer with a different stream ID")),
		Gets("XADD $key IDMP p 1 * f v", BeBulk("2-1")),
		holds(1, 2, 3))
})
