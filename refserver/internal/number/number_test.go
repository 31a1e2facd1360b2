package number

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The expected texts in this file are Redis 7.2's replies. An empty one is a refusal.

func TestScoresPrintAsInRedis(t *testing.T) {
	for text, want := range map[string]string{
		"0.1": "0.1", "-0": "-0", ".5": "0.5", "5.": "5", "0x10": "16", "0x1.8p1": "3", "+INF": "inf", "-infinity": "-inf",
		"1e18": "1000000000000000000", "5e18": "5e+18", "9223372036854775807": "9223372036854776000",
		"1e23": "99999999999999990000000", "12345678e15": "1.2345678e+22", "1e-6": "0.000001", "1e-7": "1e-7",
		"1.234e-5": "1.234e-5", "0.001234567": "0.001234567", "12345.678901234": "1.2345678901234e+4",
		"4e-324": "5e-324", "0e-999": "0",
		"": "", " 1": "", "1 ": "", "1e": "", "nan": "", "0x1_0": "", "1e400": "", "1e-400": "",
	} {
		var got []byte
		if f, ok := ParseFloat([]byte(text)); ok {
			got = AppendFloat(nil, f)
		}
		if string(got) != want {
			t.Errorf("%q prints as %q, want %q", text, got, want)
		}
	}
}

func TestParseLooseTakesWhatParseFloatRefuses(t *testing.T) {
	for text, want := range map[string]float64{"": 0, " 1": 1, "1e400": math.Inf(1), "1e-400": 0} {
		if got, ok := ParseLoose([]byte(text)); !ok || got != want {
			t.Errorf("ParseLoose(%q) = %v, %v", text, got, ok)
		}
	}
}

func TestEveryFloatReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		f := math.Float64frombits(random.Uint64())
		if back, _ := ParseFloat(AppendFloat(nil, f)); back != f && !math.IsNaN(f) {
			t.Fatalf("%v prints as %s", f, AppendFloat(nil, f))
		}
	}
}

func TestExtendedSums(t *testing.T) {
	for _, test := range [][3]string{
		{"0.1", "0.2", "0.3"},
		{"0", "12345.678901234", "12345.67890123399999958"},
		{"0", "123456789012345678901234", "123456789012345678897152"},
		{"010", "0x10", "26"},
		{"0", "-1e-30", "0"},
		{"1e400", "-1e400", "0"},
		{"0", "1e4933", ""},
		{"0", "1e-4952", ""},
		{"1e4932", "1e4932", ""},
		{"inf", "-inf", ""},
	} {
		x, okX := ParseExtended([]byte(test[0]))
		y, okY := ParseExtended([]byte(test[1]))
		var got []byte
		if sum, finite := x.Add(y); okX && okY && finite {
			got = sum.Append(nil)
		}
		if string(got) != test[2] {
			t.Errorf("%s + %s = %q, want %q", test[0], test[1], got, test[2])
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("-1.5e3"))
	f.Add([]byte("0x.8p-1"))
	f.Fuzz(func(t *testing.T, text []byte) {
		_, extendedOK := ParseExtended(text)
		parsed, ok := ParseFloat(text)
		if !ok {
			return
		}
		if back, _ := ParseFloat(AppendFloat(nil, parsed)); back != parsed {
			t.Errorf("%q reads as %v and back as %v", text, parsed, back)
		}
		if !extendedOK && parsed != 0 && len(text) <= maxExtendedText {
			t.Errorf("%q is a float64 but not an 80-bit float", text)
		}
	})
}
