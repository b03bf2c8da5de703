package verify

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/lazyre"
)

// The files that a replay writes.
const (
	reportFile   = "report.json"
	outcomesFile = "outcomes.jsonl"
	secretsFile  = "secrets.json"
)

type problem struct{ Message string }

type suite struct {
	Suites []suite
	Specs  []struct {
		Title string
		Tests []struct {
			ProjectName string
			Results     []struct {
				Status string
				Errors []problem
				Steps  []reportedStep
			}
		}
	}
}

type reportedStep struct {
	Title    string
	Duration float64 // negative if it never ended
	Error    *problem
	Steps    []reportedStep
}

func (s *scratch) read(output string) (*replay, error) {
	var report struct {
		suite
		Errors []problem
	}
	hider := s.hider()
	text, _ := os.ReadFile(filepath.Join(s.dir, reportFile)) // then there is nothing to parse
	if json.Unmarshal(text, &report) != nil {
		return nil, diag.New("Playwright could not run the test:\n%s", hider.tidy(output)).Hint("see that `npx playwright test` works in %s", s.home)
	}
	passed, failure := report.verdict()
	if failure == "" && len(report.Errors) > 0 {
		failure = report.Errors[0].Message
	} else if failure == "" && !passed {
		failure = "The runner did not run the test."
	}
	r := &replay{failure: hider.tidy(failure), outcomes: map[string]outcome{}}
	lines, err := os.ReadFile(filepath.Join(s.dir, outcomesFile))
	for line := range strings.Lines(string(lines)) {
		var o outcome
		// With data rows a check has several outcomes, of which the first failure counts.
		if json.Unmarshal([]byte(line), &o) == nil && r.outcomes[o.Tag].Failure == "" {
			o.Failure = hider.tidy(o.Failure)
			r.outcomes[o.Tag] = o
		}
	}
	return r, err
}

// verdict reports whether the replayed test passed, and the first failure of any test, such as one that logs in.
func (s suite) verdict() (passed bool, failure string) {
	for _, inner := range s.Suites {
		innerPassed, innerFailure := inner.verdict()
		passed, failure = passed || innerPassed, cmp.Or(failure, innerFailure)
	}
	for _, spec := range s.Specs {
		for _, test := range spec.Tests {
			for _, result := range test.Results {
				passed = passed || test.ProjectName == "testwright" && result.Status == "passed"
				if failure == "" && len(result.Errors) > 0 {
					// After a time-out, the last error says what the test was waiting for.
					failure = atStep(cmp.Or(failedStep(result.Steps), spec.Title), result.Errors[len(result.Errors)-1].Message)
				}
			}
		}
	}
	return passed, failure
}

func atStep(title, message string) string {
	return "at " + strconv.Quote(title) + ": " + strings.TrimPrefix(message, "Error: ")
}

func failedStep(steps []reportedStep) string {
	for _, step := range steps {
		if step.Error != nil || step.Duration < 0 {
			return cmp.Or(failedStep(step.Steps), step.Title)
		}
	}
	return ""
}

// hider puts a secret's name in place of its value.
type hider struct{ *strings.Replacer }

func (s *scratch) hider() hider {
	values := map[string]string{}
	if text, err := os.ReadFile(filepath.Join(s.dir, secretsFile)); err == nil {
		_ = json.Unmarshal(text, &values) // the environment below still counts
	}
	for _, name := range s.secrets {
		values[name] = cmp.Or(values[name], os.Getenv(name), s.Secrets[name])
	}
	return newHider(values)
}

func newHider(values map[string]string) hider {
	names := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		quoted := strconv.Quote(value)
		forms := []string{value, quoted[1 : len(quoted)-1], url.QueryEscape(value), url.PathEscape(value), uriComponent.Replace(url.QueryEscape(value))}
		if address, err := url.Parse(value); err == nil {
			password, _ := address.User.Password()
			forms = append(forms, password)
		}
		for _, form := range forms {
			names[form] = "${" + name + "}"
		}
	}
	delete(names, "")
	var pairs []string
	for _, form := range slices.SortedFunc(maps.Keys(names), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }) {
		pairs = append(pairs, form, names[form])
	}
	return hider{strings.NewReplacer(pairs...)}
}

// uriComponent turns Go's escaping of a query into JavaScript's.
var uriComponent = strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")

var (
	colours = lazyre.New("\x1b\\[[0-9;]*m")
	// The rest is a call log, with the headers of requests, and then the source and the stack.
	afterMessage = lazyre.New(`(?m)^(Call [Ll]og:|>? +\d+ \||    at )`)
	waitingFor   = lazyre.New(`(?m)^ +- (waiting for (?:getBy|locator).*)`)
	// token finds what a response or an address may hold that no variable does.
	token = lazyre.New(`(?i)eyJ[\w-]+\.[\w.-]+|((?:token|secret|password|session|key)\\?"?\s*[=:]\s*\\?"?)[^\s"\\&$][^\s"\\&]{7,}`)
)

// tidy returns the few lines of a message that say what went wrong, without secrets.
func (h hider) tidy(message string) string {
	const most = 20
	message = token.ReplaceAllString(h.Replace(colours.ReplaceAllString(message, "")), "$1[hidden]")
	if at := afterMessage.FindStringIndex(message); at != nil {
		waiting := waitingFor.FindStringSubmatch(message[at[0]:])
		if message = message[:at[0]]; waiting != nil && !strings.Contains(message, "Locator:") {
			message += waiting[1]
		}
	}
	lines := slices.DeleteFunc(strings.Split(message, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })
	return strings.Join(lines[:min(most, len(lines))], "\n")
}
