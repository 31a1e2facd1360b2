package sentinel

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/resp"
)

const maxQuorum = math.MaxInt32

// settings concern the whole sentinel.
type settings struct {
	resolveHostnames, announceHostnames bool
	announceIP                          string
	announcePort                        int64
	// user and password log in to other sentinels.
	user, password string
	// scriptsMayChange lets SENTINEL SET name a program to run.
	scriptsMayChange bool
}

func (s *settings) options() options {
	return options{
		yesOrNo("resolve-hostnames", &s.resolveHostnames, true),
		yesOrNo("announce-hostnames", &s.announceHostnames, true),
		text("announce-ip", &s.announceIP),
		number("announce-port", &s.announcePort, 0, math.MaxUint16),
		text("sentinel-user", &s.user),
		text("sentinel-pass", &s.password),
	}
}

// fileOptions adds the one that no client may change.
func (s *settings) fileOptions() options {
	return append(s.options(), yesOrNo("deny-scripts-reconfig", &s.scriptsMayChange, false))
}

// policy is how one group is treated.
type policy struct {
	quorum, parallelSyncs                       int64
	downAfter, failoverTimeout, rebootDownAfter time.Duration
	notificationScript, reconfigScript          string
	user, password                              string
	// renamed has the servers' names for commands, by the usual name in upper case.
	renamed map[string]string
}

func (p *policy) options() options {
	return options{
		number("quorum", &p.quorum, 1, maxQuorum),
		number("parallel-syncs", &p.parallelSyncs, 1, math.MaxInt32),
		milliseconds("down-after-milliseconds", &p.downAfter, 1),
		milliseconds("failover-timeout", &p.failoverTimeout, 1),
		milliseconds("master-reboot-down-after-period", &p.rebootDownAfter, 0),
		text("notification-script", &p.notificationScript),
		text("client-reconfig-script", &p.reconfigScript),
		text("auth-user", &p.user),
		text("auth-pass", &p.password),
	}
}

func (p *policy) rename(command, name string) {
	if p.renamed[strings.ToUpper(command)] = name; strings.EqualFold(command, name) {
		delete(p.renamed, strings.ToUpper(command))
	}
}

// periods are the protocol's timers, which SENTINEL DEBUG changes for tests.
type periods struct {
	info, ping, ask, hello                   time.Duration
	defaultDownAfter, defaultFailoverTimeout time.Duration
	tiltTrigger, tilt                        time.Duration
	reconfigure, reconnect, election         time.Duration
	scriptRuntime, scriptRetry               time.Duration
}

var defaultPeriods = periods{
	info: 10 * time.Second, ping: time.Second, ask: time.Second, hello: 2 * time.Second,
	defaultDownAfter: 30 * time.Second, defaultFailoverTimeout: 3 * time.Minute,
	tiltTrigger: 2 * time.Second, tilt: 30 * time.Second,
	reconfigure: 10 * time.Second, reconnect: 15 * time.Second, election: 10 * time.Second,
	scriptRuntime: time.Minute, scriptRetry: 30 * time.Second,
}

func (p *periods) options() options {
	return options{
		milliseconds("info-period", &p.info, 1),
		milliseconds("ping-period", &p.ping, 1),
		milliseconds("ask-period", &p.ask, 1),
		milliseconds("publish-period", &p.hello, 1),
		milliseconds("default-down-after", &p.defaultDownAfter, 1),
		milliseconds("default-failover-timeout", &p.defaultFailoverTimeout, 1),
		milliseconds("tilt-trigger", &p.tiltTrigger, 1),
		milliseconds("tilt-period", &p.tilt, 1),
		milliseconds("slave-reconf-timeout", &p.reconfigure, 1),
		milliseconds("min-link-reconnect-period", &p.reconnect, 1),
		milliseconds("election-timeout", &p.election, 1),
		milliseconds("script-max-runtime", &p.scriptRuntime, 1),
		milliseconds("script-retry-delay", &p.scriptRetry, 1),
	}
}

// option is a variable as the file and the commands name and spell it.
type option struct {
	name string
	get  func() string
	// set's error says what the option takes.
	set func(string) error
}

type options []option

func (list options) find(name string) (option, bool) {
	at := slices.IndexFunc(list, func(o option) bool { return strings.EqualFold(o.name, name) })
	if at < 0 {
		return option{}, false
	}
	return list[at], true
}

func text(name string, variable *string) option {
	return option{name, func() string { return *variable }, func(value string) error {
		*variable = value
		return nil
	}}
}

// yesOrNo keeps "yes" in the variable as onYes.
func yesOrNo(name string, variable *bool, onYes bool) option {
	get := func() string { return spelled(*variable == onYes, "yes", "no") }
	return option{name, get, func(value string) error {
		if value = strings.ToLower(value); value != "yes" && value != "no" {
			return errors.New("it takes yes or no")
		}
		*variable = (value == "yes") == onYes
		return nil
	}}
}

func number(name string, variable *int64, low, high int64) option {
	return scaled(name, variable, 1, low, high)
}

func milliseconds(name string, variable *time.Duration, low int64) option {
	// The bound leaves room for the multiples that timeouts are made of.
	const longest = 10 * 365 * 24 * time.Hour
	return scaled(name, variable, time.Millisecond, low, longest.Milliseconds())
}

func scaled[N ~int64](name string, variable *N, unit N, low, high int64) option {
	get := func() string { return strconv.FormatInt(int64(*variable/unit), 10) }
	return option{name, get, func(value string) error {
		n, valid := resp.ParseInt(value)
		if !valid || n < low || n > high {
			return fmt.Errorf("it takes a whole number from %d to %d", low, high)
		}
		*variable = N(n) * unit
		return nil
	}}
}
