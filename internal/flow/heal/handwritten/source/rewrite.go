package source

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/timeline/runners"
)

var errRunTime = errors.New("the locator is built at run time, so there is no text to edit")

var plainString = regexp.MustCompile(`[(=\s]("[^"'\n]+"|'[^"'\n]+')[),;\r\n]`)

// A Rewrite is the edits that make some calls build another locator.
type Rewrite struct {
	Edits []Edit
	Spot  Spot // of the first edit
	// call is all of the calls, and constants are the old and new values of each constant that is changed.
	call      Edit
	constants []string
}

// Affects reports whether a call, made at a spot, may build something else with the rewrite than without it.
func (r *Rewrite) Affects(link runners.Link, at Spot) bool {
	if at.Path == r.call.Path && r.call.Start <= at.Offset && at.Offset < r.call.End {
		return true
	}
	for _, value := range link.Values {
		if slices.ContainsFunc(r.constants, func(text string) bool { return strings.Contains(value.Text, text) }) {
			return true
		}
	}
	return false
}

// Rewrite puts steps in the place of a use's links from one index up to another. The steps are the first of those
// links with some strings set, or else new calls. Any further links are dropped. An error says why not.
func (s *Files) Rewrite(use runners.Use, from, to int, steps []runners.Step) (*Rewrite, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	link := use.Links[from]
	f, c, err := s.callAt(use.Node, link.Site, cmp.Or(link.Action, link.Method))
	if err != nil {
		return nil, err
	}
	named, err := s.constantsOf(use, link, f, c)
	if err != nil {
		return nil, err
	}
	end, err := s.endOfChain(use, use.Links[from+1:to], f, c)
	if err != nil {
		return nil, err
	}
	if steps[0].Link == nil && link.Method == "locator" && len(named) > 0 {
		return nil, errors.New("the selector is a constant, which has to stay a string")
	}
	r := &Rewrite{call: f.edit(span{c.ReceiverEnd, end}, "")}
	if steps[0].Link == nil {
		r.Edits = []Edit{f.edit(span{c.Start, c.End}, spell(nil, steps, f.quoteAt(c)))}
	} else {
		s.set(r, use, f, c, named, steps[0].Set)
	}
	if end > c.End {
		r.Edits = append(r.Edits, f.edit(span{c.End, end}, ""))
	}
	if len(r.Edits) == 0 {
		return nil, errRunTime
	}
	for _, e := range r.Edits {
		if !s.isOwn(e.Path) {
			return nil, fmt.Errorf("the locator is in %s, which is not a file of this project", filepath.Base(e.Path))
		}
	}
	first := r.Edits[0]
	r.Spot = Spot{Path: first.Path, Offset: first.Start, Line: 1 + strings.Count(s.onDisk[first.Path][:first.Start], "\n")}
	return r, nil
}

// IsFilter reports whether a slot only narrows what a call finds. A repair leaves it as it is.
func IsFilter(slot string) bool { return strings.Contains(slot, ".has") }

// constantsOf returns the constant that each slot names. It fails if one is neither that nor a literal.
func (s *Files) constantsOf(use runners.Use, link runners.Link, f *file, c *call) (map[string]*definition, error) {
	named := map[string]*definition{}
	for slot, value := range link.Values {
		written := c.Slots[slot]
		switch {
		case IsFilter(slot), written.Literal && (written.Text == nil || *written.Text == value.Text):
			continue
		case written.Path != nil && value.Kind == "string":
			named[slot] = s.define(use, f, written, value.Text)
		}
		if named[slot] == nil {
			return nil, errRunTime
		}
	}
	return named, nil
}

// endOfChain finds the end of calls that are to be dropped. They must follow c directly, and hold only literals.
func (s *Files) endOfChain(use runners.Use, dropped []runners.Link, f *file, c *call) (int, error) {
	end := c.End
	for _, link := range dropped {
		in, next, err := s.callAt(use.Node, link.Site, link.Method)
		if err != nil || in != f || next.ReceiverEnd != end {
			return 0, errors.New("the locator is put together in several places")
		}
		for _, written := range next.Slots {
			if !written.Literal {
				return 0, errRunTime
			}
		}
		end = next.End
	}
	return end, nil
}

func (s *Files) set(r *Rewrite, use runners.Use, f *file, c *call, named map[string]*definition, set map[string]any) {
	for _, slot := range slices.Sorted(maps.Keys(set)) {
		text, written := fmt.Sprint(set[slot]), c.Slots[slot]
		switch d := named[slot]; {
		case d != nil && s.isOwn(d.path) && s.onlyLocates(use, d, c):
			r.Edits = append(r.Edits, d.edit(d.span, d.literal(d.span, text)))
			r.constants = append(r.constants, *d.Text, text)
		case written.Text != nil:
			r.Edits = append(r.Edits, f.edit(written.span, f.literal(written.span, text)))
		case written.Shorthand:
			r.Edits = append(r.Edits, f.edit(written.span, written.Path[0]+": "+quoted(text, f.quoteAt(c))))
		default:
			r.Edits = append(r.Edits, f.edit(written.span, quoted(text, f.quoteAt(c))))
		}
	}
}

// literal spells a string to stand in the place of another.
func (f *file) literal(old span, text string) string {
	if filepath.Ext(f.path) == ".json" {
		var out strings.Builder
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(text) // a string always encodes
		return strings.TrimSpace(out.String())
	}
	return quoted(text, f.quoteOf(old))
}

// quoteOf returns the quote that the author likes. A string that holds the other kind had no choice.
func (f *file) quoteOf(literal span) rune {
	written := f.written(literal)
	if written[0] == '`' || !strings.ContainsAny(written[1:len(written)-1], `"'`) {
		return rune(written[0])
	}
	return f.usualQuote()
}

func (f *file) quoteAt(c *call) rune {
	if first := c.Slots["0"]; first.Text != nil {
		return f.quoteOf(first.span)
	}
	return f.usualQuote()
}

// usualQuote is that of the first string with no quote inside, which is mostly an import.
func (f *file) usualQuote() rune {
	if found := plainString.FindString(f.text); found != "" {
		return rune(found[1])
	}
	return '\''
}
