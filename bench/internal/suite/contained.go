package suite

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/samber/lo"

	"github.com/respgauge/respgauge/internal/resp"
)

// A suite may come from anywhere. It gets the target's data and its tuning, and
// neither files, nor other hosts, nor the means of access.
var (
	outsideFlags = strings.Fields(`
		host server port unix-socket uri authenticate select-db tls cert key cacert sni tls-skip-verify
		disposable budget out-file json-out-file hdr-file-prefix run-count help version`)
	outsideSetting = regexp.MustCompile(`(?i)file(name)?$|dir(name)?$|^tls-|^enable-|^cluster-announce|` +
		`^(include|loadmodule|replicaof|slaveof|bind|port|unixsocket|protected-mode|requirepass)$`)
	outsideCommand = regexp.MustCompile(`(?i)^(module (un)?load(ex)?|replicaof|slaveof|migrate|failover|shutdown|` +
		`config rewrite|cluster (meet|replicate)|acl (load|save|setuser|deluser)|debug (reload|loadaof|restart|crash-and-recover)) `)
)

// checkContained refuses a suite that reaches beyond the target.
func (s *Suite) checkContained() error {
	commands := slices.Clone(s.Setup)
	for _, c := range s.loads() {
		if flags := lo.Intersect(outsideFlags, c.Given); len(flags) > 0 {
			return fmt.Errorf("a suite may not give --%s", flags[0])
		}
		for _, turn := range c.Load.Turns {
			commands = append(commands, turn.Words)
		}
	}
	settings := slices.Sorted(maps.Keys(s.Settings))
	for _, words := range commands {
		head := strings.Join(words[:min(len(words), 2)], " ") + " "
		if name := outsideCommand.FindString(head); name != "" {
			return fmt.Errorf("a suite may not send %s", strings.ToUpper(strings.TrimSpace(name)))
		}
		if strings.EqualFold(head, "config set ") {
			settings = append(settings, lo.Filter(words[2:], func(_ string, i int) bool { return i%2 == 0 })...)
		}
	}
	if name, found := lo.Find(settings, outsideSetting.MatchString); found {
		return fmt.Errorf("a suite may not set %s", resp.Word(name))
	}
	return nil
}
