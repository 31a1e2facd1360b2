// Package scenarios holds the specs of whole uses of Redis, written as an application writes them with go-redis.
package scenarios

import (
	. "github.com/onsi/gomega"

	. "github.com/respgauge/respgauge/suites/internal/spec"
)

// Describe declares a subject of this area.
var Describe = Area("scenario")

// must returns what a go-redis command got, which must be no error.
func must[T any](command interface{ Result() (T, error) }) T {
	value, err := command.Result()
	Expect(err).NotTo(HaveOccurred())
	return value
}
