// Package bus owns the cluster bus: the binary messages that Redis Cluster
// nodes exchange, and the connections that carry them.
package bus

import (
	"strings"
	"time"
)

// Type is the kind of a message.
type Type uint16

// The types, with their numbers on the wire.
const (
	Ping Type = iota
	Pong
	// Meet is a Ping that asks a stranger to take the sender in.
	Meet
	Fail
	Publish
	VoteRequest
	Vote
	// Update corrects a node that claims slots under an outdated epoch.
	Update
	// Handover asks a primary to stop writing, for a manual failover.
	Handover
	Module
	PublishShard
	// Types is the number of known types.
	Types
)

// String returns the name that CLUSTER INFO gives the type.
func (t Type) String() string {
	if t >= Types {
		return "unknown"
	}
	return [Types]string{
		"ping", "pong", "meet", "fail", "publish", "auth-req", "auth-ack", "update", "mfstart", "module", "publishshard",
	}[t]
}

// Heartbeat reports whether messages of the type carry gossip.
func (t Type) Heartbeat() bool {
	return t <= Meet
}

// Flags are a node's role and health.
type Flags uint16

// The flags, with their bits on the wire.
const (
	Primary Flags = 1 << iota
	Replica
	// Suspected is one node's opinion that another does not answer.
	Suspected
	// Failed is the opinion of a majority.
	Failed
	Myself
	// Handshake marks an address whose node has not yet told its ID.
	Handshake
	NoAddress
	NoFailover Flags = 1 << 9
)

// Is reports whether any of the flags is set.
func (f Flags) Is(flags Flags) bool {
	return f&flags != 0
}

// Address is where a node listens.
type Address struct {
	// IP is empty in a header, unless the sender announces one.
	IP string
	// Port is for clients with TLS if the bus has TLS, and otherwise for those
	// without. OtherPort is for the rest.
	Port, OtherPort int
	BusPort         int
}

// Header is what the sender of any message says about itself.
type Header struct {
	Sender string
	Address
	Flags Flags
	// PrimaryID is empty unless the sender is a replica.
	PrimaryID    string
	CurrentEpoch uint64
	// A replica gives the ConfigEpoch and Slots of its primary.
	ConfigEpoch uint64
	Slots       SlotSet
	Offset      int64
	ClusterDown bool

	// Paused says that the sender takes no writes, so its Offset is final.
	Paused bool
	// Forced asks for a vote although the sender's primary has not failed.
	Forced bool
	// Extensible says that the sender understands Extensions.
	Extensible bool
}

// Message is a header and whichever body its type has.
type Message struct {
	Type Type
	Header

	Gossip     []Gossip // in a heartbeat
	Extensions          // in a heartbeat
	FailedID   string   // in a Fail
	Claim      *Claim   // in an Update

	Channel, Payload []byte // in a Publish or PublishShard
}

// Gossip is what the sender knows of a third node.
type Gossip struct {
	ID string
	Address
	Flags Flags
	// PingSent and PongReceived are Unix times in seconds, or zero.
	PingSent, PongReceived uint32
}

// Extensions are the optional parts of a heartbeat.
type Extensions struct {
	Hostname, Nickname, Shard string
	Bans                      []Ban
}

// Ban says that a node was forgotten, and for how long gossip must not bring it back.
type Ban struct {
	ID  string
	For time.Duration
}

// Claim is a primary's title to slots. The higher epoch prevails.
type Claim struct {
	Owner string
	Epoch uint64
	Slots SlotSet
}

// ValidID reports whether id can name a node or a shard.
func ValidID(id string) bool {
	return len(id) == idSize && consistsOf(id, "0123456789abcdefghijklmnopqrstuvwxyz")
}

// ValidIP reports whether a node can announce ip, which may also be a short host name.
func ValidIP(ip string) bool {
	return len(ip) < ipSize && consistsOf(ip, nameLetters+":%")
}

// ValidName reports whether a host name or nickname can stand in nodes.conf.
func ValidName(name string) bool {
	const longest = 255
	return len(name) <= longest && consistsOf(name, nameLetters)
}

const nameLetters = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ._-"

func consistsOf(text, letters string) bool {
	return strings.Trim(text, letters) == ""
}
