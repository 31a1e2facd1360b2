package acl

import (
	"slices"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/internal/catalog"
)

var testGrammar = grammar{command: catalog.For(catalog.Redis72).Lookup}

func TestFileIsReadAsPeopleSaveIt(t *testing.T) {
	want := []string{"on", "nopass", "sanitize-payload", "~A*", "resetchannels", "-@all", "+get", "(~b resetchannels -@all +set)"}
	for _, text := range []string{
		"user u on nopass ~A* +get (+set ~b)\n",
		"\ufeffuser u on nopass ~A* +get (+set ~b)\r\n\r\n",
		"# the reader\ruser u on nopass ~A* +get (+set ~b)\r",
		"# the reader\n\n  USER\tu  ON NoPass ~A* +GET ( +set ~b )",
	} {
		users, err := testGrammar.parseFile("f", text)
		if err != nil || len(users) != 1 || !slices.Equal(users["u"].rules(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestFileErrorsNameEachLineAndNoPassword(t *testing.T) {
	_, err := testGrammar.parseFile("f", "user a <hunter2\nuser b hunter2\nhunter2\nuser c (>hunter2\nuser d\nuser d\nuser e +nosuch")
	if err == nil {
		t.Fatal("no error")
	}
	for _, want := range []string{"f:1: ", "f:2: Syntax", "f:3 should", "f:4: Unmatched", "f:6: Duplicate", "f:7: Error in applying operation '+nosuch'"} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("%q lacks %q", err, want)
		}
	}
	if strings.Contains(err.Error(), "hunter2") {
		t.Errorf("%q shows a password", err)
	}
}

// FuzzRules checks that ACL SAVE writes what ACL LOAD reads back the same.
func FuzzRules(f *testing.F) {
	f.Add("on >p %R~a %W~a &c* +@all -@admin +config|get +select|0 (+get ~x)")
	f.Add("%R~* ~a %W~* skip-sanitize-payload")
	f.Add("(~a) ~b)")
	f.Fuzz(func(t *testing.T, rules string) {
		for _, user := range parse(rules) {
			saved := strings.Join(user.rules(), " ")
			if again := parse(saved)["u"]; again == nil || !slices.Equal(again.rules(), user.rules()) {
				t.Errorf("%q was saved as %q, which does not read back", rules, saved)
			}
		}
	})
}

func parse(rules string) map[string]*user {
	users, _ := testGrammar.parseFile("f", "user u "+rules)
	return users
}
