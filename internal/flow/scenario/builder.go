package scenario

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
)

// A builder makes one flow. It goes on after an error, so that all are found in one reading; the flow
// is then thrown away.
type builder struct {
	reader *Reader
	flow   *flow.Flow
	scope
	origins origins
	tabs    tabs

	vocabulary *vocabulary
	// variables are the columns, and what has been captured so far.
	variables map[string]bool
	datasets  map[string]*dataset
	// expanding names the includes and mappings that are being read, outermost first.
	expanding []string
	// expanded counts the steps and checks that were read, against maxExpanded.
	expanded int
	// signingIn is a wait for the last login to end, which is added if the next step could cut it short.
	signingIn *flow.Step
	written   map[*flow.Target]writtenTarget
	// neededEarly means that a reference stood where a flow holds a constant, such as a status. If it is
	// to a column, reading again with the rows unrolled makes it one.
	neededEarly, unrolled bool

	problems Problems
	warnings []string
	reported map[string]bool
}

// A scope is what changes inside an include or a mapping.
type scope struct {
	arguments map[string]*tree.Node // expanded
	template  *template             // the mapping being read, if any
	group     string
	system    string // for steps that name none

	role         string
	testdata     []*tree.Node // inline, innermost first
	record       *tree.Node   // the testdata_ref of the preconditions
	fingerprints map[string]*seenElement
}

// A seenElement is what a recording knew of an element, beyond the locator in its step.
type seenElement struct {
	alternatives []element.Locator
	fingerprint  *element.Fingerprint
}

func newBuilder(r *Reader) *builder {
	return &builder{
		reader:    r,
		flow:      &flow.Flow{CustomCode: true, Origins: []flow.Origin{{Variable: baseVariable}}},
		origins:   origins{byLabel: map[string]int{}},
		tabs:      tabs{bySystem: map[string]int{}, open: map[int]bool{}, origin: map[int]int{}, autoOpen: true},
		variables: map[string]bool{},
		datasets:  map[string]*dataset{},
		written:   map[*flow.Target]writtenTarget{},
		reported:  map[string]bool{},
	}
}

// isNew is false for a message that was already given, as happens when a node is read twice.
func (b *builder) isNew(message string) bool {
	seen := b.reported[message]
	b.reported[message] = true
	return !seen
}

func (b *builder) report(problems ...*Problem) {
	for _, problem := range problems {
		if b.isNew(problem.Pos.String() + problem.Message) {
			b.problems = append(b.problems, problem)
		}
	}
}

func (b *builder) fail(at *tree.Node, format string, args ...any) *Problem {
	problem := at.Problem(format, args...)
	b.report(problem)
	return problem
}

func (b *builder) warn(at *tree.Node, format string, args ...any) {
	if warning := at.Pos().String() + ": " + fmt.Sprintf(format, args...); b.isNew(warning) {
		b.warnings = append(b.warnings, warning)
	}
}

// sortedProblems has the scenario's own problems first, each file's from top to bottom.
func (b *builder) sortedProblems() Problems {
	file := func(p *Problem) string {
		if p.Pos.File == b.flow.Source {
			return ""
		}
		return p.Pos.File
	}
	slices.SortStableFunc(b.problems, func(x, y *Problem) int {
		return cmp.Or(cmp.Compare(file(x), file(y)), cmp.Compare(x.Pos.Line, y.Pos.Line), cmp.Compare(x.Pos.Column, y.Pos.Column))
	})
	return b.problems
}
