package main

const (
	threeEntries = `
		XADD $key 1-1 a 1
		XADD $key 2-1 b 2
		XADD $key 3-1 c 3`
	// delivered has 1-1 and 2-1 pending for alice, and 3-1 unread.
	delivered = threeEntries + `
		XGROUP CREATE $key g 0
		XREADGROUP GROUP g alice COUNT 2 STREAMS $key >`

	// The last reader counts as a delivery.
	streamReaders = `
		XLEN $key
		XREVRANGE $key + - COUNT 1
		XREAD COUNT 1 STREAMS $key 0
		XINFO STREAM $key
		XINFO STREAM $key FULL
		XINFO CONSUMERS $key g
		XPENDING $key g
		XPENDING $key g - + 10 alice
		XPENDING $key g - + 10 bob
		XREADGROUP GROUP g alice STREAMS $key 0`
	entries     = "XRANGE $key - +"
	pending     = "XPENDING $key g - + 10"
	groups      = "XINFO GROUPS $key"
	longPending = "XPENDING $key g IDLE 50000 - + 10"
)

var streamSamples = []sample{{
	given: delivered, state: entries, readers: pending + "\n" + groups + streamReaders,
	calls: `
		XADD $key id:4-1 d element:4
		XADD $key MAXLEN int:2 4-1 d 4
		XADD $key MINID = id:3 4-1 d 4
		XADD $key MAXLEN ~ 100 LIMIT int:10 4-1 d 4
		XADD $other NOMKSTREAM 4-1 d 4
		XTRIM $key MAXLEN = int:1
		XTRIM $key MINID id:3
		XTRIM $key MAXLEN ~ 100 LIMIT int:10
		XDEL $key id:1-1
		XDEL $key 1-1 2-1 3-1
		XRANGE $key id:- id:+
		XRANGE $key - + COUNT int:2
		XREVRANGE $key id:+ id:-
		XREVRANGE $key + - COUNT int:2
		XREAD COUNT int:1 STREAMS $key id:1-1
		XREAD BLOCK duration:10 STREAMS $key 0
		XPENDING $key g id:- id:+ int:10
		XPENDING $key g IDLE duration:50000 - + 10
		XINFO STREAM $key FULL COUNT int:1
		XINFO GROUPS $key
		XINFO CONSUMERS $key g`,
}, {
	given: delivered, state: entries + "\n" + pending, readers: groups + streamReaders,
	calls: `
		XADD $key KEEPREF MAXLEN 2 4-1 d 4
		XADD $key DELREF MAXLEN 2 4-1 d 4
		XADD $key ACKED MAXLEN 2 4-1 d 4
		XTRIM $key MAXLEN 2 KEEPREF
		XTRIM $key MAXLEN 2 DELREF
		XTRIM $key MAXLEN 2 ACKED
		XDELEX $key KEEPREF IDS int:1 1-1
		XDELEX $key DELREF IDS 1 1-1
		XDELEX $key ACKED IDS 1 1-1
		XACKDEL $key g KEEPREF IDS int:1 1-1
		XACKDEL $key g DELREF IDS 1 1-1
		XACKDEL $key g ACKED IDS 1 1-1`,
}, {
	given: delivered, state: pending, readers: groups + streamReaders,
	calls: `
		XACK $key g id:1-1
		XREADGROUP GROUP g bob STREAMS $key >
		XREADGROUP GROUP g bob NOACK STREAMS $key >
		XREADGROUP GROUP g alice COUNT int:1 STREAMS $key id:0
		XREADGROUP GROUP g bob BLOCK duration:10 STREAMS $key >
		XREADGROUP GROUP g bob CLAIM duration:0 STREAMS $key >
		XCLAIM $key g bob duration:0 id:1-1
		XCLAIM $key g bob 0 1-1 RETRYCOUNT int:7 JUSTID
		XCLAIM $key g bob 0 3-1 FORCE
		XAUTOCLAIM $key g bob duration:0 id:0
		XAUTOCLAIM $key g bob 0 0 COUNT room:1 JUSTID
		XNACK $key g SILENT IDS int:1 1-1
		XNACK $key g FAIL IDS 1 3-1 FORCE
		XNACK $key g FAIL IDS 1 1-1
		XNACK $key g FATAL IDS 1 1-1
		XNACK $key g FAIL IDS 1 1-1 RETRYCOUNT int:7
		XGROUP CREATECONSUMER $key g bob
		XGROUP DELCONSUMER $key g alice`,
}, {
	// A second group has an entry pending too.
	given: delivered + "\nXGROUP CREATE $key h 0\nXREADGROUP GROUP h bob COUNT 1 STREAMS $key >",
	state: entries + "\nXPENDING $key h", readers: pending + "\n" + groups + streamReaders,
	calls: `
		XACKDEL $key g DELREF IDS 1 1-1
		XACKDEL $key g ACKED IDS 1 1-1
		XACK $key h 1-1
		XAUTOCLAIM $key h alice 0 0
		XGROUP DELCONSUMER $key h bob
		XGROUP DESTROY $key h`,
}, {
	given: "XADD $key 1-1 a 1", state: "XINFO STREAM $key",
	calls: "XSETID $key 9-9 ENTRIESADDED int:7",
}, {
	given: delivered, state: longPending,
	calls: `
		XCLAIM $key g bob 0 1-1 IDLE duration:100000
		XCLAIM $key g bob 0 1-1 TIME moment:1000`,
}, {
	given: delivered, state: groups, readers: pending + streamReaders,
	calls: `
		XGROUP CREATE $key h id:2-1
		XGROUP CREATE $key h 2-1 ENTRIESREAD int:2
		XGROUP CREATE $other h 0 MKSTREAM
		XGROUP SETID $key g id:0
		XGROUP SETID $key g 1-1 ENTRIESREAD int:1
		XGROUP DESTROY $key g
		XCLAIM $key g bob 0 1-1 LASTID id:3-1`,
}, {
	given: delivered, state: "XINFO STREAM $key", readers: entries + "\n" + groups + streamReaders,
	calls: `
		XSETID $key id:9-9
		XSETID $key 9-9 ENTRIESADDED 7 MAXDELETEDID id:2-2
		XIDMPRECORD $key p i 3-1
		XCFGSET $key IDMP-DURATION int:100 IDMP-MAXSIZE int:100`,
}, {
	// An entry that is pending is gone from the stream, and each command must keep every count right.
	given: delivered + "\nXDEL $key 1-1", state: pending, readers: groups + streamReaders,
	calls: `
		XAUTOCLAIM $key g bob 0 0
		XAUTOCLAIM $key g bob 0 0 COUNT 1
		XAUTOCLAIM $key g alice 0 0 JUSTID
		XCLAIM $key g bob 0 1-1 2-1
		XCLAIM $key g bob 0 1-1 JUSTID
		XACK $key g 1-1
		XREADGROUP GROUP g bob STREAMS $key >
		XGROUP DELCONSUMER $key g alice`,
}, {
	// Both consumers have an entry, and the group delivers them again.
	given: delivered + "\nXCLAIM $key g bob 0 2-1\nXGROUP SETID $key g 0", state: pending, readers: groups + streamReaders,
	calls: `
		XREADGROUP GROUP g bob STREAMS $key >
		XREADGROUP GROUP g alice NOACK STREAMS $key >
		XAUTOCLAIM $key g alice 0 0
		XACK $key g 1-1 2-1
		XGROUP DELCONSUMER $key g bob`,
}}
