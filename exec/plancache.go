package exec

import (
	"encoding/binary"
	"slices"

	"github.com/tarn/tarn/sql/parse"
	"github.com/tarn/tarn/sql/types"
)

// The bounds of one session's cache.
const (
	cachedStatements = 256
	cachedTextBytes  = 1 << 20
	// A statement counts as its shape, and a quarter of its text.
	longestShape, longestText = cachedTextBytes / 8, cachedTextBytes
)

// A planCache holds a session's recent statements by their shapes and the types declared for their parameters.
type planCache struct {
	entries map[string]*cacheEntry
	bytes   int
	clock   uint64
}

// A cacheEntry has either the plan of a query, or the tree and the literals of any other statement.
type cacheEntry struct {
	command  parse.Command
	plan     *compiled
	parsed   *parse.Statement
	literals []parse.Literal
	lastUsed uint64
	bytes    int
}

// recall makes statement that of a text, and reports whether the cache has spared it parsing.
func (s *Session) recall(statement *Statement, text string, declared []*types.Type) bool {
	*statement = Statement{text: text, Params: declared, key: statement.key[:0], literals: statement.literals[:0]}
	if len(text) > longestText {
		return false
	}
	c := &s.plans
	shape := parse.Shape{Key: statement.key, Literals: statement.literals}
	shape.Scan(text)
	if len(shape.Key) > longestShape {
		return false
	}
	for _, t := range declared {
		shape.Key = binary.BigEndian.AppendUint32(append(shape.Key, 0, 0), uint32(t.OID))
	}
	statement.key, statement.literals = shape.Key, shape.Literals
	entry := c.entries[string(shape.Key)]
	switch {
	case entry == nil || types.CheckEncoding(text) != nil:
		return false
	case entry.plan != nil && !s.serves(entry.plan, statement), entry.plan == nil && !sameTexts(entry.literals, shape.Literals):
		return false
	}
	c.clock++
	entry.lastUsed, statement.command, statement.parsed, statement.plan = c.clock, entry.command, entry.parsed, entry.plan
	return true
}

func sameTexts(a, b []parse.Literal) bool {
	return slices.EqualFunc(a, b, func(x, y parse.Literal) bool { return x.Text == y.Text })
}

// remember stores what has been made of a statement, if it has a shape.
func (c *planCache) remember(statement *Statement, entry cacheEntry) {
	key := statement.key
	if len(key) == 0 {
		return
	}
	if c.entries == nil {
		c.entries = map[string]*cacheEntry{}
	}
	if old := c.entries[string(key)]; old != nil {
		c.bytes -= old.bytes
	}
	entry.bytes = len(key) + len(statement.text)/4
	c.bytes += entry.bytes
	c.clock++
	entry.command, entry.lastUsed = statement.command, c.clock
	c.entries[string(key)] = &entry
	for len(c.entries) > cachedStatements || c.bytes > cachedTextBytes {
		oldest, used := "", c.clock+1
		for key, entry := range c.entries {
			if entry.lastUsed < used {
				oldest, used = key, entry.lastUsed
			}
		}
		c.bytes -= c.entries[oldest].bytes
		delete(c.entries, oldest)
	}
}
