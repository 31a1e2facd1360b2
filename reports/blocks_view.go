package reports

import "github.com/respgauge/respgauge/reports/internal/page"

// headed returns blocks after their heading, or nothing if there are none.
func headed(heading page.Heading, blocks []page.Block) []page.Block {
	if len(blocks) == 0 {
		return nil
	}
	return append([]page.Block{heading}, blocks...)
}

// folded returns blocks that plain text has only if it is verbose, or nothing if there are none.
func folded(label string, blocks []page.Block) []page.Block {
	if len(blocks) == 0 {
		return nil
	}
	return []page.Block{page.Details{Label: label, Body: blocks, Lengthy: true}}
}

// foldedRest is folded for the end of a list. Plain text says how much of it is left out.
func foldedRest(count string, blocks []page.Block) []page.Block {
	if len(blocks) == 0 {
		return nil
	}
	return append([]page.Block{page.Hint("Not shown: " + count + ".")}, folded(count, blocks)...)
}
