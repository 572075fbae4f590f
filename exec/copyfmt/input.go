package copyfmt

import (
	"io"

	"github.com/tarn/tarn/kv/codec"
	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// Chunks start small, since most COPYs are, and double up to a size that stays in cache.
const (
	firstChunkBytes = 8 << 10
	chunkBytes      = 256 << 10
)

// An input holds the stream a chunk at a time. A chunk is never written again, so values are slices of it.
type input struct {
	src    io.Reader
	data   string // Read and not yet consumed.
	ended  bool   // Nothing follows data.
	chunk  int
	loaded int64
}

// consumed is the offset of data in the stream.
func (in *input) consumed() int64 { return in.loaded - int64(len(in.data)) }

// more makes data longer, unless the stream has ended. It at least doubles it, so scanning a long row anew after each
// call takes linear time.
func (in *input) more() error {
	if len(in.data) > types.MaxValueBytes {
		return pgerror.New(pgerror.ProgramLimitExceeded, "out of memory").WithDetail("A row of COPY data exceeds 1 GB.")
	}
	in.chunk = min(max(2*in.chunk, firstChunkBytes), chunkBytes)
	buf := make([]byte, min(len(in.data)+max(len(in.data), in.chunk), types.MaxValueBytes+1))
	filled := copy(buf, in.data)
	for filled < len(buf) && !in.ended {
		n, err := in.src.Read(buf[filled:])
		if in.ended = err == io.EOF; err != nil && !in.ended {
			return err
		}
		filled += n
		in.loaded += int64(n)
	}
	in.data = codec.String(buf[:filled])
	return nil
}

// peek returns the next n bytes, or fewer if the stream ends first.
func (in *input) peek(n int) (string, error) {
	for len(in.data) < n && !in.ended {
		if err := in.more(); err != nil {
			return "", err
		}
	}
	return in.data[:min(n, len(in.data))], nil
}

// take consumes n bytes. If the stream ends first, the error is a fault of the format with the given message.
func (in *input) take(n int, ifShort string) (string, error) {
	s, err := in.peek(n)
	if err == nil && len(s) < n {
		err = badFormat("%s", ifShort)
	}
	in.data = in.data[len(s):]
	return s, err
}

// discard drops the rest of the stream, which may still end in an error. It returns io.EOF otherwise.
func (in *input) discard() error {
	if !in.ended {
		if _, err := io.Copy(io.Discard, in.src); err != nil {
			return err
		}
	}
	in.data, in.ended = "", true
	return io.EOF
}

func badFormat(format string, args ...any) *pgerror.Error {
	return pgerror.New(pgerror.BadCopyFileFormat, format, args...)
}
