package suite

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/lazyre"
)

type reader struct {
	problems tree.Problems
	warnings []string
}

// Read returns a suite's tests and warnings. Its error is a tree.Problems with all that is wrong.
func Read(file *tree.File) (tests []*Test, warnings []string, err error) {
	root, problems := tree.ParseYAML(file)
	r := &reader{problems: problems}
	if jobs := root.Get("jobs"); jobs != nil && len(jobs.Items) > 0 {
		r.fail(jobs, "these jobs belong to no test").Hint("begin with the test's name, as in `my-test:`, and indent `url` and `jobs` under it")
	} else if root != nil && len(root.Pairs) > 0 {
		tests = r.tests(root)
	} else if len(problems) == 0 {
		r.problems = append(r.problems, file.Problem(1, 1, "a suite is a mapping from names to tests, and this has none"))
	}
	if len(r.problems) > 0 {
		slices.SortStableFunc(r.problems, func(a, b *tree.Problem) int { return a.Pos.Line - b.Pos.Line })
		return nil, r.warnings, r.problems
	}
	return tests, r.warnings, nil
}

func (r *reader) fail(at *tree.Node, format string, args ...any) *tree.Problem {
	problem := at.Problem(format, args...)
	r.problems = append(r.problems, problem)
	return problem
}

func (r *reader) warn(at diag.Pos, format string, args ...any) {
	r.warnings = append(r.warnings, fmt.Sprintf("%s: %s", at, fmt.Sprintf(format, args...)))
}

func (r *reader) keys(n *tree.Node, known ...string) {
	for _, pair := range n.Pairs {
		if !slices.Contains(known, pair.Key.Text) {
			r.warn(pair.Key.Pos(), "the unknown key %q is ignored; the nearest known key is %q", pair.Key.Text, diag.Nearest(pair.Key.Text, known))
		}
	}
}

func (r *reader) tests(root *tree.Node) (tests []*Test) {
	for _, pair := range root.Pairs {
		t := &Test{Name: pair.Key.Text, Stem: stemOf(pair.Key.Text), Pos: pair.Key.Pos()}
		if twin := slices.IndexFunc(tests, func(other *Test) bool { return strings.EqualFold(other.Stem, t.Stem) }); t.Stem == "" {
			r.fail(pair.Key, "a test's name needs a letter or a digit, since it names a file")
		} else if twin >= 0 {
			r.fail(pair.Key, "this test and %q would be written to the same file", tests[twin].Name).Hint("rename one of them")
		}
		if jobs := pair.Value.Get("jobs"); jobs == nil || len(jobs.Items) == 0 {
			r.fail(pair.Key, "the test %q has no jobs", t.Name).Hint("give it `jobs`, a list in which each entry has a `prompt`")
		}
		r.test(t, pair.Value)
		tests = append(tests, t)
	}
	return tests
}

func (r *reader) test(t *Test, n *tree.Node) {
	r.keys(n, "url", "jobs", "timeout", "environment", "description")
	t.URL.Pos = t.Pos
	if address := n.Get("url"); address != nil {
		t.URL = r.address(address)
	}
	if timeout := n.Get("timeout"); timeout != nil {
		t.Timeout = r.timeout(timeout)
	}
	if jobs := n.Get("jobs"); jobs != nil {
		for i, item := range jobs.Items {
			t.Jobs = append(t.Jobs, r.job(item, i+1))
		}
	}
}

var hostAndPort = lazyre.New(`^(localhost|[\w.-]+:\d+)(/|$)`)

func (r *reader) address(n *tree.Node) Line {
	text := r.variables(n, strings.TrimSpace(n.Text), n.Pos())
	if hostAndPort.MatchString(text) {
		text = "http://" + text
	}
	parsed, err := url.Parse(reference.ReplaceAllString(text, "0"))
	isWhole := err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
	if !isWhole && !strings.HasPrefix(text, "/") && !strings.HasPrefix(text, "${") {
		r.fail(n, "url must be an address").Hint("begin it with http://, https://, or / for the base URL")
	}
	return Line{text, n.Pos()}
}

// firstMilliseconds is where a bare number stops meaning seconds. Suites in the wild use both.
const firstMilliseconds = 1000

func (r *reader) timeout(n *tree.Node) time.Duration {
	text := n.Text
	if number, err := strconv.ParseFloat(text, 64); err == nil && number < firstMilliseconds {
		text += "s"
	} else if err == nil {
		text += "ms"
	}
	limit, err := time.ParseDuration(text)
	if err != nil || limit <= 0 {
		r.fail(n, "timeout must be a length of time").Hint("write 30s, or a number: seconds below %d, else milliseconds", firstMilliseconds)
	}
	return limit
}

func (r *reader) job(n *tree.Node, number int) Job {
	job := Job{Name: fmt.Sprintf("job %d", number)}
	before := len(r.problems)
	if n.Kind != tree.Map {
		job.Prompt = r.lines(n)
	} else {
		r.keys(n, "name", "prompt", "acceptance", "on_error", "description")
		job.Prompt, job.Acceptance = r.prompt(n.Get("prompt")), r.lines(n.Get("acceptance"))
	}
	if len(job.Prompt)+len(job.Acceptance) == 0 && len(r.problems) == before {
		r.fail(n, "this job has no prompt and no acceptance")
	}
	if name := n.Get("name"); name != nil && !name.IsScalar() {
		r.fail(name, "a job's name must be text, not %s", name.Kind)
	} else if name != nil {
		job.Name = cmp.Or(strings.Join(strings.Fields(name.Text), " "), job.Name)
	}
	r.onError(n.Get("on_error"))
	return job
}

// prompt also takes a mapping whose prompt_str is the prompt. Its other keys say the same in more words.
func (r *reader) prompt(n *tree.Node) []Line {
	words := n.Get("prompt_str")
	if words == nil {
		return r.lines(n)
	}
	r.keys(n, "prompt_str")
	return r.lines(words)
}

var failsTheTest = lazyre.New(`(?i)^(fail|failed|stop|abort)( the)?( test)?$`)

// onError accepts only what happens anyway.
func (r *reader) onError(n *tree.Node) {
	const hint = "a job that fails ends its test; remove this, or make the other way a test of its own"
	if n != nil && n.Kind != tree.Map && !failsTheTest.MatchString(n.Text) {
		r.fail(n, "testwright does not carry on after an error").Hint(hint)
	}
	if n != nil {
		for _, pair := range n.Pairs {
			if pair.Key.Text != "catch" || !failsTheTest.MatchString(pair.Value.Text) {
				r.fail(pair.Key, "testwright does not carry on after an error").Hint(hint)
			}
		}
	}
}

func (r *reader) lines(n *tree.Node) (lines []Line) {
	switch {
	case n == nil || n.Kind == tree.Null:
	case n.Kind == tree.List:
		for _, item := range n.Items {
			lines = append(lines, r.lines(item)...)
		}
	case n.Get("watch") != nil:
		r.fail(n.Pairs[0].Key, "testwright does not watch a database from a suite").Hint("check what the page shows, or query the database in a scenario")
	case len(n.Pairs) == 1 && n.Pairs[0].Value.IsScalar():
		// YAML takes a sentence with a colon in it for a mapping.
		pair := n.Pairs[0]
		value := pair.Value.Text
		if !pair.Value.Plain && pair.Value.Kind == tree.String {
			value = `"` + value + `"`
		}
		return r.lines(pair.Key.Beside(tree.String, pair.Key.Text+": "+value))
	case n.Kind == tree.Map:
		r.fail(n, "expected a sentence or a list of sentences, and found a mapping")
	default:
		return r.scalar(n)
	}
	return lines
}

var bullet = lazyre.New(`^([-*•]|\d+[.)])\s+`)

func (r *reader) scalar(n *tree.Node) (lines []Line) {
	source, at := strings.Split(n.File.Text, "\n"), n.Pos()
	for text := range strings.Lines(n.Text) {
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		// Each line of a block is found again in the file, since the tree knows only where the block begins.
		if rest := source[min(at.Line, len(source)):]; n.Block {
			if i := slices.IndexFunc(rest, func(l string) bool { return strings.TrimSpace(l) == text }); i >= 0 {
				at.Line, at.Column = at.Line+i+1, 0
			}
		}
		lines = append(lines, Line{r.variables(n, bullet.ReplaceAllString(text, ""), at), at})
	}
	return lines
}

var variableName = lazyre.New(`^[A-Za-z_]\w*$`)

func (r *reader) variables(n *tree.Node, text string, at diag.Pos) string {
	return reference.ReplaceAllStringFunc(text, func(found string) string {
		if found == "$${" {
			return found
		}
		read := strings.ReplaceAll(found, ".", "_")
		if !variableName.MatchString(read[2 : len(read)-1]) {
			r.problems = append(r.problems, n.File.Problem(at.Line, at.Column, "%s is not a variable", found).
				Hint("a name has letters, digits and _; write $${ for the text ${"))
		} else if read != found {
			r.warn(at, "%s is read as %s", found, read)
		}
		return read
	})
}
