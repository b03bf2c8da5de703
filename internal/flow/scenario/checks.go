package scenario

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
)

// checkContext is what a check or a capture follows.
type checkContext struct {
	action flow.Action
	// earlier is set where there is no one action to have caused the traffic.
	earlier bool
}

type checkReader func(*builder, *fields, *flow.Check)

// The built-in checks by every spelling, and the spellings that the manual uses.
var (
	checks     map[string]checkReader
	checkNames []string
)

func init() {
	checks, checkNames = bySpelling(map[string]checkReader{
		"element_visible visible element_exists element_present element_is_visible":                    (*builder).visible,
		"element_hidden element_not_visible hidden not_visible element_not_exists element_not_present": inState(flow.Hidden),
		"element_enabled enabled":                                                     inState(flow.Enabled),
		"element_disabled disabled":                                                   inState(flow.Disabled),
		"element_readonly readonly element_read_only":                                 inState(flow.ReadOnly),
		"element_checked checked":                                                     inState(flow.Checked),
		"element_unchecked unchecked element_not_checked":                             inState(flow.Unchecked),
		"element_has_text element_text_equals element_text text text_equals has_text": withText(flow.Equals),
		"element_contains_text element_text_contains text_contains contains_text page_contains_text text_visible": withText(flow.Contains),
		"element_has_value element_value_equals element_value value has_value":                                    (*builder).hasValue,
		"element_has_attribute element_attribute_equals element_attribute attribute":                              (*builder).hasAttribute,
		"element_has_count element_count element_count_equals count count_elements":                               counting(flow.Equals),
		"element_count_greater_than":                                 counting(flow.Greater),
		"element_count_less_than":                                    counting(flow.Less),
		"toast_message_shown toast toast_message toast_shown":        (*builder).toast,
		"page_title_is title page_title title_equals":                titled(flow.Equals),
		"page_title_contains title_contains":                         titled(flow.Contains),
		"url_equals url page_url page_url_is page_url_equals url_is": atURL(flow.Equals),
		"page_url_contains url_contains":                             atURL(flow.Contains),
		"page_url_matches url_matches":                               atURL(flow.Matches),

		"response": onResponse(nil),
		"response_status_is status response_status":         onResponse((*builder).statusIs),
		"response_body_contains body body_contains":         onResponse((*builder).bodyContains),
		"response_field_equals json response_field":         onResponse(fieldIs(flow.Equals)),
		"response_field_contains":                           onResponse(fieldIs(flow.Contains)),
		"response_field_exists":                             onResponse(fieldIs(flow.IsPresent)),
		"response_header_contains":                          onResponse(headerIs(flow.Contains)),
		"response_header_equals":                            onResponse(headerIs(flow.Equals)),
		"response_time_less_than response_time":             onResponse((*builder).timeUnder),
		"request_params request_params_contain request_has": onResponse((*builder).requestParams),
		"socket_opened":                                     onSocket(flow.SocketOpened),
		"socket_closed":                                     onSocket(flow.SocketClosed),
		"socket_frame":                                      onSocket(flow.SocketFrame),

		"database_field_equals database_query database": onDatabase((*builder).fieldEquals),
		"database_record_exists":                        onDatabase(recordExists(true)),
		"database_record_not_exists":                    onDatabase(recordExists(false)),
		"database_count_equals database_count":          onDatabase((*builder).countEquals),

		"local_storage_contains local_storage":     stored(flow.LocalStorage),
		"session_storage_contains session_storage": stored(flow.SessionStorage),
		"cookie_exists cookie":                     stored(flow.Cookie),
		"file_downloaded download":                 (*builder).downloaded,
		"file_content_contains file_content":       (*builder).fileContent,
		"compare":                                  (*builder).compare,
		"custom_condition":                         (*builder).customCondition,
		"code":                                     (*builder).codeCheck,
		"todo":                                     (*builder).todoCheck,
	})
	checkNames = append(checkNames, "database_query", "element_not_visible", "element_text_equals", "element_text_contains")
}

func (b *builder) isCheck(name string) bool {
	return b.vocabulary.checks[name] != nil || checks[name] != nil
}

// checks reads a list of checks, one check, or a mapping of several in the short form.
func (b *builder) checks(n *tree.Node, context checkContext) []flow.Check {
	var all []flow.Check
	for _, item := range b.items(n) {
		if len(item.Pairs) > 1 && !slices.ContainsFunc(item.Keys(), func(key string) bool { return !b.isCheck(snake(key)) }) {
			for _, pair := range item.Pairs {
				one := pair.Key.Beside(tree.Map, "")
				one.Pairs = []tree.Pair{pair}
				all = b.appendCheck(all, one, context)
			}
		} else {
			all = b.appendCheck(all, item, context)
		}
	}
	return all
}

func (b *builder) appendCheck(all []flow.Check, n *tree.Node, context checkContext) []flow.Check {
	if b.expanded++; b.isTooLarge(n) {
		return all
	}
	f := b.asFields(n, "a check", "check")
	check := flow.Check{Pos: n.Pos(), Title: b.description(f.take("description")), Timeout: b.duration(f.take("timeout"))}
	critical, earlier, category := f.take("critical"), f.take("earlier"), f.peek("type")
	nameKeys := []string{"check", "assert", "action"}
	if category != nil && !f.has(nameKeys...) && b.isCheck(snake(category.Text)) {
		nameKeys = []string{"type"}
	} else {
		f.take("type")
	}
	u := b.use(f, b.isCheck, nameKeys...)
	if u.name == "" {
		f.missing("a name under `check`", nameKeys)
		return all
	}
	u.name = cmp.Or(b.checkAsAction(u.name), u.name)
	f.take("when", "after", "after_step")
	if system := f.take("system"); system != nil && b.prose(system) != b.system {
		b.warn(system, "a step's checks are on the step's own page; make this one a step of its own")
	}
	for _, read := range b.check(u, check, context) {
		read.Critical, read.Earlier = b.flag(critical, read.Critical), b.flag(earlier, read.Earlier)
		if u.name == "response" || !mergeResponse(all, &read) {
			all = append(all, read)
		}
	}
	f.takeLoose("name", "id")
	f.done()
	return all
}

// mergeResponse adds a check to an earlier one on the same request. Apart, each would wait for a request
// of its own.
func mergeResponse(all []flow.Check, check *flow.Check) bool {
	added := check.Response
	if added == nil || added.Match == nil || check.Earlier {
		return false
	}
	for i := range slices.Backward(all) {
		into := all[i].Response
		if into == nil || all[i].Earlier || !reflect.DeepEqual(into.Match, added.Match) {
			continue
		}
		if into.Status != 0 && added.Status != 0 || into.Body != nil && added.Body != nil || into.Shape != nil && added.Shape != nil {
			// A second status is that of a second request. Anything else is about the one just seen.
			check.Earlier = added.Status == 0
			return false
		}
		into.Status, into.Within = cmp.Or(into.Status, added.Status), cmp.Or(into.Within, added.Within)
		into.Body, into.Shape = cmp.Or(into.Body, added.Body), cmp.Or(into.Shape, added.Shape)
		into.Fields, into.Headers = append(into.Fields, added.Fields...), append(into.Headers, added.Headers...)
		into.RequestFields = append(into.RequestFields, added.RequestFields...)
		into.NoGraphQLErrors = into.NoGraphQLErrors || added.NoGraphQLErrors
		all[i].Title = strings.Trim(all[i].Title+"; "+check.Title, "; ")
		all[i].Critical, all[i].Timeout = all[i].Critical || check.Critical, max(all[i].Timeout, check.Timeout)
		return true
	}
	return false
}

// check reads a check's parameters into what is known of it. A mapping may stand for several.
func (b *builder) check(u use, check flow.Check, context checkContext) []flow.Check {
	if mapping := b.mapping(b.vocabulary.checks, u.name); mapping != nil {
		return b.mappedCheck(mapping, u, check, context)
	}
	if read := checks[u.name]; read != nil {
		check.Timeout = cmp.Or(b.duration(u.params.take("timeout")), check.Timeout)
		read(b, u.params, &check)
	} else {
		known := slices.Concat(slices.Sorted(maps.Keys(b.vocabulary.checks)), checkNames)
		check.Kind, check.Missing = flow.UnmappedCheck, b.unmapped(u, "check", checkMappings, known)
	}
	if check.Kind == flow.PageURL {
		if origin := u.params.take("origin"); origin != nil {
			check.Origin = b.originNamed(origin)
		} else {
			check.Origin = b.pageOrigin(context.action)
		}
	}
	check.Critical, check.Earlier = isCritical(check), context.earlier && isTraffic(check.Kind)
	return []flow.Check{check}
}

// isCritical holds for what concerns the page or a status, which a smoke test keeps.
func isCritical(check flow.Check) bool {
	return check.Target != nil || check.Code != nil || check.Kind == flow.PageTitle || check.Kind == flow.PageURL || check.Response != nil && check.Response.Status != 0
}

func isTraffic(kind flow.CheckKind) bool {
	return slices.Contains([]flow.CheckKind{flow.Response, flow.SocketOpened, flow.SocketClosed, flow.SocketFrame, flow.Downloaded}, kind)
}

func (b *builder) visible(p *fields, check *flow.Check) {
	if !p.has("text") && p.has("expected") && p.peek("expected").Kind == tree.Bool && !b.flag(p.take("expected"), true) {
		inState(flow.Hidden)(b, p, check)
		return
	}
	inState(flow.Visible)(b, p, check)
}

func inState(kind flow.CheckKind) checkReader {
	return func(b *builder, p *fields, check *flow.Check) {
		check.Kind, check.Target = kind, b.target(p)
		if text := p.take("text"); text != nil {
			check.Target.Locators[0].HasText = string(b.text(text))
		}
		if expected := p.peek("expected"); expected != nil && expected.Text == "true" {
			p.take("expected")
		}
	}
}

func withText(op flow.Op) checkReader {
	return func(b *builder, p *fields, check *flow.Check) {
		check.Kind = flow.HasText
		// Of a `text` and a `testdata_ref`, the one is expected and the other is the selector.
		if p.has("testdata_ref") && !p.has(selectorKeys...) && p.has("expected", "text") {
			check.Target = b.targetIn(p.data())
		}
		check.Expect = b.textual(p, b.expect(p, op, "text", "expected_text", "value", "message"))
		if check.Target = cmp.Or(check.Target, b.optionalTarget(p)); check.Target == nil {
			check.Target = element.By(element.CSS, "body")
			if check.Expect.Op == flow.Equals {
				check.Expect.Op = flow.Contains
			}
		}
	}
}

func (b *builder) hasValue(p *fields, check *flow.Check) {
	check.Kind, check.Target = flow.HasValue, b.target(p)
	check.Expect = b.textual(p, b.expect(p, flow.Equals, "value"))
}

func (b *builder) hasAttribute(p *fields, check *flow.Check) {
	check.Kind, check.Target, check.Key = flow.Attribute, b.target(p), b.word(p.need("attribute", "name"))
	expect, _ := b.optionalExpect(p, flow.Equals, "value")
	check.Expect = b.textual(p, expect)
}

func counting(op flow.Op) checkReader {
	return func(b *builder, p *fields, check *flow.Check) {
		check.Kind, check.Target = flow.Count, b.target(p)
		usual := op
		// The check's own name decides: element_count_greater_than with min_count 0 asks for one or more.
		if op == flow.Equals && p.has("min_count") {
			usual = flow.AtLeast
		} else if op == flow.Equals && p.has("max_count") {
			usual = flow.AtMost
		}
		check.Expect = b.counted(p, b.expect(p, usual, "count", "expected_count", "min_count", "max_count", "value"))
	}
}

func (b *builder) toast(p *fields, check *flow.Check) {
	message := p.main("message", "expected", "text")
	check.Kind, check.Target = flow.Visible, b.notice(p, toastSelector, message)
	if message != nil {
		// The filter that picks the toast ignores case.
		check.Kind, check.Expect = flow.HasText, flow.Expect{Op: flow.Contains, Value: b.text(message)}
	}
}

func titled(op flow.Op) checkReader {
	return func(b *builder, p *fields, check *flow.Check) {
		check.Kind, check.Expect = flow.PageTitle, b.textual(p, b.expect(p, op, "title", "text", "value"))
	}
}

func atURL(op flow.Op) checkReader {
	return func(b *builder, p *fields, check *flow.Check) {
		check.Kind, check.Expect = flow.PageURL, b.textual(p, b.expect(p, op, "url", "path", "text", "value", "pattern"))
	}
}

func stored(kind flow.CheckKind) checkReader {
	return func(b *builder, p *fields, check *flow.Check) {
		check.Kind, check.Key = kind, b.word(p.need("key", "name", "cookie", "cookie_name"))
		op := flow.Contains
		if kind == flow.Cookie {
			op = flow.Equals
		}
		expect, _ := b.optionalExpect(p, op, "value", "text")
		check.Expect = b.textual(p, expect)
	}
}

func (b *builder) downloaded(p *fields, check *flow.Check) {
	expect, _ := b.optionalExpect(p, flow.Equals, "filename", "file_name", "name", "file")
	check.Kind, check.Expect = flow.Downloaded, b.textual(p, expect)
}

func (b *builder) fileContent(p *fields, check *flow.Check) {
	check.Kind, check.Subject = flow.FileContent, b.text(p.take("path", "file", "file_path", "filepath"))
	check.Expect = b.textual(p, b.expect(p, flow.Contains, "text", "content", "value"))
}

// compare takes `left` and `right` for the names of stored variables, where they are.
func (b *builder) compare(p *fields, check *flow.Check) {
	side := func(n *tree.Node) *tree.Node {
		if n != nil && n.Kind == tree.String && b.variables[n.Text] {
			return b.named(n, n.Text)
		}
		return n
	}
	check.Kind = flow.Compare
	if subject := p.take("subject"); subject != nil {
		check.Subject, check.Expect = b.text(subject), b.expect(p, flow.Equals)
		return
	}
	left := p.need("left", "actual", "variable", "value")
	check.Subject = b.text(side(left))
	if right := p.take("right"); right != nil {
		check.Expect = b.related(b.operator(p.take("operator", "op"), flow.Equals), side(right))
	} else {
		check.Expect = b.expect(p, flow.Equals)
	}
	if value, _ := check.Expect.Value.(flow.Text); left != nil && side(left) == left && check.Subject == flow.Text(left.Text) && value.IsLiteral() && !left.Expanded {
		*check = b.unmappedCheck(*check, b.impossible(p, "%q is not a stored variable", left.Text))
	}
}

func (b *builder) unmappedCheck(check flow.Check, missing *flow.Missing) flow.Check {
	return flow.Check{Kind: flow.UnmappedCheck, Title: check.Title, Pos: check.Pos, Timeout: check.Timeout, Missing: missing}
}
