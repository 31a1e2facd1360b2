package workload

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const sampleTable = "id,Full Name\n7,\"Doe, J\"\n8,Zoë\n"

func parseWithData(t *testing.T, text, name, data string) (Workload, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(data), 0o600); err != nil {
		t.Fatal(err)
	}
	return ParseFile(filepath.Join(dir, "f"), strings.NewReader(text))
}

func TestATableReadsTheSameHoweverItWasSaved(t *testing.T) {
	want := []dataValues{{"id", []string{"7", "8"}}, {"full_name", []string{"Doe, J", "Zoë"}}}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sampleTable)
	for _, text := range []string{
		sampleTable, wide,
		"\uFEFF" + strings.ReplaceAll(sampleTable, "\n", "\r\n\r\n"),
		strings.ReplaceAll(sampleTable, "\n", "\r"),
		"sep=;\nID;full name;\n7;Doe, J;\n;;\n8; Zoë ;",
		"\nid\tFull-Name\n7\tDoe, J\n8\tZoë",
	} {
		path := filepath.Join(t.TempDir(), "users.CSV")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := readDataFile(path); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
}

func TestAMistakeInADataFileNamesBothLines(t *testing.T) {
	for data, want := range map[string]string{
		"id\n":              "u.csv has no values",
		"id,name\n1,a\n\n2": "u.csv:4: the row has 1 field, and the first row",
		"id\n1\n\"2":        "u.csv:3: extraneous or missing",
		"id,ID\n1,2":        "__u_id__ has a meaning already",
	} {
		_, err := parseWithData(t, "\ndata u u.csv", "u.csv", data)
		if err == nil || !strings.Contains(err.Error(), "f:2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", data, err, want)
		}
	}
}

func TestRowsThatExpectTwoRepliesToOneReadAreRefused(t *testing.T) {
	const table = "id,shop,name\n1,a,Ann\n2,a,Bo\n1,a,Ann\n2,b,Cy"
	for commands, refused := range map[string]bool{
		"GET u:__u_id__ => __u_name__":                            true,
		"HGET u:__u_id__ __u_shop__ => __u_name__":                false,
		"SET u:__u_id__ __u_name__\nGET u:__u_id__ => __u_name__": false,
		"LPOP u:__u_id__ => __u_name__":                           false,
	} {
		_, err := parseWithData(t, "data u u.csv\noperation o\n"+commands, "u.csv", table)
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), `f:3: two rows with 2 have "Bo" and "Cy"`) {
			t.Errorf("%s: got %v", commands, err)
		}
	}
}

func TestTheDigestFollowsDefinitionsAndData(t *testing.T) {
	const text = "number n 1 9\ndata u u.csv\nsetup\nSET a b\noperation o\nSET u:__u_id__ __n__"
	digest := func(text, data string) string {
		w, err := parseWithData(t, text, "u.csv", data)
		if err != nil {
			t.Fatal(err)
		}
		return w.Content.Digest
	}
	first := digest(text, sampleTable)
	if digest("# Users\n"+text, "Full Name;Age;ID\r\nDoe, J;1;7\r\nZoë;2;8") != first {
		t.Error("the way of saving changed the digest")
	}
	if digest(text, strings.Replace(sampleTable, "8", "9", 1)) == first {
		t.Error("other data has the same digest")
	}
	for old, changed := range map[string]string{"1 9": "2 10", "u.csv": "u.csv zipfian", "setup": "load", "number": "prefix none\nnumber"} {
		if digest(strings.Replace(text, old, changed, 1), sampleTable) == first {
			t.Errorf("%q has the same digest", changed)
		}
	}
}

func TestDataThatCouldBeAnOptionNeedsADisposableTarget(t *testing.T) {
	for line, want := range map[string]bool{"HSET k:__w__ __w__ __w__": false, "SORT k:__w__": false, "SORT k __w__ other": true} {
		w, err := parseWithData(t, "data w w.txt\noperation o\n"+line, "w.txt", "STORE\nALPHA")
		if err != nil || strings.Contains(w.Unguarded, "f:3") != want {
			t.Errorf("%s: got %q, %v", line, w.Unguarded, err)
		}
	}
}

func FuzzTable(f *testing.F) {
	f.Add(sampleTable)
	f.Fuzz(func(t *testing.T, text string) {
		columns, _ := parseTable("t", []byte(text))
		for _, c := range columns {
			if len(c.values) != len(columns[0].values) || !variableName.MatchString("u_"+c.heading) {
				t.Errorf("got %q", columns)
			}
		}
	})
}
