// Package replication launches primaries and replicas of the target's kind, and
// judges what passes between them.
package replication

import (
	"slices"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// Describe declares a subject of this area.
var Describe = Area("replication", Launches, RESP2Only)

const loopback = "127.0.0.1"

// slow marks the specs that wait for what Redis does once a second.
var slow = Label("slow")

// brisk makes a snapshot start at once, and keeps pings out of the offsets.
var brisk = []string{
	"--repl-diskless-sync", "no", "--repl-diskless-sync-delay", "0", "--repl-diskless-load", "swapdb",
	"--repl-ping-replica-period", "3600",
}

func launch(c *Client, directives ...string) *Client {
	c.NeedsNoPassword()
	return c.Launch(slices.Concat(brisk, directives)...).Connect()
}

// pair launches a primary, and a replica with the directives.
func pair(c *Client, directives ...string) (primary, replica *Client) {
	primary, replica = launch(c), launch(c, directives...)
	follow(replica, primary)
	return primary, replica
}

func port(node *Client) string {
	return node.Server().Port()
}

func follow(replica, primary *Client) {
	Expect(replica.Do("REPLICAOF", loopback, port(primary))).To(BeOK())
	catchUp(replica, primary)
}

// strand leaves a replica without a link, by pointing it at itself.
func strand(replica *Client) {
	replica.Given("REPLICAOF", loopback, port(replica))
}

func state(node *Client, field string) Reply {
	return node.Info("replication", field)
}

func awaitState(node *Client, field string, shape Shape) {
	node.AwaitInfo("replication", field, shape)
}

func offset(node *Client) int64 {
	return state(node, "master_repl_offset").Int
}

func streamID(node *Client) string {
	id := state(node, "master_replid")
	Expect(id).To(BeBulkMatching(`^[0-9a-f]{40}$`))
	return id.Text
}

func catchUp(replica, primary *Client) {
	awaitState(replica, "master_link_status", BeBulk("up"))
	awaitState(replica, "master_replid", BeBulk(streamID(primary)))
	awaitState(replica, "master_repl_offset", BeIntAtLeast(offset(primary)))
}

func expectSyncs(primary *Client, full, partial int) {
	Expect(primary.Info("stats", "sync_full")).To(BeInt(full))
	Expect(primary.Info("stats", "sync_partial_ok")).To(BeInt(partial))
}

func beReadOnly() Shape {
	return BeError("READONLY You can't write against a read only replica.")
}

// tap connects as a replica would, and reads the primary's stream from now on.
func tap(primary *Client) *Client {
	first := primary.Another()
	first.Given("PSYNC", "?", "-1") // A primary keeps no stream until it has had a replica.
	first.Close()
	awaitState(primary, "connected_slaves", BeInt(0))
	stream := primary.Another()
	Expect(stream.Do("PSYNC", streamID(primary), Itoa(offset(primary)+1))).To(BeStatus("CONTINUE"))
	return stream
}

// nextWrite passes over SELECT, which a primary may send at any time.
func nextWrite(stream *Client) Reply {
	for {
		if command := stream.Receive(); !command.Item(0).Is(named("SELECT")) {
			return command
		}
	}
}

func named(command string) Shape {
	return BeBulkMatching("(?i)^(" + command + ")$")
}

func beCommand(name string, args ...string) Shape {
	return BeArray(append([]Shape{named(name)}, Mapped(args, BeBulk)...)...)
}
