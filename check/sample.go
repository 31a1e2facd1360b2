package check

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/respgauge/respgauge/internal/target"
)

// sampleForms give, for each type, a command and the words that it repeats for
// each element.
var sampleForms = map[string]string{
	"SET": "", "RPUSH": "#", "SADD": "#", "HSET": "field:# #", "ZADD": "# member:#", "PFADD": "#", "XADD": "field:# #",
}

// WriteSample gives a server a small and a large key of each type, under the
// run's prefix, so that its snapshot has something to get wrong. A type that the
// server lacks is left out.
func WriteSample(ctx context.Context, t *target.Target) error {
	conn, err := t.Dial(ctx, target.Link{})
	if err != nil {
		return t.Explain(err)
	}
	defer conn.Close()
	for name, form := range sampleForms {
		for _, size := range []int{3, 1000} {
			key := t.LocalPrefix + "sample:" + name + ":" + strconv.Itoa(size)
			first := map[string][]string{"SET": {strings.Repeat("text ", size), "EX", "3600"}, "XADD": {"*"}}[name]
			command := slices.Concat([]string{name, key}, first)
			for n := range size {
				command = append(command, strings.Fields(strings.ReplaceAll(form, "#", strconv.Itoa(n)))...)
			}
			if _, err := conn.Do(command...); err != nil {
				return t.Explain(err)
			}
		}
	}
	return nil
}
