package check_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/respgauge/respgauge/check"
	"github.com/respgauge/respgauge/check/internal/input"
	"github.com/respgauge/respgauge/check/internal/rdbcheck"
	"github.com/respgauge/respgauge/fixtures"
	"github.com/respgauge/respgauge/internal/rdb"
	"github.com/respgauge/respgauge/internal/realservers"
	"github.com/respgauge/respgauge/reports"
)

var rdbTrials = flag.Int("rdb-trials", 40, "trials with random damage to an RDB")

// salvaged is the repair of an RDB in memory.
type salvaged struct {
	*rdbcheck.Survey
	account reports.Repair
	output  []byte
}

func salvageRDB(t testing.TB, data []byte) salvaged {
	t.Helper()
	survey, err := rdbcheck.Examine(t.Context(), input.FromBytes("dump.rdb", data), rdbcheck.Options{Salvage: true})
	if err != nil {
		t.Fatal(err)
	}
	if reports.StatusOf(survey.Findings) == reports.CheckUnsupported && !survey.MayBeDamage {
		return salvaged{Survey: survey}
	}
	var output bytes.Buffer
	account, err := survey.Repair(t.Context(), &output)
	if err != nil {
		t.Fatal(err)
	}
	again, err := rdbcheck.Examine(t.Context(), input.FromBytes("dump.rdb", output.Bytes()), rdbcheck.Options{})
	if err != nil || reports.StatusOf(again.Findings) != reports.CheckOK || again.Keys != account.Keys {
		t.Fatalf("the copy of %d keys checks as %+v, %v", survey.Keys, again, err)
	}
	return salvaged{survey, account, output.Bytes()}
}

func (s salvaged) doubts(text string) bool {
	return strings.Contains(strings.Join(s.account.Doubts, "\n"), text)
}

// compare returns the keys of the copy that are not the original's, and counts those it lacks that lie outside the damage.
func (s salvaged) compare(t testing.TB, original []byte, start, end int) (wrong []string, intactLost int) {
	want, got := storedKeys(t, original), storedKeys(t, s.output)
	same := func(a storedKey) func(storedKey) bool {
		return func(b storedKey) bool { return a.bytes == b.bytes && a.db == b.db }
	}
	for name, records := range got {
		for _, record := range records {
			if !slices.ContainsFunc(want[name], same(record)) {
				wrong = append(wrong, fmt.Sprintf("%.60q in database %d", record.bytes, record.db))
			}
		}
	}
	for name, records := range want {
		for _, record := range records {
			if (record.end <= start || record.start >= end) && !slices.ContainsFunc(got[name], same(record)) {
				intactLost++
			}
		}
	}
	return wrong, intactLost
}

func TestOneChangedByteIsUndoneAnywhere(t *testing.T) {
	for name, stride := range map[string]int{"valkey-9.1/cluster": 1, "redis-8.8/full": 53, "redis-6.2/full": 59} {
		original := fixtures.RDBs()[name]
		for offset := 0; offset < len(original); offset += stride {
			s := salvageRDB(t, fixtures.Flip(original, offset, byte(1+offset*7%255)))
			if !bytes.Equal(s.output, original) || s.Lossy || s.Findings[0].Offset != int64(offset) || s.Findings[0].Cause != reports.CauseFlippedByte {
				t.Fatalf("%s, offset %d: %+v", name, offset, s.Findings)
			}
		}
	}
}

func TestConvertedLineEndsAreUndone(t *testing.T) {
	large := encodeRDB(rdb.EncoderOptions{NoCompression: true}, []rdb.Entry{stringEntry("k", strings.Repeat("\r\n\n", 300_000))})
	for _, original := range [][]byte{fixtures.RDBs()["redis-8.8/full"], large} {
		s := salvageRDB(t, fixtures.DOSLineEnds(original))
		if !bytes.Equal(s.output, original) || s.Findings[0].Cause != reports.CauseLineEnds {
			t.Errorf("got %+v", s.Findings)
		}
	}
}

func TestEveryDamagedPlaceIsReported(t *testing.T) {
	original := encodeRDB(rdb.EncoderOptions{}, smallEntries("key", 5000))
	s := salvageRDB(t, fixtures.Cut(fixtures.Overwrite(fixtures.Zero(original, 0, 4096), 40_000, 500, 1), 90_010))
	var causes []reports.Cause
	for _, finding := range s.Findings {
		causes = append(causes, finding.Cause)
	}
	if want := []reports.Cause{reports.CauseZeroed, reports.CauseOverwritten, reports.CauseTornTail}; !slices.Equal(causes, want) {
		t.Errorf("got %+v", s.Findings)
	}
	if wrong, _ := s.compare(t, original, 0, 0); len(wrong) > 0 || s.Keys < 4000 || !s.doubts("No checksum vouches") {
		t.Errorf("kept %d keys, of which %s are wrong, with %q", s.Keys, wrong, s.account.Doubts)
	}
}

func TestZerosInsideOneValueDropItAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	entries := smallEntries("key", 100)
	entries[50] = stringEntry("blob", randomBytes(random, 200_000))
	s := salvageRDB(t, fixtures.Zero(encodeRDB(rdb.EncoderOptions{}, entries), 8192, fixtures.PageSize))
	if s.Keys != 99 || !slices.Equal(s.account.Dropped, []string{"blob"}) {
		t.Errorf("kept %d keys and dropped %q", s.Keys, s.account.Dropped)
	}
}

func TestDamageThatParsesIsCalledUnverified(t *testing.T) {
	original := encodeRDB(rdb.EncoderOptions{NoCompression: true}, []rdb.Entry{stringEntry("text", strings.Repeat("abc", 100))})
	s := salvageRDB(t, fixtures.Overwrite(original, 100, 50, 1))
	if !s.Lossy || s.Findings[0].Code != "checksum" || !s.doubts("the damage was not found") {
		t.Errorf("got %+v and %q", s.Findings, s.account.Doubts)
	}
}

func TestAnRDBStoredAsAValueGivesNoKeys(t *testing.T) {
	entries := smallEntries("key", 600)
	entries[300] = stringEntry("key:backup", string(encodeRDB(rdb.EncoderOptions{}, smallEntries("key:inner", 600))))
	original := encodeRDB(rdb.EncoderOptions{NoCompression: true}, entries)
	host := storedKeys(t, original)["key:backup"][0]
	for name, damaged := range map[string][]byte{
		"cut inside it":     fixtures.Cut(original, host.end-1000),
		"its start zeroed":  fixtures.Zero(original, host.start-500, 1024),
		"its middle zeroed": fixtures.Zero(original, host.start+2000, 1024),
		"its end zeroed":    fixtures.Zero(original, host.end-500, 1024),
		"noise before it":   fixtures.Overwrite(original, host.start-100, 105, 1),
		"noise behind it":   fixtures.Overwrite(original, host.end, 100, 1),
	} {
		s := salvageRDB(t, damaged)
		if wrong, _ := s.compare(t, original, 0, 0); len(wrong) > 0 || s.Keys < 270 {
			t.Errorf("%s: of %d keys, %d are invented", name, s.Keys, len(wrong))
		}
	}
}

func TestAStoredRDBCutBySeveralHolesGivesNoKeys(t *testing.T) {
	entriesOf := func(prefix string, n int, value string) (entries []rdb.Entry) {
		for i := range n {
			entries = append(entries, stringEntry(fmt.Sprint(prefix, i), value))
		}
		return entries
	}
	inner := encodeRDB(rdb.EncoderOptions{}, entriesOf("key:inner:", 60, "alike"))
	startOf := func(key int) int { return storedKeys(t, inner)[fmt.Sprint("key:inner:", key)][0].start }
	const size, dumpFooter = 128, "\x0b\x00checksum"
	middle, end := startOf(40), len(inner)-size/2
	for name, c := range map[string]struct {
		footer, otherValues string
		holes               []int
	}{
		"its end is left":           {"", "alike", []int{-24, middle}},
		"one key and its end":       {"", "alike", []int{-24, startOf(59) - size}},
		"the end of a DUMP payload": {dumpFooter, "alike", []int{-24, middle}},
		"its select is left":        {"", "alike", []int{startOf(0) - 5 - size, 300, end}},
		"its header is left":        {"", "alike", []int{-size, 20, end}},
		"only its keys are left":    {"", "of another kind", []int{-24, end}},
	} {
		entries, value := entriesOf("key:", 2000, c.otherValues), string(inner)+c.footer
		entries[1000] = stringEntry("key:backup", value)
		original := encodeRDB(rdb.EncoderOptions{NoCompression: true}, entries)
		// Another hole makes room in the count of keys.
		damaged := fixtures.Zero(original, len(original)-8000, 2000)
		for _, offset := range c.holes {
			damaged = fixtures.Zero(damaged, storedKeys(t, original)["key:backup"][0].end-len(value)+offset, size)
		}
		var score trialScore
		if score.add(t, t.TempDir(), name, original, damaged); score.copied < 990 {
			t.Errorf("%s: %v", name, score)
		}
	}
}

func TestARepairThatWouldKeepNoKeyWritesOnlyASideFile(t *testing.T) {
	damaged := fixtures.Zero(encodeRDB(rdb.EncoderOptions{}, smallEntries("key", 1000)), 0, fixtures.PageSize)
	in, out := check.Input{Path: saveFile(t, "dump.rdb", damaged)}, filepath.Join(t.TempDir(), "fixed")
	checks, err := check.Repair(t.Context(), in, out, check.RepairOptions{})
	choice, isChoice := errors.AsType[*check.ChoiceError](err)
	if files, _ := os.ReadDir(out); !isChoice || len(files) != 1 || checks[0].Repair != nil {
		t.Fatalf("got %v and %v", files, err)
	}
	aside := storedKeys(t, loadFile(t, out, "dump.rdb.set-aside-all"))
	if named := checks[0].SetAside; len(aside) < 750 || len(named) != 1 || named[0].Keys != int64(len(aside)) {
		t.Errorf("%d keys are set aside, and reported as %+v", len(aside), named)
	}
	if _, err := check.Repair(t.Context(), in, out, check.RepairOptions{Keep: check.KeepSalvage}); err != nil {
		t.Fatal(err)
	}
	kept, remedy := storedKeys(t, loadFile(t, out, "dump.rdb")), choice.Remedies[0]
	if len(kept) < 750 || !strings.Contains(remedy.Command, "--keep salvage") || !strings.HasPrefix(remedy.Outcome, fmt.Sprintf("keeps %d keys", len(kept))) {
		t.Errorf("%d keys are kept, after the offer %+v", len(kept), remedy)
	}
}

func TestASideFileHasItsLikelyKeysFirstAndCanBeImported(t *testing.T) {
	original := encodeRDB(rdb.EncoderOptions{}, smallEntries("key", 3000))
	damaged := original
	for offset := 5000; offset < 40_000; offset += 5000 {
		damaged = fixtures.Overwrite(damaged, offset, 2000, uint64(offset))
	}
	out := filepath.Join(t.TempDir(), "fixed")
	checks, err := check.Repair(t.Context(), check.Input{Path: saveFile(t, "dump.rdb", damaged)}, out, check.RepairOptions{})
	if err != nil {
		t.Fatal(err)
	}
	side := checks[0].Repair.SetAside[0]
	if offer := checks[0].Remedies[0].Outcome; !strings.Contains(offer, fmt.Sprintf("sets aside %d,", side.Keys)) {
		t.Errorf("the side file has %d keys, after the offer %q", side.Keys, offer)
	}
	copied, sideFile := check.Input{Path: filepath.Join(out, "dump.rdb")}, check.Input{Path: side.Path}
	lines := exportOf(t, sideFile, check.JSONL)
	if first, _, _ := strings.Cut(lines, "\n"); !strings.Contains(first, `"key:`) {
		t.Errorf("the side file begins with %s", first)
	}
	for _, in := range []check.Input{sideFile, textInput("aside.jsonl", lines)} {
		merged := storedKeys(t, []byte(mustConvert(t, check.ConvertConfig{}, copied, in)))
		for name, keys := range storedKeys(t, original) {
			key := keys[0]
			if isIntact := string(damaged[key.start:key.end]) == key.bytes; isIntact && (merged[name] == nil || merged[name][0].bytes != key.bytes) {
				t.Errorf("with %s, %s is %+v", in.Path, name, merged[name])
			}
		}
	}
}

func TestALengthThatSwallowsItsNeighboursIsFound(t *testing.T) {
	original := encodeRDB(rdb.EncoderOptions{}, smallEntries("key", 100))
	keys := storedKeys(t, original)
	length := keys["key:50"][0].end - len("value:50") - 1
	damaged := fixtures.Overwrite(original, length+1, 8, 1)
	damaged[length] = byte(keys["key:52"][0].end - length - 1)
	var score trialScore
	score.add(t, t.TempDir(), "a wrong length", original, damaged)
	if t.Log(score); score.inValue > 0 || score.copied+score.aside != score.intact || score.aside > 8 {
		t.Errorf("%d keys are set aside: %v", score.aside, score)
	}
}

func TestAHoleInsideANameIsFoundBesideAnother(t *testing.T) {
	original := encodeRDB(rdb.EncoderOptions{}, smallEntries("tenant/größe/orders", 2000))
	name, holed := bytes.Index(original, []byte("tenant/größe/orders:1500")), fixtures.Zero(original, 4096, 4096)
	var score trialScore
	score.add(t, t.TempDir(), "zeros", original, fixtures.Zero(holed, name+2, 16))
	score.add(t, t.TempDir(), "noise", original, fixtures.Overwrite(holed, name+2, 16, 1))
	if score.judge(t); score.copied < score.intact-40 {
		t.Error(score)
	}
}

func TestZerosThatEndOnATypeMakeNoString(t *testing.T) {
	entries := smallEntries("key", 2000)
	entries[999].Value, entries[1000].Value = rdb.String("a value of thirty bytes or so."), rdb.Set{"1", "2", "3"}
	original := encodeRDB(rdb.EncoderOptions{}, entries)
	var score trialScore
	score.add(t, t.TempDir(), "zeros", original, fixtures.Zero(fixtures.Zero(original, 4096, 512), storedKeys(t, original)["key:1000"][0].start-15, 16))
	score.judge(t)
}

func TestTheDatabaseAfterALostSelect(t *testing.T) {
	first, second, third := smallEntries("first", 500), smallEntries("second", 500), smallEntries("third", 500)
	for name, c := range map[string]struct {
		databases [][]rdb.Entry
		isProved  bool
	}{
		"only one number fits": {[][]rdb.Entry{first, second, third}, true},
		"two numbers fit":      {[][]rdb.Entry{first, second, nil, third}, false},
	} {
		original := encodeRDB(rdb.EncoderOptions{}, c.databases...)
		var score trialScore
		copied := score.add(t, t.TempDir(), name, original, fixtures.Zero(original, storedKeys(t, original)["second:0"][0].start-500, 1024))
		if isCopied := storedKeys(t, copied)["second:400"] != nil; isCopied != c.isProved || score.copied+score.aside != score.intact {
			t.Errorf("%s: %v", name, score)
		}
	}
}

func TestTheCountsProveTheOnlyDatabase(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	entries := smallEntries("key", 600)
	for i := range entries {
		if random.IntN(3) == 0 {
			entries[i].Value = rdb.String(randomBytes(random, 300))
		}
	}
	original := encodeRDB(rdb.EncoderOptions{}, entries)
	slots := "REDIS0012\xfe\x00\xfb\x42\x58\x00"
	for i := range 600 {
		slots += fmt.Sprintf("\xf4%s\x01\x00\x00\x08key:%04d\x05value", rdb.AppendLength(nil, uint64(i)), i)
	}
	for name, files := range map[string][2][]byte{
		"late zeros": {original, fixtures.Zero(original, len(original)*3/4, fixtures.PageSize)},
		"late noise": {original, fixtures.Overwrite(original, len(original)*3/4, fixtures.PageSize, 1)},
		"a cluster":  {sealed(slots), fixtures.Zero(sealed(slots), 1000, 10_000)},
	} {
		var score trialScore
		if score.add(t, t.TempDir(), name, files[0], files[1]); score.copied < score.intact-20 {
			t.Errorf("%s: %v", name, score)
		}
	}
}

func TestASmallDatabaseBehindALostSelectIsNotTakenForTheRest(t *testing.T) {
	original := encodeRDB(rdb.EncoderOptions{}, smallEntries("first", 900), nil, smallEntries("second", 120))
	end := storedKeys(t, original)["second:0"][0].start + 100
	var score trialScore
	score.add(t, t.TempDir(), "zeros", original, fixtures.Zero(original, end-fixtures.PageSize, fixtures.PageSize))
	score.add(t, t.TempDir(), "noise", original, fixtures.Overwrite(original, end-fixtures.PageSize, fixtures.PageSize, 1))
	score.judge(t)
}

func TestDatabasesInAnyOrderAreNotGuessed(t *testing.T) {
	body := "REDIS0009"
	for i := range 2400 {
		if i%300 == 0 {
			body += string(rdb.AppendSelect(nil, i/300%2))
		}
		body += fmt.Sprintf("\x00\x08key:%04d\x05value", i)
	}
	var score trialScore
	score.add(t, t.TempDir(), "shards", sealed(body), fixtures.Zero(sealed(body), 3*fixtures.PageSize, fixtures.PageSize))
	score.judge(t)
}

func TestFieldsAreNotTakenForKeys(t *testing.T) {
	d := dataShape{Rand: rand.New(rand.NewPCG(1, 1))}
	expiring := d.hash(4000, d.name)
	for i := 0; i < len(expiring); i += 50 {
		expiring[i].ExpireAt = 4102444800000 + int64(i)
	}
	for name, hash := range map[string]rdb.Hash{"empty values": d.hash(4000, func() string { return "" }), "expiring fields": expiring} {
		entries := smallEntries("user", 600)
		entries[300].Value = hash
		original := encodeRDB(rdb.EncoderOptions{Format: rdb.Header{Version: 12}}, entries)
		key := storedKeys(t, original)["user:300"][0]
		var score trialScore
		for _, offset := range []int{key.start - 2000, key.start + 9000, key.end - 4500, key.end - 2000} {
			score.add(t, t.TempDir(), fmt.Sprint(name, " at ", offset), original, fixtures.Zero(original, offset, fixtures.PageSize))
		}
		score.judge(t)
	}
}

func TestTheSharedDamagedFiles(t *testing.T) {
	dir := realservers.Shared(t, filepath.Join("cases", "files"))
	for _, name := range []string{"invented-key", "misplaced-keys", "two-flips", "dragonfly-databases"} {
		var score trialScore
		score.add(t, t.TempDir(), name, loadFile(t, dir, name+".good.rdb"), loadFile(t, dir, name+".rdb"))
		if score.judge(t); score.inValue > 0 || checkPath(t, filepath.Join(dir, name+".rdb")).Status != reports.CheckDamaged {
			t.Errorf("%s: %v", name, score)
		}
	}
}

func TestTwoFlippedBitsAreUndoneAndThreeNeedConsent(t *testing.T) {
	for _, keys := range []int{300, 9000} {
		original := encodeRDB(rdb.EncoderOptions{}, smallEntries("acct", keys))
		at := storedKeys(t, original)
		for _, other := range []string{"acct:3", "acct:290"} {
			damaged := fixtures.Flip(fixtures.Flip(original, at["acct:150"][0].start, 0x40), at[other][0].end-1, 8)
			if s := salvageRDB(t, damaged); !bytes.Equal(s.output, original) || s.Lossy {
				t.Errorf("%d keys, %s: got %+v", keys, other, s.Findings)
			}
			if s := salvageRDB(t, fixtures.Flip(damaged, at["acct:20"][0].end-1, 1)); !s.NeedsConsent() {
				t.Errorf("%d keys, %s: a changed value needs no consent: %+v", keys, other, s.Findings)
			}
		}
	}
}

func TestAFlippedLengthInALargeKeyDoesNotExplainTheChecksum(t *testing.T) {
	d := dataShape{Rand: rand.New(rand.NewPCG(1, 1))}
	for _, value := range []rdb.Value{d.hash(5000, d.name), rdb.Set(d.names(6000)), d.sortedSet(4000), rdb.List(d.names(6000))} {
		entries := smallEntries("acct", 300)
		entries[150].Value = value
		original := encodeRDB(rdb.EncoderOptions{NoCompression: true}, entries)
		at := storedKeys(t, original)
		late := at["acct:150"][0].end - 9000
		length := late + bytes.Index(original[late:], []byte("user:")) - 1
		for _, bit := range []byte{0x02, 0x40} {
			damaged := fixtures.Flip(fixtures.Flip(original, length, bit), at["acct:290"][0].end-1, 8)
			if s := salvageRDB(t, damaged); !bytes.Equal(s.output, original) {
				t.Errorf("%T, bit %#x: two flips are not undone", value, bit)
			}
			if s := salvageRDB(t, fixtures.Flip(damaged, at["acct:20"][0].end-1, 1)); !s.NeedsConsent() {
				t.Errorf("%T, bit %#x: a changed value needs no consent", value, bit)
			}
		}
		if s := salvageRDB(t, fixtures.Overwrite(original, late, 512, 1)); s.NeedsConsent() {
			t.Errorf("%T: noise needs consent", value)
		}
	}
}

func TestARepeatedMemberDoesNotExplainTheChecksum(t *testing.T) {
	var hash rdb.Hash
	for i := range 2000 {
		hash = append(hash, rdb.Field{Name: fmt.Sprintf("user:%04d", i), Value: []string{"", "", "", "", "", "", "text"}[i%7]})
	}
	entries := smallEntries("acct", 300)
	entries[150].Value = hash
	original := encodeRDB(rdb.EncoderOptions{}, entries)
	at := storedKeys(t, original)
	damaged := fixtures.Flip(fixtures.Flip(original, bytes.Index(original, []byte("user:1900"))+8, 1), at["acct:290"][0].end-1, 8)
	if s := salvageRDB(t, damaged); !bytes.Equal(s.output, original) {
		t.Errorf("got %d findings", len(s.Findings))
	}
	if s := salvageRDB(t, fixtures.Flip(damaged, at["acct:20"][0].end-1, 1)); !s.NeedsConsent() {
		t.Error("a changed value needs no consent")
	}
}

func TestLostKeysAreCountedOrCalledUncounted(t *testing.T) {
	original := encodeRDB(rdb.EncoderOptions{}, smallEntries("first", 2000), nil, smallEntries("second", 2000))
	at := storedKeys(t, original)
	start, end := at["first:100"][0].start, at["first:200"][0].start
	for name, c := range map[string]struct {
		damaged     []byte
		lost        int64
		isUncounted bool
	}{
		"a hole":        {fixtures.Zero(original, start, end-start), 100, false},
		"a lost select": {fixtures.Zero(original, at["first:1990"][0].start, 1024), 0, true},
		"a cut":         {fixtures.Cut(original, end+3), 1800, true},
	} {
		if got := salvageRDB(t, c.damaged).account; got.LostKeys != c.lost || got.LostUncounted != c.isUncounted {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func FuzzAnyBytesRepairToASoundRDB(f *testing.F) {
	for _, name := range []string{"redis-8.8/cluster", "redis-8.8/vectors", "redis-7.2/raw", "valkey-9.1/full"} {
		f.Add(fixtures.RDBs()[name])
	}
	f.Fuzz(func(t *testing.T, data []byte) { salvageRDB(t, data) })
}

// countingReader counts the bytes read from a file.
type countingReader struct {
	io.ReaderAt
	read atomic.Int64
}

func (c *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	n, err := c.ReaderAt.ReadAt(p, offset)
	c.read.Add(int64(n))
	return n, err
}

func TestTheSearchForRecordsStaysLinear(t *testing.T) {
	// Each repeat begins like a list that runs on through all the others.
	const decoy = "\x01\x05key:1\x80\x00\x02\x00\x00\x00\x0c"
	data := []byte("REDIS0011\x63" + strings.Repeat(decoy, 20_000))
	file, counter := input.FromBytes("dump.rdb", data), &countingReader{ReaderAt: bytes.NewReader(data)}
	file.SectionReader = io.NewSectionReader(counter, 0, int64(len(data)))
	if _, err := rdbcheck.Examine(t.Context(), file, rdbcheck.Options{}); err != nil {
		t.Fatal(err)
	}
	// Following each to its end would read the file thousands of times.
	if times := counter.read.Load() / int64(len(data)); times > 300 {
		t.Errorf("the file was read %d times over", times)
	}
}

func TestOneChangedByteOfAPreambleIsUndone(t *testing.T) {
	original, err := fs.ReadFile(fixtures.AOFs()["redis-6.2/preamble"], "appendonly.aof")
	if err != nil {
		t.Fatal(err)
	}
	end := bytes.LastIndex(original[:bytes.Index(original, []byte("MULTI"))], []byte("*2\r\n$6\r\nSELECT"))
	for offset := range end {
		survey, err := rdbcheck.Examine(t.Context(), input.FromBytes("a.aof", fixtures.Flip(original, offset, 0x41)), rdbcheck.Options{Preamble: true})
		var output bytes.Buffer
		if err == nil {
			_, err = survey.Repair(t.Context(), &output)
		}
		if err != nil || survey.End != int64(end) || !bytes.Equal(output.Bytes(), original[:end]) {
			t.Fatalf("offset %d: got %+v, %v", offset, survey, err)
		}
	}
}
