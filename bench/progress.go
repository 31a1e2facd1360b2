package bench

// progress turns the steps of a run, which are its measurements, into a bar.
type progress struct {
	show        func(label string, done, total int64)
	text        string
	steps, done int
}

// label names what is being done now.
func (p *progress) label(text string) {
	p.text = text
	p.advance(0)
}

// advance shows that a share of the current step is done.
func (p *progress) advance(share float64) {
	const ticks = 100
	if p.show != nil {
		p.show(p.text, int64((float64(p.done)+min(share, 1))*ticks), int64(p.steps)*ticks)
	}
}

func (p *progress) step() {
	p.done++
}
