package derive

import (
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
)

func (r resolver) urlCheck(tab int) (flow.Check, bool) {
	m := r.user
	arrived, ok := m.arrivals[tab]
	to, from := parseAddress(arrived), parseAddress(m.pageURL())
	if !ok || !to.isPage() || tab == m.Tab && to == from {
		return flow.Check{}, false
	}
	onlyQuery := tab == m.Tab && to.path == from.path && to.fragment == from.fragment
	return r.addressCheck(to, onlyQuery), true
}

func (r resolver) addressCheck(a address, withQuery bool) flow.Check {
	return flow.Check{Kind: flow.PageURL, Critical: true, Origin: r.origin(a), Expect: flow.Expect{Op: flow.Equals, Value: flow.Text(r.pagePattern(a, withQuery))}}
}

func (r resolver) pagePattern(a address, withQuery bool) string {
	pattern := r.values.pathPattern(a.path)
	if withQuery && a.query != "" {
		parts := strings.Split(a.query, "&")
		for i, part := range parts {
			if name, value, _ := strings.Cut(part, "="); isOpaque(value) && len(value) > 3 || strings.ContainsAny(value, "{}") {
				parts[i] = name + "={value}"
			}
		}
		pattern += "?" + strings.Join(parts, "&")
	}
	// A fragment with a query in it, or with a secret, is data and not a place.
	if route, _, hasQuery := strings.Cut(a.fragment, "?"); route != "" && !hasQuery && !strings.ContainsAny(route, "={}") {
		pattern += "#" + r.values.pathPattern(route)
	}
	return pattern
}

// ensureOutcome gives a smoke test something to check when no step had a visible outcome.
func (d *deriver) ensureOutcome(last *moment) {
	isCritical := func(step flow.Step) bool {
		return !step.SignIn && slices.ContainsFunc(step.Checks, func(c flow.Check) bool { return c.Critical })
	}
	a := parseAddress(last.finalURL())
	if d.Assertions.DOM.Enabled && !slices.ContainsFunc(d.flow.Steps, isCritical) && a.isPage() && !last.closed[last.Tab] && len(last.follow) == 0 {
		step := &d.flow.Steps[len(d.flow.Steps)-1]
		step.Checks = append(step.Checks, resolver{deriver: d, user: last}.addressCheck(a, false))
	}
}
