package redact

import (
	"slices"
	"strings"
)

// A kind is what a key says about its value.
type kind int

const (
	plain     kind = iota
	parameter      // a secret if it looks random and is in a URL or a form: key, code
	doubtful       // a secret if it looks random: session, signature
	digits         // a secret if it is a number: pin, card_number
	token
	password
	authorization
	cookie
	setCookie
)

func (k kind) isCertain() bool { return k == token || k == password }

// A key is the name of a field, a header or a variable, once understood.
type key struct {
	kind kind
	name string // for the placeholder
	// vague marks "pass", which test output is full of.
	vague bool
}

func set(words string) map[string]bool {
	all := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		all[word] = true
	}
	return all
}

// The last word of a key decides, so token_count and password_policy are plain.
var (
	kindOfWord = map[string]kind{
		"password": password, "passwd": password, "pwd": password, "pw": password, "pass": password,
		"passphrase": password, "passcode": password, "passwort": password, "kennwort": password, "senha": password,
		"contrasena": password, "wachtwoord": password, "secret": password,
		"token": token, "jwt": token, "csrf": token, "xsrf": token, "bearer": token, "apikey": token,
		"otp": digits, "totp": digits, "pin": digits, "cvv": digits, "cvc": digits, "ssn": digits, "cardnumber": digits,
		"auth": doubtful, "session": doubtful, "sid": doubtful, "signature": doubtful, "sig": doubtful, "nonce": doubtful,
		"credential": doubtful, "credentials": doubtful, "tokens": doubtful, "secrets": doubtful, "passwords": doubtful,
		"cookies": doubtful, "verifier": doubtful, "samlresponse": doubtful,
		"key": parameter, "code": parameter, "ticket": parameter,
		"authorization": authorization, "cookie": cookie,
	}
	kindOfPair = map[string]kind{
		"api key": token, "secret key": token, "private key": token, "access key": token, "auth key": token,
		"signing key": token, "encryption key": token, "master key": token, "license key": token, "session key": token,
		"subscription key": token, "app key": token, "key base": doubtful, "client assertion": token,
		"session id": doubtful, "saml response": doubtful, "auth code": doubtful, "authorization code": doubtful,
		"recovery code": token, "recovery codes": token, "backup code": token, "backup codes": token,
		"card number": digits, "cc number": digits, "security code": digits, "verification code": digits,
		"otp code": digits, "mfa code": digits, "pin code": digits, "time code": digits, "pass code": password,
		"pass phrase": password, "de passe": password, "set cookie": setCookie,
		// These mark a place in a list, or stop a task.
		"page token": plain, "next token": plain, "continuation token": plain, "cancel token": plain,
		"cancellation token": plain, "unexpected token": plain,
	}
	// gluedEndings are for keys without separators, such as csrfmiddlewaretoken and PGPASSWORD.
	gluedEndings = []struct {
		ending string
		kind   kind
	}{
		{"password", password}, {"passwd", password}, {"secret", password}, {"token", token}, {"apikey", token},
		{"secretkey", token}, {"accesskey", token}, {"privatekey", token}, {"sessionid", doubtful},
		{"sessid", doubtful}, {"nonce", doubtful},
	}
	// afterwords may follow the word that decides.
	afterwords = set("confirm confirmation again repeat retype verify hash digest value raw plain plaintext encrypted new old current input field")
	// fillers add nothing to a name.
	fillers = set("x http id enter your the a an my please type current confirm repeat retype re input field form data txt login and or")
)

const maxKey = 80

func (r *Redactor) classify(text string) key {
	if len(text) > maxKey {
		text = text[len(text)-maxKey:]
	}
	k, ok := r.keys[text]
	if !ok {
		const maxRemembered = 10_000
		if len(r.keys) >= maxRemembered {
			clear(r.keys)
		}
		k = keyOf(words(text))
		r.keys[strings.Clone(text)] = k
	}
	return k
}

func keyOf(words []string) key {
	for len(words) > 1 && afterwords[words[len(words)-1]] {
		words = words[:len(words)-1]
	}
	if len(words) == 0 {
		return key{}
	}
	last := words[len(words)-1]
	found, ok := kindOfPair[strings.Join(words[max(0, len(words)-2):], " ")]
	if !ok {
		found, ok = kindOfWord[last]
	}
	for _, glued := range gluedEndings {
		if !ok && strings.HasSuffix(last, glued.ending) {
			found, ok = glued.kind, true
		}
	}
	if found == plain {
		return key{}
	}
	return key{kind: found, name: nameOf(found, words), vague: last == "pass"}
}

// words splits at punctuation, digits and changes of case, and gives the words in lower case.
func words(text string) []string {
	var all []string
	start := -1
	for i := 0; i <= len(text); i++ {
		letter := i < len(text) && isLetter(text[i])
		if start >= 0 && (!letter || startsWord(text, i)) {
			all, start = append(all, strings.ToLower(text[start:i])), -1
		}
		if letter && start < 0 {
			start = i
		}
	}
	return all
}

// startsWord finds the T in apiToken and in APIToken.
func startsWord(text string, i int) bool {
	return isUpper(text[i]) && (isLower(text[i-1]) || i+1 < len(text) && isLower(text[i+1]))
}

// mentioned finds a secret's key in a label, a locator or a line of code.
func mentioned(text string) key {
	const enough = 300
	all := words(text[:min(len(text), enough)])
	for i := range all {
		if k := keyOf(all[max(0, i-1) : i+1]); k.kind.isCertain() && !k.vague || k.kind == digits {
			return k
		}
	}
	return key{}
}

func nameOf(k kind, words []string) string {
	last := words[len(words)-1]
	switch {
	case slices.ContainsFunc(words, func(w string) bool { return strings.Contains(w, "csrf") || strings.Contains(w, "xsrf") }):
		return "CSRF_TOKEN"
	case k == authorization || last == "bearer":
		return "TOKEN"
	case k == password && !strings.HasSuffix(last, "secret"):
		// Labels are wordy, and only these tell passwords apart.
		if len(words) > 1 && slices.Contains([]string{"new", "old", "admin", "db", "database", "smtp"}, words[len(words)-2]) {
			return strings.ToUpper(words[len(words)-2]) + "_PASSWORD"
		}
		return "PASSWORD"
	}
	kept := slices.DeleteFunc(slices.Clone(words[:len(words)-1]), func(w string) bool { return fillers[w] })
	return variableName(strings.Join(append(kept[max(0, len(kept)-2):], last), "_"))
}

const maxName = 64

// Systems and CI services set variables of these names, and a test must not send theirs to an application.
var (
	ambientNames = set(`PATH HOME USER USERNAME LOGNAME PWD OLDPWD SHELL LANG TERM TMPDIR TEMP TMP HOSTNAME EDITOR DISPLAY
		CI TZ UID PORT BASE_URL`)
	ambientPrefixes = set("AWS AZURE GITHUB GH GITLAB CI NPM NODE SSH XDG GOOGLE ACTIONS TESTWRIGHT")
)

func isAmbient(name string) bool {
	prefix, _, _ := strings.Cut(name, "_")
	return ambientNames[name] || ambientPrefixes[prefix]
}

// variableName makes a safe name for an environment variable.
func variableName(text string) string {
	const room = maxName - len("APP__BASE64_1000000")
	parts := strings.FieldsFunc(text, func(r rune) bool { return r > 'z' || !isAlnum(byte(r)) })
	name := strings.ToUpper(strings.Join(parts, "_"))
	name = strings.TrimLeft(name[max(0, len(name)-room):], "_")
	switch {
	case name == "":
		return "SECRET"
	case isDigit(name[0]) || isAmbient(name):
		return "APP_" + name
	}
	return name
}
