package playwright

import (
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/jscode"
)

// signInDepth is how far the body of the storageState fixture is indented.
const signInDepth = 2

// printSignIn spells a login, which runs in a browser context of its own. It is printed before the test's
// steps, since they may read what it captures.
func (p *printer) printSignIn(login *flow.Flow) {
	own := newPrinter(login, p.project, p.soft)
	own.File, p.firstIndex = p.File, len(login.Steps)
	p.Names["tabStorage"] = true
	steps := p.ApartAs(login, signInDepth, own.steps)
	p.signIn = p.ApartAs(login, signInDepth, func() {
		// The runner gives a new context the project's options only once the fixture has ended.
		p.Line("const context = await browser.newContext({ baseURL, viewport, ignoreHTTPSErrors });")
		p.Line("const page = await context.newPage();")
		if attribute := p.project.testIDAttribute(); attribute != defaultTestID {
			p.Line("%s;", p.Call("useTestIdAttribute", jscode.String(attribute)))
		}
		own.declare()
		p.Gap()
		p.Insert(steps)
		p.Gap()
		p.Line("await use(await %s);", p.Call("takeSession", "context", "tabStorage"))
	})
}

// signInFixture hands the test the state that the login leaves.
func (p *printer) signInFixture() {
	if p.signIn == "" {
		return
	}
	p.DeclareSaved()
	p.Line("const tabStorage%s = {};", p.Typed("TabStorage"))
	p.Gap()
	p.Comment("Signs in, in a browser context of its own. The test starts from the state that this leaves.")
	p.Block("test.use({", "});", func() {
		p.Block("storageState: async ({ browser, baseURL, viewport, ignoreHTTPSErrors }, use) => {", "},", func() { p.Insert(p.signIn) })
	})
	p.Gap()
}
