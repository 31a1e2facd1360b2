package value

// Edge is one end of a range in a sorted set, for Search. It is true of the
// members that sort after it.
type Edge func(Scored) bool

// ScoreEdge returns the edge just before a score, or just after it.
func ScoreEdge(score float64, after bool) Edge {
	return func(s Scored) bool { return s.Score > score || s.Score == score && !after }
}

// ParseLexEdge reads the lower or upper end of a range of names, or returns nil.
func ParseLexEdge(arg []byte, upper bool) Edge {
	if text := string(arg); text == "-" || text == "+" {
		return func(Scored) bool { return text == "-" }
	}
	if len(arg) == 0 || arg[0] != '(' && arg[0] != '[' {
		return nil
	}
	name, exclusive := string(arg[1:]), arg[0] == '('
	return func(s Scored) bool { return s.Member > name || s.Member == name && upper == exclusive }
}
