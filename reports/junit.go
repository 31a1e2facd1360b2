package reports

import (
	"encoding/xml"
	"io"
	"strconv"

	"github.com/respgauge/respgauge/internal/display"
)

// tally is the counts that CI systems read from a suite and from the whole.
type tally struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

// testSuite is filled by a view with its Name and Cases alone.
type testSuite struct {
	Name string `xml:"name,attr"`
	tally
	Skipped int        `xml:"skipped,attr"`
	Cases   []testCase `xml:"testcase"`
}

// testCase has at most one of Failure, Error and Skipped.
type testCase struct {
	Class   string   `xml:"classname,attr"`
	Name    string   `xml:"name,attr"`
	Seconds seconds  `xml:"time,attr"`
	Failure *problem `xml:"failure"`
	Error   *problem `xml:"error"`
	Skipped *problem `xml:"skipped"`
	Output  string   `xml:"system-out,omitempty"`
}

type problem struct {
	Message string `xml:"message,attr"`
	Detail  string `xml:",chardata"`
}

// seconds is written without an exponent, which the JUnit schema forbids.
type seconds float64

func (s seconds) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(s), 'f', 3, 64), nil
}

func writeJUnit(w io.Writer, d *Document) error {
	var root struct {
		XMLName xml.Name `xml:"testsuites"`
		tally
		Suites []testSuite `xml:"testsuite"`
	}
	for _, p := range d.parts() {
		root.Suites = append(root.Suites, p.junit()...)
	}
	if d.Interrupted {
		cut := testCase{Class: "respgauge", Name: "runs to the end", Error: &problem{Message: d.headline()}}
		root.Suites = append(root.Suites, testSuite{Name: "respgauge", Cases: []testCase{cut}})
	}
	for i := range root.Suites {
		suite := &root.Suites[i]
		suite.finish()
		root.Tests += suite.Tests
		root.Failures += suite.Failures
		root.Errors += suite.Errors
	}
	encoded, err := xml.MarshalIndent(root, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+string(encoded)+"\n")
	return err
}

// finish counts the cases and spells out the bytes that XML cannot hold.
func (s *testSuite) finish() {
	s.Name = display.Printable(s.Name)
	s.Tests = len(s.Cases)
	for i := range s.Cases {
		c := &s.Cases[i]
		c.Class = display.Printable(c.Class)
		c.Name = display.Printable(c.Name)
		c.Output = display.PrintableLines(c.Output)
		c.Failure.finish(&s.Failures)
		c.Error.finish(&s.Errors)
		c.Skipped.finish(&s.Skipped)
	}
}

func (p *problem) finish(count *int) {
	if p != nil {
		p.Message = display.Printable(p.Message)
		p.Detail = display.PrintableLines(p.Detail)
		*count++
	}
}
