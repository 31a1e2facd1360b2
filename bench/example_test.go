package bench_test

import (
	"context"
	"fmt"

	"github.com/respgauge/respgauge/bench"
	"github.com/respgauge/respgauge/refserver"
)

func ExampleRun() {
	server, err := refserver.Start(refserver.Options{})
	if err != nil {
		panic(err)
	}
	defer server.Close()

	options := bench.Options{Workloads: []string{"set", "get"}, Requests: 1000, Keys: 100}
	results, err := bench.Run(context.Background(), options, server.Addr())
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
