package kv

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"
)

func TestFolderIsRefused(t *testing.T) {
	format := func(text string) func(string) error {
		return func(dir string) error { return os.WriteFile(filepath.Join(dir, formatFile), []byte(text), 0o600) }
	}
	for want, spoil := range map[string]func(dir string) error{
		"use a newer Tarn":              format("2\n"),
		"does not hold a format number": format("version one"),
		"not a Tarn data folder":        func(dir string) error { return os.Remove(filepath.Join(dir, formatFile)) },
		"does not exist":                func(dir string) error { return os.RemoveAll(filepath.Join(dir, pebbleDir)) },
	} {
		t.Run(want, func(t *testing.T) {
			dir, options := filepath.Join(t.TempDir(), "new", "data"), testOptions(t, Options{FS: vfs.Default})
			s, err := Open(dir, options)
			require.NoError(t, err)
			l := newLedger(t, s, 3, 1)
			checkpoint(t, s)
			file := s.Size(TableID(l)).Files[0].Path
			_, err = Open(dir, options)
			require.ErrorContains(t, err, "in use by another server")
			require.NoError(t, s.Close())

			require.NoError(t, spoil(dir))
			for range 2 {
				_, err = Open(dir, options)
				require.ErrorContains(t, err, want)
			}
			require.FileExists(t, file)
		})
	}
}

func TestCountersLastUntilDropped(t *testing.T) {
	options := testOptions(t, Options{})
	s, err := Open(testDir, options)
	require.NoError(t, err)
	id := s.NewID()
	require.NoError(t, s.SetCounter(id, -7, true))
	require.NoError(t, s.Close())

	s = openStore(t, options)
	require.Greater(t, s.NewID(), id)
	value, flag, found, err := s.Counter(id)
	require.Equal(t, []any{int64(-7), true, true, nil}, []any{value, flag, found, err})
	txn := s.NewTxn(1)
	txn.DefineTable(TableID(id), nil)
	require.NoError(t, txn.Commit())
	_, _, found, err = s.Counter(id)
	require.Equal(t, []any{false, nil}, []any{found, err})
}
