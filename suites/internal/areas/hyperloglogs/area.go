// Package hyperloglogs holds the specs of HyperLogLogs.
package hyperloglogs

import . "github.com/respgauge/respgauge/suites/internal/spec"

// Describe declares a subject of this area.
var Describe = Area("hyperloglog")

var counter = Sample{Type: "string", Lines: []string{"PFADD $key a b c"}}

// beAbout expects an estimate within three standard errors.
func beAbout(n int) Shape {
	margin := int(3 * 0.0081 * float64(n))
	return BeIntBetween(n-margin, n+margin)
}

// dense is more elements than the sparse encoding holds.
const dense = 5000

// refusesOtherValues declares that lines refuse whatever at $key is no HyperLogLog.
func refusesOtherValues(lines ...string) {
	RefusesOtherTypes(counter, lines...)
	notValid := BeError("WRONGTYPE Key is not a valid HyperLogLog string value.")
	Refuses("an ordinary string", AString, notValid, lines...)
	Refuses("a string with another magic", Sample{Type: "string", Lines: []string{"PFADD $key a", "SETRANGE $key 0 X"}},
		notValid, lines...)
	Refuses("an unknown encoding", Sample{Type: "string", Lines: []string{"PFADD $key a", "SETRANGE $key 4 x"}}, notValid, lines...)
}
