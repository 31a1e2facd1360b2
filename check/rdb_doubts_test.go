package check_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/check"
	"github.com/respgauge/respgauge/fixtures"
	"github.com/respgauge/respgauge/internal/rdb"
)

// Each case has one small fault that leaves the records in step, beside a plain hole.
func TestAKeyThatASmallHoleMayHaveChangedIsSetAside(t *testing.T) {
	d := dataShape{rand.New(rand.NewPCG(1, 1)), 1}
	binaryKeys := func() (entries []rdb.Entry) {
		for range 600 {
			entries = append(entries, stringEntry("\xff"+randomBytes(d.Rand, 7), "value"))
		}
		return entries
	}
	withValue := func(entries []rdb.Entry, value rdb.Value) []rdb.Entry {
		entries[590].Value = value
		return entries
	}
	fields, expiring := d.hash(600, d.name), d.hash(600, d.name)
	d.expireFields(expiring)
	// leapOver makes the value of a field take in the field behind it.
	leapOver := func(hash rdb.Hash) func([]byte, storedKey) {
		return func(data []byte, _ storedKey) {
			from, to := bytes.Index(data, []byte(hash[300].Value)), bytes.Index(data, []byte(hash[301].Value))
			data[from-1] += byte(to - from)
		}
	}
	for name, c := range map[string]struct {
		entries []rdb.Entry
		change  func(data []byte, key storedKey)
	}{
		"a hash with expiries takes in a key": {withValue(smallEntries("key", 600), expiring), leapOver(expiring)},
		"a hash takes in a key": {withValue(smallEntries("key", 600), fields), func(data []byte, _ storedKey) {
			// Three strings are lost in the leap, and a string key reads as three.
			from := bytes.Index(data, []byte(fields[300].Name))
			data[from-1] += 2 * 17
			data[from+3*17-1] += 17
		}},
		"a binary name takes in a key": {binaryKeys(), func(data []byte, key storedKey) {
			data[key.start+1] += byte(len(key.bytes))
		}},
		"noise before a database of binary names": {smallEntries("key", 600), func(data []byte, key storedKey) {
			copy(data[key.start+2:], "\x81\x82\x83")
		}},
		"noise over a name and the earliest expiry": {
			withValue(binaryKeys(), rdb.Hash{{Name: "f", Value: "v", ExpireAt: 4102444800000}}),
			func(data []byte, key storedKey) { copy(data[key.start+2:], randomBytes(d.Rand, 16)) },
		},
	} {
		original := encodeRDB(rdb.EncoderOptions{Format: rdb.Header{Version: 12}, NoCompression: true}, c.entries, binaryKeys())
		at, damaged := storedKeys(t, original), fixtures.Overwrite(original, len(original)-1000, 300, 1)
		c.change(damaged, at[string(c.entries[590].Key)][0])
		var score trialScore
		if score.add(t, t.TempDir(), name, original, damaged); score.inValue > 0 || score.copied < 570 {
			t.Errorf("%s: %v", name, score)
		}
	}
}

func TestAWrongLengthOverZerosTakesNoExpiryOffAKey(t *testing.T) {
	entries := smallEntries("key", 600)
	entries[300].Value = rdb.String(strings.Repeat("x", 3000))
	entries[301].ExpireAt, entries[301].HasExpiry = 4102444800000, true
	original := encodeRDB(rdb.EncoderOptions{NoCompression: true}, entries)
	value := bytes.Index(original, []byte("xxx"))
	damaged := fixtures.Zero(original, value+1000, 1024)
	damaged[value-1] += 9
	var score trialScore
	score.add(t, t.TempDir(), "a longer value", original, damaged)
	score.judge(t)
}

func TestKeysAtTheEdgesOfHolesCountTowardTheirDatabase(t *testing.T) {
	original := encodeRDB(rdb.EncoderOptions{}, smallEntries("first", 1000), nil, smallEntries("second", 20))
	at := storedKeys(t, original)
	damaged := original
	for key := 20; key < 1000; key += 20 {
		damaged = fixtures.Zero(damaged, at[fmt.Sprint("first:", key)][0].start, 20)
	}
	var score trialScore
	score.add(t, t.TempDir(), "many zeros", original, fixtures.Zero(damaged, at["second:0"][0].start-20, 32))
	score.judge(t)
}

// The wrong length leads into a value, whose bytes read as keys up to a second damaged place.
func TestTheWakeOfAFlippedBitIsNoHole(t *testing.T) {
	random := rand.New(rand.NewPCG(35, 78))
	original := randomRDB(random, false)
	damaged := fixtures.Flip(original, 38926, 0x40)
	for _, offset := range []int{20_000, 29_545} {
		damaged = fixtures.Flip(damaged, offset, 1)
	}
	if s := salvageRDB(t, damaged); !s.NeedsConsent() {
		t.Errorf("three flipped bits need no consent: %+v", s.Findings)
	}
}

func TestNoiseThatReadsAsTheHeadOfAListVouchesForNoKey(t *testing.T) {
	original := encodeRDB(rdb.EncoderOptions{}, smallEntries("key", 600))
	key := storedKeys(t, original)["key:300"][0]
	for _, name := range []string{"\xc1\x8f\xd0", "\xc2\x8f\xd0\x11\x91", "\x03abc"} {
		damaged := fixtures.Overwrite(original, key.end-len("0\tvalue:300"), 256, 1)
		copy(damaged[key.end-len("0\tvalue:300"):], "x\x02\x81\x82\x12"+name)
		var score trialScore
		score.add(t, t.TempDir(), fmt.Sprintf("%q", name), original, damaged)
	}
}

func TestAHashThatLeapsOverASelectMisplacesNoKey(t *testing.T) {
	hash := dataShape{rand.New(rand.NewPCG(1, 1)), 1}.hash(600, func() string { return strings.Repeat("v", 64) })
	hash[0].ExpireAt = 4102444800000
	first := smallEntries("first", 600)
	first[590].Value = hash
	original := encodeRDB(rdb.EncoderOptions{Format: rdb.Header{Version: 12}, NoCompression: true}, first, smallEntries("second", 600))
	damaged := fixtures.Zero(original, len(original)-1000, 300)
	value := bytes.Index(original, []byte(hash[590].Name)) + len(hash[590].Name) + 2
	copy(damaged[value-2:], rdb.AppendLength(nil, uint64(storedKeys(t, original)["second:3"][0].start-value)))
	var score trialScore
	if score.add(t, t.TempDir(), "a leap", original, damaged); score.copied < 570 {
		t.Error(score)
	}
}

func TestACollectionInDoubtIsNamedAndKeptBySalvage(t *testing.T) {
	entries := smallEntries("key", 600)
	entries[100].Value = dataShape{Rand: rand.New(rand.NewPCG(1, 1))}.hash(600, func() string { return "" })
	original := encodeRDB(rdb.EncoderOptions{}, entries)
	late := len(original) - 1000
	isKept := func(damaged []byte, keep check.Keep) bool {
		_, kept, _ := repairInto(t, t.TempDir(), "a hole", damaged, check.RepairOptions{Keep: keep})
		return kept["key:100"] != nil
	}
	noisy := fixtures.Overwrite(original, late, 300, 1)
	if isKept(noisy, "") || !isKept(noisy, check.KeepSalvage) || !isKept(fixtures.Zero(original, late, 300), "") {
		t.Error("only a plain repair of a file with noise should set the hash aside")
	}
	checks, err := check.Repair(t.Context(), check.Input{Path: saveFile(t, "dump.rdb", noisy)}, filepath.Join(t.TempDir(), "fixed"), check.RepairOptions{})
	if err != nil || !strings.Contains(strings.Join(checks[0].Repair.Actions, "\n"), "Set aside the key key:100") {
		t.Errorf("got %+v, %v", checks, err)
	}
}

func TestTheOfferCountsWhatASalvageKeepsOfABase(t *testing.T) {
	dir := t.TempDir()
	for name, data := range map[string][]byte{
		"a.aof.manifest":   []byte("file a.aof.1.base.rdb seq 1 type b\nfile a.aof.1.incr.aof seq 1 type i\n"),
		"a.aof.1.base.rdb": fixtures.Zero(encodeRDB(rdb.EncoderOptions{}, smallEntries("key", 1000)), 0, fixtures.PageSize),
		"a.aof.1.incr.aof": nil,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	checks, err := check.Repair(t.Context(), check.Input{Path: dir}, filepath.Join(t.TempDir(), "fixed"), check.RepairOptions{Keep: check.KeepSalvage})
	if err != nil {
		t.Fatal(err)
	}
	if kept, offer := checks[0].Repair.Keys, checkPath(t, dir).Remedies[0].Outcome; kept < 750 || !strings.HasPrefix(offer, fmt.Sprintf("keeps %d keys", kept)) {
		t.Errorf("%d keys are kept, after the offer %q", kept, offer)
	}
}

func TestKeysSetAsideBeforeASelectAreNotCalledLost(t *testing.T) {
	original := encodeRDB(rdb.EncoderOptions{}, smallEntries("first", 2000), smallEntries("second", 2000))
	at := storedKeys(t, original)
	start, end := at["first:1900"][0].start, at["first:1998"][0].start
	if lost := salvageRDB(t, fixtures.Zero(original, start, end-start)).account.LostKeys; lost != 98 {
		t.Errorf("%d keys are called lost", lost)
	}
}

func TestAFlippedLengthBehindABinaryNameIsNoHole(t *testing.T) {
	d := dataShape{rand.New(rand.NewPCG(1, 1)), 2}
	hash, entries := d.hash(600, d.name), smallEntries("acct", 300)
	entries[150] = rdb.Entry{Key: []byte("\xff\x01binary"), Value: hash}
	original := encodeRDB(rdb.EncoderOptions{}, entries)
	at := storedKeys(t, original)
	values := fixtures.Flip(fixtures.Flip(original, at["acct:20"][0].end-1, 1), at["acct:290"][0].end-1, 8)
	for field := 8; field < 16; field++ {
		if s := salvageRDB(t, fixtures.Flip(values, bytes.Index(original, []byte(hash[field].Name))-1, 0x10)); !s.NeedsConsent() {
			t.Errorf("field %d: changed values need no consent", field)
		}
	}
}
