package spec

import (
	"time"

	"github.com/respgauge/respgauge/internal/catalog"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/reports"
)

// This file has what only specs that are written as text need of the kit.

// With returns a spec that belongs to no area of the suite, once for each protocol.
func (s Spec) With(body func(*Client), traits ...Trait) []Spec {
	s.profiles, s.body = AllProfiles, body
	for _, trait := range traits {
		trait(&s)
	}
	return s.twins()
}

// At names the file and line that the spec has come to. The reason of its verdict starts with them.
func (c *Client) At(place string) {
	c.trial.place = place
}

func (t *trial) locate(result *reports.Spec) {
	place := t.place
	if t.outcome.verdict == reports.Wording {
		place = t.rewordedAt
	}
	if place != "" && result.Reason != "" {
		// Merging it with the faults of other lines would hide the place.
		result.Reason, result.Cause = place+": "+result.Reason, ""
	}
}

// Profile returns what the target is judged as.
func (c *Client) Profile() catalog.Profile {
	return c.dialect.profile
}

// Aside sends a command that is no part of the spec, on another connection. Without a reply it returns the zero Value.
func (c *Client) Aside(request ...string) resp.Value {
	reply, _ := c.server.keeper.do(request...) // a server in trouble shows at the spec's next step
	return reply
}

// Listen is Poll with a chosen wait, which starts once the server has finished with what it has read.
func (c *Client) Listen(wait time.Duration) Reply {
	c.server.settle()
	return c.pollFor(wait)
}

// Lack ends the spec because a reply says that the server has no such command.
func (c *Client) Lack(command string, reply Reply) {
	c.trial.conclude(outcome{verdict: reports.Unsupported, lacks: command, reason: "the server lacks " + command, actual: reply.String()})
}

// IsExactly is Is, but takes no reworded error.
func (r Reply) IsExactly(shape Shape) bool {
	return shape.in(r.dialect).fit(r.Value) == exact
}
