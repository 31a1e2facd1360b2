package main

import "slices"

// sample is some keys, and valid calls on them. Each field is lines of redis-cli.
//
// In a call, a word in capitals is a keyword, and should change the outcome. A word
// such as "index:1" is the number 1, of one of the kinds.
type sample struct {
	given, calls string
	// state shows what a write has done. With readers, a write is also read back by all of them.
	state, readers string
	// isNeverSent is for calls that only carry limits, at which they are refused.
	isNeverSent bool
}

var samples = slices.Concat(stringSamples, expirySamples, collectionSamples, sortedSamples, streamSamples, otherSamples)
