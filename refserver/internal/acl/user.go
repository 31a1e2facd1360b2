package acl

import (
	"crypto/subtle"
	"slices"
	"strings"
)

// user is who a client can log in as.
type user struct {
	enabled, noPassword bool
	// trustsPayloads is kept only to be shown: RESTORE checks every payload.
	trustsPayloads bool
	// hashes are the SHA-256 of each password, in hexadecimal.
	hashes []string
	// selectors start with the one that rules outside parentheses change.
	selectors []selector
}

func (u *user) clone() *user {
	c := *u
	c.hashes, c.selectors = slices.Clone(u.hashes), slices.Clone(u.selectors)
	c.selectors[0] = u.selectors[0].clone()
	return &c
}

func (u *user) accepts(password []byte) bool {
	given := []byte(hashOf(password))
	return u.enabled && (u.noPassword || slices.ContainsFunc(u.hashes, func(hash string) bool {
		return subtle.ConstantTimeCompare(given, []byte(hash)) == 1
	}))
}

func (u *user) addHash(hash string) {
	u.noPassword = false
	if !slices.Contains(u.hashes, hash) {
		u.hashes = append(u.hashes, hash)
	}
}

func (u *user) removeHash(hash string) error {
	at := slices.Index(u.hashes, hash)
	if at < 0 {
		return errNoSuchPassword
	}
	u.hashes = slices.Delete(u.hashes, at, at+1)
	return nil
}

func (u *user) flags() []string {
	flags := []string{"off"}
	if u.enabled {
		flags[0] = "on"
	}
	if u.noPassword {
		flags = append(flags, "nopass")
	}
	if u.trustsPayloads {
		return append(flags, "skip-sanitize-payload")
	}
	return append(flags, "sanitize-payload")
}

// rules returns the rules that rebuild the user.
func (u *user) rules() []string {
	rules := u.flags()
	for _, hash := range u.hashes {
		rules = append(rules, "#"+hash)
	}
	rules = append(rules, u.selectors[0].rules()...)
	for _, s := range u.selectors[1:] {
		rules = append(rules, "("+strings.Join(s.rules(), " ")+")")
	}
	return rules
}
