package reports

import "slices"

// Answer says whether an application will run on a server.
type Answer string

// The answers.
const (
	Yes Answer = "yes" // nothing that was examined stands in the way
	No  Answer = "no"
)

// Application is the answer for one application's profile.
type Application struct {
	// Name is that of a built-in profile, or the file name of a MONITOR log.
	Name    string `json:"name"`
	Version string `json:"version,omitempty"`
	Answer  Answer `json:"answer"`
	// Obstacles are the faults that stand in the way, at most one for a command.
	Obstacles []Obstacle `json:"obstacles,omitempty"`
	// RareFaults are in what it sends too, but it takes a race or odd data to meet them.
	RareFaults []Obstacle `json:"rare_faults,omitempty"`
	// Judged counts the specs that were weighed for it. Undecided counts those that were
	// skipped, or that failed where it cannot be told whether the application would notice.
	Judged    int `json:"judged"`
	Undecided int `json:"undecided,omitempty"`
	// Unexamined is what it uses and no spec has examined, such as "SET KEEPTTL".
	Unexamined []string `json:"unexamined,omitempty"`
	// Unseen is what its MONITOR log does not show.
	Unseen []string `json:"unseen,omitempty"`
}

// Obstacle is a fault in something that an application relies on.
type Obstacle struct {
	Reason string `json:"reason"`
	// Spec is the id of a spec that shows it, if one does. The rest is as in [Spec].
	Spec     string   `json:"spec,omitempty"`
	Expected string   `json:"expected,omitempty"`
	Actual   string   `json:"actual,omitempty"`
	Repro    []string `json:"repro,omitempty"`
}

// failsAnApplication is Failed for a run that was asked only about applications.
func (c Conformance) failsAnApplication() bool {
	return len(c.Applications) == 0 || slices.ContainsFunc(c.Applications, func(a Application) bool { return a.Answer != Yes })
}
