package main

import (
	"strings"
	"testing"
)

func TestAMistypedFlagShowsNoPassword(t *testing.T) {
	for line, cause := range map[string]string{
		`test -qahunter2 ref`:                       "unknown flag: -q",
		`cli -xzahunter2`:                           "unknown flag: -z",
		`bench -Zahunter2 ref`:                      "unknown flag: -Z",
		`test -password=hunter2 ref`:                "unknown flag: -p",
		`test --pasword=hunter2 ref`:                "unknown flag: --pasword",
		`test ---password=hunter2 ref`:              "bad flag syntax: ---password=***",
		`cli -pass=hunter2`:                         `"-p, --port"`,
		`bench -password=hunter2`:                   `"-p, --port"`,
		"cli -p redis://éa:\xffhunter2@127.0.0.1:1": `"redis://éa:***@127.0.0.1:1"`,
		`cli -p redis://€:"hunter2@127.0.0.1:1`:     `"redis://€:***@127.0.0.1:1"`,
		`cli -p redis://:"hunter2@127.0.0.1:1`:      `"redis://:***@127.0.0.1:1"`,
		`cli -predis://:hunter2@127.0.0.1:1`:        `"-p, --port"`,
		`cli --port=redis://me:hunter2@127.0.0.1:1`: `"-p, --port"`,
	} {
		t.Run(line, func(t *testing.T) {
			got := respgauge(t, strings.Fields(line)...)
			got.wantRefusal(t, cause)
			if strings.Contains(got.stderr, "hunter2") {
				t.Errorf("the password is shown: %s", got.stderr)
			}
		})
	}
}
