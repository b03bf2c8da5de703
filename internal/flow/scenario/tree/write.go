package tree

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/testwright/testwright/internal/lazyre"
)

// lineWidth is the most that a collection may take on one line.
const lineWidth = 110

// YAML writes a mapping as a document. The entries of the top level, and the items of its lists of
// mappings, each get their own lines; what is deeper stands on one line if it fits.
func YAML(root *Node) string {
	var w writer
	for i, pair := range root.Pairs {
		isSection := len(pair.Value.Items) > 0 && pair.Value.Items[0].Kind == Map
		if i > 0 && (isSection || !fits(pair.Value, len(pair.Key.Text))) {
			w.WriteString("\n")
		}
		if !isSection {
			w.pair(pair, 0)
			continue
		}
		w.WriteString(scalar(pair.Key, false) + ":\n")
		for j, item := range pair.Value.Items {
			if j > 0 && (len(item.Pairs) > 2 || len(pair.Value.Items[j-1].Pairs) > 2) {
				w.WriteString("\n")
			}
			w.WriteString("  - ")
			w.block(item, 4)
		}
	}
	return w.String()
}

// Inline writes a node on one line.
func Inline(n *Node) string {
	if n.IsScalar() {
		return scalar(n, true)
	}
	var parts []string
	for _, item := range n.Items {
		parts = append(parts, Inline(item))
	}
	for _, pair := range n.Pairs {
		parts = append(parts, Inline(pair.Key)+": "+Inline(pair.Value))
	}
	switch {
	case n.Kind == List:
		return "[" + strings.Join(parts, ", ") + "]"
	case len(parts) == 0:
		return "{}"
	}
	return "{ " + strings.Join(parts, ", ") + " }"
}

type writer struct{ strings.Builder }

func fits(n *Node, used int) bool {
	return n.IsScalar() || len(n.Items)+len(n.Pairs) == 0 || used+utf8.RuneCountInString(Inline(n)) <= lineWidth
}

// block writes a node over several lines. The first is already indented.
func (w *writer) block(n *Node, indent int) {
	if len(n.Items)+len(n.Pairs) == 0 {
		w.WriteString(Inline(n) + "\n")
	}
	margin := ""
	for _, pair := range n.Pairs {
		w.WriteString(margin)
		w.pair(pair, indent)
		margin = strings.Repeat(" ", indent)
	}
	for _, item := range n.Items {
		w.WriteString(margin + "- ")
		if fits(item, indent+2) {
			w.oneLine(item)
		} else {
			w.block(item, indent+2)
		}
		margin = strings.Repeat(" ", indent)
	}
}

func (w *writer) pair(pair Pair, indent int) {
	key := scalar(pair.Key, false)
	w.WriteString(key + ":")
	// People add to lists of mappings, which is easier with one on each line.
	isTable := len(pair.Value.Items) > 0 && pair.Value.Items[0].Kind == Map
	if !isTable && fits(pair.Value, indent+len(key)+2) {
		w.WriteString(" ")
		w.oneLine(pair.Value)
		return
	}
	w.WriteString("\n" + strings.Repeat(" ", indent+2))
	w.block(pair.Value, indent+2)
}

func (w *writer) oneLine(n *Node) {
	if n.IsScalar() {
		w.WriteString(scalar(n, false) + "\n")
	} else {
		w.WriteString(Inline(n) + "\n")
	}
}

// otherwiseTyped is what some reader of YAML takes for no text, or a scenario for a reference to data.
var otherwiseTyped = lazyre.New(`^(?i:y|n|yes|no|on|off|true|false|null|\.inf|\.nan)$|^\.?[0-9]|^\.\.|^TD-|TestData\b`)

func scalar(n *Node, inFlow bool) string {
	switch {
	case n.Kind == Null:
		return "null"
	case n.Kind == Number && plainKind(n.Text) != Number:
		return "!!float " + n.Text
	case n.Kind != String || isPlainSafe(n.Text, inFlow):
		return n.Text
	case strings.ContainsAny(n.Text, `"\`) && !strings.ContainsFunc(n.Text, needsEscape):
		return "'" + strings.ReplaceAll(n.Text, "'", "''") + "'"
	}
	return doubleQuoted(n.Text)
}

func isPlainSafe(text string, inFlow bool) bool {
	first, _ := utf8.DecodeRuneInString(text)
	if !unicode.IsLetter(first) && !strings.ContainsRune("/._", first) || strings.HasSuffix(text, " ") {
		return false
	}
	punctuation := " _-./()=+?!"
	if !inFlow {
		punctuation += ",'\"{}$"
	}
	for _, r := range text {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune(punctuation, r) || inFlow && r == '?' {
			return false
		}
	}
	return !otherwiseTyped.MatchString(text)
}

func needsEscape(r rune) bool { return !unicode.IsPrint(r) }

func doubleQuoted(text string) string {
	var out strings.Builder
	out.WriteByte('"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case r == '\n':
			out.WriteString(`\n`)
		case r == '\t':
			out.WriteString(`\t`)
		case !needsEscape(r):
			out.WriteRune(r)
		case r > 0xffff:
			fmt.Fprintf(&out, `\U%08x`, r)
		default:
			fmt.Fprintf(&out, `\u%04x`, r)
		}
	}
	return out.String() + `"`
}
