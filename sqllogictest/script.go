package sqllogictest

import (
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	engine           = "postgresql"
	resultsSeparator = "----"
)

// An outcome is what a record expects of its SQL.
type outcome int

const (
	succeeds outcome = iota
	affectsRows
	returnsRows
	fails
	waits
	disconnects
)

// A record is one step of a script, with the directives that precede it already applied.
type record struct {
	start, sqlEnd, end int // Indexes into script.lines: the header, the line after the SQL, the line after the results.
	session            string
	hashThreshold      int

	await   bool
	verb    string // "statement" or "query".
	sql     string
	expects outcome

	count              string   // For affectsRows.
	sqlState, message  string   // For fails. Either may be empty.
	types, sort, label string   // For returnsRows.
	results            []string // For returnsRows.
}

// A script is a parsed file.
type script struct {
	lines   []string
	records []record // Only those that apply to this engine.
}

// Find lists the scripts, *.test and *.test.gz, under the given folders. A path that names a file is taken as it is.
func Find(paths ...string) ([]string, error) {
	var found []string
	for _, root := range paths {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && (path == root || strings.HasSuffix(strings.TrimSuffix(path, ".gz"), ".test")) {
				found = append(found, path)
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

func load(path string) (*script, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var source io.Reader = file
	if filepath.Ext(path) == ".gz" {
		if source, err = gzip.NewReader(file); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	text, err := io.ReadAll(source)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	s, err := parse(string(text))
	if err != nil {
		return nil, fmt.Errorf("%s:%w", path, err)
	}
	return s, nil
}

func parse(text string) (*script, error) {
	s := &script{lines: strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")}
	session, hashThreshold, skip := "default", 0, false
	for i := 0; i < len(s.lines); i++ {
		words := strings.Fields(s.lines[i])
		if len(words) == 0 || strings.HasPrefix(words[0], "#") {
			continue
		}
		r := record{start: i, session: session, hashThreshold: hashThreshold}
		var err error
		switch directive := words[0]; {
		case (directive == "skipif" || directive == "onlyif") && len(words) > 1:
			skip = skip || (words[1] == engine) == (directive == "skipif")
			continue
		case directive == "statement" || directive == "query" || directive == "await":
			s.readBody(&r)
			i = r.end - 1
			if !skip {
				err = r.readHeader(words)
				s.records = append(s.records, r)
			}
		case skip:
		case directive == "halt":
			return s, nil
		case directive == "hash-threshold" && len(words) == 2:
			hashThreshold, err = strconv.Atoi(words[1])
		case directive == "connection" && len(words) == 2:
			session = words[1]
		case directive == "disconnect":
			r.expects = disconnects
			s.records = append(s.records, r)
		default:
			err = fmt.Errorf("unknown directive %q", s.lines[i])
		}
		if err != nil {
			return nil, fmt.Errorf("%d: %w", r.start+1, err)
		}
		skip = false
	}
	return s, nil
}

// readBody reads the SQL and the expected results that follow a header.
func (s *script) readBody(r *record) {
	i := r.start + 1
	for i < len(s.lines) && strings.TrimSpace(s.lines[i]) != "" && s.lines[i] != resultsSeparator {
		i++
	}
	r.sql, r.sqlEnd = strings.Join(s.lines[r.start+1:i], "\n"), i
	if i < len(s.lines) && s.lines[i] == resultsSeparator {
		for i++; i < len(s.lines) && s.lines[i] != ""; i++ { // A line of spaces is a value.
			r.results = append(r.results, s.lines[i])
		}
	}
	r.end = i
}

var (
	sqlStatePattern = regexp.MustCompile(`^[0-9A-Z]{5}$`)
	typesPattern    = regexp.MustCompile(`^[IRT]+$`)
	sortPattern     = regexp.MustCompile(`^(no|row|value)sort$`)
	anyWord         = regexp.MustCompile(``)
)

func (r *record) readHeader(words []string) error {
	malformed := fmt.Errorf("malformed header %q", strings.Join(words, " "))
	// take consumes the next word if it matches.
	take := func(pattern *regexp.Regexp) (word string) {
		if len(words) > 0 && pattern.MatchString(words[0]) {
			word, words = words[0], words[1:]
		}
		return word
	}
	accept := func(keyword string) bool { return len(words) > 0 && words[0] == keyword && take(anyWord) != "" }

	r.await = accept("await")
	r.verb = take(anyWord)
	switch {
	case r.verb != "statement" && r.verb != "query":
		return malformed
	case accept("error"):
		r.expects, r.sqlState = fails, take(sqlStatePattern)
		r.message, words = strings.Join(words, " "), nil
	case r.verb == "query":
		r.expects, r.types, r.sort, r.label = returnsRows, take(typesPattern), take(sortPattern), take(anyWord)
	case accept("ok"):
		r.expects = succeeds
	case accept("count"):
		r.expects, r.count = affectsRows, take(anyWord)
	case accept("waits"):
		r.expects = waits
	default:
		return malformed
	}
	switch {
	case len(words) > 0 && !strings.HasPrefix(words[0], "#"):
		return malformed
	case r.await && r.sql != "":
		return errors.New("an await record takes no SQL")
	case !r.await && r.sql == "":
		return errors.New("the record has no SQL")
	case r.expects != returnsRows && len(r.results) > 0:
		return errors.New("only a query that succeeds has results")
	}
	return nil
}

// header is the inverse of readHeader.
func (r *record) header() string {
	words := []string{r.verb}
	if r.await {
		words = []string{"await", r.verb}
	}
	switch r.expects {
	case succeeds:
		words = append(words, "ok")
	case affectsRows:
		words = append(words, "count", r.count)
	case returnsRows:
		words = append(words, r.types, r.sort, r.label)
	case fails:
		words = append(words, "error", r.sqlState, r.message)
	case waits:
		words = append(words, "waits")
	case disconnects:
		return "disconnect"
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}

// splice returns the script's text with the given records, which are in order, in place of their originals.
func (s *script) splice(changed []record) string {
	var lines []string
	next := 0
	for _, r := range changed {
		lines = append(lines, s.lines[next:r.start]...)
		lines = append(lines, r.header())
		lines = append(lines, s.lines[r.start+1:r.sqlEnd]...)
		if r.expects == returnsRows {
			lines = append(append(lines, resultsSeparator), r.results...)
		}
		next = r.end
	}
	return strings.Join(append(lines, s.lines[next:]...), "\n")
}
