package spec

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/respgauge/respgauge/internal/display"
	"github.com/respgauge/respgauge/internal/resp"
	"github.com/respgauge/respgauge/reports"
)

const (
	// A repro within these bounds is whole. They leave room for the 129 members or the 65 bytes
	// that take a value past its compact encoding, and fit in the line that a terminal takes.
	longestRepro = 4000
	mostLines    = 60
	// A longer one is an outline, with lines and words of at most this many bytes.
	widestLine = 160
	widestWord = 40

	widestReply = 600
)

// spell writes steps for redis-cli, with a remark for each that it cannot take.
func spell(steps reports.Steps) []string {
	whole := spellWith(steps, resp.Join, resp.Quote)
	if len(whole) <= mostLines && len(strings.Join(whole, "\n")) <= longestRepro {
		return whole
	}
	lines := withoutRepeats(spellWith(steps, outlineRequest, outlineWord))
	const kept = longestRepro / widestLine / 2
	if left := len(lines) - 2*kept; left > 1 {
		lines = slices.Concat(lines[:kept], []string{"# ... " + display.Count(left, "more line")}, lines[len(lines)-kept:])
	}
	return append([]string{"# an outline: respgauge test --id runs the whole"}, lines...)
}

func spellWith(steps reports.Steps, request func(...string) string, bytes func(string) string) []string {
	var lines []string
	current, hasSeveral := 0, steps.Connections() > 1
	for _, s := range steps {
		if hasSeveral && s.Connection != 0 && s.Connection != current {
			current = s.Connection
			lines = append(lines, fmt.Sprintf("# on connection %d", current))
		}
		if len(s.Requests) > 1 {
			lines = append(lines, fmt.Sprintf("# pipeline the next %d in one write", len(s.Requests)))
		}
		for _, words := range s.Requests {
			lines = append(lines, request(words...))
		}
		switch {
		case s.Bytes != "":
			lines = append(lines, "# send the bytes "+bytes(s.Bytes))
		case s.Close:
			lines = append(lines, "# disconnect")
		case s.Wait > 0:
			lines = append(lines, "# wait "+max(s.Wait.Round(time.Millisecond), time.Millisecond).String())
		case s.Remark != "":
			lines = append(lines, "# "+cut(s.Remark, widestLine))
		}
		if s.Reads != len(s.Requests) && !s.Close {
			lines = append(lines, readsRemark(s)...)
		}
	}
	return lines
}

// readsRemark is for a step that does not read just one reply to each request.
func readsRemark(s reports.Step) []string {
	if s.Reads < len(s.Requests) {
		return []string{"# go on without the last reply"}
	}
	if more := s.Reads - len(s.Requests); more > 1 {
		return []string{fmt.Sprintf("# read the next %d replies", more)}
	}
	return []string{"# read the next reply"}
}

// outlineRequest makes a remark of a long request, with its first and last words.
func outlineRequest(words ...string) string {
	const first, last = 6, 2
	if line := resp.Join(words...); len(line) <= widestLine {
		return line
	}
	shown := Mapped(words, func(word string) string {
		if len(word) <= widestWord {
			return resp.Word(word)
		}
		return outlineWord(word)
	})
	if left := len(words) - first - last; left > 1 {
		shown = slices.Concat(shown[:first], []string{"(" + display.Count(left, "more word") + ")"}, shown[len(shown)-last:])
	}
	return "# " + strings.Join(shown, " ")
}

func outlineWord(word string) string {
	if len(word) <= widestWord {
		return resp.Quote(word)
	}
	return fmt.Sprintf("%s... (%s)", resp.Quote(word[:widestWord]), display.Count(len(word), "byte"))
}

// withoutRepeats keeps the first two and the last of a run of lines with one command.
func withoutRepeats(lines []string) (kept []string) {
	command := func(line string) string {
		name, _, _ := strings.Cut(strings.TrimPrefix(line, "# "), " ")
		return name
	}
	for len(lines) > 0 {
		n := 1
		for n < len(lines) && command(lines[n]) == command(lines[0]) {
			n++
		}
		if left := n - 3; left > 1 {
			kept = append(kept, lines[0], lines[1], "# ... "+display.Number(left)+" more like these", lines[n-1])
		} else {
			kept = append(kept, lines[:n]...)
		}
		lines = lines[n:]
	}
	return kept
}

// cut shortens text to a width, and says by how much.
func cut(text string, width int) string {
	if len(text) <= width {
		return text
	}
	return fmt.Sprintf("%s... (%d more bytes)", strings.ToValidUTF8(text[:width], ""), len(text)-width)
}
