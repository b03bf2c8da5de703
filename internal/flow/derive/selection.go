package derive

import (
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/timeline"
)

// selectMoments returns the actions that become steps. There is at least one.
func (d *deriver) selectMoments() ([]*moment, error) {
	if d.LastN < 0 {
		return nil, diag.New("last_n_actions is %d", d.LastN).Hint("give a number of actions, or leave it out to keep them all")
	}
	kept := slices.DeleteFunc(slices.Clone(d.moments), func(m *moment) bool { return !m.isOnPage() || d.part != nil && !d.part.has(m) })
	if len(kept) == 0 {
		return nil, diag.New("the recording has no action on a web page").
			Hint("run `testwright record URL`, use the application in the browser that opens, then close it")
	}
	if d.URLFilter != "" {
		filter, pages := newURLFilter(d.URLFilter), pagesOf(kept)
		if kept = slices.DeleteFunc(kept, func(m *moment) bool { return !filter.MatchString(m.pageURL()) }); len(kept) == 0 {
			return nil, diag.New("no action took place on a page whose address matches %q", d.URLFilter).
				Hint("the recording's pages are %s", listed(pages))
		}
	}
	if d.LastN > 0 {
		kept = kept[max(0, len(kept)-d.LastN):]
	}
	for _, m := range kept {
		m.kept = true
	}
	return kept, nil
}

// isOnPage is false on the browser's own pages, such as its settings. It is also false of a mistyped
// address, or a server that was still down, if the user then tried again.
func (m *moment) isOnPage() bool {
	if m.refused && m.asksForPage() && m.next != nil && m.next.asksForPage() {
		return false
	}
	if m.Action.Kind == timeline.Back || m.Action.Kind == timeline.Forward {
		return parseAddress(m.finalURL()).isPage()
	}
	return parseAddress(m.pageURL()).isPage()
}

func (m *moment) asksForPage() bool { return m.isOpening() || m.Action.Kind == timeline.Reload }

func pagesOf(moments []*moment) []string {
	var pages []string
	for _, m := range moments {
		a := parseAddress(m.pageURL())
		pages = append(pages, strings.TrimSuffix(a.origin+a.path+"#"+a.fragment, "#"))
	}
	return pages
}
