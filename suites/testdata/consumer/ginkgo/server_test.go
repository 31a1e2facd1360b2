// Package ginkgo shows the suite inside another module's Ginkgo suite.
package ginkgo

import (
	"context"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/refserver"
	"github.com/respgauge/respgauge/suites"
)

var config = suites.Config{
	Disposable: true,
	Options:    suites.Options{Select: suites.Selection{Commands: []string{"GET", "SET"}}},
}

var _ = BeforeSuite(func() {
	config.Target = refserver.Test(GinkgoT()).Addr() // start your own server here
})

var _ = suites.Register(&config)

var _ = It("keeps its own specs, which Run would erase", func(ctx context.Context) {
	_, err := suites.Run(ctx, config)
	Expect(err).To(MatchError(ContainSubstring("call suites.Register")))
})

func TestServer(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "server")
}
