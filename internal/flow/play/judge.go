package play

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/mxschmitt/playwright-go"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/jscode"
)

// The player has no rules of its own for values, patterns or shapes. It spells a check as a printer would, and
// runs that beside the printers' helpers in a blank page. So the two cannot drift apart, and patterns are JavaScript's.

//go:embed helpers.ts
var helpers string

var library = sync.OnceValue(func() *jstest.Library { return jstest.NewLibrary(helpers) })

func (b *Browser) openJudge() (playwright.Page, error) {
	page, err := b.browser.NewPage()
	if err == nil {
		_, err = page.AddScriptTag(playwright.PageAddScriptTagOptions{Content: new(library().All(false))})
	}
	return page, err
}

const judgeScript = `(input) => {
	const { environment, row, seen } = JSON.parse(input);
	const saved = {};
	globalThis.variables = environment;
	try {
		return JSON.stringify({ result: (() => { %s })() });
	} catch (error) {
		return JSON.stringify({ failure: error.message });
	}
}`

// judge runs the statements that write writes, in which seen is the value given, and reads what they return.
func (s *Session) judge(seen, result any, write func(*jstest.File)) *Failure {
	var names flow.Object
	for name := range s.values {
		names = append(names, flow.Field{Name: name})
	}
	file := jstest.NewFile(&flow.Flow{Rows: []flow.Object{names}}, flow.PrintOptions{Path: "judge.mjs"}, library())
	code := file.Apart(0, func() { write(file) })
	environment := map[string]string{}
	for _, name := range file.Variables() {
		value, failed := s.env(name)
		if failed != nil {
			return failed
		}
		environment[name] = value
	}
	input, err := json.Marshal(map[string]any{"environment": environment, "row": s.values, "seen": seen})
	if err != nil {
		return fromError(err, Setup)
	}
	page, err := s.browser.judge()
	if err != nil {
		return fromError(err, Setup)
	}
	output, err := page.Evaluate(fmt.Sprintf(judgeScript, code), string(input))
	if err != nil {
		return fromError(err, Setup)
	}
	verdict := struct {
		Failure *string
		Result  any
	}{Result: result}
	if err := json.Unmarshal(fmt.Append(nil, output), &verdict); err != nil || verdict.Failure == nil {
		return fromError(err, Setup)
	}
	return fromMessage(*verdict.Failure)
}

func (s *Session) env(name string) (string, *Failure) {
	value, isSet := s.run.LookupEnv(name)
	if !isSet {
		return "", failure(Setup, "Set the environment variable %s", name)
	}
	return value, nil
}

// evaluate reads the value of the expression that spell returns. What it lacks is the fault of the set-up.
func (s *Session) evaluate(result any, spell func(*jstest.File) string) *Failure {
	failed := s.judge(nil, result, func(f *jstest.File) { f.Verbatim("return " + spell(f) + ";") })
	if failed != nil && failed.Kind == Assertion {
		failed.Kind = Setup
	}
	return failed
}

// expect judges a value that was seen. nil is a value that is not there.
func (s *Session) expect(what string, seen *string, e flow.Expect, how jstest.Comparison) *Failure {
	return s.judge(seen, nil, func(f *jstest.File) {
		f.Line("%s;", f.Call("expectThat", jscode.String(jstest.OneLine(what)), "seen ?? undefined", f.Relation(e, how)))
	})
}

// expander gives texts their values, and keeps its first failure so that many can be expanded in a row.
type expander struct {
	*Session
	failed *Failure
}

func (e *expander) spelled(spell func(*jstest.File) string) (text string) {
	if e.failed == nil {
		e.failed = e.evaluate(&text, spell)
	}
	return text
}

func (e *expander) text(t flow.Text) string {
	if t.IsLiteral() {
		return string(t)
	}
	return e.spelled(func(f *jstest.File) string { return f.Text(t) })
}

// pattern returns a regular expression as JavaScript writes one, between slashes.
func (e *expander) pattern(source flow.Text) string {
	return e.spelled(func(f *jstest.File) string { return "String(" + f.Regexp(source) + ")" })
}

// origin returns a server's address. Unless it is needed, there may be none.
func (e *expander) origin(index int, isNeeded bool) string {
	origin := jstest.OriginOf(e.flow, index)
	names := []string{origin.Variable}
	if index == 0 {
		names = append(names, jstest.BaseVariable)
	}
	for _, name := range names {
		if address, _ := e.run.LookupEnv(name); address != "" {
			return address
		}
	}
	if origin.URL == "" && isNeeded && e.failed == nil {
		e.failed = failure(Setup, "Set %s to the server's address", origin.Variable)
	}
	return origin.URL
}

func (e *expander) address(u flow.URL) string {
	base := e.origin(u.Origin, u.Origin != 0 || !jstest.StartsWithReference(u.Path))
	if u.Path.IsLiteral() {
		return trimSlash(base) + string(u.Path)
	}
	return e.spelled(func(f *jstest.File) string { return f.Call("addressAt", jscode.String(base), f.Path("", u.Path)) })
}
