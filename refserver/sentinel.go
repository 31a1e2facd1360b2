package refserver

import "strings"

// cutSentinelFlag takes --sentinel out of redis-server's arguments. One that has
// values, as in --sentinel announce-ip 10.0.0.1, stays as a directive.
func cutSentinelFlag(args []string) (rest []string, found bool) {
	for i, arg := range args {
		isFlag := arg == "--sentinel"
		found = found || isFlag
		hasValues := i > 0 && i+1 < len(args) && !strings.HasPrefix(args[i+1], "--")
		if !isFlag || hasValues {
			rest = append(rest, arg)
		}
	}
	return rest, found
}
