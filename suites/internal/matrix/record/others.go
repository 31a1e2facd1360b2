package main

import "strings"

// dumped is the string "v" as every release restores it.
const dumped = `"\x00\x01v\x09\x00\x41\xfa\x9f\x7e\x4d\xbe\xe9\x7f"`

func restoring(command string) string {
	return strings.NewReplacer("?", command+" $key", "$value", dumped).Replace(`
		? lifetime:1000000 $value REPLACE
		? 1000 $value REPLACE ABSTTL
		? 0 $value REPLACE IDLETIME int:10
		? 0 $value REPLACE FREQ int:10`)
}

var otherSamples = []sample{{
	given: "SET $key a EX 5000\nRPUSH $other b", state: "TYPE $key\nTYPE $other",
	readers: "EXISTS $key $other $third\nTOUCH $key $other $third\nTTL $key\nTTL $other\nTTL $third",
	calls: `
		DEL $key $third
		UNLINK $key $third
		RENAME $key $other
		RENAMENX $key $third
		COPY $key $other REPLACE`,
}, {
	given: "SET $key a", state: "GET $key\nTTL $key", readers: "TYPE $key",
	calls: restoring("RESTORE") + restoring("RESTORE-ASKING"),
}, {
	given: "ARMSET $key 0 1 1 2 2 4", state: "ARSCAN $key 0 18446744073709551614\nARNEXT $key",
	readers: "ARLEN $key\nARCOUNT $key\nARGET $key 1\nARMGET $key 0 5\nARGETRANGE $key 0 5\nAROP $key 0 9 USED\n" +
		"ARGREP $key 0 9 GLOB *\nARLASTITEMS $key 2",
	calls: `
		ARSET $key slot:1 x
		ARMSET $key slot:5 x
		ARDEL $key slot:1
		ARDELRANGE $key slot:0 slot:1
		ARINSERT $key x
		ARRING $key offset:2 x
		ARSEEK $key slot:1
		ARGET $key slot:1
		ARMGET $key slot:1
		ARGETRANGE $key slot:0 slot:2
		ARSCAN $key slot:0 slot:2
		ARSCAN $key 0 2 LIMIT int:1
		ARLASTITEMS $key int:2 REV
		AROP $key slot:0 slot:2 SUM
		AROP $key 0 2 MIN
		AROP $key 0 2 MAX
		AROP $key 0 2 AND
		AROP $key 0 2 OR
		AROP $key 0 2 XOR
		AROP $key 0 2 MATCH 2
		AROP $key 0 2 USED
		ARGREP $key slot:0 slot:2 GLOB *`,
}, {
	given: "ARMSET $key 0 ab 1 AB 2 b",
	calls: `
		ARGREP $key 0 2 EXACT b WITHVALUES
		ARGREP $key 0 2 MATCH a NOCASE
		ARGREP $key 0 2 GLOB * LIMIT int:1
		ARGREP $key 0 2 RE ^a MATCH b AND
		ARGREP $key 0 2 RE ^a MATCH b AND OR`,
}, {
	given: "VADD $key VALUES 2 1 0 a NOQUANT", state: "VCARD $key",
	readers: "VDIM $key\nVISMEMBER $key a\nVGETATTR $key a\nVEMB $key a\nVRANGE $key - +",
	calls: `
		VADD $key VALUES 2 0 1 b NOQUANT EF int:10
		VADD $other VALUES 2 0 1 b M int:8
		VADD $other REDUCE room:1 VALUES 2 0 1 b
		VREM $key a
		VSETATTR $key a {}
		VRANDMEMBER $key vectors:1
		VRANGE $key lex:- lex:+ int:1
		VSIM $key ELE a COUNT room:1 EF int:10 FILTER-EF int:10
		VSIM $key ELE a EPSILON float:0.5`,
}, {
	given: "SET $key a", state: "EXISTS $key $other", isNeverSent: true,
	calls: `
		COPY $key $other DB outside:1
		MOVE $key outside:1
		SELECT outside:1
		SWAPDB beyond:1 beyond:1
		SCAN 0 COUNT beyond:1
		SCAN beyond:0 COUNT 0
		MEMORY USAGE $key SAMPLES beyond:1
		EVAL return outside:1 $key
		EVAL_RO return outside:1 $key
		EVALSHA ffffffffffffffffffffffffffffffffffffffff outside:1 $key
		EVALSHA_RO ffffffffffffffffffffffffffffffffffffffff outside:1 $key
		HELLO outside:2
		ACL GENPASS outside:8
		ACL LOG beyond:1
		SLOWLOG GET beyond:1
		COMMANDLOG GET beyond:1 SLOW
		CLIENT UNBLOCK beyond:1
		CLIENT LIST ID beyond:1
		CLIENT LIST NOT-ID beyond:1
		CLIENT LIST MAXAGE beyond:1
		CLIENT LIST IDLE beyond:1
		CLIENT LIST DB outside:1
		CLIENT LIST NOT-DB outside:1
		CLIENT KILL ID below:1
		CLIENT KILL NOT-ID beyond:1
		CLIENT KILL MAXAGE below:1
		CLIENT KILL IDLE below:1
		CLIENT KILL DB below:1
		CLIENT KILL NOT-DB below:1
		CLIENT PAUSE below:1 WRITE
		HOTKEYS START METRICS below:1 CPU COUNT below:10 DURATION below:1 SAMPLE below:1
		CLIENT TRACKING OFF REDIRECT outside:1
		LOLWUT VERSION beyond:5
		WAIT beyond:0 1
		WAIT 0 beyond:1
		WAITAOF outside:0 0 1
		WAITAOF 0 beyond:0 1
		WAITAOF 0 0 beyond:1`,
}}
