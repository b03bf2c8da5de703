package cypress

import (
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/jscode"
)

// session spells a login as a cy.session. It is printed before the test's steps, since they may read what
// it captures.
func (p *printer) session(login *flow.Flow) string {
	own, depth := &printer{File: p.File, config: p.config}, p.BodyDepth()
	steps := p.ApartAs(login, depth+1, own.steps)
	p.usesBase = own.usesBase
	return p.ApartAs(login, depth, func() {
		p.Block("cy.session("+jscode.String("the login of "+login.Source)+", () => {", "});", func() {
			own.watch()
			p.Gap()
			p.Insert(steps)
		})
	})
}
