package derive

import (
	"regexp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/timeline"
)

var (
	// These depend on the browser, and not on the application.
	browserLine = lazyre.New(`(chrome|moz)-extension://|Download the \w+ DevTools|/favicon\.ico\b`)
	failedLoad  = lazyre.New(`^Failed to load resource: .*?(status of \d+|net::)`)
	// A count or a row's number. A status has three digits, and stays.
	counter = lazyre.New(`\b\d\d?\b`)
	// A runner words the start of an exception in its own way.
	exceptionStart = lazyre.New(`^(Uncaught )?(\(in promise\) )?(\w*(Error|Exception): )?`)
	// An address has a port and ids in it, and each tool prints an object or a format differently.
	unsteadyPart = lazyre.New(`\w+://\S+|%[sdifoOc]|\{.*|\bObject\b.*|\[(object |\d).*|\bArray\(.*`)
)

func (d *deriver) consoleRule() *flow.Console {
	options := d.Assertions.Console
	if !options.Enabled || !options.FailOnErrors && !options.FailOnWarnings {
		return nil
	}
	rule := &flow.Console{Errors: options.FailOnErrors, Warnings: options.FailOnWarnings, Allowed: slices.Clone(options.IgnorePatterns)}
	var ignored []*regexp.Regexp
	for _, pattern := range rule.Allowed {
		if compiled, err := regexp.Compile(pattern); err == nil { // one that only JavaScript reads is left to the test
			ignored = append(ignored, compiled)
		}
	}
	var seen []string
	allowed, read := map[string]bool{}, map[string]bool{}
	for e, m := range d.eventsWithMoments() {
		if isWatched := isError(e) && rule.Errors || isWarning(e) && rule.Warnings; !isWatched || read[e.Message+e.URL] {
			continue
		}
		if read[e.Message+e.URL] = true; browserLine.MatchString(e.URL+" "+e.Message+e.StackTrace) ||
			slices.ContainsFunc(ignored, func(p *regexp.Regexp) bool { return p.MatchString(e.Message) || e.URL != "" && p.MatchString(e.URL) }) {
			continue
		}
		if pattern, shown := d.allowance(e, m); !allowed[pattern] {
			allowed[pattern], rule.Allowed, seen = true, append(rule.Allowed, pattern), append(seen, shown)
		}
	}
	if len(seen) > 0 && !d.Reproduction {
		d.note("The recording had these console lines too, so they are allowed: %s.", listed(seen))
	}
	return rule
}

func isError(e *timeline.Event) bool {
	return e.Type == timeline.PageError || e.Type == timeline.Console && (e.Level == "ERROR" || e.Level == "FATAL")
}

func isWarning(e *timeline.Event) bool { return e.Type == timeline.Console && e.Level == "WARN" }

// allowance returns a pattern for this line and as few others as can be, and the line as a note shows it.
func (d *deriver) allowance(e *timeline.Event, m *moment) (pattern, shown string) {
	// The browser has one wording for every failed load. The address after it tells them apart.
	if a, cause := parseAddress(e.URL), failedLoad.FindStringSubmatch(e.Message); cause != nil && a.isPage() {
		path := d.values.pathPattern(a.path)
		return cause[1] + `.*//[^/]+` + strings.ReplaceAll(regexp.QuoteMeta(path), `\{id\}`, `[^/]+`) + `[?)]`, "a failed load of " + path
	}
	line, _, _ := strings.Cut(strings.TrimSpace(e.Message), "\n")
	if e.Type == timeline.PageError {
		line = exceptionStart.ReplaceAllString(line, "")
	}
	var steady phrase
	for i, run := range unsteadyPart.Split(clip(line, textLength), 3) {
		if i > 0 {
			steady = append(steady, piece{wildcard: `.*`})
		}
		if steady = append(steady, d.values.forChecks().phrase(run, m)...); steady.substance() >= 3*enoughText || i == 1 {
			break
		}
	}
	if steady.substance() < 2*enoughText { // so short a text must be the whole line
		return `(^|: )` + d.values.forChecks().phrase(line, m).pattern() + `($|\n)`, `"` + line + `"`
	}
	pattern = strings.TrimSpace(strings.TrimSuffix(steady.pattern(), `.*`))
	return counter.ReplaceAllLiteralString(pattern, anyNumber), `"` + steady.String() + `"`
}
