package sentence

import (
	"cmp"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/flow"
)

const (
	goTo     = `(?:open|go to|go back to|return to|navigate to|visit|browse to|load|switch to)`
	typeIn   = `(?:type|enter|input|write|put|fill|key|paste)(?: in)?`
	theHome  = `(?:the )?(?:home ?page|(?:first|start|main|landing|front) page|page|site|website|url|(?:[\w-]+ ){0,2}(?:app|application))`
	aDialog  = `(?:the |a )?(?:browser )?(?:confirm(?:ation)? |alert |prompt )?(?:dialog|confirmation|alert|prompt|confirm|popup)(?: box)?`
	aKey     = `enter|return|tab|escape|esc|space|spacebar|backspace|delete|home|end|page ?up|page ?down|(?:arrow ?)?(?:up|down|left|right)(?: arrow)?|f\d\d?`
	modifier = `(?:ctrl|control|shift|alt|cmd|meta)`
)

var (
	leadingVerb = pattern(`^(?:` + goTo + `|` + typeIn + `|click|tap|press|hit|select|choose|set|check|tick|log|sign|add|remove|delete|create|make|submit|wait) `)
	address     = pattern(`^(?:https?://\S+|/\S*|\$\{\w+\}\S*|(?:localhost|[\w.-]+:\d+)(?:/\S*)?)$`)
	keyName     = pattern(`^(?:` + aKey + `|(?:` + modifier + ` ?\+ ?)+\w+)$`)
	// freeForm marks words that describe a wish, and name nothing on a page.
	freeForm = pattern(`\b(?:random|any|different|another|some|all the|every|each)\b`)
)

// The first rule that understands a clause has it.
var instructions = []rule{
	on(`(?:go|navigate) back`, plain(flow.Back)),
	on(`(?:go|navigate) forward`, plain(flow.Forward)),
	on(`(?:reload|refresh)(?: the (?:page|browser))?`, plain(flow.Reload)),
	on(`take a screenshot`, plain(flow.Screenshot)),
	on(`wait (?:for|until) the page (?:to load|loads|has loaded|is loaded)`, plain(flow.WaitForLoad)),
	on(`(?:wait|pause|sleep)(?: for)? (\d+(?:\.\d+)?|[a-z]+ ) ?(ms|milliseconds?|s|secs?|seconds?)`, (*parser).pause),
	on(`wait (?:for|until) (.+)`, (*parser).wait),
	on(goTo+` (?:the )?(?:(?:[\w-]+ )*?(?:page|url|address|app|application|site) (?:at )?)?(\S+)(?: page)?`, (*parser).visit),
	on(goTo+` `+theHome, func(*parser, []string) []Intent { return one(Intent{Verb: Visit}) }),
	on(goTo+` (.+)`, upon(flow.Click)),

	on(`(?:log ?in|sign ?in|log on)(?: to .+?)? (?:as|with|using) (?:the )?(?:(?:user ?name|user|e-?mail|login)[ =:]+)?(.+?),? (?:(?:with|and|using) )?(?:the )?password[ =:]+(\S+)`, (*parser).logIn),
	on(`(?:log ?in|sign ?in) (?:as|with|using) (\S+) (?:and|/) (`+token+`|\$\{\w+\})`, (*parser).logIn),
	on(`(?:log|sign) ?(?:out|off)`, func(*parser, []string) []Intent {
		return one(Intent{Verb: Do, Action: flow.Click, Object: Phrase{{Name: "Sign out"}, {Name: "Log out"}}})
	}),
	on(`submit(?: the(?: [\w-]+)? form| it)?`, func(*parser, []string) []Intent { return one(Intent{Verb: Submit}) }),
	on(`(?:(accept|confirm|ok)|dismiss|cancel|decline|reject) `+aDialog+`(?: with (.+))?`, func(p *parser, m []string) []Intent {
		return one(Intent{Verb: Answer, Negated: m[1] == "", Value: p.value(m[2])})
	}),
	on(`answer `+aDialog+` with (.+)`, func(p *parser, m []string) []Intent { return one(Intent{Verb: Answer, Value: p.value(m[1])}) }),

	on(`(?:press|hit) (?:the )?(.+?)( key)?(?: (?:in|on) (.+))?`, (*parser).press),
	on(`(?:(double)|(right))[- ]?click(?: on)? (.+)`, func(p *parser, m []string) []Intent {
		intent := Intent{Verb: Do, Action: flow.Click, Object: p.phrase(m[3]), Button: strings.ToLower(m[2])}
		if m[1] != "" {
			intent.Clicks = 2
		}
		return one(intent)
	}),
	on(`(?:click|tap|press|hit|push|follow|toggle)(?: on)? (.+)`, upon(flow.Click)),
	on(`(?:hover(?: over| on)?|mouse over|move the mouse (?:over|to)) (.+)`, upon(flow.Hover)),
	on(`(?:clear|empty) (.+)`, upon(flow.Clear)),
	on(`focus(?: on)? (.+)`, upon(flow.Focus)),
	on(`scroll(?: down| up)? to (.+)`, upon(flow.Scroll)),
	on(`(?:uncheck|untick|deselect|disable|turn off|switch off) (.+)`, upon(flow.Untick)),
	on(`(?:check|tick|enable|turn on|switch on)(?: off)? (.+)`, upon(flow.Tick)),
	on(`mark (.+) as (?:done|completed?)`, upon(flow.Tick)),

	on(`search(?: for (.+?)| (`+token+`))(?: in (the .+))?`, (*parser).search),
	on(`(?:fill(?: in| out)?|populate) (.+?)(?: in)? with (.+)`, enter(2, 1)),
	on(`(?:set|change) (.+?) to (.+)`, enter(2, 1)),
	on(typeIn+` (.+) into (.+)`, enter(1, 2)),
	on(typeIn+` (.*?`+token+`) (?:in|as|for|on|to) (.+)`, enter(1, 2)),
	on(typeIn+` (.+) (?:in|as|for) (.+)`, enter(1, 2)),
	on(typeIn+` ((?:the )?(?:[a-z-]+ ){0,2}[a-z-]+)[ :=]+(`+token+`|\$\{\w+\})`, enter(2, 1)),
	on(`(?:type|enter) (`+token+`|\$\{\w+\})()`, enter(1, 2)),

	on(`(?:select|choose|pick) (.+) (?:from|in|as|for|under) (.+)`, choose(1, 2)),
	on(`(?:select|choose|pick) (?:the )?(`+token+`)(?: option| radio button)?()`, choose(1, 2)),
	on(`(?:select|choose|pick) (.+) (`+token+`)`, choose(2, 1)),
	on(`(?:select|choose|pick) (?:the )?(.+?)(?: option| radio button)?()`, choose(1, 2)),
}

func plain(action flow.ActionKind) func(*parser, []string) []Intent {
	return func(*parser, []string) []Intent { return one(Intent{Verb: Do, Action: action}) }
}

func upon(action flow.ActionKind) func(*parser, []string) []Intent {
	return func(p *parser, m []string) []Intent {
		if object := p.phrase(m[1]); object != nil {
			return one(Intent{Verb: Do, Action: action, Object: object})
		}
		return nil
	}
}

// vague is a value that is described and not given. Typing the description would be a silent mistake.
var vague = pattern(`^(?:an? (?:valid|invalid|wrong|unique|long|new)|valid|invalid|your|some|something|anything)\b`)

// enter takes the value and the field from these groups of the match.
func enter(value, field int) func(*parser, []string) []Intent {
	return func(p *parser, m []string) []Intent {
		intent := Intent{Verb: Do, Action: flow.Fill, Value: p.value(m[value])}
		isDescribed := !anyToken.MatchString(m[value]) && (vague.MatchString(m[value]) || article.MatchString(m[value]) && freeForm.MatchString(m[value]))
		if m[field] != "" {
			intent.Object = p.phrase(m[field])
		}
		if isDescribed || m[field] != "" && intent.Object == nil || anyToken.MatchString(introduced.ReplaceAllString(m[value], "")) && !oneToken.MatchString(m[value]) {
			return nil
		}
		return one(intent)
	}
}

func choose(value, field int) func(*parser, []string) []Intent {
	return func(p *parser, m []string) []Intent {
		intent := Intent{Verb: Choose, Value: p.value(m[value])}
		if m[field] != "" {
			intent.Object = p.phrase(m[field])
		}
		return one(intent)
	}
}

func (p *parser) pause(m []string) []Intent {
	amount, unit := strings.TrimSpace(m[1]), "s"
	if strings.HasPrefix(strings.ToLower(m[2]), "m") {
		unit = "ms"
	}
	duration, err := time.ParseDuration(cmp.Or(number(amount), amount) + unit)
	if err != nil {
		return nil
	}
	return one(Intent{Verb: Do, Action: flow.Sleep, Duration: duration})
}

var infinitive = pattern(` to (appear|disappear|be|show|contain|say|load|close|go away|become)\b`)

// wait is a claim, since every check waits for what it expects.
func (p *parser) wait(m []string) []Intent {
	if intents := p.claim(infinitive.ReplaceAllString(m[1], " should $1")); intents != nil {
		return intents
	}
	return p.claim(m[1] + " is visible")
}

func (p *parser) visit(m []string) []Intent {
	where := p.value(m[1])
	if !address.MatchString(where) {
		return nil
	}
	if !strings.Contains(where, "://") && !strings.ContainsAny(where[:1], "/$") {
		where = "http://" + where
	}
	return one(Intent{Verb: Visit, Value: where})
}

func (p *parser) logIn(m []string) []Intent {
	return one(Intent{Verb: LogIn, Value: p.value(m[1]), Second: p.value(m[2])})
}

func (p *parser) search(m []string) []Intent {
	field := Phrase{{Kind: "search"}, {Name: "search", Kind: "field"}}
	if m[3] != "" {
		field = p.phrase(m[3])
	}
	return []Intent{{Verb: Do, Action: flow.Fill, Object: field, Value: p.value(m[1] + m[2])}, {Verb: Do, Action: flow.Press, Value: "Enter"}}
}

var keys = map[string]string{
	"return": "Enter", "esc": "Escape", "spacebar": "Space", "pageup": "PageUp", "pagedown": "PageDown", "ctrl": "Control", "cmd": "Meta",
	"up": "ArrowUp", "down": "ArrowDown", "left": "ArrowLeft", "right": "ArrowRight",
}

// alsoButtons are keys only where the sentence says so.
var alsoButtons = pattern(`^(?:delete|home|end)$`)

func (p *parser) press(m []string) []Intent {
	name := p.value(m[1])
	if isKey := keyName.MatchString(name) && (m[2] != "" || !alsoButtons.MatchString(name)); !isKey {
		return nil
	}
	parts := strings.Split(strings.NewReplacer(" ", "", "arrow", "").Replace(strings.ToLower(name)), "+")
	for i, part := range parts {
		if len(part) > 1 {
			parts[i] = cmp.Or(keys[part], strings.ToUpper(part[:1])+part[1:])
		}
	}
	intent := Intent{Verb: Do, Action: flow.Press, Value: strings.Join(parts, "+")}
	if m[3] != "" {
		intent.Object = p.phrase(m[3])
	}
	return one(intent)
}
