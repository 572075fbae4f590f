package kv

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// Format is the number of the data format that this code writes.
const Format = 1

// The entries of a data folder.
const (
	formatFile = "FORMAT"
	lockFile   = "LOCK"
	pebbleDir  = "pebble"
	tablesDir  = "tables"
	indexesDir = "indexes"
	scratchDir = "scratch"
)

func (s *Store) path(elems ...string) string {
	return s.options.FS.PathJoin(append([]string{s.dir}, elems...)...)
}

// openFolder locks the folder, checks its format and opens Pebble.
func (s *Store) openFolder() (err error) {
	if err := s.makeDir(s.dir); err != nil {
		return err
	}
	if s.dirLock, err = s.options.FS.Lock(s.path(lockFile)); err != nil {
		if _, cannotOpen := errors.AsType[*fs.PathError](err); cannotOpen {
			return err
		}
		return fmt.Errorf("data folder %s is in use by another server", s.dir)
	}
	if err = s.checkFormat(); errors.Is(err, fs.ErrNotExist) {
		err = s.initialize()
	}
	if err == nil {
		options := s.pebbleOptions()
		options.ErrorIfNotExists = true // Starting afresh would take every segment for an orphan.
		s.db, err = pebble.Open(s.path(pebbleDir), options)
	}
	if err != nil {
		return errors.Join(err, s.dirLock.Close())
	}
	return nil
}

func (s *Store) checkFormat() error {
	file, err := s.options.FS.Open(s.path(formatFile))
	if err != nil {
		return err
	}
	text, err := io.ReadAll(io.LimitReader(file, 64))
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	switch format, err := strconv.Atoi(strings.TrimSpace(string(text))); {
	case err != nil || format < 1:
		return fmt.Errorf("%s does not hold a format number", s.path(formatFile))
	case format > Format:
		return fmt.Errorf("data folder %s has format %d, and this version of Tarn reads up to format %d: use a newer Tarn",
			s.dir, format, Format)
	}
	return nil
}

// initialize makes a new store. The format file comes last, so a folder that has one is complete.
func (s *Store) initialize() error {
	fileSystem := s.options.FS
	for _, dir := range []string{tablesDir, indexesDir, scratchDir} {
		if names, _ := fileSystem.List(s.path(dir)); len(names) > 0 {
			return fmt.Errorf("%s holds files but there is no %s: this is not a Tarn data folder", s.path(dir), s.path(formatFile))
		}
		if err := s.makeDir(s.path(dir)); err != nil {
			return err
		}
	}
	// Pebble tells a damaged log from a torn one only from the second time that it is opened.
	db, err := pebble.Open(s.path(pebbleDir), s.pebbleOptions())
	if err != nil {
		return err
	}
	if err := db.Close(); err != nil {
		return err
	}
	temporary := s.path(formatFile + ".new")
	file, err := fileSystem.Create(temporary, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, Format)
	if err = errors.Join(err, file.Sync(), file.Close(), s.syncDir(s.dir)); err != nil {
		return err
	}
	if err := fileSystem.Rename(temporary, s.path(formatFile)); err != nil {
		return err
	}
	return s.syncDir(s.dir)
}

// makeDir durably makes a directory, and any that are missing above it, private to their owner.
func (s *Store) makeDir(dir string) error {
	if _, err := s.options.FS.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := s.options.FS.PathDir(dir)
	if parent != dir {
		if err := s.makeDir(parent); err != nil {
			return err
		}
	}
	if err := s.options.FS.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return s.syncDir(parent)
}

func (s *Store) syncDir(dir string) error {
	file, err := s.options.FS.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}
