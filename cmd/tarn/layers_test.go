package main

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const module = "github.com/tarn/tarn/"

// layers gives each top-level folder the others that it may import. Tests are free to import any.
var layers = map[string][]string{
	"cmd":          {"pgwire", "httpapi", "exec", "sql", "kv", "sqllogictest"},
	"pgwire":       {"exec", "sql", "kv/vector", "kv/codec"},
	"httpapi":      {"exec", "sql", "kv/vector", "kv/codec"},
	"exec":         {"sql", "kv"},
	"sql":          {"kv"},
	"kv":           {},
	"sqllogictest": {},
}

// confined gives some libraries the one folder that may import them.
var confined = map[string]string{
	"github.com/pganalyze/pg_query_go": "sql",
	"github.com/cockroachdb/pebble":    "kv",
	"github.com/parquet-go":            "kv",
}

func within(path, folder string) bool { return strings.HasPrefix(path+"/", folder+"/") }

func TestImportsPointDown(t *testing.T) {
	t.Chdir("../..")
	checked := 0
	require.NoError(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") || path[0] == '.' {
			return err
		}
		layer, _, _ := strings.Cut(filepath.ToSlash(path), "/")
		require.Contains(t, layers, layer, path)
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		require.NoError(t, err)
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			if own, ok := strings.CutPrefix(imported, module); ok {
				allowed := slices.ContainsFunc(layers[layer], func(folder string) bool { return within(own, folder) })
				assert.True(t, allowed || within(own, layer), "%s imports %s", path, own)
				checked++
			}
			for library, home := range confined {
				assert.False(t, within(imported, library) && layer != home, "%s imports %s, which belongs in %s/", path, imported, home)
			}
		}
		return nil
	}))
	require.NotZero(t, checked)
}
