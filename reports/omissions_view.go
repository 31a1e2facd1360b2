package reports

// omissionsView has nothing to show beyond its lines in the summary.
type omissionsView []Omission

func (omissionsView) title() string   { return "Not run" }
func (omissionsView) blocks() []block { return nil }

func (v omissionsView) summary() []verdict {
	verdicts := make([]verdict, len(v))
	for i, o := range v {
		verdicts[i] = verdict{subject: o.Target, text: o.Step + ": " + o.Reason, unmarked: !o.Failed}
		if o.Failed {
			verdicts[i].outcome = CouldNotRun
		}
	}
	return verdicts
}

func (v omissionsView) junit() []testSuite {
	suite := testSuite{Name: "not run"}
	for _, o := range v {
		c := testCase{Class: o.Target, Name: o.Step}
		if o.Failed {
			c.Error = &problem{Message: o.Reason}
		} else {
			c.Skipped = &problem{Message: o.Reason}
		}
		suite.Cases = append(suite.Cases, c)
	}
	return []testSuite{suite}
}

func (v omissionsView) records() table {
	t := table{header: []string{"target", "step", "reason"}}
	for _, o := range v {
		t.add(o.Target, o.Step, o.Reason)
	}
	return t
}
