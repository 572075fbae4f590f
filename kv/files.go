package kv

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/tarn/tarn/kv/schema"
	"github.com/tarn/tarn/kv/segment"
	"github.com/tarn/tarn/kv/vector"
)

// keysOnly is the schema of a file that lists the keys that an open transaction has changed.
var keysOnly = &schema.Table{Index: true}

// segmentPath names a file. Only tables' files end in .parquet, so that a glob over the folder finds just those.
func (s *Store) segmentPath(id TableID, t *schema.Table, file uint64) string {
	table := strconv.FormatUint(uint64(id), 10)
	switch {
	case t == keysOnly:
		return s.path(scratchDir, fmt.Sprintf("%08d.keys", file))
	case t.Index:
		return s.path(indexesDir, table, fmt.Sprintf("%08d.index", file))
	default:
		return s.path(tablesDir, table, fmt.Sprintf("%08d.parquet", file))
	}
}

// A partWriter writes one new part.
type partWriter struct {
	*segment.Writer
	store   *Store
	number  uint64
	path    string
	file    vfs.File
	durable bool
}

// ErrDiskFull refuses a write while free space is below the reserve that the log and tiering need.
var ErrDiskFull = errors.New("the disk is nearly full")

func (s *Store) createPart(id TableID, t *schema.Table) (*partWriter, error) {
	w := &partWriter{store: s, number: s.lastFile.Add(1), durable: t != keysOnly}
	w.path = s.segmentPath(id, t, w.number)
	s.directories.Lock()
	defer s.directories.Unlock()
	err := s.makeDir(s.options.FS.PathDir(w.path))
	if err == nil {
		w.file, err = s.options.FS.Create(w.path, vfs.WriteCategoryUnspecified)
	}
	if err != nil {
		return nil, err
	}
	w.Writer = segment.NewWriter(w.file, t, s.options.BlockRows)
	return w, nil
}

// finish makes the part durable. If that fails, or if the caller already has an error, it removes the file.
func (w *partWriter) finish(err error) (*part, error) {
	s := w.store
	var meta *segment.Meta
	if err == nil {
		meta, err = w.Finish()
	} else {
		_ = w.Wait() // The first error is the one to report.
	}
	if err == nil && w.durable {
		err = errors.Join(w.file.Sync(), s.syncDir(s.options.FS.PathDir(w.path)))
	}
	if err = errors.Join(err, w.file.Close()); err != nil {
		s.removeFile(w.path)
		return nil, err
	}
	return s.openPart(w.number, w.path, manifestEntry{Meta: meta, Origin: origin{Run: w.number}}), nil
}

// writePart writes the given rows of a batch, in that order.
func (s *Store) writePart(id TableID, t *schema.Table, rows *vector.Batch, order []int32) (*part, error) {
	if s.diskFull.Load() {
		return nil, ErrDiskFull
	}
	w, err := s.createPart(id, t)
	if err != nil {
		return nil, err
	}
	chunk, shuffled := vector.NewBatch(rows.Kinds()), !slices.IsSorted(order)
	for from := 0; from < len(order) && err == nil; from += vector.BatchRows {
		chunk.Gather(rows, order[from:min(from+vector.BatchRows, len(order))])
		if shuffled {
			chunk.Detach() // Its strings lie all over memory, and each is read several times.
		}
		err = w.Write(chunk)
	}
	return w.finish(err)
}

func (s *Store) removeParts(parts []*part) {
	for _, p := range parts {
		p.Evict()
		s.removeFile(p.Path)
	}
}

// removeFile also removes a table's directory once it is empty. What it fails to remove, the next start does.
func (s *Store) removeFile(path string) {
	fs := s.options.FS
	s.directories.Lock()
	defer s.directories.Unlock()
	err := fs.Remove(path)
	if err == nil {
		err = s.removeIfEmpty(fs.PathDir(path))
	}
	if err != nil {
		s.options.Log.Warn("cannot remove an unused file", "error", err)
	}
}

func (s *Store) removeIfEmpty(dir string) error {
	if dir == s.path(scratchDir) {
		return nil
	}
	if names, err := s.options.FS.List(dir); err != nil || len(names) > 0 {
		return err
	}
	return s.options.FS.Remove(dir)
}

func (s *Store) removeObsoleteFiles() { s.removeParts(s.retention.unneeded()) }

// removeOrphans removes the files that a crash left behind: those named like ours that the manifest does not name.
func (s *Store) removeOrphans(live map[uint64]*part) error {
	fs := s.options.FS
	dirs := []string{s.path(scratchDir)}
	for _, top := range []string{tablesDir, indexesDir} {
		names, err := fs.List(s.path(top))
		if err != nil {
			return err
		}
		for _, name := range names {
			if _, err := strconv.ParseUint(name, 10, 64); err == nil {
				dirs = append(dirs, s.path(top, name))
			}
		}
	}
	for _, dir := range dirs {
		names, err := fs.List(dir)
		if err != nil {
			return err
		}
		if err := s.removeIfEmpty(dir); err != nil {
			return err
		}
		for _, name := range names {
			stem, _, _ := strings.Cut(name, ".")
			path := fs.PathJoin(dir, name)
			// An orphan's number is used again, and a crash can bring the orphan back.
			if file, err := strconv.ParseUint(stem, 10, 64); err == nil && (live[file] == nil || live[file].Path != path) {
				s.removeFile(path)
			}
		}
	}
	return nil
}
