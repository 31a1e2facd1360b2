package refserver

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRequirepassHoldsBesideAFileWithoutTheDefaultUser(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "users.acl"), []byte("user u on >p +ping\n"), 0o600))
	s, c := startIn(t, dir, "--aclfile", "users.acl", "--requirepass", "secret")
	c.expect("PING", "-NOAUTH")
	c.given("AUTH secret", "ACL LOAD")
	connect(t, s.Addr()).expect("PING", "-NOAUTH")
}

func TestDoubtfulUsersStopTheStart(t *testing.T) {
	for args, want := range map[string]string{
		"--aclfile missing.acl":                               "missing.acl",
		"--aclfile users.acl --user u on":                     "cannot be combined",
		"--user u on +nosuch":                                 "+nosuch",
		"--user u on --user u off":                            "Duplicate user 'u'",
		"--user u on hunter2":                                 `user "u": Syntax error`,
		"--requirepass secret --user default on nopass +@all": "requirepass",
	} {
		_, err := Start(Options{Args: strings.Fields(args)})
		expectError(t, err, want)
	}
}

func TestConfigRewriteKeepsUsers(t *testing.T) {
	dir := t.TempDir()
	conf := filepath.Join(dir, "redis.conf")
	check(t, os.WriteFile(conf, []byte("requirepass old\nuser gone on nopass\n"), 0o600))
	s, c := startIn(t, dir, conf)
	c.given("AUTH old", "ACL DELUSER gone", `ACL SETUSER u on >p "~a'\"b" +get (+set ~c)`, "ACL SETUSER default nopass", "CONFIG REWRITE")
	before := c.do("ACL LIST").String()
	s.Kill()
	if _, c = startIn(t, dir, conf); c.do("ACL LIST").String() != before {
		t.Errorf("got %s, want %s", c.do("ACL LIST"), before)
	}
}

func TestADeletedUserRunsNothingMoreOfItsTransaction(t *testing.T) {
	s, admin := startIn(t, t.TempDir())
	admin.given("ACL SETUSER u on nopass ~* +@all")
	c := connect(t, s.Addr())
	c.given("AUTH u p", "MULTI", "ACL DELUSER u", "SET k v")
	c.expect("EXEC", "*2\r\n:1\r\n-NOPERM")
	admin.expect("EXISTS k", ":0")
}
