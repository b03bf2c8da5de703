package scenario

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/lazyre"
)

const (
	passwordField = `input[type="password"]`
	userField     = `input[type="text"], input[type="email"], input[type="tel"], input:not([type])`
	loginButton   = `^\s*([Ll]og ?[Ii]n|[Ss]ign ?[Ii]n|LOG ?IN|SIGN ?IN|登\s*录)\s*$`
	logoutControl = `[Ll]og ?[Oo]ut|[Ss]ign ?[Oo]ut|LOG ?OUT|SIGN ?OUT|退\s*出|注\s*销|登\s*出`
)

var (
	userKeys  = []string{"username", "user_name", "userName", "email", "phone", "login", "account", "user"}
	loginPath = lazyre.New(`(?i)log-?in|sign[-_]?in|auth|session`)
)

// login fills in and sends the ordinary form: a name, a password and a button.
func (b *builder) login(p *fields, step *flow.Step) *compound {
	user, password := b.credentials(p)
	page := p.take("path", "url")
	address := b.address(p, cmp.Or(page, literal(p.at, "/login")))
	inForm := new(css("form:has(" + passwordField + ")"))
	field := func(key string, usual ...element.Locator) *flow.Target {
		if n := p.take(key); n != nil {
			return b.targetIn(n)
		}
		return anyOf(usual...)
	}
	userInForm, submitInForm := css(userField), css(`[type="submit"], button:not([type])`)
	userInForm.Within, submitInForm.Within = inForm, inForm
	secret := field("password_selector", css(passwordField))
	button := element.Locator{By: element.Role, Value: "button", Name: loginButton, Pattern: true}
	steps := []flow.Step{
		{Title: "Enter the name", Action: flow.Action{Kind: flow.Fill, Target: field("username_selector", userInForm, css(userField)), Value: user}},
		{Title: "Enter the password", Action: flow.Action{Kind: flow.Fill, Target: secret, Value: password}},
		{Title: "Send the form", Action: flow.Action{Kind: flow.Click, Target: field("submit_selector", button, submitInForm)}},
	}
	if page != nil || !b.isAtLoginPage(address.Origin) {
		steps = slices.Insert(steps, 0, flow.Step{Action: flow.Action{Kind: flow.Navigate, URL: address}})
	}
	return &compound{"Log in", func() {
		for _, part := range steps {
			part.Pos = step.Pos
			b.add(part)
		}
		b.signingIn = &flow.Step{
			Title: "Wait for the login form to go", Pos: step.Pos, Group: b.group, Tab: b.tabs.current, Timeout: step.Timeout,
			Action: flow.Action{Kind: flow.WaitFor, Target: secret, State: "hidden"},
		}
	}}
}

func (b *builder) isAtLoginPage(origin int) bool {
	for _, step := range slices.Backward(b.flow.Steps) {
		if kind := step.Action.Kind; kind != flow.None && kind != flow.Sleep && kind != flow.WaitFor && kind != flow.WaitForLoad {
			return kind == flow.Navigate && step.Action.URL.Origin == origin && loginPath.MatchString(step.Action.URL.Path.String())
		}
	}
	return false
}

// finishSigningIn waits for a login before a step that would not wait for it by itself. It does not
// wait before a check, which may be that the login was refused.
func (b *builder) finishSigningIn(next *flow.Step) {
	wait := b.signingIn
	if wait == nil || next.Action.Kind == flow.Sleep || next.Action.Kind == flow.WaitForLoad {
		return
	}
	b.signingIn = nil
	if next.Tab != wait.Tab || next.Action.Target == nil && next.Action.Kind != flow.None {
		b.flow.Steps = append(b.flow.Steps, *wait)
	}
}

// credentials come from the step, else from its test data, else from variables named for the role.
func (b *builder) credentials(p *fields) (user, password flow.Text) {
	userNode, passwordNode := p.take(userKeys...), p.take("password")
	prefix := environmentName(cmp.Or(b.word(p.take("role", "as")), b.role, "login"))
	record := b.resolve(p.main())
	if record == nil && userNode == nil && b.record != nil {
		record = b.accountIn(b.recordField())
	}
	if record != nil {
		record = cmp.Or(b.accountIn(record), record)
		if userNode = cmp.Or(userNode, b.userIn(record)); userNode == nil {
			b.warn(p.at, "the test data has no username, email or phone, so %s_USERNAME is used", prefix)
		}
		passwordNode = cmp.Or(passwordNode, descend(record, []string{"password"}))
	}
	return b.text(cmp.Or(userNode, literal(p.at, flow.Ref(flow.Env, prefix+"_USERNAME")))),
		b.text(cmp.Or(passwordNode, literal(p.at, flow.Ref(flow.Env, prefix+"_PASSWORD"))))
}

// accountIn finds the part of a record that has a password: itself, its only such field, or the one that
// is named for the role. It returns nil if there is none.
func (b *builder) accountIn(record *tree.Node) *tree.Node {
	if record == nil || record.Get("password") != nil {
		return record
	}
	accounts := slices.DeleteFunc(slices.Clone(record.Pairs), func(pair tree.Pair) bool { return pair.Value.Get("password") == nil })
	for _, account := range accounts {
		if len(accounts) == 1 || b.role != "" && strings.Contains(snake(account.Key.Text), snake(b.role)) {
			return account.Value
		}
	}
	return nil
}

func (b *builder) userIn(record *tree.Node) *tree.Node {
	if ref, ok := soleReference(flow.Text(record.Text)); ok && ref.Kind == flow.Data {
		return descend(record, []string{b.userKeyInModule(strings.Split(ref.Text, "."))})
	}
	if record.IsScalar() {
		return record
	}
	for _, key := range userKeys {
		if n := record.Get(key); n != nil {
			return n
		}
	}
	return nil
}

// userKeyInModule looks in a module's source, which is not run here, for the key that a record has.
func (b *builder) userKeyInModule(path []string) string {
	if set := b.datasets[path[0]]; set != nil && isModule(set.file) {
		source := b.reader.text(set.file)
		definition := regexp.MustCompile(`\b` + regexp.QuoteMeta(path[len(path)-1]) + `['"]?\s*(?::[^{}=,]*)?[:=]\s*(\{[^}]*)`)
		if match := definition.FindStringSubmatch(source); match != nil {
			source = match[1]
		}
		for _, key := range userKeys {
			if regexp.MustCompile(`\b` + key + `['"]?\s*:`).MatchString(source) {
				return key
			}
		}
	}
	return userKeys[0]
}

func (b *builder) logout(p *fields, step *flow.Step) {
	step.Action = flow.Action{Kind: flow.Click, Target: b.optionalTarget(p)}
	if step.Action.Target == nil {
		var controls []element.Locator
		for _, role := range []string{"button", "link", "menuitem"} {
			controls = append(controls, element.Locator{By: element.Role, Value: role, Name: logoutControl, Pattern: true})
		}
		step.Title, step.Action.Target = cmp.Or(step.Title, "Log out"), anyOf(controls...)
	}
}

func (b *builder) fillForm(p *fields, step *flow.Step) *compound {
	prefix, form := b.word(p.take("prefix")), p.take("form", "selector", "within")
	var values []tree.Pair
	switch n := b.resolve(p.main("fields", "values", "data")); {
	case n == nil:
		if values = p.arguments(""); len(values) == 0 {
			p.missing("`fields`", []string{"fields"})
		}
	case n.IsScalar() && !flow.Text(n.Text).IsLiteral():
		step.Action = flow.Action{Kind: flow.Unmapped, Missing: b.impossible(p, "the names of the fields in %s are not known until the test runs; list them under `fields`", flow.Text(n.Text))}
		return nil
	default:
		if values = b.entries(n, "`fields`"); len(values) == 0 {
			b.fail(n, "there are no fields")
		}
	}
	return &compound{"Fill in the form", func() {
		for _, pair := range values {
			target := formField(prefix, pair.Key.Text)
			for i := range target.Locators {
				if form != nil {
					target.Locators[i].Within = new(b.locatorIn(form))
				}
			}
			action := flow.Action{Kind: flow.SetForm, Target: target, Value: b.text(pair.Value)}
			b.add(flow.Step{Title: "Set " + pair.Key.Text, Pos: pair.Key.Pos(), Action: action})
		}
	}}
}

// formField finds a field by its name, its id as form libraries derive it, or its label. A name that can
// only be a selector is taken for one.
func formField(prefix, name string) *flow.Target {
	if strings.HasPrefix(name, "#") || strings.HasPrefix(name, ".") || strings.HasPrefix(name, "[") || strings.Contains(name, "=") {
		return element.By(element.CSS, name)
	}
	full := name
	if prefix != "" {
		full = prefix + "." + name
	}
	path := splitPath(full)
	if len(path) == 0 {
		return element.By(element.Label, name)
	}
	spellings := []string{attribute("name", full), attribute("id", strings.Join(path, "_"))}
	if prefix != "" {
		spellings = append(spellings, attribute("name", strings.Join(path, ".")), attribute("name", path[0]+"["+strings.Join(path[1:], "][")+"]"))
		return element.By(element.CSS, strings.Join(spellings, ", "))
	}
	// An id alone could be that of a heading or of the form.
	byName := fmt.Sprintf("input%[1]s, select%[1]s, textarea%[1]s, input%[2]s, select%[2]s, textarea%[2]s", spellings[0], spellings[1])
	return &flow.Target{Fallback: true, Locators: []element.Locator{
		css(byName), {By: element.TestID, Value: name}, {By: element.Label, Value: name, Exact: true}, {By: element.Label, Value: name},
	}}
}

var cssString = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\a `)

func attribute(name, value string) string { return "[" + name + `="` + cssString.Replace(value) + `"]` }
