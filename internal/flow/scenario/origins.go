package scenario

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/lazyre"
)

const (
	baseVariable = "BASE_URL"
	baseLabel    = "base"
)

var (
	absoluteURL = lazyre.New(`^(?i:https?|wss?)://[^/?#]*`)
	otherScheme = lazyre.New(`^(?:[a-zA-Z][a-zA-Z0-9+.-]*://|about:|data:|javascript:)`)
	notInName   = lazyre.New(`[^\pL\pN]+`)
)

// origins is what the builder knows about the flow's Origins.
type origins struct {
	byLabel map[string]int
	// baseNeeded is false while the base is only a place kept for it.
	baseNeeded bool
	hosts      []int // the origins that were made from an address in a step
	declared   []string
}

// environmentName makes B_END of b-end.
func environmentName(name string) string {
	name = strings.ToUpper(strings.Trim(notInName.ReplaceAllString(snake(name), "_"), "_"))
	if name == "" || name[0] >= '0' && name[0] <= '9' {
		return "_" + name
	}
	return name
}

func variableOf(system string) string { return environmentName(system) + "_URL" }

func (b *builder) declareOrigins(top *fields) {
	base := top.take("base_url")
	if base == nil && b.record != nil {
		base = b.recordField("baseUrl")
	}
	if base != nil && b.flow.Origins[0].URL == "" {
		b.origins.baseNeeded = true
		b.describeOrigin(&b.flow.Origins[0], base)
		if name := b.flow.Origins[0].Name; name != "" {
			b.origins.byLabel[name] = 0
		}
	}
	for _, pair := range b.entries(top.take("systems"), "systems") {
		b.origins.declared = append(b.origins.declared, pair.Key.Text)
		// A system of the base's name is still another origin.
		if b.origins.byLabel[pair.Key.Text] == 0 {
			delete(b.origins.byLabel, pair.Key.Text)
		}
		if index := b.originNamed(pair.Key); b.flow.Origins[index].URL == "" {
			b.describeOrigin(&b.flow.Origins[index], pair.Value)
		}
	}
}

// recordField returns the preconditions' record or a field of it, if that can be read now.
func (b *builder) recordField(field ...string) *tree.Node {
	path := splitPath(b.record.Text)
	if len(path) == 0 {
		return nil
	}
	path = append(path, field...)
	if value := b.inlineData(b.record, path); value != nil {
		return value
	}
	return descend(b.dataset(b.record, path[0]).root, path[1:])
}

// describeOrigin reads an address, ${VARIABLE}, or a mapping with both.
func (b *builder) describeOrigin(origin *flow.Origin, n *tree.Node) {
	if n.Kind == tree.Map {
		f := b.fields(n, "a system")
		n = f.take("url", "base_url")
		origin.Variable = cmp.Or(b.prose(f.take("variable", "env")), origin.Variable)
		if name := f.take("name"); name != nil {
			origin.Name = b.prose(name)
		}
		f.done()
	}
	if ref, ok := soleReference(b.text(n)); ok && ref.Kind == flow.Env {
		origin.Variable = ref.Text
		return
	}
	origin.URL = strings.TrimRight(b.word(n), "/")
	if origin.URL != "" && !absoluteURL.MatchString(origin.URL) {
		b.fail(n, "%q is not an address", origin.URL).Hint("start it with http:// or https://")
	}
}

// originNamed returns the index of a system, which it adds if it is new.
func (b *builder) originNamed(n *tree.Node) int {
	label := b.word(n)
	if index, ok := b.origins.byLabel[label]; ok {
		return index
	}
	if label == baseLabel || label == "" {
		b.origins.baseNeeded = true
		return 0
	}
	if declared := b.origins.declared; len(declared) > 0 && !slices.Contains(declared, label) {
		b.warn(n, "the system %q is not in `systems`, so its address must come from %s; the nearest is %q", label, variableOf(label), diag.Nearest(label, declared))
	}
	b.origins.byLabel[label] = len(b.flow.Origins)
	b.flow.Origins = append(b.flow.Origins, flow.Origin{Name: label, Variable: variableOf(label)})
	return len(b.flow.Origins) - 1
}

// address reads a path at the step's system, or a whole address.
func (b *builder) address(p *fields, n *tree.Node) flow.URL {
	path, origin := b.text(n), p.take("origin")
	if host := absoluteURL.FindString(string(path)); host != "" {
		return b.wholeAddress(n, flow.Text(host), path)
	}
	if otherScheme.MatchString(string(path)) {
		b.fail(n, "%q is neither a path nor an http or https address", path.String())
	}
	if path != "" && path[0] != '/' && !startsWithReference(path) {
		path = "/" + path
	}
	if origin != nil {
		return flow.URL{Origin: b.originNamed(origin), Path: path}
	}
	if rest, ok := strings.CutPrefix(string(path), string(flow.Ref(flow.Env, baseVariable))); ok {
		b.origins.baseNeeded = true
		return flow.URL{Path: "/" + flow.Text(strings.TrimPrefix(rest, "/"))}
	}
	return flow.URL{Origin: b.systemOrigin(), Path: path}
}

// systemOrigin is the origin of the step being read.
func (b *builder) systemOrigin() int {
	index := b.origins.byLabel[b.system]
	b.origins.baseNeeded = b.origins.baseNeeded || index == 0
	return index
}

func (b *builder) wholeAddress(at *tree.Node, host, address flow.Text) flow.URL {
	if !host.IsLiteral() {
		b.fail(at, "a reference cannot be a part of a host").Hint("start the address with it, as in ${SHOP_URL}/cart")
	}
	pathUnder := func(prefix string) (flow.Text, bool) {
		rest, ok := strings.CutPrefix(string(address), prefix)
		ok = ok && prefix != "" && (rest == "" || strings.ContainsAny(rest[:1], "/?#"))
		return "/" + flow.Text(strings.TrimPrefix(rest, "/")), ok
	}
	for index, origin := range b.flow.Origins {
		if path, ok := pathUnder(origin.URL); ok {
			return flow.URL{Origin: index, Path: path}
		}
	}
	path, _ := pathUnder(string(host))
	if index := b.origins.byLabel[b.system]; index != 0 && b.flow.Origins[index].URL == "" {
		b.flow.Origins[index].URL = string(host)
		return flow.URL{Origin: index, Path: path}
	}
	_, name, _ := strings.Cut(host.String(), "://")
	b.origins.hosts = append(b.origins.hosts, len(b.flow.Origins))
	b.flow.Origins = append(b.flow.Origins, flow.Origin{Name: name, Variable: variableOf(name), URL: string(host)})
	return flow.URL{Origin: len(b.flow.Origins) - 1, Path: path}
}

// settleOrigins makes the first origin the base, if no step needed one of its own.
func (b *builder) settleOrigins() {
	f := b.flow
	if b.origins.baseNeeded || len(f.Origins) == 1 {
		return
	}
	f.Origins = f.Origins[1:]
	// A system keeps its variable, since the next scenario may begin at another.
	if slices.Contains(b.origins.hosts, 1) {
		f.Origins[0].Name, f.Origins[0].Variable = "", baseVariable
	}
	renumberOrigins(f.Steps)
}

func renumberOrigins(steps []flow.Step) {
	lower := func(index *int) { *index = max(*index-1, 0) }
	for i := range steps {
		action := &steps[i].Action
		lower(&action.URL.Origin)
		requests := []*flow.Request{action.Request}
		if action.Code != nil {
			requests = append(requests, action.Code.PostmanRequest, action.Code.RestRequest)
		}
		for _, request := range requests {
			if request != nil {
				lower(&request.URL.Origin)
			}
		}
		for j := range steps[i].Checks {
			lower(&steps[i].Checks[j].Origin)
		}
		renumberOrigins(steps[i].Calls)
	}
}
