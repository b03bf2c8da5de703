package regen

import (
	"slices"
	"sort"
	"strings"
)

// layout is a generated part, read so that regions can be placed in it.
type layout struct {
	lang  language
	lines []string
	all   []statement
}

func (d *document) layout() layout {
	if d.read == nil {
		d.read = statements(d.lang, d.lines)
	}
	return layout{d.lang, d.lines, d.read}
}

func (l layout) identities() []string {
	keys := make([]string, len(l.all))
	for i, s := range l.all {
		keys[i] = s.identity()
	}
	return keys
}

// gapAt counts the statements that end before a line, and reports whether the line is inside the next.
func (l layout) gapAt(line int) (gap int, inside bool) {
	gap = sort.Search(len(l.all), func(i int) bool { return l.all[i].end > line })
	return gap, gap < len(l.all) && l.all[gap].first < line
}

func (l layout) lineAt(gap int) int {
	if gap == 0 {
		return 0
	}
	return l.all[gap-1].end
}

// scopeOf names the block that holds r.
func (l layout) scopeOf(r region) string {
	gap, _ := l.gapAt(r.at)
	indent := len(r.indent(l.lang))
	for _, s := range slices.Backward(l.all[:gap]) {
		if l.lang != python || !s.isComment() && len(indentOf(l.lines[s.first])) < indent {
			return s.after
		}
	}
	return ""
}

// indent is that of the region's first code, or else of its marker.
func (r region) indent(lang language) string {
	content := r.content()
	for _, t := range lex(lang, strings.Join(content, "\n")) {
		if t.kind != comment {
			return indentOf(content[t.line])
		}
	}
	return indentOf(r.lines[len(r.lines)-1])
}

// fits reports whether a region in a gap would belong to scope and leave the code around it whole,
// and whether it would be the last thing in that scope.
func (l layout) fits(gap int, scope string) (ok, last bool) {
	var before statement
	if gap > 0 {
		before = l.all[gap-1]
	}
	rest := l.all[gap:]
	next := slices.IndexFunc(rest, func(s statement) bool { return !s.isComment() })
	if l.lang != python {
		return before.after == scope, len(rest) == 0 || rest[0].startsWith("}")
	}
	if !strings.HasPrefix(before.after, scope) || before.owner != "" {
		return false, false
	}
	if next < 0 {
		return true, scope != "" || len(rest) == 0
	}
	s := rest[next]
	joined := s.scope == scope && s.startsWith("else", "elif", "except", "finally")
	return strings.HasPrefix(scope, s.scope) && !joined, s.scope != scope
}

// indentsBy reports whether Python code with this indentation can stand in scope.
func (l layout) indentsBy(scope, indent string) bool {
	i := slices.IndexFunc(l.all, func(s statement) bool { return s.scope == scope && !s.isComment() })
	return l.lang != python || i < 0 || scope == "" || indentOf(l.lines[l.all[i].first]) == indent
}

// place finds the line in to for a region of from. It takes the nearest gap in the same block, so
// a region moves with its test, and one that ended its block still does.
func place(r region, from, to layout, hunks []hunk) (line int, ok bool) {
	gap, inside := from.gapAt(r.at)
	if inside {
		if line, ok := placeInside(r, from, to, from.all[gap]); ok || from.all[gap].imports == nil {
			return line, ok
		}
		gap++
	}
	scope := from.scopeOf(r)
	if !r.empty() && !to.indentsBy(scope, r.indent(from.lang)) {
		return 0, false
	}
	_, wasLast := from.fits(gap, scope)
	guess := follow(hunks, gap)
	for distance := 0; distance <= len(to.all); distance++ {
		for _, g := range []int{guess + distance, guess - distance} {
			if g < 0 || g > len(to.all) {
				continue
			}
			if ok, last := to.fits(g, scope); ok && (last || !wasLast) {
				return to.lineAt(g), true
			}
		}
	}
	return 0, false
}

// placeInside places a region that stands within the statement s, as among the rows of a table.
func placeInside(r region, from, to layout, s statement) (int, bool) {
	line := follow(diff(from.lines, to.lines), r.at)
	gap, inside := to.gapAt(line)
	if !inside {
		return 0, false
	}
	host := to.all[gap]
	inString := slices.ContainsFunc(host.tokens, func(t token) bool { return t.line < line && line <= t.endLine })
	alike := host.scope == s.scope && host.owner == s.owner &&
		(s.imports != nil && host.imports != nil && to.lines[line-1] == from.lines[r.at-1] ||
			s.imports == nil && to.lines[host.first] == from.lines[s.first])
	return line, alike && !inString
}

// withGenerated returns d with another generated part and fresh's header. Regions that have lost their
// place go to the end; homeless lists the lines where those began.
func (d *document) withGenerated(part, fresh *document) (next *document, homeless []int) {
	lines := part.lines
	next = &document{
		path: d.path, lang: d.lang, bom: d.bom, crlf: d.crlf, preamble: d.preamble, head: fresh.head, lines: lines,
	}
	if d.collection != nil {
		next.collection = d.collection.withTree(part.collection.tree)
		return next, nil
	}
	from, to := d.layout(), part.layout()
	hunks := diff(from.identities(), to.identities())
	served := map[string]bool{}
	var shelved []region
	for _, r := range d.regions {
		at, ok := place(r, from, to, hunks)
		switch {
		case ok:
			served[from.scopeOf(r)] = true
			next.regions = append(next.regions, region{at: at, lines: r.lines})
		case !r.empty():
			homeless = append(homeless, r.line)
			shelved = append(shelved, region{at: len(lines), lines: shelve(d.lang, r)})
		}
	}
	// The generator's own empty regions are added to the blocks that have none.
	if from, hunks = fresh.layout(), nil; part != fresh {
		hunks = diff(from.identities(), to.identities())
	}
	for _, r := range fresh.regions {
		if at, ok := place(r, from, to, hunks); ok && !served[from.scopeOf(r)] {
			next.regions = append(next.regions, region{at: at, lines: r.lines})
		}
	}
	next.regions = append(next.regions, shelved...)
	slices.SortStableFunc(next.regions, func(a, b region) int { return a.at - b.at })
	return next, homeless
}

// shelve wraps the code of a region in a function that nothing calls. Bare, it would break the file
// or become part of the last test.
func shelve(lang language, r region) []string {
	const why = "The code that stood around this is no longer generated."
	content := r.content()
	switch indent := r.indent(lang); {
	case lang == javascript:
		content = slices.Concat([]string{"// " + why, "void async function () {"}, content, []string{"};"})
	case lang == python && indent != "":
		content = slices.Concat([]string{"async def _kept_custom_code():", indent + `"""` + why + `"""`}, content)
	}
	start, end := r.lines[leadingBlanks(r.lines)], r.lines[len(r.lines)-1]
	return slices.Concat(lang.gap(), []string{strings.TrimSpace(start)}, content, []string{strings.TrimSpace(end)})
}
