// Package sentence understands ordinary English instructions and claims about a page. It knows nothing of any
// page: where words can be read in several ways, it returns each reading.
package sentence

import (
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/lazyre"
)

// Verb is what a clause asks for.
type Verb int

// The verbs, each with the fields of Intent that it uses.
const (
	Unknown Verb = iota
	Do           // Action, and as that needs them Object, Value and Duration
	Visit        // Value is an address, or empty for the test's own
	Choose       // Value, among the options of Object if there is one
	Submit       // the form that is on the page
	LogIn        // Value is the user, and Second the password
	Answer       // the browser's dialog that the previous action brings up; Negated dismisses it, Value is typed

	Is       // Object is as Check says
	Shows    // Object shows Value, by Op; Negated
	Counts   // the things of Object number Value, by Op; Second is the claim as a text that the page may show
	PageHas  // Check is the title or the URL; Op, Value
	OnPage   // Value names the page, or is empty for the test's first
	NoErrors // the page shows none
)

// Intent is one clause, understood.
type Intent struct {
	Text string // as it was written
	Verb Verb
	// IsClaim means that it must end in a check. It is also known for some clauses that are not understood.
	IsClaim bool

	Action        flow.ActionKind
	Check         flow.CheckKind
	Object        Phrase
	Value, Second string
	Op            flow.Op
	Negated       bool
	Clicks        int
	Button        string
	Duration      time.Duration
}

// Instructions reads a line of a prompt. A sentence that is not understood whole is one Unknown intent.
func Instructions(line string) []Intent { return parse(line, false) }

// Claims reads a line of acceptance, in which nothing is an action.
func Claims(line string) []Intent { return parse(line, true) }

// A parser reads a line in which each quotation has become one character, so that no rule looks inside it.
type parser struct {
	quotations []string // with their marks
	claimsOnly bool
	known      map[string][]Intent
}

const (
	firstToken = 0xF0000
	token      = `[\x{F0000}-\x{FFFFD}]`
	// longestSentence is in bytes. Every way of cutting a sentence into clauses may be tried.
	longestSentence = 2000
)

var (
	quotation    = lazyre.New("\"[^\"]*\"|“[^”]*”|‘[^’]*’|`[^`]*`|\\B'.*?'\\B|" + token)
	anyToken     = lazyre.New(token)
	oneToken     = lazyre.New(`^` + token + `$`)
	sentenceEnd  = lazyre.New(`[.;](?: |$)`)
	abbreviation = lazyre.New(`\b(?:Mr|Mrs|Ms|Dr|St|No|\p{Lu})$`)
	connector    = pattern(`,? (?:and then|then|and|but) |, `)
	courtesy     = pattern(`^(?:(?:please|now|first|next|then|finally|and|also|afterwards|after that|given|when),? )*(?:I |we |the user )?`)
	statement    = pattern(`^(?:(?:the|there|an?|no|each|every|all|only|it|you|\d+) |` + token + `)`)
	placeFirst   = pattern(`^((?:in|inside|within|on|for) [^,]+), (.+)$`)
)

func pattern(text string) *lazyre.Regexp { return lazyre.New(`(?i)` + text) }

func parse(line string, claimsOnly bool) (intents []Intent) {
	p := &parser{claimsOnly: claimsOnly, known: map[string][]Intent{}}
	for _, s := range sentences(p.mask(line)) {
		var understood []Intent
		if len(s) <= longestSentence {
			understood = p.clauses(s)
		}
		if understood == nil {
			understood = []Intent{{Text: p.restore(s), IsClaim: claimsOnly || checkVerb.MatchString(s) || statement.MatchString(s)}}
		}
		intents = append(intents, understood...)
	}
	if intents == nil {
		return []Intent{{Text: line, IsClaim: claimsOnly}}
	}
	return intents
}

func (p *parser) mask(line string) string {
	return strings.Join(strings.Fields(quotation.ReplaceAllStringFunc(line, func(found string) string {
		p.quotations = append(p.quotations, found)
		return string(rune(firstToken + len(p.quotations) - 1))
	})), " ")
}

func (p *parser) restore(s string) string {
	return anyToken.ReplaceAllStringFunc(s, func(t string) string { return p.quotations[[]rune(t)[0]-firstToken] })
}

func unquote(quoted string) string {
	if runes := []rune(quoted); len(runes) > 1 {
		return string(runes[1 : len(runes)-1])
	}
	return quoted
}

// literal returns some words as the user meant them, and whether they were in quotes.
func (p *parser) literal(s string) (text string, isQuoted bool) {
	if oneToken.MatchString(s) {
		return unquote(p.restore(s)), true
	}
	return p.restore(s), false
}

var introduced = pattern(`^(?:the |an? )?(?:[a-z]+ ){0,2}?(?:text|value|words?|message|option|number|string|name|title|e-?mail|address|password|username):? (` + token + `|\$\{\w+\})$`)

// value is literal without an introduction such as "the text".
func (p *parser) value(s string) string {
	text, _ := p.literal(introduced.ReplaceAllString(s, "$1"))
	return text
}

func sentences(s string) (all []string) {
	start := 0
	for _, end := range sentenceEnd.FindAllStringIndex(s, -1) {
		if text := s[start:end[0]]; end[1] == len(s) || !abbreviation.MatchString(text) {
			all, start = append(all, strings.TrimSpace(text)), end[1]
		}
	}
	return slices.DeleteFunc(append(all, s[start:]), func(text string) bool { return text == "" })
}

// clauses cuts a sentence at "and" or "then" only where both sides can be understood: Save and close is one button.
func (p *parser) clauses(s string) []Intent {
	if known, found := p.known[s]; found {
		return known
	}
	p.known[s] = nil
	p.known[s] = p.cut(s[len(courtesy.FindString(s)):])
	return p.known[s]
}

func (p *parser) cut(s string) []Intent {
	if m := placeFirst.FindStringSubmatch(s); m != nil {
		return p.placed(m[1], m[2])
	}
	for _, at := range connector.FindAllStringIndex(s, -1) {
		left, right := s[:at[0]], s[at[1]:]
		first := p.clause(left)
		if first == nil {
			continue
		}
		for _, reading := range continuations(left, right) {
			if rest := p.clauses(reading); rest != nil {
				return slices.Concat(first, rest)
			}
		}
	}
	return p.clause(s)
}

// placed reads "In the row Milk, click Edit". The place belongs to the first clause.
func (p *parser) placed(place, rest string) []Intent {
	intents := slices.Clone(p.clauses(rest))
	if intents == nil {
		return nil
	}
	first := &intents[0]
	first.Text = p.restore(place) + ", " + first.Text
	_, where, _ := strings.Cut(place, " ")
	switch {
	case wholePage.MatchString(where) || namedPage.MatchString(where):
	case first.Object == nil && (first.Action == flow.Fill || first.Verb == Choose):
		first.Object = p.phrase(where)
	case first.Object == nil:
		return nil
	default:
		first.Object = first.Object.in(p.phrase(where))
	}
	return intents
}

var (
	entryVerb = pattern(`^(?:type|enter|fill in|fill|set|input|select|choose) `)
	pairing   = pattern(` (?:into|in|with|to|from|as) | (?:` + token + `|\$\{\w+\})(?:,|$)`)
	listVerb  = pattern(`^((?:click(?: on)?|check|tick|uncheck|untick|.*\b(?:see|shows?|contains?|displays?|lists?)) )` + token + `$`)
	startsBy  = lazyre.New(`^` + token + `(?:$|,| and )`)
)

// continuations are the readings of what follows a connector, which may have left out its verb.
func continuations(left, right string) []string {
	readings := []string{right}
	if verb := entryVerb.FindString(left); verb != "" && pairing.MatchString(left[len(verb):]) && pairing.MatchString(right) && !leadingVerb.MatchString(right) {
		readings = append(readings, verb+right)
	}
	if m := listVerb.FindStringSubmatch(left); m != nil && startsBy.MatchString(right) {
		readings = append(readings, m[1]+right)
	}
	return readings
}

// A rule understands one form of clause. It returns nil to leave the clause to the later rules.
type rule struct {
	form *lazyre.Regexp
	read func(p *parser, m []string) []Intent
}

func on(form string, read func(p *parser, m []string) []Intent) rule {
	return rule{pattern(`^(?:` + form + `)$`), read}
}

func one(intent Intent) []Intent { return []Intent{intent} }

func (p *parser) apply(rules []rule, s string) []Intent {
	for _, r := range rules {
		if m := r.form.FindStringSubmatch(s); m != nil {
			if intents := r.read(p, m); intents != nil {
				return intents
			}
		}
	}
	return nil
}

var condition = pattern(`^(?:if|unless|while|for each|for every|repeat|do not|don't|never|try) `)

func (p *parser) clause(s string) (intents []Intent) {
	switch {
	case condition.MatchString(s):
	case checkVerb.MatchString(s):
		intents = p.claim(s)
		if intents == nil && !p.claimsOnly && !subordinate.MatchString(s) {
			intents = p.apply(instructions, s) // Check the box
		}
	case p.claimsOnly:
		intents = p.claim(s)
	default:
		if intents = p.apply(instructions, s); intents == nil {
			intents = p.claim(s)
		}
	}
	for i := range intents {
		intents[i].Text, intents[i].IsClaim = p.restore(s), intents[i].Verb >= Is
	}
	return intents
}

// Particulars are the quotations and numbers of a sentence, which any check of it must hold.
func Particulars(text string) (particulars []string) {
	p := &parser{}
	for _, word := range strings.Fields(p.mask(text)) {
		if n := number(strings.Trim(word, ".,;:")); n != "" && !strings.EqualFold(word, "no") && !strings.EqualFold(word, "one") {
			particulars = append(particulars, n)
		}
	}
	for _, quoted := range p.quotations {
		particulars = append(particulars, unquote(quoted))
	}
	return particulars
}
