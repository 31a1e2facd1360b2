package sentinel

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/respgauge/respgauge/refserver/internal/config"
	"github.com/respgauge/respgauge/refserver/internal/engine"
)

func TestBestReplica(t *testing.T) {
	for name, test := range map[string]struct {
		spoilFirst func(*node)
		wantFirst  bool
	}{
		"the lower run id breaks a tie": {func(*node) {}, true},
		"more data":                     {func(n *node) { n.report.offset-- }, false},
		"priority before data":          {func(n *node) { n.report.offset, n.report.priority = 2, 1 }, true},
		"priority 0":                    {func(n *node) { n.report.priority = 0 }, false},
		"down":                          {func(n *node) { n.downAt = time.Now() }, false},
		"disconnected":                  {func(n *node) { n.link.queue = nil }, false},
		"old INFO":                      {func(n *node) { n.infoAt = time.Now().Add(-time.Hour) }, false},
		"long without its primary":      {func(n *node) { n.report.linkDownFor = time.Hour }, false},
		"never had the data":            {func(n *node) { n.report = report{priority: 1, offset: 1, linkDownFor: -time.Second} }, false},
		"restarted on its snapshot":     {func(n *node) { n.report.linkDownFor = -time.Second }, true},
	} {
		s := &Sentinel{groups: map[string]*group{}, periods: defaultPeriods}
		s.periods.ping = time.Minute
		g := s.addGroup("main", address{}, 1)
		for _, id := range []string{"a", "b"} {
			n := g.newNode(replicaRole, address{})
			n.runID, n.infoAt, n.report.offset, n.link.queue = id, time.Now(), 100, make(chan request)
			g.replicas = append(g.replicas, n)
		}
		test.spoilFirst(g.replicas[0])
		if best := g.bestReplica(); (best == g.replicas[0]) != test.wantFirst {
			t.Errorf("%s: chose %s", name, best.runID)
		}
	}
}

func FuzzHello(f *testing.F) {
	f.Add("127.0.0.1,26379," + strings.Repeat("a", engine.IDLength) + ",3,a,name,::1,6379,2")
	f.Fuzz(func(t *testing.T, text string) {
		if h, valid := parseHello(text); valid && h.String() != text {
			t.Errorf("%q is read as %q", text, h)
		}
	})
}

func FuzzReport(f *testing.F) {
	f.Add("role:master\r\nslave0:ip=::1,port=6380,state=online\r\nslave_priority:7\r\n")
	f.Fuzz(func(t *testing.T, info string) {
		for _, replica := range parseReport(info).replicas {
			if !strings.Contains(info, "ip="+replica[0]+",port="+replica[1]) {
				t.Errorf("%q lists no replica %q", info, replica)
			}
		}
	})
}

// Whatever is accepted is saved in a form that is read back the same.
func FuzzFile(f *testing.F) {
	f.Add("monitor m ::1 1 2\nknown-slave m 127.0.0.1 2\nknown-sentinel m 127.0.0.1 3 id\nrename-command m config c\nleader-epoch m 4\nannounce-port 5")
	server := engine.New(engine.Environment{Config: config.New()})
	reload := func(lines [][]string) ([][]string, error) {
		s := &Sentinel{server: server, id: strings.Repeat("0", engine.IDLength), groups: map[string]*group{}, periods: defaultPeriods}
		if err := s.load(lines); err != nil {
			return nil, err
		}
		return s.lines(), nil
	}
	f.Fuzz(func(t *testing.T, text string) {
		var lines [][]string
		for line := range strings.Lines(text) {
			// No name may be looked up.
			if words := strings.Fields(line); len(words) > 0 && !strings.EqualFold(words[0], "resolve-hostnames") {
				lines = append(lines, words)
			}
		}
		if saved, err := reload(lines); err == nil {
			if again, err := reload(saved); !reflect.DeepEqual(again, saved) {
				t.Errorf("saved %q, and then %q (%v)", saved, again, err)
			}
		}
	})
}
