package redact

import (
	"strings"
	"unicode/utf8"
)

// minSpread is the length of the shortest secret that is replaced outside its own place.
const minSpread = 6

var (
	// nonValues stand where a secret would, and say that there is none or what it should be.
	nonValues = set(`null nil none undefined true false nan string str object any required optional missing invalid
		expired empty unset redacted [redacted] <redacted> [filtered] [hidden] [object`)
	// commonPasswords are long enough to pass for rare, and are also ordinary words in an application.
	commonPasswords = set("password1 password2 administrator administrador authentication 12345678 123456789 1234567890 00000000 11111111")
	// complaints are the words of a message about a password.
	complaints = set(`is are was must required invalid incorrect wrong should cannot can not too your please enter least
		match missing expired password passwords token field blank option flag argument and or to`)
)

// A makeup counts a value's characters.
type makeup struct {
	lower, upper, digit, space, other int
	// turns counts the changes from a lower-case letter to a capital, and between letters and digits.
	turns int
	// consonants is their longest run.
	consonants int
}

func makeupOf(value string) makeup {
	var m makeup
	run := 0
	for i := range len(value) {
		c := value[i]
		switch {
		case isLower(c):
			m.lower++
		case isUpper(c):
			m.upper++
		case isDigit(c):
			m.digit++
		case isSpace(c):
			m.space++
		default:
			m.other++
		}
		if i > 0 && isAlnum(c) && isAlnum(value[i-1]) && (isDigit(c) != isDigit(value[i-1]) || isUpper(c) && isLower(value[i-1])) {
			m.turns++
		}
		if run++; !isLetter(c) || strings.IndexByte("aeiouy", c|0x20) >= 0 {
			run = 0
		}
		m.consonants = max(m.consonants, run)
	}
	return m
}

// isUnusual reports whether a value that is certainly a secret could not also be in a text by chance.
func isUnusual(value string) bool {
	if len(value) < minSpread || commonPasswords[strings.ToLower(value)] || isMask(value) {
		return false
	}
	m := makeupOf(value)
	switch letters := m.lower + m.upper; {
	case len(value) >= 12, letters > 0 && m.digit > 0:
		return true
	case len(value) >= 8:
		return m.other+m.digit+m.turns > 0 || m.consonants >= 5
	}
	return m.other > 0 && m.upper > 0 && m.lower > 0
}

// isTokenLike is isUnusual for a value that only its key accuses. Identifiers such as end_of_file are not.
func isTokenLike(value string) bool {
	m := makeupOf(value)
	return len(value) >= 8 && m.space == 0 && !isPath(value) && !isMask(value) &&
		(m.digit > 0 && m.lower+m.upper > 0 || len(value) >= 16 && (m.turns >= 4 || m.consonants >= 6 || m.digit > 0) || len(value) >= 24)
}

// isRandom reports whether a machine, and not a person, seems to have made the value.
func isRandom(value string) bool {
	m := makeupOf(value)
	return len(value) >= 16 && m.space == 0 && m.turns >= 4 && !isPath(value) && !strings.ContainsAny(value, "@{(")
}

// isPath reports whether a value is an address or a file's path. Base64 may begin with a slash too.
func isPath(value string) bool {
	if strings.HasPrefix(value, "http://") || strings.HasPrefix(value, "https://") {
		return true
	}
	rooted := strings.HasPrefix(value, "/") || strings.HasPrefix(value, "./") || strings.HasPrefix(value, "~/") ||
		len(value) > 3 && value[1:3] == `:\`
	return rooted && (makeupOf(value).turns*5 < len(value) || strings.Contains(value, "."))
}

// isMask finds what an application prints in place of a secret.
func isMask(value string) bool {
	first, _ := utf8.DecodeRuneInString(value)
	return len(value) >= 3 && strings.ContainsRune("*•●.", first) && strings.Trim(value, string(first)) == ""
}

func isNonValue(value string) bool {
	const longest = len("[redacted]")
	return strings.TrimSpace(value) == "" || isMask(value) || len(value) <= longest && nonValues[strings.ToLower(value)]
}

// isWording finds a label or a complaint, as in {"password": "is too short"}.
func isWording(value string) bool {
	if value == "Password" || value == "Token" {
		return true
	}
	if m := makeupOf(value); m.space == 0 || m.turns > 0 {
		return false
	}
	for word := range strings.FieldsSeq(strings.ToLower(value)) {
		if complaints[strings.Trim(word, ".,:!?")] {
			return true
		}
	}
	return false
}

func isNumber(value string) bool {
	m := makeupOf(value)
	return m.digit >= 3 && m.lower+m.upper == 0 && !strings.Contains(value, ".")
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

// judge decides whether the value of a key is a secret.
func (r *Redactor) judge(k key, value string, from origin) (secret, bool) {
	s := secret{value: value, name: k.name, spreads: isTokenLike(value)}
	switch {
	case k.kind == plain || k.kind == parameter || value == "":
		return s, false
	case k.kind == doubtful:
		return s, isRandom(value)
	case k.kind == digits:
		s.spreads = len(value) >= 12
		return s, isNumber(value) || from == sent && isTokenLike(value)
	case from == sent && k.kind == password:
		s.spreads, s.lasting = isUnusual(value), true
		return s, value != "null" && value != "undefined" && value != "true" && value != "false"
	case r.vault.has(value):
		return s, true
	case isNonValue(value) || from != sent && (isWording(value) || isPath(value)):
		return s, false
	case k.kind == password && !strings.Contains(value, " "):
		s.spreads = s.spreads || isUnusual(value) && makeupOf(value).digit > 0
	}
	return s, from != shown || s.spreads
}
