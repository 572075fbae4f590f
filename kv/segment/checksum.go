package segment

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
)

// Files are checksummed in extents of this size. Parquet's own checksums leave out page headers and the footer.
const extentBytes = 32 << 10

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// summingWriter records the length and checksums of a file in its Meta.
type summingWriter struct {
	file io.Writer
	meta *Meta
}

func (w summingWriter) Write(p []byte) (int, error) {
	m := w.meta
	for rest := p; len(rest) > 0; {
		filled := int(m.Bytes % extentBytes)
		if filled == 0 {
			m.Checksums = append(m.Checksums, 0)
		}
		n := min(len(rest), extentBytes-filled)
		sum := &m.Checksums[len(m.Checksums)-1]
		*sum = crc32.Update(*sum, castagnoli, rest[:n])
		m.Bytes += int64(n)
		rest = rest[n:]
	}
	return w.file.Write(p)
}

// read returns n checked bytes of the file, in memory that it may reuse.
func (s *Segment) read(memory *[]byte, offset, n int64) (_ []byte, err error) {
	start := offset / extentBytes * extentBytes
	end := min((offset+n+extentBytes-1)/extentBytes*extentBytes, s.Bytes)
	file, err := s.fs.Open(s.Path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	buf := slices.Grow((*memory)[:0], int(end-start))[:end-start]
	*memory = buf
	if got, err := file.ReadAt(buf, start); got < len(buf) {
		return nil, err
	}
	at := start
	for extent := range slices.Chunk(buf, extentBytes) {
		if crc32.Checksum(extent, castagnoli) != s.Checksums[at/extentBytes] {
			return nil, fmt.Errorf("checksum mismatch near byte %d", at)
		}
		at += extentBytes
	}
	return buf[offset-start:][:n], nil
}

// checkedFile is the file as parquet-go reads its footer.
type checkedFile struct{ segment *Segment }

func (f checkedFile) ReadAt(p []byte, offset int64) (int, error) {
	data, err := f.segment.read(new([]byte), offset, int64(len(p)))
	return copy(p, data), err
}

// window is a part of the file, already read and checked.
type window struct {
	data  []byte
	start int64
}

func (w window) ReadAt(p []byte, offset int64) (int, error) {
	n := copy(p, w.data[offset-w.start:])
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}
