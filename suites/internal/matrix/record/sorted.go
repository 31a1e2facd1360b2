package main

import "strings"

const (
	scored      = "ZRANGE $key 0 -1 WITHSCORES"
	zsetReaders = `
		TYPE $key
		ZCARD $key
		ZSCORE $key a
		ZMSCORE $key a c x
		ZRANK $key b
		ZREVRANK $key b
		ZCOUNT $key 2 +inf
		ZREVRANGE $key 0 -1
		ZRANGEBYSCORE $key -inf +inf
		ZREVRANGEBYSCORE $key +inf -inf
		ZUNION 1 $key
		ZINTER 1 $key
		ZINTERCARD 1 $key
		ZDIFF 1 $key`
	// The digits that ZSCAN gives for a fraction depend on the encoding, so it reads whole scores only.
	wholeScoreReaders = zsetReaders + "\nZSCAN $key 0 COUNT 1000"

	// cities lie at odd distances, so that every digit counts. From 10, 50 they are in the order of their names.
	cities = "GEOADD $key 11.576124 48.137154 a 2.352222 48.856613 b 24.938379 60.169857 c -74.005974 40.712776 d 151.20929 -33.86882 e"
)

// combining returns the calls of a union or an intersection.
func combining(command string) string {
	return strings.ReplaceAll(`
		? int:1 $other
		? 2 $other $third WEIGHTS float:2 3
		? 2 $other $third AGGREGATE SUM
		? 2 $other $third AGGREGATE MIN
		? 2 $other $third AGGREGATE MAX
		? 2 $other $third AGGREGATE COUNT`, "?", command)
}

func withScores(calls string) string {
	return "\n" + strings.Join(lines(calls), " WITHSCORES\n") + " WITHSCORES"
}

// searching returns the calls of a search, with "?" for the radius or the box. The unit is
// in lower case wherever it is not the point, since Redis 6.2 reads no other.
func searching(line string, options ...string) string {
	var calls string
	for _, rest := range append([]string{
		"600000 M ASC", "600 KM ASC", "400 MI ASC", "2000000 FT ASC",
		"distance:2000 km DESC", "2000 km ASC COUNT int:2", "300 km COUNT 5 ANY",
	}, options...) {
		calls += "\n" + strings.ReplaceAll(line, "?", rest)
	}
	return calls
}

var (
	withDetails = []string{
		"20000 km ASC WITHCOORD WITHHASH",
		"20000000 m ASC WITHDIST", "20000 km ASC WITHDIST", "12000 mi ASC WITHDIST", "60000000 ft ASC WITHDIST",
	}
	withStores = append([]string{"2000 km STORE $other", "2000 km STOREDIST $other"}, withDetails...)
)

// distances returns GEODIST for each pair of cities, in each unit.
func distances() string {
	var calls string
	for _, pair := range []string{"a b", "a c", "a d", "a e", "b c", "b d", "b e", "c d", "c e", "d e"} {
		for _, unit := range []string{"M", "KM", "MI", "FT"} {
			calls += "\nGEODIST $key " + pair + " " + unit
		}
	}
	return calls
}

var sortedSamples = []sample{{
	given: "ZADD $key 1 a 2 b 3 c", state: scored, readers: wholeScoreReaders,
	calls: `
		ZADD $key float:5 a
		ZADD $key 5 element:7
		ZADD $key NX 5 a 4 x
		ZADD $key XX 5 a 4 x
		ZADD $key GT CH 5 a 0 c
		ZADD $key LT 5 a 0 c
		ZADD $key INCR float:5 a
		ZINCRBY $key float:5 a
		ZREM $key a x
		ZPOPMIN $key int:2
		ZPOPMAX $key int:2
		BZPOPMIN $key timeout:1
		BZPOPMAX $key timeout:1
		ZMPOP int:1 $key MIN COUNT int:2
		ZMPOP 1 $key MAX
		BZMPOP timeout:1 int:1 $key MIN COUNT int:2
		BZMPOP 1 1 $key MAX
		ZREMRANGEBYRANK $key index:0 index:1
		ZREMRANGEBYSCORE $key score:1 score:2
		ZCOUNT $key score:1 score:3
		ZRANK $key b WITHSCORE
		ZREVRANK $key a WITHSCORE
		ZRANGE $key index:0 index:-1 WITHSCORES
		ZRANGE $key index:0 index:1 REV
		ZRANGE $key score:1 score:3 BYSCORE
		ZRANGE $key score:3 score:1 BYSCORE REV
		ZRANGE $key 1 3 BYSCORE LIMIT index:1 index:1
		ZREVRANGE $key index:0 index:-1 WITHSCORES
		ZRANGEBYSCORE $key score:1 score:3 WITHSCORES
		ZRANGEBYSCORE $key 1 3 LIMIT index:1 index:1
		ZREVRANGEBYSCORE $key score:3 score:1 WITHSCORES
		ZREVRANGEBYSCORE $key 3 1 LIMIT index:1 index:1
		ZSCAN $key 0 MATCH a COUNT page:1000
		ZSCAN $key 0 MATCH a COUNT 1000 NOSCORES`,
}, {
	given: "ZADD $key 0 a 0 b 0 c", state: scored,
	readers: "ZCARD $key\nZLEXCOUNT $key - +\nZRANGEBYLEX $key - +\nZREVRANGEBYLEX $key + -",
	calls: `
		ZREMRANGEBYLEX $key lex:[a lex:[b
		ZLEXCOUNT $key lex:- lex:+
		ZRANGE $key lex:- lex:+ BYLEX
		ZRANGEBYLEX $key lex:- lex:+
		ZRANGEBYLEX $key - + LIMIT index:1 index:1
		ZREVRANGEBYLEX $key lex:+ lex:-
		ZREVRANGEBYLEX $key + - LIMIT index:1 index:1
		ZRANGESTORE $key $key lex:[b lex:+ BYLEX`,
}, {
	// A score keeps all its digits, whichever command gives it back.
	given: "ZADD $key 0.1 a 1.2345678901234567e-7 b 123456789.12345679 c 1e22 d", state: scored, readers: zsetReaders,
	calls: `
		ZINCRBY $key 0.2 a
		ZADD $key INCR 0.2 a
		ZPOPMIN $key 2
		ZPOPMAX $key 2
		BZPOPMIN $key 1
		BZPOPMAX $key 1
		ZMPOP 1 $key MAX COUNT 4
		BZMPOP 1 1 $key MIN COUNT 4
		ZUNIONSTORE $key 1 $key WEIGHTS 3
		ZINTERSTORE $key 2 $key $key
		ZRANGEBYSCORE $key -inf +inf WITHSCORES
		ZREVRANGEBYSCORE $key +inf -inf WITHSCORES
		ZREVRANGE $key 0 -1 WITHSCORES
		ZRANK $key c WITHSCORE
		ZREVRANK $key c WITHSCORE
		ZUNION 1 $key WITHSCORES
		ZINTER 1 $key WITHSCORES
		ZDIFF 1 $key WITHSCORES`,
}, {
	given: "ZADD $key 1.2345678901234567 a",
	calls: "ZRANDMEMBER $key draws:1\nZRANDMEMBER $key draws:1 WITHSCORES",
}, {
	given: "ZADD $key 9 x\nZADD $other 1 a 2 b 3 c\nZADD $third 5 b 1 c", state: scored, readers: wholeScoreReaders,
	calls: `
		ZRANGESTORE $key $other index:0 index:1 REV
		ZRANGESTORE $key $other score:1 score:3 BYSCORE
		ZRANGESTORE $key $other 1 3 BYSCORE LIMIT index:1 index:1
		ZDIFF 2 $other $third WITHSCORES
		ZDIFF int:1 $other
		ZDIFFSTORE $key int:1 $other
		ZINTERCARD int:1 $other
		ZDIFFSTORE $key 2 $other $third
		ZINTERCARD 2 $other $third LIMIT int:1` +
		combining("ZUNIONSTORE $key") + combining("ZINTERSTORE $key") + withScores(combining("ZUNION")) + withScores(combining("ZINTER")),
}, {
	given: cities, state: scored,
	readers: "GEOPOS $key a x\nGEOHASH $key a x\nGEODIST $key a b\nGEOSEARCH $key FROMMEMBER b BYRADIUS 900 km ASC WITHDIST",
	calls: `
		GEOADD $key longitude:5 latitude:6 x
		GEOADD $key NX 5 6 a 7 8 x
		GEOADD $key XX CH 5 6 a 7 8 x`,
}, {
	// The last digits of a stored distance depend on the processor, so only its size is read.
	given: cities, state: "ZRANGE $other 0 -1\nZCOUNT $other 0 1000", readers: "ZCARD $other",
	calls: `
		GEORADIUS $key longitude:10 latitude:50 2000 km ASC
		GEORADIUS_RO $key longitude:10 latitude:50 2000 km ASC
		GEOSEARCH $key FROMLONLAT longitude:10 latitude:50 BYRADIUS 2000 km ASC
		GEOSEARCH $key FROMMEMBER a BYBOX distance:2000 distance:1000 km ASC
		GEOSEARCH $key BYPOLYGON int:3 0 40 20 40 10 55 ASC
		GEOSEARCHSTORE $other $key FROMLONLAT longitude:10 latitude:50 BYRADIUS 2000 km
		GEOSEARCHSTORE $other $key FROMMEMBER a BYBOX distance:2000 distance:1000 km
		GEOSEARCHSTORE $other $key BYPOLYGON int:3 0 40 20 40 10 55` + distances() +
		searching("GEORADIUS $key 10 50 ?", withStores...) + searching("GEORADIUSBYMEMBER $key a ?", withStores...) +
		searching("GEORADIUS_RO $key 10 50 ?", withDetails...) + searching("GEORADIUSBYMEMBER_RO $key a ?", withDetails...) +
		searching("GEOSEARCH $key FROMLONLAT 10 50 BYRADIUS ?", withDetails...) +
		searching("GEOSEARCHSTORE $other $key FROMLONLAT 10 50 BYRADIUS ?", "2000 km STOREDIST", "2000 km DESC COUNT 1"),
}}
