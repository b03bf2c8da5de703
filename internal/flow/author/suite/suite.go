// Package suite reads plain-language suites: named tests, each a list of jobs in the user's own words.
// docs/suites.md gives the format.
package suite

import (
	_ "embed"
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/lazyre"
)

// Schema is the JSON Schema of a suite, for editors.
//
//go:embed schema.json
var Schema []byte

// Test is one entry of a suite.
type Test struct {
	Name string
	// Stem is the name as a file may bear it: it has no separator, and begins with no dot.
	Stem string
	Pos  diag.Pos
	URL  Line // may be empty
	// Timeout is how long a page may take to load; 0 is the player's own.
	Timeout time.Duration
	Jobs    []Job
}

// Job is something to do, and what must hold after it.
type Job struct {
	Name               string
	Prompt, Acceptance []Line
}

// Line is one or more sentences, in which ${NAME} stands for a variable.
type Line struct {
	Text string
	Pos  diag.Pos
}

// Lines returns all of the user's words, in order.
func (t *Test) Lines() []Line {
	lines := []Line{t.URL}
	for _, job := range t.Jobs {
		lines = slices.Concat(lines, job.Prompt, job.Acceptance)
	}
	return lines
}

var reference = lazyre.New(`\$\$\{|\$\{([^}]*)\}`)

// Text reads the variables in some words of a suite. $${ is a plain ${.
func Text(words string) flow.Text {
	return flow.Text(reference.ReplaceAllStringFunc(words, func(found string) string {
		if found == "$${" {
			return "${"
		}
		return string(flow.Ref(flow.Env, found[2:len(found)-1]))
	}))
}

// Variables returns each variable that the test reads, as a name at the place of its first use.
func (t *Test) Variables() (variables []Line) {
	for _, line := range t.Lines() {
		for _, part := range Text(line.Text).Parts() {
			if part.Kind == flow.Env && !slices.ContainsFunc(variables, func(v Line) bool { return v.Text == part.Text }) {
				variables = append(variables, Line{part.Text, line.Pos})
			}
		}
	}
	return variables
}

var (
	jobsKey     = lazyre.New(`(?m)(^[ \t]+|[{,]\s*)["']?jobs["']?\s*:`)
	promptKey   = lazyre.New(`\b(prompt|acceptance)["']?\s*:`)
	urlKey      = lazyre.New(`(?m)^[ \t]+url\s*:`)
	otherFormat = lazyre.New(`(?m)^(steps|jobs|services|workflows|stages)\s*:`)
	nameless    = lazyre.New(`(?m)^jobs\s*:\s*\n\s*- (.*\n\s+)?prompt\s*:`) // a suite's test without the name around it
	settings    = lazyre.New(`(?m)^(play|model)\s*:`)                       // testwright.yaml has jobs and a url too
)

// Is tells a suite from other YAML by its words, so that one with a fault is still known for what it is.
func Is(file *tree.File) bool {
	hasJobs, hasPrompt := jobsKey.MatchString(file.Text), promptKey.MatchString(file.Text)
	hasURL := urlKey.MatchString(file.Text) && !settings.MatchString(file.Text)
	if nameless.MatchString(file.Text) {
		return true
	}
	return (hasJobs && hasPrompt || (hasJobs || hasPrompt) && hasURL) && !otherFormat.MatchString(file.Text)
}

// longestStem is in characters, and leaves room for the suffixes within a file name's 255 bytes.
const longestStem = 50

var (
	notInStem = lazyre.New(`[^\pL\pM\pN_-]+`)
	device    = lazyre.New(`(?i)^(con|prn|aux|nul|com\d|lpt\d)$`) // of Windows
)

func stemOf(name string) string {
	stem := []rune(strings.Trim(notInStem.ReplaceAllString(name, "-"), "-"))
	return device.ReplaceAllString(string(stem[:min(len(stem), longestStem)]), "$1-test")
}
