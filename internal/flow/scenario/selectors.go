package scenario

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
)

// Span is where a target is written, so that a repair can replace those bytes and no others.
type Span struct {
	// File is absolute: the scenario, or an include, a mapping or test data that it uses.
	File string
	// Start and End are offsets in the file's bytes. Between them are the keys that name the element with
	// their values, or a value that stands alone.
	Start, End int

	pieces  []piece // in the file's order
	written writtenTarget
}

// A piece is some of a file's bytes.
type piece struct {
	start int
	text  string
}

func (p piece) end() int { return p.start + len(p.text) }

// A writtenTarget is how a scenario spelled a target.
type writtenTarget struct {
	// pairs are the parameters that made it. Without any, value did.
	pairs []tree.Pair
	value *tree.Node
	// isShort is a value that stands in place of all the parameters.
	isShort bool
}

// outlasting are the keys of a target that a new locator leaves as they are.
var outlasting = []string{"frame", "frames", "or", "fallback", "fallbacks", "fingerprint"}

// ReadWithSpans is Read, and also tells where each target of the flow is written. A target that nobody
// wrote, such as a field of the built-in login, has no span; nor has a selector of several lines.
func (r *Reader) ReadWithSpans(path string) (*flow.Flow, map[*flow.Target]Span, []string, error) {
	b := r.build(path)
	if len(b.problems) > 0 {
		return nil, nil, b.warnings, b.sortedProblems()
	}
	spans, contents := map[*flow.Target]Span{}, cache[[]byte]{}
	for target, written := range b.written {
		file := written.value.File.Path
		data := contents.get(file, func() []byte {
			data, _ := r.readBytes(file)
			return data
		})
		if pieces := written.piecesOf(data); pieces != nil && isYAML(file) {
			spans[target] = Span{file, pieces[0].start, pieces[len(pieces)-1].end(), pieces, written}
		}
	}
	return b.flow, spans, b.warnings, nil
}

func (w writtenTarget) piecesOf(data []byte) []piece {
	pairs := w.pairs
	if pairs == nil {
		pairs = []tree.Pair{{Key: w.value, Value: w.value}}
	}
	var pieces []piece
	for _, pair := range pairs {
		start, _, keyFound := pair.Key.Span(data)
		_, end, valueFound := pair.Value.Span(data)
		// An alias, or a value that was put in, is somewhere else than its key.
		if !keyFound || !valueFound || end <= start || pair.Key.File != w.value.File || pair.Value.File != w.value.File {
			return nil
		}
		pieces = append(pieces, piece{start, string(data[start:end])})
	}
	slices.SortFunc(pieces, func(a, b piece) int { return cmp.Compare(a.start, b.start) })
	return pieces
}

// Replace returns the text of the span's file with a locator in the target's place. The text may have
// changed after the span, but not before it.
func (s Span) Replace(text string, l element.Locator) (string, error) {
	for i, old := range slices.Backward(s.pieces) {
		if old.end() > len(text) || text[old.start:old.end()] != old.text {
			return "", errors.New("the file has changed since it was read")
		}
		before, after := text[:old.start], text[old.end():]
		if i == 0 {
			return before + quotedLike(old.text, s.written.respelled(l)) + after, nil
		}
		var ok bool
		if text, ok = withoutEntry(before, after); !ok {
			break
		}
	}
	return "", errors.New("the target is not written in one place")
}

// quotedLike keeps an author's single quotes, where they say the same.
func quotedLike(old, respelled string) string {
	if strings.HasSuffix(old, "'") && strings.HasSuffix(respelled, `"`) && strings.Count(respelled, `"`) == 2 && !strings.ContainsAny(respelled, `'\`) {
		return strings.ReplaceAll(respelled, `"`, "'")
	}
	return respelled
}

// withoutEntry joins the text around an entry of a mapping that is not its first.
func withoutEntry(before, after string) (string, bool) {
	before = strings.TrimRight(before, " \t")
	if line, ok := strings.CutSuffix(before, "\n"); ok {
		return strings.TrimSuffix(line, "\r") + strings.TrimPrefix(after, ","), true
	}
	before, ok := strings.CutSuffix(before, ",")
	return before + after, ok
}

func (w writtenTarget) respelled(l element.Locator) string {
	p := newPrinter(nil, "")
	n := p.locator(l)
	for _, pair := range w.value.Pairs {
		if slices.Contains(outlasting, pair.Key.Text) {
			if n.IsScalar() {
				n = p.locatorKeys(l).Node
			}
			n.Pairs = append(n.Pairs, pair)
		}
	}
	key := "target"
	if n.IsScalar() {
		key = "selector"
	}
	switch {
	case w.pairs != nil:
		return key + ": " + tree.Inline(n)
	case w.isShort && !n.IsScalar():
		return "{ target: " + tree.Inline(n) + " }"
	}
	return tree.Inline(n)
}
