package tree

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/testwright/testwright/internal/diag"
)

// Problem is one fault in a file. Only Problems is an error, so that none is returned without the others.
type Problem struct {
	Pos     diag.Pos
	Message string
	Advice  string // may be empty
	Excerpt string // the line, and under it a caret; empty if there is no line
}

// Hint adds what the user can try.
func (p *Problem) Hint(format string, args ...any) *Problem {
	p.Advice = fmt.Sprintf(format, args...)
	return p
}

func (p *Problem) String() string {
	text := p.Pos.String() + ": " + p.Message
	if p.Advice != "" {
		text += "; " + p.Advice
	}
	if p.Excerpt != "" {
		text += "\n" + p.Excerpt
	}
	return text
}

// Problems are all of a file's errors.
type Problems []*Problem

func (p Problems) Error() string {
	texts := make([]string, len(p))
	for i, problem := range p {
		texts[i] = problem.String()
	}
	return strings.Join(texts, "\n")
}

// excerptReach is how many characters are shown on each side of the caret.
const excerptReach = 70

func excerpt(text string, line, column int) string {
	if line == 0 {
		return ""
	}
	runes := []rune(strings.ReplaceAll(text, "\t", " "))
	at := min(max(column-1, 0), len(runes))
	before, after := string(runes[max(at-excerptReach, 0):at]), string(runes[at:min(at+excerptReach, len(runes))])
	if at > excerptReach {
		before = "…" + before
	}
	if at+excerptReach < len(runes) {
		after += "…"
	}
	return fmt.Sprintf("%5d | %s%s\n      | %s^", line, before, after, strings.Repeat(" ", width(before)))
}

// width counts the cells of a terminal, where Chinese, Japanese and Korean characters take two.
func width(text string) int {
	cells := 0
	for _, r := range text {
		cells++
		if unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul) || r >= 0x3000 && r <= 0x303f || r >= 0xff01 && r <= 0xff60 {
			cells++
		}
	}
	return cells
}
