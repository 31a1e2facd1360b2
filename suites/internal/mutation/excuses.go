package mutation

import (
	"slices"
	"strings"
)

// excuse leaves out mutants that break no promise of Redis. A spec that caught
// one would fail a sound server.
type excuse struct {
	reason string
	faults []Fault
	// subjects are commands, with the mutant's Option if it has one.
	subjects []string
}

var ignored = []Fault{OptionIgnored, LowerCaseIgnored}

var excuses = []excuse{
	{"the elements have no order", []Fault{Reordered}, []string{
		"SMEMBERS", "SINTER", "SUNION", "SDIFF", "SPOP", "SRANDMEMBER", "VRANDMEMBER", "HKEYS", "HVALS", "KEYS",
		"XINFO GROUPS", "XINFO CONSUMERS", "PUBSUB CHANNELS", "PUBSUB SHARDCHANNELS",
		"ACL CAT", "COMMAND", "COMMAND LIST", "FUNCTION LIST",
	}},
	{"help is prose for people", []Fault{Dropped, Reordered}, []string{"HELP"}},
	{"the numbers are estimates, clock readings or ids with no fixed start", []Fault{OneTooHigh, OneTooLow}, []string{
		"MEMORY USAGE", "OBJECT IDLETIME", "SLOWLOG GET",
	}},
	{"the fractions are estimates or clock readings", []Fault{LastDigit}, []string{"ACL LOG", "MEMORY STATS"}},
	{"the two numbers are the same double", []Fault{Clamped}, []string{"ZINCRBY increment"}},
	{"the command replies OK and changes nothing that a client can see", []Fault{NotApplied}, []string{
		"ACL DRYRUN", "MEMORY PURGE", "PFSELFTEST",
	}},
	{"the command takes the ends of a range in either order", []Fault{RangeOrdered}, []string{"ARDELRANGE", "AROP"}},
	{"the option names the default", ignored, []string{
		"BITCOUNT BYTE", "BITPOS BYTE", "GEODIST M", "VADD Q8", "XADD =", "XTRIM =",
		"XADD KEEPREF", "XTRIM KEEPREF", "XDELEX KEEPREF", "XACKDEL KEEPREF",
		"CLIENT PAUSE ALL", "CLIENT UNBLOCK TIMEOUT", "FUNCTION RESTORE APPEND",
	}},
	{"the option only chooses the thread that does the work", ignored, []string{
		"FLUSHALL SYNC", "FLUSHALL ASYNC", "FLUSHDB SYNC", "FLUSHDB ASYNC", "SCRIPT FLUSH SYNC", "SCRIPT FLUSH ASYNC",
		"FUNCTION FLUSH SYNC", "FUNCTION FLUSH ASYNC", "VADD CAS", "VSIM NOTHREAD",
	}},
	{"the option only sets the effort of a search that may be inexact", ignored, []string{
		"GEOSEARCH ANY", "GEOSEARCHSTORE ANY", "GEORADIUS ANY", "GEORADIUS_RO ANY",
		"GEORADIUSBYMEMBER ANY", "GEORADIUSBYMEMBER_RO ANY", "VADD EF", "VSIM EF", "VSIM FILTER-EF",
	}},
}

// excuseFor returns the reason to leave a mutant out, or "".
func excuseFor(m Mutant) string {
	subject := m.subject()
	if strings.HasSuffix(subject, " HELP") {
		subject = "HELP"
	}
	for _, e := range excuses {
		if slices.Contains(e.faults, m.Fault) && slices.Contains(e.subjects, subject) {
			return e.reason
		}
	}
	return ""
}
