package main

const stringReaders = `
	TYPE $key
	STRLEN $key
	MGET $key $other
	GETRANGE $key 1 -1
	SUBSTR $key 0 0
	GETBIT $key 7
	BITCOUNT $key
	BITPOS $key 1
	BITFIELD_RO $key GET u16 0
	LCS $key $key LEN
	DIGEST $key`

var stringSamples = []sample{{
	given: "SET $key 10", state: "GET $key", readers: stringReaders,
	calls: `
		SET $key v NX
		SET $key element:7 GET
		SET $key v IFEQ 10
		SET $key v IFEQ 11
		SET $key v IFNE 10
		SET $key v IFDEQ f7042be43fb80714
		SET $key v IFDNE d0698444ed39c832
		SETNX $key v
		GETSET $key v
		GETDEL $key
		MSET $key v $other w
		MSETNX $other w $key v
		MSETEX int:1 $key v NX
		DELEX $key IFEQ 11
		DELEX $key IFNE 10
		DELEX $key IFDEQ f7042be43fb80714
		DELEX $key IFDNE d0698444ed39c832
		APPEND $key v
		INCR $key
		DECR $key
		INCRBY $key int:5
		DECRBY $key int:5
		INCRBYFLOAT $key addend:0.5
		INCREX $key BYINT int:5
		INCREX $key BYFLOAT addend:0.5
		INCREX $key BYINT 5 UBOUND int:12 SATURATE
		INCREX $key BYINT -5 LBOUND int:8 SATURATE`,
}, {
	given: "SET $key 10", state: "GET $key", readers: "TYPE $key\nSTRLEN $key",
	calls: "DELIFEQ $key 10",
}, {
	given: "SET $other 10", state: "GET $key",
	calls: `
		SET $key v XX
		MSETEX 1 $key v XX
		INCRBY $key int:5
		DECRBY $key int:5`,
}, {
	state: "INCR $key\nGET $key",
	calls: "SET $key element:7",
}, {
	given: "SET $key -1", state: "GET $key",
	calls: `
		INCRBY $key int:5
		DECRBY $key int:5`,
}, {
	given: "SET $key " + maxInt, state: "GET $key", readers: "STRLEN $key",
	calls: "INCR $key\nDECR $key\nINCRBY $key 1\nDECRBY $key -1",
}, {
	given: "SET $key " + minInt, state: "GET $key", readers: "STRLEN $key",
	calls: "INCR $key\nDECR $key\nINCRBY $key -1\nDECRBY $key 1",
}, {
	given: "MSET $key abc $other xbcd $third 123", state: "GET $key", readers: stringReaders,
	calls: `
		GETRANGE $key index:0 index:-1
		SUBSTR $key index:0 index:-1
		SETRANGE $key offset:5 x
		LCS $key $other LEN
		LCS $key $other IDX WITHMATCHLEN
		LCS $key $other IDX MINMATCHLEN int:3
		GETBIT $key offset:1
		SETBIT $key offset:7 int:0
		BITCOUNT $key index:0 index:-1
		BITCOUNT $key 1 2 BYTE
		BITCOUNT $key index:1 index:10 BIT
		BITPOS $key int:1 index:1
		BITPOS $key 1 index:0 index:-1
		BITPOS $key 0 1 2 BYTE
		BITPOS $key 0 index:1 index:10 BIT
		BITOP AND $key $other $third
		BITOP OR $key $other $third
		BITOP XOR $key $other $third
		BITOP NOT $key $other
		BITOP DIFF $key $other $third
		BITOP DIFF1 $key $other $third
		BITOP ANDOR $key $key $other $third
		BITOP ONE $key $key $other $third
		BITFIELD_RO $key GET i8 offset:4
		BITFIELD $key GET u8 offset:4
		BITFIELD $key GET U8 0 GET I8 0
		BITFIELD $key GET i64 0 GET u63 0 GET i1 1 GET u1 1
		BITFIELD $key SET i64 offset:0 int:1
		BITFIELD $key SET u63 0 int:1
		BITFIELD $key OVERFLOW WRAP INCRBY i8 offset:0 int:100
		BITFIELD $key OVERFLOW SAT INCRBY u8 0 int:200
		BITFIELD $key OVERFLOW FAIL INCRBY i64 0 int:9000000000000000000`,
}, {
	given: "PFADD $key a b\nPFADD $other b c", state: "PFCOUNT $key", readers: "TYPE $key\nPFCOUNT $key $other",
	calls: "PFADD $key d\nPFMERGE $key $other\nPFCOUNT $key",
}}
