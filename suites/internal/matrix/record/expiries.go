package main

import "strings"

// conditional returns a call with each condition of EXPIRE, for a time before the
// sample's and one after it.
func conditional(line, earlier, later string) string {
	var calls string
	for _, when := range []string{later + " NX", later + " XX", earlier + " GT", later + " LT"} {
		calls += "\n" + strings.Replace(line, "?", when, 1)
	}
	return calls
}

// unconditional returns the calls in which XX matters, for a key without an expiry.
func unconditional(tail string, commands ...string) string {
	var calls string
	for _, command := range commands {
		calls += "\n" + command + " $key 50000000000 XX" + tail
	}
	return calls
}

const (
	fieldA = " FIELDS 1 a"
	// aMoment is centuries away.
	aMoment = "40000000000"
)

var expirySamples = []sample{{
	given: "SET $key 10 EX 5000", state: "TTL $key", readers: "PTTL $key\nEXISTS $key\nGET $key\nSTRLEN $key",
	calls: `
		EXPIRE $key duration:1000
		PEXPIRE $key duration:1000000
		PERSIST $key
		SETEX $key duration:1000 v
		PSETEX $key duration:1000000 v
		SET $key v EX duration:1000
		SET $key v PX duration:1000000
		SET $key v KEEPTTL
		GETEX $key EX duration:1000
		GETEX $key PX duration:1000000
		GETEX $key PERSIST
		MSETEX 1 $key v EX duration:1000
		MSETEX 1 $key v PX duration:1000000
		MSETEX 1 $key v KEEPTTL
		INCREX $key EX duration:1000
		INCREX $key PX duration:1000000
		INCREX $key EX 1000 ENX
		INCREX $key PERSIST` +
		conditional("EXPIRE $key ?", "1000", "9000") + conditional("PEXPIRE $key ?", "1000000", "9000000"),
}, {
	given: "SET $key 10 EXAT " + aMoment, state: "EXISTS $key\nPEXPIRETIME $key", readers: "EXPIRETIME $key",
	calls: `
		EXPIREAT $key moment:30000000000
		PEXPIREAT $key moment:30000000000001
		SET $key v EXAT moment:30000000000
		SET $key v PXAT moment:30000000000001
		GETEX $key EXAT moment:30000000000
		GETEX $key PXAT moment:30000000000001
		MSETEX 1 $key v EXAT moment:30000000000
		MSETEX 1 $key v PXAT moment:30000000000001
		INCREX $key EXAT moment:30000000000
		INCREX $key PXAT moment:30000000000001` +
		conditional("EXPIREAT $key ?", "30000000000", "50000000000") +
		conditional("PEXPIREAT $key ?", "30000000000000", "50000000000000"),
}, {
	given: "HSET $key a 1 b 2", state: "HLEN $key",
	calls: unconditional("", "EXPIRE", "PEXPIRE", "EXPIREAT", "PEXPIREAT") +
		unconditional(fieldA, "HEXPIRE", "HPEXPIRE", "HEXPIREAT", "HPEXPIREAT"),
}, {
	given: "HSET $key a 1 b 2\nHEXPIRE $key 5000" + fieldA, state: "HTTL $key FIELDS 2 a b", readers: "HPTTL $key FIELDS 2 a b\nHGETALL $key\nHLEN $key\nTTL $key",
	calls: `
		HEXPIRE $key duration:1000 FIELDS int:1 a
		HPEXPIRE $key duration:1000000 FIELDS int:1 a
		HTTL $key FIELDS int:1 a
		HPTTL $key FIELDS int:1 a
		HPERSIST $key FIELDS int:1 a
		HGETDEL $key FIELDS int:1 a
		HGETEX $key EX duration:1000 FIELDS int:1 a
		HGETEX $key PX duration:1000000 FIELDS 1 a
		HGETEX $key PERSIST FIELDS 1 a
		HSETEX $key EX duration:1000 FIELDS int:1 a v
		HSETEX $key PX duration:1000000 FIELDS 1 a v
		HSETEX $key KEEPTTL FIELDS 1 a v
		HSETEX $key FNX FIELDS 1 a v
		HSETEX $key FXX FIELDS 1 x v
		HSETEX $key NX FIELDS 1 a v
		HSETEX $other XX FIELDS 1 a v
		HSET $key a v
		HINCRBY $key a 1` +
		conditional("HEXPIRE $key ?"+fieldA, "1000", "9000") + conditional("HPEXPIRE $key ?"+fieldA, "1000000", "9000000"),
}, {
	given: "HSET $key a 1 b 2\nHEXPIREAT $key " + aMoment + fieldA,
	state: "HPEXPIRETIME $key FIELDS 2 a b", readers: "HEXPIRETIME $key FIELDS 2 a b\nHLEN $key",
	calls: `
		HEXPIREAT $key moment:30000000000 FIELDS int:1 a
		HPEXPIREAT $key moment:30000000000001 FIELDS int:1 a
		HEXPIRETIME $key FIELDS int:1 a
		HPEXPIRETIME $key FIELDS int:1 a
		HGETEX $key EXAT moment:30000000000 FIELDS 1 a
		HGETEX $key PXAT moment:30000000000001 FIELDS 1 a
		HSETEX $key EXAT moment:30000000000 FIELDS 1 a v
		HSETEX $key PXAT moment:30000000000001 FIELDS 1 a v` +
		conditional("HEXPIREAT $key ?"+fieldA, "30000000000", "50000000000") +
		conditional("HPEXPIREAT $key ?"+fieldA, "30000000000000", "50000000000000"),
}}
