// Package parse turns text into statements, with PostgreSQL's own grammar.
//
// A small lexer stands in front of the grammar. It bounds the depth of the tree, rewrites Tarn's extra syntax, and
// yields the shape by which plans are cached.
//
// Invariants:
//  1. No text reaches the grammar unchecked: its recursion is in C, where an overflow would end the process.
//  2. Offsets in a tree are into the rewritten text. A Statement maps them back to what the user wrote.
//  3. The grammar's node types do not leave sql/. Others see a Command.
package parse

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	pg "github.com/pganalyze/pg_query_go/v6"
	"github.com/pganalyze/pg_query_go/v6/parser"

	"github.com/tarn/tarn/sql/pgerror"
	"github.com/tarn/tarn/sql/types"
)

// A Statement is one parsed statement.
type Statement struct {
	Node *pg.Node
	*Script
}

// A Script is the text from which one or more statements were parsed.
type Script struct {
	Text string
	// ParamNames holds the name of each parameter, if they were written as $name.
	ParamNames []string
	shifts     []shift
}

// Parse returns the statements in text. There may be none.
func Parse(text string) ([]*Statement, error) {
	if err := types.CheckEncoding(text); err != nil {
		return nil, err
	}
	script := &Script{Text: text}
	rewritten, err := script.prepare()
	if err != nil {
		return nil, err
	}
	tree, err := pg.Parse(rewritten)
	if refusal, ok := errors.AsType[*parser.Error](err); ok {
		err := syntaxError(refusal, rewritten)
		if err.Offset > 0 && isFileAsTable(rewritten, err.Offset-1) {
			err = pgerror.Unsupported("a file as a table").WithHint("Load it into a table with COPY.").At(int32(err.Offset - 1))
		}
		return nil, script.Locate(err)
	} else if err != nil {
		return nil, errTooDeep // The tree was too deep to decode.
	}
	statements := make([]*Statement, len(tree.Stmts))
	for i, raw := range tree.Stmts {
		statements[i] = &Statement{raw.Stmt, script}
	}
	return statements, nil
}

// grammarCodes gives the SQLSTATEs of the grammar's refusals that are not syntax errors. The library reports none.
var grammarCodes = []struct {
	phrase string
	code   pgerror.Code
}{
	{"syntax error", pgerror.SyntaxError},
	{"stack depth", pgerror.StatementTooComplex},
	{"memory exhausted", pgerror.StatementTooComplex},
	{"frame start", pgerror.WindowingError},
	{"frame end", pgerror.WindowingError},
	{"precision for type float", pgerror.InvalidParameterValue},
	{"invalid byte sequence", pgerror.CharacterNotInRepertoire},
	{"only string constants are supported", pgerror.FeatureNotSupported},
	{"not implemented", pgerror.FeatureNotSupported},
	{"not yet implemented", pgerror.FeatureNotSupported},
	{"no longer supported", pgerror.FeatureNotSupported},
	{"constraints cannot be marked", pgerror.FeatureNotSupported},
	{"cannot include schema elements", pgerror.FeatureNotSupported},
	{"column number must be in range", pgerror.InvalidParameterValue},
	{"is reserved", pgerror.ReservedName},
}

// onDuplicateKey matches from where the grammar gives up on MySQL's upsert.
var onDuplicateKey = regexp.MustCompile(`(?i)^duplicate\s+key\s+update\b`)

func syntaxError(refusal *parser.Error, text string) *pgerror.Error {
	err := pgerror.New(pgerror.SyntaxError, "%s", refusal.Message)
	for _, known := range grammarCodes {
		if strings.Contains(refusal.Message, known.phrase) {
			err.Code = known.code
			break
		}
	}
	if refusal.Message == "invalid Unicode escape" && refusal.Filename == "scan.l" {
		err.Code = pgerror.InvalidEscapeSequence
	}
	if refusal.Cursorpos == 0 {
		return err
	}
	offset := 0
	for range refusal.Cursorpos - 1 {
		_, size := utf8.DecodeRuneInString(text[offset:])
		offset += size
	}
	if onDuplicateKey.MatchString(text[offset:]) {
		err = err.WithHint("Write ON CONFLICT (key) DO UPDATE SET column = excluded.column in place of MySQL's ON DUPLICATE KEY UPDATE.")
	}
	return err.At(int32(offset))
}

// isFileAsTable reports whether the token that the grammar refused is a string where a table may stand.
func isFileAsTable(text string, offset int) bool {
	var previous token
	l := lexer{text: text}
	t := l.next()
	for ; t.kind != endToken && t.start < offset; t = l.next() {
		previous = t
	}
	before := strings.ToLower(text[previous.start:previous.end])
	return t.kind == stringToken && (before == "from" || before == "join" || before == "using")
}

// Original maps an offset in the tree to one in Text.
func (s *Script) Original(offset int32) int32 {
	for i := len(s.shifts) - 1; i >= 0; i-- {
		if s.shifts[i].from <= offset {
			return offset - s.shifts[i].by
		}
	}
	return offset
}

// Locate gives an error that points into the tree its position in Text.
func (s *Script) Locate(err error) error {
	e, ok := errors.AsType[*pgerror.Error](err)
	if !ok || e.Offset == 0 || e.Position != 0 {
		return err
	}
	located := *e
	located.Position = 1 + utf8.RuneCountInString(s.Text[:min(int(s.Original(int32(e.Offset-1))), len(s.Text))])
	return &located
}

// Query parses the text of one stored query.
func Query(text string) (*pg.SelectStmt, error) {
	statements, err := Parse(text)
	if err != nil {
		return nil, err
	}
	if len(statements) != 1 || statements[0].Node.GetSelectStmt() == nil {
		return nil, pgerror.New(pgerror.SyntaxError, "syntax error")
	}
	return statements[0].Node.GetSelectStmt(), nil
}

// Expr parses the text of one stored expression.
func Expr(text string) (*pg.Node, error) {
	query, err := Query("SELECT " + text)
	if err != nil {
		return nil, err
	}
	if len(query.TargetList) != 1 || query.FromClause != nil || query.WhereClause != nil {
		return nil, pgerror.New(pgerror.SyntaxError, "syntax error")
	}
	return query.TargetList[0].GetResTarget().Val, nil
}

// Strings returns the values of a list of String nodes, such as the parts of a name.
func Strings(nodes []*pg.Node) []string {
	values := make([]string, len(nodes))
	for i, node := range nodes {
		values[i] = node.GetString_().GetSval()
	}
	return values
}

// Describe names the kind of a node for a message, as "create trig" for a CreateTrigStmt.
func Describe(node *pg.Node) string {
	message := node.ProtoReflect()
	field := message.WhichOneof(message.Descriptor().Oneofs().Get(0))
	return strings.ReplaceAll(strings.TrimSuffix(string(field.Name()), "_stmt"), "_", " ")
}
