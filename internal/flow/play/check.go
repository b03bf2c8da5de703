package play

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/mxschmitt/playwright-go"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/jscode"
)

// Check waits for one of a step's checks to hold. After a Selector failure it may be called again with another target.
func (s *Session) Check(ctx context.Context, step *flow.Step, i int) *Failure {
	c := step.Checks[i]
	return s.asserted(ctx, describe(c), cmp.Or(c.Pos, step.Pos), func() *Failure {
		switch {
		case c.Kind == flow.CodeCheck:
			return ownCode("assertion", c.Code)
		case c.Kind == flow.UnmappedCheck:
			return unmapped("assertion", c.Missing)
		case c.Kind == flow.Compare:
			return s.judge(nil, nil, func(f *jstest.File) { f.Line("%s;", f.Compare(c)) })
		case c.Kind == flow.Response:
			return s.response(ctx, c, jstest.Skipped(step.Checks, i))
		case c.Target != nil:
			return s.elementCheck(ctx, step.Tab, c)
		}
		page, failed := s.page(step.Tab)
		if failed != nil {
			return failed
		}
		failed = until(ctx, s.limit(c.Timeout), func() *Failure { return s.attempt(ctx, page, c) })
		if failed == nil && c.Kind == flow.PageURL { // the address changes before the new page has run its scripts
			return fromError(page.WaitForLoadState(), Timeout)
		}
		return failed
	})
}

func describe(c flow.Check) string {
	words := []string{strings.ReplaceAll(string(c.Kind), "_", " "), c.Key, jstest.DescribeTarget(c.Target), string(c.Subject), string(c.Expect.Op)}
	switch {
	case c.Response != nil && c.Response.Match != nil:
		words = append(words, c.Response.Match.Method, string(c.Response.Match.Path), c.Response.Match.Operation)
	case c.Socket != nil:
		words = append(words, string(c.Socket.Path))
	case c.Expect.Value != nil:
		words = append(words, string(jstest.AsText(c.Expect.Value)))
	}
	return jstest.OneLine(cmp.Or(c.Title, strings.Join(words, " ")))
}

// attempt tries once a check that concerns no element.
func (s *Session) attempt(ctx context.Context, page playwright.Page, c flow.Check) *Failure {
	e := &expander{Session: s}
	var seen *string
	var what string
	var err error
	switch c.Kind {
	case flow.SocketOpened, flow.SocketClosed, flow.SocketFrame:
		return s.socket(c)
	case flow.Rows:
		return s.rows(ctx, c)
	case flow.PageURL:
		return s.addressCheck(page.URL(), c)
	case flow.PageTitle:
		var title string
		title, err = page.Title()
		what, seen, c.Expect = "the title", &title, jstest.AsShown(c.Expect)
	case flow.LocalStorage, flow.SessionStorage:
		storage := jscode.Identifier(string(c.Kind))
		what = storage + " " + c.Key
		seen, err = optional(page.Evaluate("(key) => "+storage+".getItem(key)", e.text(flow.Text(c.Key))))
	case flow.Cookie:
		what = "the cookie " + c.Key
		seen, err = s.cookie(e.text(flow.Text(c.Key)))
	case flow.Downloaded:
		if what = "the name of the download"; s.download(c.Earlier) != nil {
			seen = new(s.download(c.Earlier).SuggestedFilename())
		}
	case flow.FileContent:
		what = "the content of the file"
		seen, err = s.content(e.text(c.Subject))
	default:
		return failure(Setup, "The player has no check %s", c.Kind)
	}
	if failed := cmp.Or(e.failed, fromError(err, Assertion)); failed != nil {
		return failed
	}
	return s.expect(what, seen, c.Expect, jstest.Textual)
}

func optional(value any, err error) (*string, error) {
	if text, isText := value.(string); isText {
		return &text, err
	}
	return nil, err
}

func (s *Session) addressCheck(address string, c flow.Check) *Failure {
	pattern, isPattern := jstest.URLPattern(c.Expect)
	if !isPattern {
		return s.expect("the address", &address, jstest.AsInURL(c.Expect), jstest.Textual)
	}
	e := &expander{Session: s}
	base, fits := e.origin(c.Origin, c.Origin != 0), false
	failed := s.judge(address, &fits, func(f *jstest.File) {
		f.Line("return %s.test(seen);", f.Call("urlPattern", jscode.String(base), f.Path("", pattern)))
	})
	if failed = cmp.Or(e.failed, failed); failed == nil && fits == (c.Expect.Op == flow.Differs) {
		return mismatch("the address", jstest.When(fits, "not ")+jstest.When(!jstest.StartsWithReference(pattern), trimSlash(base))+pattern.String(), address)
	}
	return failed
}

func (s *Session) cookie(name string) (*string, error) {
	cookies, err := s.context.Cookies()
	if i := slices.IndexFunc(cookies, func(c playwright.Cookie) bool { return c.Name == name }); i >= 0 {
		return &cookies[i].Value, err
	}
	return nil, err
}

func (s *Session) download(earlier bool) playwright.Download {
	return read(s.log, func() playwright.Download {
		if n := len(s.log.downloads); n > s.log.start.downloads || earlier && n > 0 {
			return s.log.downloads[n-1]
		}
		return nil
	})
}

// content reads a file or, without a path, the latest download.
func (s *Session) content(path string) (_ *string, err error) {
	if latest := s.download(true); path == "" && latest == nil {
		return nil, nil
	} else if path == "" {
		if path, err = latest.Path(); err != nil {
			return nil, err
		}
	}
	content, err := os.ReadFile(s.inProject(path))
	return new(string(content)), err
}

func (s *Session) socket(c flow.Check) *Failure {
	events := read(s.log, func() []socketEvent {
		copies := []socketEvent{}
		for i, event := range s.log.sockets {
			if c.Earlier || i >= s.log.start.sockets {
				copies = append(copies, *event)
			}
		}
		return copies
	})
	return s.judge(events, nil, func(f *jstest.File) {
		f.Verbatim("const sockets = socketLog(); seen.forEach(sockets.add);")
		f.ExpectSocket("", c, "")
	})
}

func (s *Session) rows(ctx context.Context, c flow.Check) *Failure {
	result, failed := s.query(ctx, c.Query, c.Timeout)
	switch {
	case failed != nil:
		return failed
	case c.Key == "":
		return s.expect("the number of rows", new(strconv.Itoa(len(result.Rows))), jstest.AsCount(c).Expect, jstest.Loose)
	case len(result.Rows) == 0:
		return failure(Assertion, "There is no row for %s", c.Query.SQL)
	case c.Expect.Op == flow.IsPresent:
		c.Expect = flow.Expect{Op: flow.Differs}
	}
	var seen *string
	for i, column := range result.FieldDescriptions {
		if value := result.Rows[0][i]; column.Name == c.Key || c.Key == "*" && i == 0 {
			seen = new(cmp.Or(jstest.When(value == nil, "null"), string(value)))
		}
	}
	return s.expect("the column "+c.Key, seen, c.Expect, jstest.Loose)
}

// findAnswer waits for the answer that a check or a capture is about, and for then to accept it.
func (s *Session) findAnswer(ctx context.Context, c flow.Check, match *flow.RequestMatch, skip int, then func(answer) *Failure) (failed *Failure) {
	if match == nil && s.sent != nil {
		return then(*s.sent.Answer)
	}
	if c.Earlier || match == nil {
		skip = -1
	}
	missing := until(ctx, s.limit(c.Timeout), func() *Failure {
		var found answer
		missing := s.judge(s.log.requests(c.Earlier), &found, func(f *jstest.File) {
			f.Verbatim(fmt.Sprintf("const network = requestLog(); seen.forEach(network.add); return network.next(%s, %d);", f.Match(match), skip))
		})
		if missing == nil {
			// The latest so far may not be the last that the page sends, so that one is tried again.
			if failed = then(found); c.Earlier {
				return failed
			}
		}
		return missing
	})
	return cmp.Or(missing, failed)
}

func (s *Session) response(ctx context.Context, c flow.Check, skip int) *Failure {
	r := c.Response
	return s.findAnswer(ctx, c, r.Match, skip, func(a answer) *Failure {
		if isCached := a.Status == 304 && r.Status == 200; r.Status != 0 && a.Status != r.Status && !isCached {
			return mismatch("the status of "+a.Name, strconv.Itoa(r.Status), strconv.Itoa(a.Status))
		}
		if !jstest.NeedsAnswer(r) {
			return nil
		}
		return s.judge(a, nil, func(f *jstest.File) { f.ExpectAnswer("seen", r) })
	})
}
