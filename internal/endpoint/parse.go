package endpoint

import (
	"cmp"
	"crypto/tls"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/redis/go-redis/v9"

	"github.com/respgauge/respgauge/internal/resp"
)

var schemes = map[string]string{"redis": "redis", "rediss": "rediss", "valkey": "redis", "valkeys": "rediss", "unix": "unix"}

// Parse reads host:port or a URL, and also returns a name for it that has no password.
// The options' login applies where the argument has none, and their DB, unless zero, in any case.
// Their TLS turns TLS on for a host:port, but a URL's scheme has the last word.
func Parse(arg string, options Endpoint) (_ Endpoint, name string, _ error) {
	given, rest, hasScheme := strings.Cut(arg, "://")
	if !hasScheme {
		given, rest = "redis", arg
	}
	given = strings.ToLower(given)
	if plain, isWatched := strings.CutSuffix(given, sentinelSuffix); isWatched {
		return parseSentinels(plain, rest, options)
	}
	// An error shows only what follows the credentials, however they are mangled.
	place, _, _ := strings.Cut(rest[strings.LastIndex(rest, "@")+1:], "?")
	refuse := func(cause string) (Endpoint, string, error) {
		return Endpoint{}, "", fmt.Errorf("%s is not a target: %s", resp.Word(place), cause)
	}
	scheme, known := schemes[given]
	if !known {
		return refuse("the schemes are redis, rediss, valkey, valkeys and unix, and redis+sentinel and its like")
	}
	if _, err := strconv.Atoi(place); err == nil || place == "" || !hasScheme && strings.Contains(place, "/") {
		return refuse("use host:port, a redis:// or unix:// URL, launch:COMMAND or ref")
	}
	u, err := url.Parse(scheme + "://" + rest)
	if strings.Contains(rest, "@") && (err != nil || u.User == nil) && (scheme != "unix" || rest[0] != '/') {
		return refuse("check the port, and percent-encode any / ? # % or space in the password")
	}
	if err != nil {
		return refuse("the host or port is malformed")
	}
	parsed, err := redis.ParseURL(u.String())
	if err != nil {
		return refuse("after the port comes only /DATABASE-NUMBER, and after unix:// a socket's path")
	}

	e := Endpoint{Network: parsed.Network, Addr: parsed.Addr, DB: cmp.Or(options.DB, parsed.DB), User: parsed.Username, Password: parsed.Password}
	if _, hasPassword := u.User.Password(); !hasPassword {
		// As for redis-cli, a lone word before the @ is the password.
		e.User, e.Password = "", e.User
	}
	e.User = cmp.Or(e.User, options.User)
	e.Password = cmp.Or(e.Password, options.Password)
	if scheme == "rediss" || options.TLS != nil && !hasScheme {
		e.TLS = cmp.Or(options.TLS, &tls.Config{}).Clone()
		e.TLS.InsecureSkipVerify = e.TLS.InsecureSkipVerify || parsed.TLSConfig != nil && parsed.TLSConfig.InsecureSkipVerify
		if scheme == "redis" {
			given += "s"
		}
	}
	return e, e.url(given), nil
}

// url names an endpoint without its password.
func (e Endpoint) url(scheme string) string {
	name := scheme + "://"
	if e.User != "" {
		name += url.User(e.User).String() + "@"
	}
	name += e.Addr
	switch {
	case e.DB == 0:
		return name
	case e.Network == "unix":
		return name + "?db=" + strconv.Itoa(e.DB)
	default:
		return name + "/" + strconv.Itoa(e.DB)
	}
}
