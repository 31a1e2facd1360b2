package bench_test

import (
	"context"
	"fmt"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/internal/target"
	"github.com/respgauge/respgauge/refserver"
)

func ExampleRun() {
	ctx := context.Background()
	server, err := refserver.Start(refserver.Options{})
	if err != nil {
		panic(err)
	}
	defer server.Close()
	opened, err := target.Open(ctx, server.Addr(), target.Options{})
	if err != nil {
		panic(err)
	}
	defer opened.Close()

	options := bench.Options{Workloads: []string{"set", "get"}, Requests: 1000, Keys: 100}
	results, err := bench.Run(ctx, []*target.Target{opened}, options)
	if err != nil {
		panic(err)
	}
	for _, b := range results {
		fmt.Println(b.Workload, b.Mode, b.Ops, "correct,", b.Failures(), "failed")
	}
	// Output:
	// set closed-loop 1000 correct, 0 failed
	// get closed-loop 1000 correct, 0 failed
}
