package playwright

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/jscode"
)

// baseURLOption spells the baseURL for test.use. Where the project's own is the right one, it writes only
// the line that lets the environment come first.
func (p *printer) baseURLOption() string {
	base := jstest.OriginOf(p.Flow, 0)
	given := jscode.Member("process.env", base.Variable)
	if base.Variable != jstest.BaseVariable {
		given += " || process.env." + jstest.BaseVariable
	}
	if base.URL != "" && !jstest.SameServer(base.URL, p.project.baseURL()) {
		return "baseURL: " + given + " || " + jscode.String(base.URL)
	}
	if base.Variable != jstest.BaseVariable {
		p.Line("const address = %s;", given)
		given = "address"
	}
	p.Verbatim("if (" + given + ") test.use({ baseURL: " + given + " });")
	return ""
}

// address spells a URL. At the base, that is its path alone, unless baseURL may have a path of its own,
// which Playwright would drop.
func (p *printer) address(u flow.URL) string {
	base := cmp.Or(jstest.OriginOf(p.Flow, 0).URL, p.project.baseURL())
	switch {
	case jstest.StartsWithReference(u.Path):
		return p.Call("addressAt", p.serverIfAny(u.Origin), p.Path("", u.Path))
	case u.Origin == 0 && base != "" && !jstest.HasPath(base) && !strings.HasPrefix(string(u.Path), "//"):
		return p.Path("", cmp.Or(u.Path, "/"))
	}
	return p.Path(p.server(u.Origin), u.Path)
}

// server is the variable with an origin's address. The test fails at its start if there is none.
func (p *printer) server(origin int) string {
	if p.servers[origin] == "" {
		p.servers[origin] = p.Names.New(jscode.Identifier(cmp.Or(jstest.OriginOf(p.Flow, origin).Name, "app") + " url"))
	}
	return p.servers[origin]
}

// serverIfAny is for what can do without the base.
func (p *printer) serverIfAny(origin int) string {
	if origin == 0 {
		return p.fixture("baseURL")
	}
	return p.server(origin)
}

func (p *printer) declareServers() {
	for _, index := range slices.Sorted(maps.Keys(p.servers)) {
		origin := jstest.OriginOf(p.Flow, index)
		otherwise := jstest.When(origin.URL != "", jscode.String(origin.URL))
		if index == 0 {
			otherwise = p.fixture("baseURL")
		}
		if origin.URL == "" && (index != 0 || !p.project.hasBaseURL()) {
			p.NeedsVariable(origin.Variable)
		}
		p.Line("const %s = %s;", p.servers[index], p.Call("serverOf", jscode.String(origin.Variable), otherwise))
	}
}
