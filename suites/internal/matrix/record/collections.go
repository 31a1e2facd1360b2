package main

const (
	listReaders = `
		TYPE $key
		LLEN $key
		LINDEX $key 0
		LINDEX $key -1
		LPOS $key b COUNT 0
		SORT_RO $key ALPHA`
	hashReaders = `
		TYPE $key
		HLEN $key
		HKEYS $key
		HVALS $key
		HGET $key a
		HMGET $key a b x
		HEXISTS $key a
		HSTRLEN $key a
		HSCAN $key 0 COUNT 1000`
	setReaders = `
		TYPE $key
		SCARD $key
		SISMEMBER $key a
		SMISMEMBER $key a b x
		SSCAN $key 0 COUNT 1000
		SINTER $key $other
		SINTERCARD 1 $key
		SUNION $key $other
		SDIFF $key $other`
)

var collectionSamples = []sample{{
	given: "RPUSH $key a b c", state: "LRANGE $key 0 -1", readers: listReaders,
	calls: `
		LPUSH $key x element:7
		RPUSH $key x element:7
		LPUSHX $key x
		RPUSHX $key x
		LPOP $key int:2
		RPOP $key int:2
		BLPOP $key timeout:1
		BRPOP $key timeout:1
		LMPOP int:1 $key LEFT COUNT int:2
		LMPOP 1 $key RIGHT
		BLMPOP timeout:1 int:1 $key LEFT COUNT int:2
		BLMPOP 1 1 $key RIGHT
		LINDEX $key index:1
		LRANGE $key index:0 index:-1
		LTRIM $key index:1 index:-1
		LSET $key index:1 x
		LINSERT $key BEFORE b x
		LINSERT $key AFTER b x`,
}, {
	given: "RPUSH $key a b c\nRPUSH $other x y", state: "LRANGE $key 0 -1\nLRANGE $other 0 -1", readers: listReaders,
	calls: `
		LMOVE $key $other LEFT RIGHT
		LMOVE $other $key RIGHT LEFT
		BLMOVE $key $other LEFT RIGHT timeout:1
		BLMOVE $other $key RIGHT LEFT 1
		RPOPLPUSH $key $other
		BRPOPLPUSH $other $key timeout:1`,
}, {
	given: "RPUSH $key b a b c b", state: "LRANGE $key 0 -1", readers: listReaders,
	calls: `
		LREM $key int:-2 b
		LPOS $key b RANK int:2
		LPOS $key b COUNT int:2
		LPOS $key b COUNT 0 MAXLEN int:3`,
}, {
	given: "RPUSH $key 2 10 1", state: "LRANGE $other 0 -1", readers: "TYPE $other\nLLEN $other",
	calls: `
		SORT $key ASC LIMIT index:1 index:2
		SORT $key DESC ALPHA
		SORT $key DESC ASC
		SORT $key BY NOSORT
		SORT $key GET # GET #
		SORT $key STORE $other
		SORT_RO $key ASC LIMIT index:1 index:2
		SORT_RO $key DESC ALPHA
		SORT_RO $key DESC ASC
		SORT_RO $key BY NOSORT
		SORT_RO $key GET # GET #`,
}, {
	given: "HSET $key a 1 b 2 c 3", state: "HGETALL $key", readers: hashReaders,
	calls: `
		HSET $key a long element:7 element:9
		HMSET $key a long x 9
		HSETNX $key x 9
		HDEL $key a x
		HDEL $key a b c
		HINCRBY $key a int:10
		HINCRBYFLOAT $key a addend:0.5
		HSCAN $key 0 MATCH a COUNT page:1000
		HSCAN $key 0 MATCH a COUNT 1000 NOVALUES`,
}, {
	given: "HSET $key a -1", state: "HGETALL $key",
	calls: `
		HINCRBY $key a int:10
		HRANDFIELD $key draws:1
		HRANDFIELD $key draws:1 WITHVALUES`,
}, {
	given: "SADD $key a b c\nSADD $other b c x\nSADD $third c y", state: "SMEMBERS $key", readers: setReaders,
	calls: `
		SADD $key a x
		SREM $key a x
		SREM $key a b c
		SMOVE $key $other a
		SMOVE $other $key x
		SINTERSTORE $key $other $third
		SUNIONSTORE $key $other $third
		SDIFFSTORE $key $other $third
		SINTERCARD 2 $key $other LIMIT int:1
		SINTERCARD int:1 $key
		SSCAN $key 0 MATCH a COUNT page:1000`,
}, {
	given: "SADD $key -1 0 1", state: "SMEMBERS $key",
	calls: "SADD $key element:7\nSREM $key element:1\nSISMEMBER $key element:1",
}, {
	// With one member, chance has no say.
	given: "SADD $key a", state: "SMEMBERS $key", readers: setReaders,
	calls: "SPOP $key int:1\nSRANDMEMBER $key draws:1",
}, {
	// A cursor that the server did not give has a promised answer only for a missing key.
	calls: `
		HSCAN $key cursor:0
		SSCAN $key cursor:0
		ZSCAN $key cursor:0
		HSCAN $key 17 MATCH a COUNT page:10
		SSCAN $key 17 MATCH a COUNT page:10
		ZSCAN $key 17 MATCH a COUNT page:10`,
}}
