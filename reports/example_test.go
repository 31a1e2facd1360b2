package reports_test

import (
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/respgauge/respgauge/reports"
)

func Example() {
	saved := `{"schema": 1, "omissions": [{"target": "ref", "step": "snapshot", "reason": "no SYNC"}]}`
	document, err := reports.Read(strings.NewReader(saved))
	if err != nil {
		log.Fatal(err)
	}
	if err := document.Write(os.Stdout, reports.CSV); err != nil {
		log.Fatal(err)
	}
	fmt.Println("exit status", document.Outcome())
	// Output:
	// target,step,reason
	// ref,snapshot,no SYNC
	// exit status 0
}
