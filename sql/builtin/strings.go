package builtin

import "github.com/tarn/tarn/kv/codec"

const (
	// chunkBytes is small because one string that someone keeps holds its whole chunk in memory.
	chunkBytes     = 4 << 10
	maxBufferBytes = 64 << 10
)

// Alloc returns room for a result of n bytes, which must not change once the body has returned it. The short results of
// a batch share a few allocations.
func (c *Call) Alloc(n int) []byte {
	if n > len(c.chunk)-c.used {
		if c.Rows <= 1 || n > chunkBytes/8 {
			return make([]byte, n)
		}
		c.chunk, c.used = make([]byte, min(chunkBytes, n*c.Rows)), 0
	}
	c.used += n
	return c.chunk[c.used-n : c.used : c.used]
}

// Buffer returns an empty slice in which to build a result whose length is not known, for Finish.
func (c *Call) Buffer() []byte { return c.buffer[:0] }

// Finish returns what was built in the Buffer, which is then free for the next result.
func (c *Call) Finish(built []byte) string {
	if cap(built) > maxBufferBytes {
		return codec.String(built)
	}
	if cap(built) != cap(c.buffer) {
		c.buffer = built
	}
	result := c.Alloc(len(built))
	copy(result, built)
	return codec.String(result)
}
