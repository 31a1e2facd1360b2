package scripting

import (
	"container/list"
	"strings"

	"github.com/respgauge/respgauge/refserver/internal/engine"
	"github.com/respgauge/respgauge/refserver/internal/lua"
)

// maxEvictable is how many of the scripts that EVAL brought are kept. Those of SCRIPT LOAD all stay.
const maxEvictable = 500

// script is a program in the cache.
type script struct {
	program
	bytes int64
	// place is nil unless the script may be evicted.
	place *list.Element
}

// scriptCache holds the scripts that were loaded or run. The zero value is empty.
type scriptCache struct {
	bySHA map[string]*script
	// evictable has the least recently run script at its front.
	evictable list.List
	bytes     int64
	machine   *lua.Machine
}

func (c *scriptCache) find(sha []byte) *script {
	if s := c.bySHA[string(sha)]; s != nil {
		return s
	}
	return c.bySHA[strings.ToLower(string(sha))]
}

func (c *scriptCache) load(source []byte) (s *script, isNew bool, err error) {
	sha := digest(source)
	if s := c.bySHA[sha]; s != nil {
		return s, false, nil
	}
	declared, body, err := parseShebang(string(source))
	if err != nil {
		return nil, false, err
	}
	code, err := lua.Compile(body, "@user_script")
	if err != nil {
		return nil, false, engine.Errorf("Error compiling script (new function): %v", err)
	}
	if c.bySHA == nil {
		c.bySHA = map[string]*script{}
	}
	s = &script{program: program{scriptKind, sha, declared, code}, bytes: int64(len(sha) + len(source))}
	c.bySHA[sha] = s
	c.bytes += s.bytes
	return s, true, nil
}

// makeEvictable reports whether another script had to leave to make room.
func (c *scriptCache) makeEvictable(s *script) (evicted bool) {
	s.place = c.evictable.PushBack(s)
	if c.evictable.Len() <= maxEvictable {
		return false
	}
	oldest, _ := c.evictable.Remove(c.evictable.Front()).(*script)
	delete(c.bySHA, oldest.name)
	c.bytes -= oldest.bytes
	return true
}

func (c *scriptCache) use(s *script) {
	if s.place != nil {
		c.evictable.MoveToBack(s.place)
	}
}
