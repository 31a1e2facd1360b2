package concurrency

import (
	"os"
	"strings"
	"testing"
	"time"
)

func answered(c call, start time.Duration, reply ...string) event {
	return event{call: c, outcome: outcome{reply: reply}, start: start, end: start + 1}
}

func TestAnUnansweredCallMayBeAppliedLateOrNever(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	d := draw{a: "p:a", value: "v"}
	lost := event{call: put(d), outcome: outcome{unanswered: true}, client: 1, start: 10, end: 11}
	for _, example := range []struct {
		name   string
		reads  history
		passes bool
	}{
		{"never", history{answered(get(d), 20, "")}, true},
		{"late", history{answered(get(d), 20, ""), answered(get(d), 30, "v")}, true},
		{"undone", history{answered(get(d), 20, "v"), answered(get(d), 30, "")}, false},
		{"before it was sent", history{answered(get(d), 0, "v")}, false},
	} {
		if fault := append(example.reads, lost).check("p:", "", checkTime); (fault == nil) != example.passes {
			t.Errorf("%s: got %+v", example.name, fault)
		}
	}
}

func TestACheckThatRunsOutOfTimeIsNoPass(t *testing.T) {
	release := make(chan struct{})
	// The model outlasts any limit, but lets the checker end if that waits for it.
	defer time.AfterFunc(200*time.Millisecond, func() { close(release) }).Stop()
	slow := call{requests: command("PING"), model: func(s state) (state, []string) {
		<-release
		return s, nil
	}}
	fault := history{answered(slow, 0), answered(slow, 10)}.check("p:", "", time.Nanosecond)
	if fault == nil || !strings.Contains(fault.reason, "in time") {
		t.Errorf("got %+v", fault)
	}
}

func TestThePictureKeepsAReplyAsText(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	fault := history{answered(get(draw{a: "p:a"}), 0, "</script><img>\x1b secret")}.check("p:", "secret", checkTime)
	shown, path, _ := strings.Cut(fault.evidence, "; the history is drawn in ")
	if want := `none gets past GET a -> "</script><img>\x1b ***"`; shown != want {
		t.Errorf("got %s", fault.evidence)
	}
	picture, err := os.ReadFile(path)
	if page := string(picture); err != nil || strings.Contains(page, "<img>") || strings.Contains(page, "secret") ||
		!strings.Contains(page, `\u003cimg\u003e`) {
		t.Errorf("the picture has markup or the password, or lacks the reply (%v)", err)
	}
}
