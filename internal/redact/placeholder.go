package redact

import "strings"

const placeholderStart = "[secret:"

// Placeholder is the text that stands for a secret. Its name is also the environment variable from
// which a generated test reads the secret.
func Placeholder(name string) string { return placeholderStart + name + "]" }

// Part is a piece of redacted text: a literal, or if Secret is set the name of a secret.
type Part struct {
	Text   string
	Secret bool
}

// Split cuts redacted text at its placeholders. Empty text has no parts.
//
// A placeholder is never encoded: it has the same spelling in a URL, a form and a JSON string.
func Split(text string) []Part {
	var parts []Part
	for text != "" {
		start, end := nextPlaceholder(text)
		if start < 0 {
			return append(parts, Part{Text: text})
		}
		if start > 0 {
			parts = append(parts, Part{Text: text[:start]})
		}
		parts = append(parts, Part{Text: text[start+len(placeholderStart) : end-1], Secret: true})
		text = text[end:]
	}
	return parts
}

// Contains reports whether text has a placeholder.
func Contains(text string) bool {
	start, _ := nextPlaceholder(text)
	return start >= 0
}

// nextPlaceholder returns the bounds of the first placeholder, or -1 twice.
func nextPlaceholder(text string) (start, end int) {
	for from := 0; ; from = start + 1 {
		i := strings.Index(text[from:], placeholderStart)
		if i < 0 {
			return -1, -1
		}
		start = from + i
		if length := placeholderLength(text[start:]); length > 0 {
			return start, start + length
		}
	}
}

// placeholderLength is that of the placeholder with which text begins, or 0.
func placeholderLength(text string) int {
	if !strings.HasPrefix(text, placeholderStart) {
		return 0
	}
	end := len(placeholderStart)
	for end < len(text) && (isUpper(text[end]) || isDigit(text[end]) || text[end] == '_') {
		end++
	}
	if end == len(placeholderStart) || end == len(text) || text[end] != ']' || !isUpper(text[len(placeholderStart)]) {
		return 0
	}
	return end + 1
}

func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return isLower(c) || isUpper(c) }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
