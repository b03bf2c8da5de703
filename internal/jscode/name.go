package jscode

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/testwright/testwright/internal/lazyre"
)

var (
	// Only ASCII, because which other letters are allowed depends on the compiler's target.
	plainName = lazyre.New(`^[A-Za-z_$][\w$]*$`)
	nameWord  = lazyre.New(`[A-Za-z0-9]+`)
	reserved  = strings.Fields(`arguments await break case catch class const continue debugger default delete do
		else enum eval export extends false finally for function if implements import in instanceof interface let
		new null package private protected public return static super switch this throw true try typeof undefined
		var void while with yield Infinity NaN`)
)

// IsIdentifier reports whether name can be a variable.
func IsIdentifier(name string) bool {
	return plainName.MatchString(name) && !slices.Contains(reserved, name)
}

// Identifier makes a camelCase variable of any words. With none that it can use, it returns "value".
func Identifier(words string) string {
	var b strings.Builder
	for i, word := range nameWord.FindAllString(words, -1) {
		if word == strings.ToUpper(word) {
			word = strings.ToLower(word)
		}
		first := unicode.ToUpper(rune(word[0]))
		if i == 0 {
			first = unicode.ToLower(first)
		}
		b.WriteString(string(first) + word[1:])
	}
	switch name := b.String(); {
	case IsIdentifier(name):
		return name
	case plainName.MatchString(name):
		return name + "Value"
	default:
		return "value" + name
	}
}

// Names are the variables of a scope.
type Names map[string]bool

// New takes an identifier, with a number after it if it is taken already.
func (n Names) New(identifier string) string {
	name := identifier
	for i := 2; n[name]; i++ {
		name = identifier + strconv.Itoa(i)
	}
	n[name] = true
	return name
}

// Key spells the name of a member in an object literal.
func Key(name string) string {
	switch {
	case name == "__proto__":
		return "['__proto__']" // spelled otherwise, it sets the prototype
	case plainName.MatchString(name):
		return name
	}
	return String(name)
}

// Member spells the reading of a member.
func Member(object, name string) string {
	if plainName.MatchString(name) {
		return object + "." + name
	}
	return object + "[" + String(name) + "]"
}

// Call spells a call, leaving out the arguments that are "".
func Call(function string, arguments ...string) string { return function + "(" + list(arguments) + ")" }

// Array spells an array of expressions.
func Array(items ...string) string { return "[" + list(items) + "]" }

// Object spells an object of members such as "a: 1", leaving out those that are "".
func Object(members ...string) string {
	if inside := list(members); inside != "" {
		return "{ " + inside + " }"
	}
	return "{}"
}

// Options is Object, but "" when there are no members, so that Call leaves it out.
func Options(members ...string) string { return strings.TrimPrefix(Object(members...), "{}") }

func list(items []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(items), func(s string) bool { return s == "" }), ", ")
}
