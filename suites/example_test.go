package suites_test

import (
	"context"
	"fmt"
	"log"

	"github.com/respgauge/respgauge/refserver"
	"github.com/respgauge/respgauge/suites"
)

func ExampleRun() {
	server, err := refserver.Start(refserver.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Kill()

	result, err := suites.Run(context.Background(), suites.Config{
		Target:  server.Addr(),
		Options: suites.Options{Select: suites.Selection{IDs: []string{"string/setnx/only-creates"}}},
	})
	if err != nil {
		log.Print(err)
	}
	for _, spec := range result.Specs {
		fmt.Println(spec.Verdict, spec.ID)
	}
	// Output:
	// pass string/setnx/only-creates
	// pass string/setnx/only-creates/resp3
}
