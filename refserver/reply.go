package refserver

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/respgauge/respgauge/internal/resp"
)

// Reply is a command's reply, as in RESP2. Reading it as something that it is not, such as a
// missing key as a number, fails the test as [Server.Must] does, and so never passes for zero.
type Reply struct {
	value resp.Value
	test  TB
}

// IsNull reports whether the reply is null, as for a missing key.
func (r Reply) IsNull() bool {
	return r.value.IsNull()
}

// String returns a string as it is, and spells any other reply: 42, (nil) or [a b].
func (r Reply) String() string {
	switch {
	case r.IsNull():
		return "(nil)"
	case r.value.Kind == resp.Int:
		return strconv.FormatInt(r.value.Int, 10)
	case r.value.Kind == resp.Array:
		return fmt.Sprint(r.Items())
	}
	return r.value.Text
}

// Int returns an integer, or a string that spells one.
func (r Reply) Int() int64 {
	r.owner().Helper()
	n, err := strconv.ParseInt(r.String(), 10, 64)
	r.expect(err == nil, "an integer")
	return n
}

// Float returns a number, such as a score.
func (r Reply) Float() float64 {
	r.owner().Helper()
	f, err := strconv.ParseFloat(r.String(), 64)
	r.expect(err == nil, "a number")
	return f
}

// Items returns the elements of an array.
func (r Reply) Items() []Reply {
	r.owner().Helper()
	r.expect(r.value.Kind == resp.Array, "an array")
	items := make([]Reply, len(r.value.Items))
	for i, item := range r.value.Items {
		items[i] = Reply{item, r.test}
	}
	return items
}

// Strings returns the String of each element of an array.
func (r Reply) Strings() []string {
	r.owner().Helper()
	texts := make([]string, len(r.value.Items))
	for i, item := range r.Items() {
		texts[i] = item.String()
	}
	return texts
}

// Map returns an array of names and values, such as that of HGETALL.
func (r Reply) Map() map[string]string {
	r.owner().Helper()
	texts, pairs := r.Strings(), map[string]string{}
	r.expect(len(texts)%2 == 0, "a map")
	for pair := range slices.Chunk(texts, 2) {
		pairs[pair[0]] = pair[len(pair)-1]
	}
	return pairs
}

func (r Reply) owner() TB {
	return orNoTest(r.test)
}

func (r Reply) expect(holds bool, what string) {
	if !holds {
		r.owner().Helper()
		r.owner().Fatal(fmt.Errorf("refserver: the reply is not %s: %s", what, r.value))
	}
}
