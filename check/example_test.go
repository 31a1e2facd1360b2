package check_test

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/respgauge/respgauge/check"
	"github.com/respgauge/respgauge/fixtures"
)

func ExampleRun() {
	damaged := fixtures.Flip(fixtures.RDBs()["redis-7.2/common"], 1000, 0x10)
	in := check.Input{Path: "dump.rdb", Stream: bytes.NewReader(damaged)}
	checks, err := check.Run(context.Background(), in, check.Options{})
	if err != nil {
		log.Fatal(err)
	}
	result := checks[0]
	fmt.Println(result.Status, "at offset", result.Findings[0].Offset, "by a", result.Findings[0].Cause)
	fmt.Println(result.Remedies[0].Command, "#", result.Remedies[0].Outcome)
	// Output:
	// damaged at offset 1000 by a flipped byte
	// respgauge repair dump.rdb --out fixed # restores the file byte for byte, with 24 keys
}
