package render

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/respgauge/respgauge/reports/internal/page"
)

func TestPercentileLabelsNeitherTouchNorLeaveTheChart(t *testing.T) {
	percentiles := page.Axis{Log: true, Label: func(oneIn float64) string { return fmt.Sprintf("%.9g%%", 100-100/oneIn) }}
	for requests, want := range map[float64]string{
		1e5: "0% 90% 99% 99.9% 99.99% 99.999%",
		1e6: "0% 90% 99% 99.9% 99.99% 99.9999%",
		1e8: "0% 90% 99% 99.9% 99.999% 99.99999%",
	} {
		var texts []string
		var h drawing
		h.labelsAcross(percentiles, fit(percentiles, []float64{1, requests}, plotLeft, plotRight))
		for _, label := range regexp.MustCompile(`<text x="(.*?)".*?>(.*?)<`).FindAllStringSubmatch(h.out.String(), -1) {
			text := label[2]
			texts = append(texts, text)
			if middle, err := strconv.ParseFloat(label[1], 64); err != nil || middle+charWidth*float64(len(text))/2 > chartWidth {
				t.Errorf("%s is cut off", text)
			}
		}
		if got := strings.Join(texts, " "); got != want {
			t.Errorf("%g requests: got %s, want %s", requests, got, want)
		}
	}
}

func TestANegativeNumberIsNoFormula(t *testing.T) {
	if got := CSVText("-1.5"); got != "-1.5" {
		t.Errorf("a number became %s", got)
	}
}

func TestTextBreaksBetweenItsWords(t *testing.T) {
	for text, want := range map[string]string{
		"-21.0% to -19.0%":     "-21.0% to|-19.0%",
		"1Mkeys-load-hash-100": "1Mkeys-load-|hash-100",
		"緑緑緑緑緑緑緑":              "緑緑緑緑緑緑|緑",
	} {
		if got := strings.Join(lines(text, 12), "|"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
