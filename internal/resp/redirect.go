package resp

import (
	"net"
	"strings"
)

// Redirect is a cluster node's word that a slot is served elsewhere.
type Redirect struct {
	Slot int64
	// Node is a host:port that can be dialled.
	Node string
	// Ask says that the slot is on the move, and that ASKING has to come first.
	Ask bool
}

// ParseRedirect reads "MOVED slot host:port" or "ASK slot host:port", as the
// node at the address from sent it.
func ParseRedirect(text, from string) (Redirect, bool) {
	words := strings.Fields(text)
	if len(words) != 3 || words[0] != "MOVED" && words[0] != "ASK" {
		return Redirect{}, false
	}
	slot, valid := ParseInt(words[1])
	colon := strings.LastIndexByte(words[2], ':')
	if !valid || slot < 0 || colon < 0 {
		return Redirect{}, false
	}
	// IPv6 addresses come without brackets, and no host means the same host.
	host := strings.Trim(words[2][:colon], "[]")
	if host == "" {
		host, _, _ = net.SplitHostPort(from)
	}
	return Redirect{Slot: slot, Node: net.JoinHostPort(host, words[2][colon+1:]), Ask: words[0] == "ASK"}, true
}
