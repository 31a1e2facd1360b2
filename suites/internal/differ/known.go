package differ

import (
	"regexp"
	"slices"
	"strings"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
)

// This file has what differs between genuine releases, as running them has shown.

const (
	scans        = "sscan hscan zscan"
	blockingPops = "blpop brpop blmove brpoplpush blmpop bzpopmin bzpopmax bzmpop"
	geoSearches  = "georadius georadius_ro georadiusbymember georadiusbymember_ro geosearch geosearchstore"
	scoreRanges  = "zrange zrangestore zrangebyscore zrevrangebyscore zcount zremrangebyscore"
	xinfo        = "xinfo|stream xinfo|groups xinfo|consumers"
	fieldSetters = "hexpire hpexpire hexpireat hpexpireat"
	fieldExpiry  = fieldSetters + " httl hpttl hexpiretime hpexpiretime hpersist hgetex hsetex hgetdel"
)

var (
	wrongType      = failure("WRONGTYPE Operation against a key holding the wrong kind of value")
	syntaxError    = failure("ERR syntax error")
	notInteger     = failure("ERR value is not an integer or out of range")
	notPositive    = failure("ERR value is out of range, must be positive")
	outOfRange     = failure("ERR value is out of range, value must between -9223372036854775807 and 9223372036854775807")
	badExpiry      = failure("ERR invalid expire time in '...' command")
	negativeExpiry = failure("ERR invalid expire time, must be >= 0")
	unsortable     = failure("ERR One or more scores can't be converted into double")
	badID          = failure("ERR Invalid stream ID specified as stream command argument")
	nothing        = `null|null bulk|null array`
	noElements     = `array \[\]`
	anyInteger     = `integer -?\d+`
	anyPage        = `array \[bulk "\d+", array \[.*\]\]`
)

// hasWord reports whether an argument is wholly matched by a regular expression.
func hasWord(expression string) func(call) bool {
	matches := matchesWhole(expression)
	return func(c call) bool { return slices.ContainsFunc(c.arguments(), matches) }
}

// hasWords is hasWord for adjacent arguments, in upper case, with a space after each.
func hasWords(expression string) func(call) bool {
	matches := regexp.MustCompile(`(?s) ` + expression + ` `).MatchString
	return func(c call) bool { return matches(strings.ToUpper(strings.Join(c.words, " ")) + " ") }
}

// hasSecond is hasWord for the argument after the key, such as a cursor or an index.
func hasSecond(expression string) func(call) bool {
	matches := hasWord(expression)
	return func(c call) bool {
		return len(c.words) > 2 && matches(call{c.command, []string{c.words[0], c.words[2]}})
	}
}

func isMalformed(c call) bool { return !c.isWellFormed() }

var hasMinInt = hasWord("-9223372036854775808")

// createsIdleConsumers are the releases in which a read or a claim creates its consumer though it gets no entry.
var createsIdleConsumers = scope{in: ^(redis62 | redis70)}

var forms = []form{
	{"distance units in upper case", redis62, geoSearches + " geodist", hasWord("M|KM|FT|MI")},
	{"SET with both NX and GET", redis62, "set", func(c call) bool { return c.has("NX") && c.has("GET") }},
	{"XADD with an ID such as 5-*", redis62, "xadd", hasWord(`\d+-\*`)},
	{"malformed subcommands of XGROUP and XINFO", redis62, xinfo + " xgroup|createconsumer xgroup|delconsumer xgroup|destroy", isMalformed},
	{"XCLAIM and XAUTOCLAIM, which keep deleted entries pending in Redis 6.2", redis62, "xclaim xautoclaim", nil},
	{"ZRANGESTORE, in which a long member crashes Redis 6.2.6", redis62, "zrangestore", nil},
	{"WATCH, which other writes trip in Redis 6.2", redis62, "watch", nil},
	{"ZRANK and ZREVRANK with WITHSCORE", redis62 | redis70, "zrank zrevrank", func(c call) bool { return len(c.words) > 3 }},
	{"XREAD with the ID +", redis62 | redis70 | redis72, "xread xreadgroup", hasWord(`\+`)},
	{"BITCOUNT with a start and no end", valkey, "bitcount", func(c call) bool { return len(c.words) == 3 }},
	{"malformed lists of hash fields", redis74, fieldExpiry, isMalformed},
	{"malformed lists of hash fields", valkey, fieldExpiry, isMalformed},
	{"malformed uses of MSETEX", valkey, "msetex", isMalformed},
	{"HSETEX with NX or XX", valkey90, "hsetex", func(c call) bool { return c.has("NX") || c.has("XX") }},
	{"hash fields that expire after the year 10000", valkey, fieldExpiry, func(c call) bool {
		return hasWord(`\d{16,}`)(c) || (c.is("hexpireat") || c.has("EXAT")) && hasWord(`\d{13,}`)(c)
	}},
	// On a key of another type, Valkey 9.0 announces more replies than it sends.
	{"HPERSIST of several fields", valkey90, "hpersist", func(c call) bool { return len(c.words) > 5 }},
	{"an ENTRIESREAD that may be untrue", redis8, "xgroup|create xgroup|setid", hasWords(`ENTRIESREAD \d+`)},
	{"an ENTRIESREAD that may be untrue", redis70, "xgroup|create xgroup|setid", hasWords(`ENTRIESREAD \d+`)},
	{"an ENTRIESREAD that may be untrue", redis72, "xgroup|create xgroup|setid", hasWords(`ENTRIESREAD \d+`)},
	{"an ENTRIESREAD that may be untrue", valkey, "xgroup|create xgroup|setid", hasWords(`ENTRIESREAD \d+`)},
	{"a negative offset in a range's LIMIT", valkey, "@sorted-set", hasWords(`LIMIT -\d+`)},
	// Redis 7.4.0 returns elements for it, and later patches none.
	{"a negative offset in a range's LIMIT", redis74, "@sorted-set", hasWords(`LIMIT -\d+`)},
	{"hexadecimal scores and coordinates", valkey91, "@sorted-set @geo", hasWord("0x10")},
	{"HINCRBYFLOAT by infinity, which leaves an empty hash in Redis 6.2", redis62, "hincrbyfloat", hasWord(`[-+]?inf(inity)?`)},
	{"HINCRBYFLOAT by infinity, which early patches of Redis 7.0 check late", redis70, "hincrbyfloat", hasWord(`[-+]?inf(inity)?`)},
	{"SET with GET and a digest, to which Redis 8.6 may reply twice", redis86, "set", func(c call) bool { return c.has("GET") && (c.has("IFDEQ") || c.has("IFDNE")) }},
	{"SET with a time that has passed, which trips a WATCH only in some", redis88 | valkey, "set", hasWords(`(EXAT \d{1,9}|PXAT \d{1,12})`)},
}

var knowns = slices.Concat(knownValues, knownErrors, knownChecks, knownOverruns())

// knownValues are other replies to valid requests.
var knownValues = []known{
	{scope: scope{"scores have 17 digits before Redis 7.2", redis62 | redis70, "@sorted-set", nil}, align: numbers(printedWith17('g'))},
	{scope: scope{"ZSCAN gives a large whole score an exponent in Redis 6.2", redis62, "zscan", nil}, align: numbers(printedWith17('g'))},
	{scope: scope{"a search of a missing key checks and stores nothing before Redis 6.2.6", redis62, geoSearches, nil},
		align: pair(noElements, anyOf("integer 0", failure("ERR ..."))), diverges: true},
	{scope: scope{"coordinates have fewer digits in Redis 8", ^redis8, "geopos " + geoSearches, nil}, align: numbers(printedWith17('f'))},
	{scope: scope{"a score of -0 keeps its sign", redis62, "@sorted-set", nil}, align: numbers(isSignedZero)},
	{scope: scope{"a score of -0 keeps its sign", valkey, "@sorted-set", nil}, align: numbers(isSignedZero)},
	{scope: scope{"XINFO has more fields from Redis 7.0 on", ^redis62, xinfo, nil},
		align: addedFields("max-deleted-entry-id", "entries-added", "recorded-first-entry-id", "entries-read", "lag")},
	{scope: scope{"XINFO has more fields from Redis 7.2 on", ^(redis62 | redis70), xinfo, nil}, align: addedFields("inactive", "active-time")},
	{scope: scope{"XINFO has more fields from Redis 8.6 on", redis8, xinfo, nil},
		align: addedFields("idmp-duration", "idmp-maxsize", "pids-tracked", "iids-tracked", "iids-added", "iids-duplicates")},
	{scope: scope{"XINFO has more fields from Redis 8.8 on", redis88, xinfo, nil}, align: addedFields("nacked-count")},
	{scope: scope{"Valkey does not know the lag of a group behind deleted entries", valkey, xinfo, nil},
		align: inField("lag", pair(nothing, `integer \d+`))},
	{scope: scope{"Redis 7.0 does not know the lag of a group on an emptied stream", redis70, xinfo, nil}, align: inField("lag", pair(nothing, "integer 0"))},
	{scope: scope{"early patches of Redis 7.2 do not know the lag of a group on an emptied stream", redis72, xinfo, nil}, align: inField("lag", pair(nothing, "integer 0"))},
	{scope: scope{"a pop with a count from a missing list is a null bulk in Redis 6.2", redis62, "lpop rpop", func(c call) bool { return len(c.words) == 3 }},
		align: pair("null bulk", "null array")},
	{scope: scope{"a pop of 0 elements ignores the key in Redis 6.2", redis62, "lpop rpop", hasWord("0")}, align: pair("null|null array", anyOf(noElements, wrongType))},
	{scope: scope{"a pop of 0 elements ignores the key in Redis 6.2", redis62, "zpopmin zpopmax", hasWord("0")}, align: pair(noElements, wrongType)},
	{scope: scope{"WATCH inside MULTI aborts the transaction in Valkey", valkey, "watch", nil},
		align: pair(failure("ERR Command 'watch' not allowed inside a transaction"), failure("ERR WATCH inside MULTI is not allowed")), diverges: true},
}

func isSignedZero(this, that string) bool {
	return this == "-0" && that == "0" || this == "0" && that == "-0"
}

// knownErrors are other texts for one error.
var knownErrors = []known{
	{scope: scope{"errors quote the command from Redis 7.0 on", redis62, "@string @generic @sorted-set xadd", nil}, align: unquotedCommand},
	{scope: scope{"the error for a unit has it in upper case from Redis 7.0 on", redis62, geoSearches + " geodist", nil}, align: respelled("m, km, ft, mi", "M, KM, FT, MI")},
	{scope: scope{"an error misspells WITHCOORD in Redis 6.2", redis62, geoSearches, nil}, align: respelled("WITHCOORDS", "WITHCOORD")},
	{scope: scope{"the error for RANK 0 is longer from Redis 7.0 on", redis62, "lpos", nil},
		align: respelled("second, ...", "second ... or use negative to start from the end of the list")},
	{scope: scope{"the error for RANK 0 is shorter in early patches of Redis 7.0", redis70, "lpos", nil},
		align: respelled("second, ...", "second ... or use negative to start from the end of the list")},
	{scope: scope{"the error for unbalanced streams names the command from Redis 7.2 on", redis62 | redis70, "xread xreadgroup", nil},
		align: pair(failure("ERR Unbalanced XREAD list of streams: for each stream key an ID or '$' must be specified."),
			`error "ERR Unbalanced 'xread(group)?' list of streams: for each stream key an ID( or '[$>]'|, '\+', or '\$') must be specified\."`)},
	{scope: scope{"the error for unbalanced streams offers + in Redis 8", redis8, "xread", nil}, align: respelled("ID, '+', or '$'", "ID or '$'")},
	{scope: scope{"a huge timeout is called negative before Redis 7.2", redis62 | redis70, blockingPops, hasWord(`1e\d+|\+?inf(inity)?|\d{16,}`)},
		align: respelled("is negative", "is out of range")},
	{scope: scope{"Valkey names the member that a search cannot find", valkey, geoSearches, nil},
		align: pair(failure("ERR member ... does not exist"), failure("ERR could not decode requested zset member"))},
	{scope: scope{"Valkey words a field's negative expiry otherwise", valkey, fieldExpiry, hasWord(`-\d+`)},
		align: pair(badExpiry, negativeExpiry)},
	{scope: scope{"HPERSIST has WRONGTYPE inside an array in Valkey 9.0", valkey90, "hpersist", nil}, align: pair(`array \[`+wrongType+`\]`, wrongType)},
}

// knownChecks are wrong arguments that only some releases refuse, or that they look at before the key.
var knownChecks = []known{
	{scope: scope{"a negative cursor is refused from Redis 7.4 on", ^(redis62 | redis70 | redis72), scans, hasSecond(`-\d+|`)},
		align: pair(failure("ERR invalid cursor"), anyOf(anyPage, wrongType, syntaxError, notInteger))},
	{scope: scope{"a cursor may start with a space from Redis 7.4 on", redis62 | redis70 | redis72, scans, hasSecond(" 1")},
		align: pair(failure("ERR invalid cursor"), anyOf(anyPage, wrongType, syntaxError, notInteger))},
	{scope: scope{"a range of bits is checked before the key from Redis 7.4 on", ^(redis62 | redis70 | redis72), "bitcount bitpos", hasBadRange},
		align: pair(anyOf(syntaxError, notInteger), anyOf("integer 0", "integer -1", wrongType, syntaxError, notInteger))},
	{scope: scope{"LREM refuses the smallest integer from Redis 7.4 on", ^(redis62 | redis70 | redis72), "lrem", hasMinInt},
		align: pair(outOfRange, anyOf(anyInteger, wrongType))},
	{scope: scope{"LPOS refuses the smallest integer from Redis 7.2 on", ^(redis62 | redis70), "lpos", hasMinInt},
		align: pair(outOfRange, anyOf(anyInteger, nothing, `array \[.*\]`, wrongType, syntaxError, notInteger, failure("ERR ... can't be negative")))},
	{scope: scope{"LSET cuts its index to 32 bits from Redis 7.2 on", ^(redis62 | redis70), "lset", hasSecond(`-?\d{10,}`)},
		align: pair(`status "OK"`, failure("ERR index out of range"))},
	{scope: scope{"a huge BLOCK is refused from Redis 7.2 on", ^(redis62 | redis70), "xread xreadgroup", hasWords("BLOCK 9223372036854775807")},
		align: pair(failure("ERR timeout is out of range"), anyOf(nothing, `(array|map) \[.*\]`, wrongType, badID, failure("NOGROUP ...")))},
	{scope: scope{"some releases refuse a hexadecimal or padded bound of scores", redis86 | valkey91, scoreRanges, hasWord("0x10| 1")},
		align: pair(failure("ERR min or max is not a float"), anyOf(anyInteger, `array \[.*\]`, wrongType))},
	{scope: scope{"SORT refuses a hexadecimal or padded number in some releases", redis86 | valkey91, "sort sort_ro", isNumericSort},
		align: pair(unsortable, anyOf(anyInteger, `array \[.*\]`))},
	{scope: scope{"SORT refuses an empty or padded number in some releases", redis88 | valkey91, "sort sort_ro", isNumericSort},
		align: pair(unsortable, anyOf(anyInteger, `array \[.*\]`))},
	{scope: scope{"Valkey checks the unit of BITCOUNT before its range", valkey, "bitcount", hasBadRange}, align: pair(syntaxError, notInteger)},
	{scope: scope{"GETEX checks its time before the key in Valkey 9.1", valkey91, "getex", hasBadLifetime},
		align: pair(anyOf(badExpiry, notInteger), anyOf(nothing, wrongType))},
	{scope: scope{"an expiry that overflows is refused from Redis 7.0 on", ^redis62, "expire pexpire expireat", hasWord(`-?\d{16,}`)},
		align: pair(badExpiry, "integer [01]")},
	{scope: scope{"ZPOPMIN and ZPOPMAX want a positive count from Redis 7.0 on", ^redis62, "zpopmin zpopmax", hasBadCount},
		align: pair(notPositive, anyOf(noElements, notInteger))},
	{scope: scope{"DECRBY refuses the smallest integer from Redis 7.0 on", ^redis62, "decrby", hasMinInt},
		align: pair(failure("ERR decrement would overflow"), anyOf(anyInteger, notInteger, wrongType, failure("ERR increment or decrement would overflow")))},
	{scope: scope{"Valkey checks a field's expiry and the key in another order", valkey, fieldSetters, hasBadTime},
		align: pair(anyOf(badExpiry, notInteger), wrongType)},
	{scope: scope{"Valkey checks a field's expiry and the key in another order", valkey, "hsetex hgetex", hasBadTime},
		align: pair(wrongType, anyOf(badExpiry, negativeExpiry, notInteger))},
	{scope: scope{"XSETID refuses an ID below a deleted one from Redis 7.2 on", ^(redis62 | redis70), "xsetid", nil},
		align: pair(failure("ERR The ID specified in XSETID is smaller than current max_deleted_entry_id"),
			anyOf(`status "OK"`, failure("ERR The ID specified in XSETID is smaller than the target stream top item")))},
	{scope: scope{"XSETID checks its ID before the key from Redis 7.0 on", ^redis62, "xsetid", nil}, align: pair(badID, anyOf(wrongType, failure("ERR no such key")))},
}

// knownOverruns has an entry for each minor version, since a late patch of each has added the check.
func knownOverruns() (all []known) {
	for _, minor := range []releases{redis62, redis70, redis72, redis74} {
		all = append(all, known{
			scope: scope{"early patches take a HyperLogLog whose runs are too long", minor, "pfcount pfmerge", nil},
			align: pair(anyOf(anyInteger, `status "OK"`), failure("INVALIDOBJ Corrupted HLL object detected")),
		})
	}
	return all
}

// hasBadRange reports whether BITCOUNT or BITPOS has a word too many or too few, or a bound that is no integer.
func hasBadRange(c call) bool {
	return !catalog.Conforms(c.command, c.words, func(argument catalog.Argument, value string) bool {
		_, isInteger := resp.ParseInt(value)
		return isInteger || argument.Type != "integer"
	})
}

func isNumericSort(c call) bool { return !c.has("ALPHA") }

func hasBadCount(c call) bool { return len(c.words) == 3 && !isNatural(c.words[2]) }

// hasBadLifetime reports whether GETEX has a time that is not positive, or so large that it may overflow.
func hasBadLifetime(c call) bool {
	return len(c.words) > 3 && !hasWords(`(EX|PX|EXAT|PXAT) [1-9]\d{0,14}`)(c)
}

// hasBadTime reports whether a field's expiry is negative or no integer.
func hasBadTime(c call) bool {
	for at, word := range c.words {
		isTime := c.follows(at, "EX", "PX", "EXAT", "PXAT") || at == 2 && !c.is("hsetex", "hgetex")
		if isTime && !isNatural(word) {
			return true
		}
	}
	return false
}

func isNatural(word string) bool {
	n, isInteger := resp.ParseInt(word)
	return isInteger && n >= 0
}

var bareCommand = regexp.MustCompile(`^(ERR (?:invalid expire time in|wrong number of arguments for|at least 1 input key is needed for)) (\w+)$`)

// unquotedCommand is for an error that ends in "setex" where later releases have "'setex' command".
func unquotedCommand(this, that resp.Value) resp.Value {
	parts := bareCommand.FindStringSubmatch(this.Text)
	// MSETNX goes by the name of MSET there.
	if parts != nil && strings.Replace(that.Text, "msetnx", "mset", 1) == parts[1]+" '"+strings.ToLower(parts[2])+"' command" {
		return that
	}
	return this
}
