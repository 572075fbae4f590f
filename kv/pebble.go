package kv

import (
	"fmt"
	"strings"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

func (s *Store) pebbleOptions() *pebble.Options {
	options := &pebble.Options{
		FS:                 pebbleFS{s.options.FS, s},
		FormatMajorVersion: pebble.FormatNewest,
		Logger:             pebbleLogger{&s.options},
		// Nothing reads Pebble while the store runs, so let tables pile up in level 0: tiering deletes most of their rows
		// before a compaction would have copied them.
		L0CompactionThreshold:       16,
		L0StopWritesThreshold:       1000,
		MemTableSize:                8 << 20,
		MemTableStopWritesThreshold: 4,
		FlushDelayDeleteRange:       10 * time.Second,
	}
	options.ApplyCompressionSettings(func() pebble.DBCompressionSettings { return pebble.DBCompressionNone })
	return options
}

// pebbleFS syncs a directory before Pebble makes a marker file in it. Pebble syncs only afterwards, so a power loss
// could keep the marker and lose the manifest that it names.
type pebbleFS struct {
	vfs.FS
	store *Store
}

func (f pebbleFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	if strings.HasPrefix(f.PathBase(name), "marker.") {
		if err := f.store.syncDir(f.PathDir(name)); err != nil {
			return nil, err
		}
	}
	file, err := f.FS.Create(name, category)
	if err == nil && strings.HasSuffix(name, ".log") {
		file = &logFile{File: file}
	}
	return file, err
}

// A logFile writes zeros ahead of a new log. Most syncs then need not record a new size, which saves a third of their time.
type logFile struct {
	vfs.File
	written, zeroed int64
}

func (f *logFile) Write(p []byte) (int, error) {
	const aheadBytes, pageBytes = 256 << 10, 4 << 10
	n, err := f.File.Write(p)
	if f.written += int64(n); f.written > f.zeroed && n < aheadBytes/4 {
		// One page at a time: the kernel would cache a larger write as one unit, and write all of it at each sync.
		page := make([]byte, pageBytes)
		for f.zeroed = f.written; f.zeroed < f.written+aheadBytes && err == nil; f.zeroed += pageBytes {
			_, err = f.WriteAt(page, f.zeroed)
		}
	}
	return n, err
}

type pebbleLogger struct{ options *Options }

func (l pebbleLogger) Infof(format string, args ...any) {
	l.options.Log.Debug(fmt.Sprintf(format, args...))
}

func (l pebbleLogger) Errorf(format string, args ...any) {
	l.options.Log.Error(fmt.Sprintf(format, args...))
}

// Fatalf must not return: Pebble would go on to report the failed write as a success.
func (l pebbleLogger) Fatalf(format string, args ...any) {
	l.options.Fatal(fmt.Errorf(format, args...))
}
