package spec

import (
	"maps"
	"slices"
	"strings"

	. "github.com/onsi/gomega"

	"github.com/respgauge/respgauge/internal/resp"
)

// Many is more elements than any compact encoding holds.
const Many = 600

// Members is a type whose elements have names: a hash, a set or a sorted set.
type Members struct {
	// Sample has the members a, b and c, with the values 1, 2 and 3 if it has values.
	Sample Sample
	// Add is the command that adds members, and Entry its arguments for one.
	Add   string
	Entry func(name, value string) []string
	// Remove is the command that removes members.
	Remove string
}

// Fill adds members to a key, each with its index as its value.
func (m Members) Fill(c *Client, key string, names []string) {
	request := []string{m.Add, key}
	for i, name := range names {
		request = append(request, m.Entry(name, Itoa(i))...)
	}
	c.Given(request...)
}

func (m Members) width() int { return len(m.Entry("", "")) }

// Scan follows a cursor to its end, and returns the elements of all pages. The
// cursor goes between the command's words and the options. It calls between after each page.
func (c *Client) Scan(command []string, between func(), options ...string) []string {
	var elements []string
	for cursor := "0"; ; between() {
		page := c.Do(slices.Concat(command, []string{cursor}, options)...)
		Expect(page).To(BeArray(BeBulkMatching(`^\d+$`), BeArrayOfAtLeast(0, BeAnyBulk())))
		elements = append(elements, page.Item(1).Texts()...)
		if cursor = page.Item(0).Text; cursor == "0" {
			return elements
		}
	}
}

// scan returns the entries of $key, each of width elements joined by "=", sorted
// and without repeats.
func scan(c *Client, command string, width int, between func(), options ...string) []string {
	seen := map[string]bool{}
	for entry := range slices.Chunk(c.Scan([]string{command, c.Key("key")}, between, options...), width) {
		seen[strings.Join(entry, "=")] = true
	}
	return slices.Sorted(maps.Keys(seen))
}

// scanned is what scan returns for those of the names given to Fill that match.
func (m Members) scanned(names []string, matches func(name string) bool) []string {
	var entries []string
	for i, name := range names {
		switch {
		case !matches(name):
		case m.width() > 1:
			entries = append(entries, name+"="+Itoa(i))
		default:
			entries = append(entries, name)
		}
	}
	slices.Sort(entries)
	return entries
}

// ScanFinds is the Step that scans all of $key and expects just these elements.
func ScanFinds(command, options string, elements ...string) Step {
	return func(c *Client) {
		Expect(scan(c, command, 1, func() {}, c.Words(options)...)).To(ConsistOf(elements))
	}
}

// Scans declares the specs of HSCAN, SSCAN or ZSCAN.
func Scans(m Members, command string) {
	line := command + " $key 0"
	all := func(string) bool { return true }
	RefusesOtherTypes(m.Sample, line)
	Typical(Nothing, line, BeArray(BeBulk("0"), BeEmptyArray()))
	Refuses("a cursor that is no number", m.Sample, BeError("ERR invalid cursor"),
		Each(command+" $key ?", "x", "1.5", "18446744073709551616")...)
	Refuses("a count below 1", m.Sample, BeSyntaxError(), Each(line+" COUNT ?", "0", "-1")...)
	Refuses("a count that is no integer", m.Sample, BeNotInteger(), NotIntegers(line+" COUNT ?")...)
	Refuses("unknown and incomplete options", m.Sample, BeSyntaxError(), Each(line+" ?", "COUNT", "MATCH", "TYPE set", "ALL")...)

	for i, size := range []string{"small", "large"} {
		names := Numbered("m", []int{20, Many}[i])
		It("returns every element of a "+size+" value", func(c *Client, key string) {
			m.Fill(c, key, names)
			Expect(scan(c, command, m.width(), func() {}, "COUNT", "100")).To(Equal(m.scanned(names, all)))
		})
		It("returns what MATCH selects from a "+size+" value", func(c *Client, key string) {
			m.Fill(c, key, names)
			matches := func(name string) bool { return strings.HasSuffix(name, "7") }
			Expect(scan(c, command, m.width(), func() {}, "MATCH", "m*7", "COUNT", "100")).To(Equal(m.scanned(names, matches)))
		})
	}

	It("returns the elements with the prefix that MATCH gives", func(c *Client, key string) {
		names := Numbered("m", 20)
		m.Fill(c, key, names)
		matches := func(name string) bool { return strings.HasPrefix(name, "m1") }
		Expect(scan(c, command, m.width(), func() {}, "MATCH", "m1*", "COUNT", "100")).To(Equal(m.scanned(names, matches)))
	}, RESP2Only)

	It("takes about as much per page as COUNT asks", func(c *Client, key string) {
		m.Fill(c, key, Numbered("m", Many))
		pages := 1
		scan(c, command, m.width(), func() { pages++ }, "COUNT", "300")
		Expect(pages).To(BeNumerically("<=", 10), "pages of 300 for %d elements", Many)
	}, RESP2Only)

	It("returns every element that stays while others come and go", func(c *Client, key string) {
		names := Numbered("m", Many)
		m.Fill(c, key, names)
		passing, pages := Numbered("passing", 4*Many), 0
		churn := func() {
			switch pages++; pages {
			case 1:
				m.Fill(c, key, passing)
			case 4:
				c.Given(Spread(passing, m.Remove, key)...)
			}
		}
		Expect(scan(c, command, m.width(), churn, "MATCH", "m*", "COUNT", "100")).To(Equal(m.scanned(names, all)))
	}, Label("large"), RESP2Only)
}

// Picks declares the specs of HRANDFIELD, SRANDMEMBER or ZRANDMEMBER.
func Picks(m Members, command string) {
	line := command + " $key"
	member := BeAnyOf(bulks([]string{"a", "b", "c"})...)
	TypicalOfType(m.Sample, line, member)
	Refuses("a count that is no integer", m.Sample, BeNotInteger(), NotIntegers(line+" ?")...)
	Runs("replies null for a missing key, or nothing with a count", Nothing,
		Gets(line, BeNull()),
		Gets(line+" 2", BeEmptyArray()),
		Gets(line+" -2", BeEmptyArray()))
	Runs("returns nothing for a count of 0", m.Sample, Gets(line+" 0", BeEmptyArray()))
	Runs("returns an array for a count of 1", m.Sample,
		Gets(line+" 1", BeArray(member)),
		Gets(line+" -1", BeArray(member)))
	Runs("returns all and removes none for a count beyond the size", m.Sample,
		Gets(line+" 3", BeBulksInAnyOrder("a", "b", "c")),
		Gets(line+" 100", BeBulksInAnyOrder("a", "b", "c")))
	Runs("repeats members for a negative count", m.Sample, Gets(line+" -10", BeArrayOf(10, member)))

	Runs("does not always pick the same member", m.Sample, func(c *Client) {
		picks := c.Pipeline(slices.Repeat([][]string{c.Words(line)}, 100)...)
		Expect(picks).To(BeArrayOf(100, member))
		Expect(distinct(picks.Value)).To(BeNumerically(">", 1), "different members in 100 picks")
	})

	It("never repeats a member for a positive count", func(c *Client, key string) {
		m.Fill(c, key, Numbered("m", Many))
		// Redis picks a few one by one, and most by dropping the rest.
		for _, count := range []int{50, Many - 50} {
			picks := c.Do(command, key, Itoa(count))
			Expect(picks).To(BeArrayOf(count, BeBulkMatching(`^m\d+$`)))
			Expect(distinct(picks.Value)).To(Equal(count), "different members")
		}
	}, Label("large"))
}

// PicksWithValues declares the specs of the option that adds each member's
// value to a random pick.
func PicksWithValues(m Members, command, option string, value func(digits string) Shape) {
	values := map[string]string{"a": "1", "b": "2", "c": "3"}
	picks := func(count string, n int) Step {
		return func(c *Client) {
			reply := c.Line(command + " $key " + count + " " + option)
			var flat, pairs []Shape
			for i := range n {
				name := reply.Item(2 * i).Text
				if c.Protocol() == 3 {
					name = reply.Item(i).Item(0).Text
				}
				pair := []Shape{BeBulk(name), value(values[name])}
				flat, pairs = append(flat, pair...), append(pairs, BeArray(pair...))
			}
			Expect(reply).To(BeArray(flat...).InRESP3(BeArray(pairs...)))
		}
	}
	Runs("pairs each pick with its value for "+option, m.Sample, picks("2", 2), picks("10", 3), picks("-5", 5))
	Refuses("an unknown option", m.Sample, BeSyntaxError(), Each(command+" $key 1 ?", "ALL", option+" "+option)...)
}

func distinct(reply resp.Value) int {
	return len(slices.Compact(slices.Sorted(slices.Values(reply.Texts()))))
}
