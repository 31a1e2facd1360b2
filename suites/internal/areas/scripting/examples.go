package scripting

import (
	"regexp"

	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// examples are scripts and their replies.
type examples []struct {
	script string
	reply  Shape
}

// returns declares a spec that runs each script with one key and the argument "arg".
func returns(rule string, each examples, traits ...Trait) {
	It(rule, func(c *Client, key string) {
		for _, example := range each {
			Expect(c.Do("EVAL", example.script, "1", key, "arg")).To(example.reply)
		}
	}, traits...)
}

// beLuaError expects a script's failure. What surrounds the message differs
// from release to release.
func beLuaError(message string) Shape {
	return BeErrorMatching("ERR", regexp.QuoteMeta(message))
}

func beNoScript() Shape { return BeErrorStarting("NOSCRIPT No matching script.") }

func beRefusedWrite() Shape {
	return beLuaError("Write commands are not allowed from read-only scripts")
}

func beNotReadOnly() Shape {
	return BeError("ERR Can not execute a script with write flag using *_ro command.")
}

const (
	getScript = "return redis.call('GET', KEYS[1])"
	setScript = "return redis.call('SET', KEYS[1], ARGV[1])"
	// unknownSHA is the SHA-1 of no script.
	unknownSHA = "0000000000000000000000000000000000000000"
)
