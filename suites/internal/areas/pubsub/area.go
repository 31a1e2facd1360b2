// Package pubsub holds the specs of channels, keyspace notifications and client-side caching.
package pubsub

import "github.com/respgauge/respgauge/suites/internal/spec"

// Describe declares a subject of this area.
var Describe = spec.Area("pubsub")
