package kv

import (
	"fmt"
	"sync"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tarn/tarn/kv/spill"
)

// NewScratch makes a file that is removed when it is closed, or else at the next start.
func (s *Store) NewScratch() (spill.Medium, error) {
	f := &scratchFile{store: s, path: s.path(scratchDir, fmt.Sprintf("%08d.rows", s.lastFile.Add(1)))}
	var err error
	f.File, err = s.options.FS.OpenReadWrite(f.path, vfs.WriteCategoryUnspecified)
	return f, err
}

// MemoryIsShort reports whether the cache has had to drop columns. Whoever keeps a string of one then keeps all of it.
func (s *Store) MemoryIsShort() bool { return s.cache.Overflowed() }

type scratchFile struct {
	vfs.File
	store *Store
	path  string

	mu      sync.Mutex
	granted int64 // The size up to which the disk is known to have room.
}

// WriteAt leaves more room than the store's reserve, so that no query can stop commits.
func (f *scratchFile) WriteAt(p []byte, offset int64) (int, error) {
	const stepBytes = diskReserveBytes / 8
	f.mu.Lock()
	defer f.mu.Unlock()
	if end := offset + int64(len(p)); end > f.granted {
		if usage, err := f.store.options.FS.GetDiskUsage(f.store.dir); err == nil && usage.AvailBytes < 4*diskReserveBytes+uint64(len(p)) {
			return 0, ErrDiskFull
		}
		f.granted = end + stepBytes
	}
	return f.File.WriteAt(p, offset)
}

func (f *scratchFile) Close() error {
	defer f.store.removeFile(f.path)
	return f.File.Close()
}
