package settings

import (
	"strings"

	"github.com/tarn/tarn/sql/pgerror"
)

// expandOptions returns the settings among a startup message's pairs, with those inside "options" spelled out.
func expandOptions(startup [][2]string) (pairs [][2]string, err error) {
	for _, pair := range startup {
		switch pair[0] {
		case "user", "database":
		case "options":
			if pairs, err = appendOptions(pairs, splitWords(pair[1])); err != nil {
				return nil, err
			}
		default:
			pairs = append(pairs, pair)
		}
	}
	return pairs, nil
}

// appendOptions reads -c name=value, -cname=value and --name=value.
func appendOptions(pairs [][2]string, words []string) ([][2]string, error) {
	for ; len(words) > 0; words = words[1:] {
		var assignment string
		switch word := words[0]; {
		case word == "-c" && len(words) > 1:
			words = words[1:]
			assignment = words[0]
		case len(word) > 2 && (word[:2] == "-c" || word[:2] == "--"):
			assignment = word[2:]
		default:
			return nil, pgerror.New(pgerror.SyntaxError, "invalid command-line argument for server process: %s", word)
		}
		name, value, ok := strings.Cut(assignment, "=")
		if !ok {
			return nil, pgerror.New(pgerror.SyntaxError, "-c %s requires a value", name)
		}
		pairs = append(pairs, [2]string{strings.ReplaceAll(name, "-", "_"), value})
	}
	return pairs, nil
}

// splitWords splits at white space. A backslash makes the next character part of the word.
func splitWords(options string) (words []string) {
	var word []byte
	escaped := false
	for _, b := range []byte(options + " ") {
		switch {
		case escaped:
			word, escaped = append(word, b), false
		case b == '\\':
			escaped = true
		case strings.IndexByte(spaces, b) < 0:
			word = append(word, b)
		case len(word) > 0:
			words, word = append(words, string(word)), word[:0]
		}
	}
	if len(word) > 0 {
		words = append(words, string(word))
	}
	return words
}
