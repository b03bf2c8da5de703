package scenario

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/testkit"
)

type files = map[string]string

// A reading is what came of s.yaml among some other files.
type reading struct {
	root     string
	flow     *flow.Flow
	warnings string
	err      error
}

func read(t *testing.T, scenario string, others files) reading {
	t.Helper()
	r := reading{root: t.TempDir()}
	testkit.Write(t, r.root, others)
	testkit.Write(t, r.root, files{"s.yaml": scenario})
	var warnings []string
	r.flow, warnings, r.err = NewReader(Options{Root: r.root}).Read(filepath.Join(r.root, "s.yaml"))
	r.warnings = strings.Join(warnings, "\n")
	return r
}

// outline gives each step on a line, in the one spelling that the printer has for it, without the
// punctuation and the keys that every step has.
func (r reading) outline(t *testing.T) string {
	t.Helper()
	testkit.Must(t, r.err)
	p := newPrinter(r.flow, r.root)
	p.head()
	lines := each(r.flow.Steps, func(step flow.Step) string { return tree.Inline(p.topStep(step)) })
	return strings.NewReplacer("{ action: ", "", "{ checks: [", "", "{ check: ", "", ", params: {", "", " }]", "", " }", "").Replace(strings.Join(lines, "\n"))
}

func mustContain(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %s\nin %s", part, text)
		}
	}
}

// A spelling is the text of a scenario's steps, and the outline that it must have.
type spelling struct{ written, want string }

// checkOutlines reads each as the only steps of a scenario with this head. None may draw a warning.
func checkOutlines(t *testing.T, head string, others files, spellings []spelling) {
	t.Helper()
	for _, s := range spellings {
		r := read(t, head+"auto_open: false\nactions_only: true\nsteps: ["+s.written+"]", others)
		if r.err != nil {
			t.Errorf("%s\n%v", s.written, r.err)
		} else if got := r.outline(t); got != s.want || r.warnings != "" {
			t.Errorf("%s\n got %s\nwant %s\n%s", s.written, got, s.want, r.warnings)
		}
	}
}
