package printer

import (
	"maps"
	"slices"
	"strings"
)

// needs is what a piece of code requires of the file around it.
type needs struct {
	symbols map[symbol]bool
	wishes  map[symbol]bool // reached through their module, since their name was not to be had
	helpers map[string]bool
}

func newNeeds() needs {
	return needs{symbols: map[symbol]bool{}, wishes: map[symbol]bool{}, helpers: map[string]bool{}}
}

func (n needs) add(other needs) {
	maps.Copy(n.symbols, other.symbols)
	maps.Copy(n.wishes, other.wishes)
	maps.Copy(n.helpers, other.helpers)
}

// body collects the statements of one function. It may be a trial: nothing reaches the file's
// imports until the file accepts its needs.
type body struct {
	file     *file
	needs    needs
	indent   string
	lines    []string
	locals   map[string]bool
	fixtures []string
	// statements counts them, and stages holds the index of the line where each stage after the first starts.
	statements int
	stages     []int
	inLoop     bool     // inside an async def
	columns    *columns // nil in a plain test
}

func (f *file) newBody(indent string) *body {
	return &body{file: f, needs: newNeeds(), indent: indent, locals: map[string]bool{}}
}

func (b *body) emit(statement *node) {
	b.statements++
	if b.file.bare {
		b.lines = append(b.lines, statement.flat)
		return
	}
	b.lines = append(b.lines, statement.lines(b.indent, "", "", asArgument)...)
}

// name assigns n to a new local.
func (b *body) name(wish string, n *node) *node {
	name := b.local(wish)
	b.emit(assign(name, n))
	return atom(name)
}

// hold is name, unless n is a local already.
func (b *body) hold(wish string, n *node) *node {
	if b.locals[n.flat] {
		return n
	}
	return b.name(wish, n)
}

// open starts a block under head.
func (b *body) open(head []string) {
	b.lines = append(b.lines, head...)
	b.indent += step
}

func (b *body) close() { b.indent = strings.TrimSuffix(b.indent, step) }

func (b *body) gap() { b.lines = append(b.lines, "") }

// stage marks the step from arranging to acting, or from acting to asserting.
func (b *body) stage() { b.stages = append(b.stages, len(b.lines)) }

func (b *body) fixture(name string) string {
	if !slices.Contains(b.fixtures, name) {
		b.fixtures = append(b.fixtures, name)
	}
	return name
}

// maxDense is the most statements that read well without blank lines between the stages.
const maxDense = 4

// finish returns head and the statements, with no blank line doubled, last, or first in a block.
func (b *body) finish(head []string) []string {
	lines := slices.Clone(head)
	gap := false
	for i, line := range b.lines {
		if gap = gap || line == "" || i > 0 && b.statements > maxDense && slices.Contains(b.stages, i); line == "" {
			continue
		}
		if gap && len(lines) > 0 && !strings.HasSuffix(lines[len(lines)-1], ":") {
			lines = append(lines, "")
		}
		lines, gap = append(lines, line), false
	}
	return lines
}
