package derive

import (
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/redact"
	"github.com/testwright/testwright/internal/timeline"
)

// loginReach is how many actions may stand between a password and its submission, or its user's name.
const loginReach = 8

// A login is the actions with which the user signed in to a site, without the attempts that failed.
type login struct {
	moments []*moment
	site    string  // the origin that it led to
	logout  *moment // the action that ended the session, if one did
}

func (l *login) first() *moment { return l.moments[0] }
func (l *login) last() *moment  { return l.moments[len(l.moments)-1] }

// holdsAt reports whether the session had begun before an action, and had not ended.
func (l *login) holdsAt(m *moment) bool {
	return l.last().Time.Before(m.Time) && (l.logout == nil || !l.logout.Time.Before(m.Time))
}

var (
	passwordName = lazyre.New(`(?i)pass|pwd`)
	logoutName   = lazyre.New(`(?i)(^|[^a-z])(log|sign)[ _-]?(out|off)($|[^a-z])`)
	loginName    = lazyre.New(`(?i)(log|sign)[_-]?(in|on)|session|auth($|[^o])|token`)
	signUpName   = lazyre.New(`(?i)sign[_-]?up|regist(er|ration)`)
	sessionPath  = lazyre.New(`(?i)/(sessions?|auth|login)(/current)?/?$`)
)

// findLogins goes through the recording once, since what a password means depends on who is signed in.
func (d *deriver) findLogins() []*login {
	var logins []*login
	for m := d.moments[0]; m != nil; m = m.next {
		var current, previous *login
		for _, l := range logins {
			if previous = l; l.site == m.site() && l.holdsAt(m) {
				current = l
			}
		}
		if m.signsOut() {
			for _, l := range logins {
				if l.site == m.site() && l.logout == nil {
					l.logout = m
				}
			}
		}
		typed := m.throughSubmission()
		if typed == nil {
			continue
		}
		submit := typed[len(typed)-1]
		switch {
		case !d.signsIn(typed, current != nil):
		case previous != nil && previous.last() == m.previous && !m.isPassword(): // a second factor
			previous.moments, previous.site = append(previous.moments, typed...), submit.destination()
		default:
			logins = append(logins, &login{moments: typed, site: submit.destination()})
		}
		m = submit
	}
	var previous *login
	for _, l := range logins {
		l.moments, previous = append(l.first().wayToPassword(l.site, previous), l.moments...), l
	}
	return logins
}

func (m *moment) site() string { return parseAddress(m.pageURL()).origin }

// destination is the site on which the action left the user. A popup that closes leaves them with its opener.
func (m *moment) destination() string {
	if m.closed[m.Tab] && m.next != nil {
		return m.next.site()
	}
	return parseAddress(m.finalURL()).origin
}

func (m *moment) isSecret() bool {
	return m.Action.Kind == timeline.Input && redact.Contains(m.Action.Value)
}

func (m *moment) isPassword() bool {
	t := m.Action.Target
	return m.isSecret() && (t != nil && t.Fingerprint != nil && t.Fingerprint.Type == "password" || passwordName.MatchString(m.Action.Value))
}

// isEntry is true of what fills a form in, and does not send it.
func (m *moment) isEntry() bool {
	return slices.Contains([]timeline.ActionKind{timeline.Input, timeline.Select, timeline.Check, timeline.Uncheck, timeline.Upload}, m.Action.Kind)
}

func (m *moment) signsOut() bool {
	isLogout := func(r *request) bool {
		return r.Status < 400 && (logoutName.MatchString(r.path+" "+r.operation) || r.Method == "DELETE" && sessionPath.MatchString(r.path))
	}
	// A control that only asks "are you sure?" has the same name as the one that does it.
	isNamed := m.Action.Kind == timeline.Click && logoutName.MatchString(labelOf(m.Action.Target))
	return slices.ContainsFunc(m.requests, isLogout) || isNamed && (m.wrote() || !m.changedInPlace())
}

// throughSubmission returns the actions from the typing of a secret to the one that sent it, or nil.
func (m *moment) throughSubmission() []*moment {
	if !m.isSecret() {
		return nil
	}
	var typed []*moment
	for at := m; at != nil && len(typed) < loginReach && at.Tab == m.Tab && at.Action.Kind != timeline.Navigate; at = at.next {
		// A code of fixed length may be sent by its last digit, but a write that typing causes may also be a mere check.
		if typed = append(typed, at); at.wrote() && !at.isEntry() || !at.changedInPlace() {
			return typed
		}
	}
	return nil
}

// signsIn tells a login from a failed one, and from the other forms that take a secret: a new password, a
// new user, a card.
func (d *deriver) signsIn(typed []*moment, isSignedIn bool) bool {
	submit := typed[len(typed)-1]
	isRefusal := func(r *request) bool { return r.write && (r.Status >= 400 || r.hasGraphQLErrors()) }
	passwords, places := map[string]bool{}, parseAddress(submit.URL).path
	for _, m := range typed {
		if m.isPassword() {
			passwords[targetKey(m.Action.Target)] = true
		}
	}
	for _, r := range submit.requests {
		if r.write {
			places += " " + r.path + " " + r.operation
		}
	}
	if slices.ContainsFunc(submit.requests, isRefusal) || submit.signsOut() || len(passwords) > 1 || signUpName.MatchString(places) {
		return false
	}
	// A form that is shown again may bring a new token against forgery.
	isAskedAgain := submit.next != nil && submit.next.URL == submit.URL && slices.ContainsFunc(submit.next.run(2), (*moment).isPassword)
	gotCredentials := d.gaveCredentials(submit) && !isAskedAgain
	if before := typed[0].previous; isSignedIn {
		isSecondFactor := before.previous != nil && before.previous.isPassword() && !typed[0].isPassword()
		return gotCredentials && (isSecondFactor || typed[0].isPassword() && loginName.MatchString(places))
	}
	from, to := parseAddress(submit.URL), parseAddress(submit.finalURL())
	movedOn := from.origin != to.origin || from.path != to.path || from.fragment != to.fragment || submit.closed[submit.Tab]
	return typed[0].isPassword() && (gotCredentials || movedOn) || gotCredentials && typed[0].isFirstDeed()
}

// isFirstDeed is for a site whose only key is a token: nothing can be changed there before it is given.
func (m *moment) isFirstDeed() bool {
	for at := m.previous; at != nil; at = at.previous {
		if at.wrote() && at.site() == m.site() {
			return false
		}
	}
	return true
}

// run returns up to n actions, from this one on.
func (m *moment) run(n int) []*moment {
	var moments []*moment
	for ; m != nil && len(moments) < n; m = m.next {
		moments = append(moments, m)
	}
	return moments
}

// gaveCredentials reports whether an answer to the action had a secret, outside a page, that was not seen before.
func (d *deriver) gaveCredentials(m *moment) bool {
	for name, sources := range d.values.secrets {
		first := sources[0]
		if first.moment() == m && first.capture.From != flow.FromBody && !d.values.supplied[name] && !strings.Contains(name, "SRF") {
			return true
		}
	}
	return false
}

// wayToPassword returns what must be done before this password can be typed: the user's name, on this page
// or the one before; the click that showed the form; and the way from the application to a login on another site.
func (m *moment) wayToPassword(site string, earlier *login) []*moment {
	var way []*moment
	head, hasName, opened := m, false, 0
	for at, left := m.previous, 2*loginReach; at != nil && left > 0; at, left = at.previous, left-1 {
		if earlier != nil && at == earlier.last() || at.signsOut() {
			break
		}
		isElsewhere := head.site() != site || at.Tab != head.Tab && at.concerns(head.Tab)
		isTyping := at.isEntry() && at.Tab == head.Tab && at.URL == head.URL
		switch {
		case at.isSecret() || at.previous != nil && at.previous.isSecret() && !at.isEntry():
			continue // an attempt that failed
		case isTyping && slices.ContainsFunc(way, func(later *moment) bool { return targetKey(later.Action.Target) == targetKey(at.Action.Target) }):
			continue
		case isTyping:
			hasName = hasName || at.Action.Kind == timeline.Input
		case isElsewhere:
		case at.Action.Kind == timeline.Navigate || at.Tab != head.Tab:
			left = 0
			continue
		case !hasName && at.previous != nil && at.previous.Action.Kind == timeline.Input && !at.previous.isSecret(): // "Next"
		case at.changedInPlace() && !at.wrote() && opened < 2:
			opened++
		default:
			left = 0
			continue
		}
		if way, head = append(way, at), at; at.Action.Kind == timeline.Navigate {
			break
		}
	}
	slices.Reverse(way)
	return way
}
