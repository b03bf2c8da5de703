package project

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// parseINI reads the dialect of pytest.ini into sections of strings. On an error it gives the line.
func parseINI(text string) (document map[string]any, errorLine int, err error) {
	document = map[string]any{}
	var section map[string]any
	key := ""
	for i, raw := range strings.Split(text, "\n") {
		line := strings.TrimSpace(raw)
		indented := strings.TrimLeftFunc(raw, unicode.IsSpace) != raw
		switch {
		case line == "" || line[0] == '#' || line[0] == ';':
		case indented && key != "":
			section[key] = fmt.Sprint(section[key], "\n", line)
		case line[0] == '[':
			name, _, closed := strings.Cut(line[1:], "]")
			if !closed {
				return nil, i + 1, errors.New("the section's name has no closing bracket")
			}
			if document[name] != nil {
				return nil, i + 1, fmt.Errorf("section [%s] appears twice", name)
			}
			section, key = map[string]any{}, ""
			document[name] = section
		default:
			split := strings.IndexAny(line, "=:")
			if split <= 0 {
				return nil, i + 1, errors.New("expected name = value")
			}
			if section == nil {
				return nil, i + 1, errors.New("a setting comes before the first [section]")
			}
			if key = strings.TrimSpace(line[:split]); section[key] != nil {
				return nil, i + 1, fmt.Errorf("%s is set twice", key)
			}
			section[key] = strings.TrimSpace(line[split+1:])
		}
	}
	return document, 0, nil
}

// splitWords splits as a shell does, which is how pytest reads a list from text. It reports false for a
// quote that is not closed.
func splitWords(text string) ([]string, bool) {
	var words []string
	var word strings.Builder
	var quote rune
	escaped := false
	for _, r := range text + "\n" {
		switch {
		case escaped:
			word.WriteRune(r)
			escaped = false
		case r == '\\' && quote != '\'':
			escaped = true
		case quote != 0 && r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote != 0 || !unicode.IsSpace(r):
			word.WriteRune(r)
		case word.Len() > 0:
			words = append(words, word.String())
			word.Reset()
		}
	}
	if quote != 0 {
		return nil, false
	}
	return words, true
}
