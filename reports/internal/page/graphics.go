package page

// SeriesColours is how many lines of a chart can be told apart.
const SeriesColours = 8

// These are drawn in HTML only.
type (
	// Charts stand side by side.
	Charts []Chart
	// Chart has either lines, or bars that lie along X.
	Chart struct {
		Title  string
		X, Y   Axis
		Series []Series
		Bars   []Bar
		// Limit, unless its value is 0, is drawn across the lines.
		Limit Limit
	}
	// Axis is linear from zero, or logarithmic. Then it spans its Ticks, or else whole powers of ten.
	Axis struct {
		Name  string
		Log   bool
		Ticks []float64
		Label func(float64) string
	}
	// Series is one line of a chart. Colour counts from 0, and also picks its dashes.
	Series struct {
		Name   string
		Colour int
		Points []Point
	}
	// Bar has whiskers from Low to High, unless High is 0. Text gives its value.
	Bar struct {
		Name, Text       string
		Colour           int
		Value, Low, High float64
	}
	// Limit is a named height on Y.
	Limit struct {
		Name  string
		Value float64
	}
	// Point is in the units of its chart's axes.
	Point struct{ X, Y float64 }

	// Interval is a relative change between its bounds. Tone is "good", "bad" or empty.
	Interval struct {
		Low, Change, High float64
		Tone              string
	}

	// Scorecards stand one above the other, so that their scores line up.
	Scorecards []Scorecard
	// Scorecard is the scores of one target.
	Scorecard struct {
		Name, Note string
		Scores     []Score
	}
	// Score is a large figure above a meter, which is filled to a Share from 0 to 1.
	Score struct {
		Label, Figure, Detail string
		Share                 float64
	}

	// Matrix has a column for each target, and rows that unfold. Legend lists the
	// verdicts in a bar, and Filters those that a reader can select.
	Matrix struct {
		Targets, Legend, Filters []string
		Rows                     []Row
	}
	// Row unfolds to further rows, or else to the causes of its failures.
	Row struct {
		Name   string
		Cells  []Cell
		Rows   []Row
		Causes []Cause
	}
	// Cell is a bar, with a count for each verdict of the legend.
	Cell struct {
		Percent, Detail, Tooltip string
		Counts                   []int
	}
	// Cause unfolds to its evidence.
	Cause struct {
		Verdict, Text string
		Evidence      []Block
	}

	// FileMap shows where in a file the damage lies.
	FileMap struct {
		Path   string
		Bytes  int64
		Damage []Span
	}
	// Span is a range of a file's bytes.
	Span struct {
		Offset, Length int64
		Text           string
	}
)
