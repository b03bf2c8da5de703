package playwright

import (
	"fmt"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/lazyre"
)

var (
	declared = lazyre.New(`(?m)^(?:const|let) ([A-Za-z_$][\w$]*)(?:: [^=\n]+)? =`)
	declares = lazyre.New(`(?m)^(?:const|let|class|function) `)
	// variable finds the names that code reads, and passes over members, quoted strings and parameters.
	variable = lazyre.New(`\{\{[^{}]*\}\}|//.*|'[^'\n]*'|"[^"\n]*"|\.\.\.|\.\s*[\w$]+|([A-Za-z_$][\w$]*)`)
)

// reads reports whether code uses a variable that it does not declare itself.
func reads(code, name string) bool {
	isName := func(m []string) bool { return m[1] == name }
	return strings.Contains(code, name) && slices.ContainsFunc(variable.FindAllStringSubmatch(code, -1), isName) &&
		!slices.ContainsFunc(declared.FindAllStringSubmatch(code, -1), isName)
}

// sharedVariables finds those that must outlive their step, as when an action's code declares
// a response and a check's code looks at it.
func sharedVariables(f *flow.Flow) []string {
	var known, shared []string
	visit := func(c *flow.Code) {
		if c == nil || c.Playwright == nil {
			return
		}
		for _, name := range known {
			if reads(*c.Playwright, name) && !slices.Contains(shared, name) && !slices.Contains(fixtures, name) {
				shared = append(shared, name)
			}
		}
		for _, m := range declared.FindAllStringSubmatch(*c.Playwright, -1) {
			known = append(known, m[1])
		}
	}
	for _, step := range f.Steps {
		visit(step.Action.Code)
		for _, check := range step.Checks {
			visit(check.Code)
		}
	}
	return shared
}

// code writes the user's own statements for an action or an assertion.
func (p *printer) code(what string, c *flow.Code) {
	if c.Playwright == nil {
		reason := fmt.Sprintf("The mapping of the %s %q has no code for Playwright.", what, c.Name)
		p.Warn(p.step.Pos, "the mapping of the %s %q has no code for Playwright, so the test fails there", what, c.Name)
		p.Missing(what, &flow.Missing{Name: c.Name, Params: c.Params, Reason: reason}, p.throw)
		return
	}
	code := strings.TrimSpace(strings.ReplaceAll(*c.Playwright, "\r\n", "\n"))
	locals := p.provide(code, c.Imports)
	code = declared.ReplaceAllStringFunc(code, func(declaration string) string {
		if name := declared.FindStringSubmatch(declaration)[1]; slices.Contains(p.needs.shared, name) {
			return name + " ="
		}
		return declaration
	})
	write := func() {
		for _, line := range locals {
			p.Line("%s", line)
		}
		p.WriteCode(code, c.Params)
	}
	// Its names must not clash with those of other code in the step.
	isAlone := len(p.step.Checks)+len(p.step.Captures) == 0 || what == "assertion" && p.step.Action.Kind == flow.None && len(p.step.Checks) == 1
	if !isAlone && (locals != nil || declares.MatchString(code)) {
		p.Block("{", "}", write)
	} else {
		write()
	}
}

// provide sees to the fixtures and page objects that code uses. In a tab other than the first, it returns
// declarations that make them that tab's.
func (p *printer) provide(code string, imports []flow.PageObject) (locals []string) {
	for _, name := range fixtures {
		switch {
		case !reads(code, name):
		case name == "page" && p.step.Tab != 0:
			locals = append(locals, "const page = "+p.page()+";")
		default:
			p.fixture(name)
		}
	}
	if reads(code, "expect") {
		p.Use("expect")
	}
	for _, object := range imports {
		isMade := reads(code, instanceName(object))
		if isMade || reads(code, object.Class) {
			p.Import(p.Module(object.File+".ts"), object.Class)
		}
		switch {
		case !isMade:
		case p.step.Tab != 0:
			locals = append(locals, fmt.Sprintf("const %s = new %s(%s);", instanceName(object), object.Class, p.page()))
		case !slices.Contains(p.pageObjects, object):
			p.pageObjects = append(p.pageObjects, object)
		}
	}
	return locals
}

func instanceName(object flow.PageObject) string {
	if name := strings.ToLower(object.Class[:1]) + object.Class[1:]; jscode.IsIdentifier(name) {
		return name + jstest.When(name == object.Class, "Object")
	}
	return jscode.Identifier(object.Class)
}
