package sentence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
)

const (
	be       = `(?:is|are|be|becomes?|gets?|remains?|stays?)(?: now| still)?`
	shown    = `(?:visible|shown|displayed|present|listed|there|seen|open)`
	gone     = `(?:gone|hidden|invisible|absent|removed|closed|deleted|missing)`
	show     = `(?:shows?|showing|displays?|contains?|says?|reads?|includes?|has|have|lists?|mentions?)`
	not      = `(?:not|no longer)`
	doesNot  = `(?:(?:does |do )?not|no longer)`
	viewer   = `(?:(?:you|I|we|the user|user) )?(?:can )?`
	where    = `( (?:in|on|inside|within|under) .+)?`
	theURL   = `(?:the )?(?:current |page |page's )?(?:url|address|path)`
	theTitle = `(?:the )?(?:page |page's |document |tab |browser )?title(?: of the page)?`
	relation = `(` + doesNot + ` |is not )?(is|be|equals?|ends? with|starts? with|begins? with|changes? to|becomes?|` + show + `):?`
	quantity = `(?:(exactly|only|all|at least|at most|more than|fewer than|less than) )?(\w+)`
)

var (
	checkVerb   = pattern(`^(?:verify|check|assert|ensure|confirm|expect|make sure|validate|see that)(?: that| if| whether)? `)
	contracted  = strings.NewReplacer("can't", "not", "cannot", "not", "n't", " not", "n’t", " not")
	modal       = pattern(`\b(?:should|must|will)(?: now| still)? `)
	expectedTo  = pattern(` to (be|show|contain|have|say|appear|disappear|equal|read) ?`)
	negatedBe   = pattern(`\b(not|no longer) be `)
	subordinate = pattern(`^\w+ (?:that|if|whether) `)
	namedPage   = pattern(`^(?:the )?(.+?) ?(?:page|screen)$`)
	home        = pattern(`^(?:home|first|start|main|landing|front)$`)
	list        = pattern(`^` + token + `(?:(?:,| and|, and) ` + token + `)+$`)
	counted     = pattern(`^` + quantity + ` (.+)$`)
	// aState shows that "the title" is a field or a heading, and not the page's.
	aState     = pattern(`^(?:not )?(?:` + shown + `|` + gone + `|empty|blank|enabled|disabled)$`)
	imperative = pattern(`^(?:add|create|make|remove|delete|edit|update|find|sort|filter) (?:the|an?|\d+) `)
	clauseLike = pattern(` (?:when|if|unless|because|or|after|before) `)
)

// claim reads a statement about the page.
func (p *parser) claim(s string) []Intent {
	if bare := checkVerb.ReplaceAllString(s, ""); bare != s {
		s = strings.TrimSpace(expectedTo.ReplaceAllString(bare, " $1 "))
	}
	s = negatedBe.ReplaceAllString(modal.ReplaceAllString(contracted.Replace(s), ""), "is $1 ")
	return p.apply(claims, s)
}

// The first rule that understands a claim has it.
var claims = []rule{
	on(`(?:the )?page (?:loads?|opens?|is loaded)(?: successfully| correctly)?(?: (?:without|with no)(?: any)? errors?)?`, noErrors),
	on(`(?:there (?:is|are|be) |`+viewer+`sees? |(?:the )?page `+show+` )?no errors?(?: messages?)?(?: `+be+` `+shown+`| appears?)?`, noErrors),
	on(theURL+` `+relation+` (.+)`, page(flow.PageURL)),
	on(theTitle+` `+relation+` (.+)`, page(flow.PageTitle)),
	on(`(?:(?:you|I|we|the user|user|the browser) )?(?:(?:am|is|are|be) )?(?:on|at|redirected to|taken to|back on|lands? on) (.+)`, (*parser).onPage),
	on(`(.+ ?page) (?:loads?|opens?|appears?|`+be+` (?:`+shown+`|loaded))`, (*parser).onPage),
	on(viewer+`sees? (the .+ page)`, (*parser).onPage),

	on(viewer+doesNot+` sees? (.+?)(?: any ?more)?()`, state(flow.Hidden)),
	on(viewer+`sees? (.+)()`, state(flow.Visible)),
	on(`there (?:is|are|be) (.+?)(?: `+shown+`)?`+where, state(flow.Visible)),
	on(`(?:the )?(?:page|screen) `+doesNot+` `+show+` (.+)()`, state(flow.Hidden)),
	on(`(?:the )?(?:page|screen) (?:now )?`+show+`:? (.+)()`, state(flow.Visible)),
	on(`(.+?) (?:`+be+` (?:`+not+` `+shown+`|`+gone+`)|(?:has |have )?disappear(?:s|ed)?|go(?:es)? away|closes|`+doesNot+` (?:appears?|exists?|shows? up))(?: any ?more)?( (?:in|on|from) .+)?`, state(flow.Hidden)),
	on(`(.+?) (?:`+be+` `+shown+`|appears?|exists?|shows? up|opens|loads)`+where, state(flow.Visible)),
	on(`(.+?) `+be+` `+not+`( in .+)`, state(flow.Hidden)),
	on(`(.+?) `+be+`( in .+| on the page)`, state(flow.Visible)),
	on(`(.+?) `+be+` (?:unchecked|unticked|`+not+` (?:checked|ticked|selected))`+where, state(flow.Unchecked)),
	on(`(.+?) `+be+` (?:checked|ticked|selected)`+where, state(flow.Checked)),
	on(`(.+?) `+be+` (?:disabled|`+not+` (?:enabled|clickable))`+where, state(flow.Disabled)),
	on(`(.+?) `+be+` (?:enabled|clickable|`+not+` disabled)`+where, state(flow.Enabled)),
	on(`(.+?) `+be+` read[- ]?only`+where, state(flow.ReadOnly)),
	on(`(.+?) `+be+` (not )?(?:empty|blank|cleared)`, func(p *parser, m []string) []Intent {
		return one(Intent{Verb: Shows, Object: p.phrase(m[1]), Op: flow.Equals, Negated: m[2] != ""})
	}),
	// In "the task list shows", list is no verb. So the forms that cannot be nouns come first.
	on(`(.+?) (`+doesNot+` )?(?:now |still )?(?:shows|displays|contains?|says?|reads|includes?|has|have|is showing):? (exactly )?(.+)`, (*parser).shows),
	on(`(.+?) (`+doesNot+` )`+show+`:? (exactly )?(.+)`, (*parser).shows),
	on(`(.+) load()`, state(flow.Visible)),
	on(`(.+) ()`+show+`:? (exactly )?(.+)`, (*parser).shows),
	on(`(.+?) (?:is|be|equals?) (not )?(?:exactly |set to |now )?()(`+token+`|\$\{\w+\}|[$€£]?\d\S*)`, func(p *parser, m []string) []Intent {
		return p.shows([]string{m[0], m[1], m[2], "exactly", m[4]})
	}),
	on(`(\D.*) open()`, state(flow.Visible)),
	on(`(.+) close()`, state(flow.Hidden)),
	on(`(`+token+`|\d+ [\w -]+)()`, state(flow.Visible)),
}

func noErrors(*parser, []string) []Intent { return one(Intent{Verb: NoErrors}) }

func page(check flow.CheckKind) func(*parser, []string) []Intent {
	return func(p *parser, m []string) []Intent {
		intent := Intent{Verb: PageHas, Check: check, Op: flow.Contains, Value: p.value(m[3]), Negated: m[1] != ""}
		switch verb := strings.ToLower(m[2]); {
		case strings.HasPrefix(verb, "end"):
			intent.Op, intent.Second = flow.Matches, "$"
		case strings.HasSuffix(verb, "with"):
			intent.Op, intent.Second = flow.Matches, "^"
		case slices.Contains([]string{"is", "be", "equal", "equals", "change to", "changes to", "become", "becomes"}, verb):
			intent.Op = flow.Equals
		}
		if rest, found := strings.CutPrefix(m[3], "not "); found {
			intent.Value, intent.Negated = p.value(rest), true
		}
		if intent.Value == "" || clauseLike.MatchString(m[3]) || aState.MatchString(m[3]) || undefined.MatchString(m[3]) {
			return nil
		}
		return one(intent)
	}
}

func (p *parser) onPage(m []string) []Intent {
	if where := p.value(m[1]); address.MatchString(where) {
		return one(Intent{Verb: PageHas, Check: flow.PageURL, Op: flow.Equals, Value: where})
	}
	named := namedPage.FindStringSubmatch(m[1])
	if named == nil || anyToken.MatchString(named[1]) && !oneToken.MatchString(named[1]) || strings.EqualFold(named[1], "the") || place.MatchString(named[1]) {
		return nil
	}
	return one(Intent{Verb: OnPage, Value: home.ReplaceAllString(p.value(named[1]), "")})
}

// state reads a match whose groups are the subject and its place.
func state(check flow.CheckKind) func(*parser, []string) []Intent {
	return func(p *parser, m []string) (intents []Intent) {
		subjects := []string{m[1]}
		if list.MatchString(m[1]) {
			subjects = anyToken.FindAllString(m[1], -1)
		}
		for _, subject := range subjects {
			intent := Intent{Verb: Is, Check: check, Object: p.phrase(subject + m[2])}
			if count := p.count(subject, m[2]); count != nil && check == flow.Visible {
				intent = *count
			}
			if intent.Object == nil {
				return nil
			}
			intents = append(intents, intent)
		}
		return intents
	}
}

var bounds = map[string]flow.Op{"at least": flow.AtLeast, "at most": flow.AtMost, "more than": flow.Greater, "fewer than": flow.Less, "less than": flow.Less}

// count reads "at least 3 rows", or returns nil. "No Save button" is about one thing, which is not there.
func (p *parser) count(subject, place string) *Intent {
	m := counted.FindStringSubmatch(subject)
	if m == nil || number(m[2]) == "" {
		return nil
	}
	object := p.phrase(m[3] + place)
	if strings.EqualFold(m[2], "no") && slices.ContainsFunc(object, func(t Thing) bool { return t.IsQuoted || t.Kind != "" }) {
		return &Intent{Verb: Is, Check: flow.Hidden, Object: object}
	}
	return &Intent{Verb: Counts, Object: object, Value: number(m[2]), Op: cmp.Or(bounds[strings.ToLower(m[1])], flow.Equals), Second: p.restore(subject)}
}

// undefined values, such as "the correct text", are not what a page shows.
var undefined = pattern(`^(?:the|an?|all) (?:correct|right|expected|same|new|updated|proper)\b`)

func (p *parser) shows(m []string) []Intent {
	subject, isNegated, isExact, object := m[1], m[2] != "", m[3] != "", m[4]
	intent := Intent{Verb: Shows, Object: p.phrase(subject), Op: flow.Contains, Value: p.value(object), Negated: isNegated}
	if intent.Object == nil || intent.Value == "" && !isExact || undefined.MatchString(object) || strings.HasSuffix(subject, " to") ||
		imperative.MatchString(subject) {
		return nil
	}
	if count := p.count(object, ""); count != nil && count.Verb == Counts && !isNegated {
		count.Object = count.Object.in(intent.Object)
		return one(*count)
	}
	if isExact || strings.Contains(strings.ToLower(object), "value ") && introduced.MatchString(object) {
		intent.Op = flow.Equals
	}
	return one(intent)
}
