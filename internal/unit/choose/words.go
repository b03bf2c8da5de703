package choose

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"

	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/unit"
)

var symbolNames = map[rune]string{
	' ': "space", '\n': "newline", '\t': "tab", '-': "dash", '_': "underscore", '.': "dot", ',': "comma", ':': "colon",
	'/': "slash", '\\': "backslash", '{': "brace", '}': "brace", '[': "bracket", ']': "bracket", '(': "paren",
	')': "paren", '~': "tilde", '%': "percent", '"': "quote", '\'': "apostrophe", '=': "equals", '+': "plus",
	'*': "star", '#': "hash", '@': "at", '!': "bang", '?': "question_mark", '&': "ampersand", '$': "dollar",
	';': "semicolon", '<': "angle", '>': "angle", '|': "bar", '^': "caret",
}

// isPhrase matches words whose separators need no mention.
var isPhrase = lazyre.New(`^[[:alnum:]]{2,}([ _][[:alnum:]]+)+$`)

// Snake spells a name in lower-case words joined by "_".
func Snake(name string) string {
	var b strings.Builder
	runes := []rune(name)
	for i, r := range runes {
		startsWord := i > 0 && unicode.IsUpper(r) && (!unicode.IsUpper(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1]))
		if startsWord {
			b.WriteByte('_')
		}
		if isWordRune(r) || unicode.IsMark(r) {
			b.WriteRune(unicode.ToLower(r))
		} else {
			b.WriteByte('_')
		}
	}
	return strings.Join(strings.FieldsFunc(b.String(), func(r rune) bool { return r == '_' }), "_")
}

func lastName(dotted string) string { return dotted[strings.LastIndex(dotted, ".")+1:] }

// clip shortens words at a "_".
func clip(words string, limit int) string {
	if len(words) <= limit {
		return words
	}
	if cut := strings.LastIndex(words[:limit+1], "_"); cut > 0 {
		return words[:cut]
	}
	return strings.ToValidUTF8(words[:limit], "")
}

// describeInputs says each input of a case in words, by its place, and lists the places.
func describeInputs(c *unit.Case) (map[string]string, []string) {
	words := map[string]string{}
	var places []string
	add := func(place, said string) {
		if _, known := words[place]; !known {
			places = append(places, place)
		}
		words[place] = said
	}
	args := func(prefix string, call *unit.Call) {
		for _, arg := range call.Args {
			add(prefix+arg.Name, "with_"+nameAndValue(Snake(arg.Name), arg.Value))
		}
	}
	history := func(place string, calls []*unit.Call) {
		var names []string
		for _, call := range calls[max(len(calls)-2, 0):] {
			names = append(names, Snake(lastName(call.Fn.Name)))
		}
		if len(names) == 2 && names[0] == names[1] {
			names = []string{"repeated_" + names[0]}
		}
		if len(names) > 0 {
			add(place, "after_"+strings.Join(names, "_and_"))
		}
	}
	args("", c.Call)
	history("before", c.Before)
	for _, call := range c.After {
		args("after.", call)
	}
	for _, v := range c.Call.Values() {
		if v.Kind == unit.Object {
			history("then", v.Then)
			args("made.", v.Call)
			for _, call := range v.Then {
				args("then.", call)
			}
		}
	}
	for _, pin := range c.World {
		if pin.Value != nil && pin.Kind != unit.PinState {
			name, v := string(pin.Kind), pin.Value
			switch pin.Kind {
			case unit.PinEnv:
				name = Snake(pin.Name)
			case unit.PinHTTP:
				name, v = "status", v.Items[0]
			}
			add("world."+name, "with_"+nameAndValue(name, v))
		}
	}
	return words, places
}

func nameAndValue(name string, v *unit.Value) string {
	switch said := valueWords(v); {
	case said == "empty" || said == "long" || said == "large":
		return said + "_" + name
	case v.Kind == unit.Bool && v.Text == "true":
		return name
	default:
		return strings.Trim(name+"_"+said, "_")
	}
}

func valueWords(v *unit.Value) string {
	switch v.Kind {
	case unit.None:
		return cmp.Or(v.Text, "none")
	case unit.Str, unit.Bytes, unit.Path:
		return textWords(v.Text)
	case unit.Int, unit.Float, unit.Decimal, unit.Duration:
		if len(v.Text) > 8 {
			return map[bool]string{true: "fraction", false: "large"}[strings.Contains(v.Text, ".") && !strings.Contains(v.Text, "e+")]
		}
		return Snake(strings.NewReplacer("-", "minus_", ".", "_point_", "+", "").Replace(strings.TrimSuffix(v.Text, ".0")))
	case unit.List, unit.Tuple, unit.Set, unit.FrozenSet, unit.Dict:
		switch {
		case len(v.Items) == 0:
			return "empty"
		case len(v.Keys) == 1:
			return "key_" + valueWords(v.Keys[0])
		case len(v.Items) == 1:
			return "only_" + valueWords(v.Items[0])
		}
		return "of_" + strconv.Itoa(len(v.Items)) + "_items"
	case unit.Named:
		return Snake(lastName(v.Ref.Name))
	case unit.Object:
		if len(v.Call.Args) > 0 {
			return valueWords(v.Call.Args[0].Value)
		}
		return Snake(lastName(v.Call.Fn.Name))
	case unit.Varies, unit.Shuffled:
		return ""
	}
	return Snake(strings.ReplaceAll(v.Text, "T", "_"))
}

// textWords reads short text aloud, signs included.
func textWords(s string) string {
	if s == "" {
		return "empty"
	}
	var words []string
	word := ""
	for _, r := range s + " " {
		if r < unicode.MaxASCII && isWordRune(r) {
			word += string(r)
			continue
		}
		name := symbolNames[r]
		if r > unicode.MaxASCII {
			name = "unicode"
		}
		for _, said := range []string{word, name} {
			if said != "" && (len(words) == 0 || words[len(words)-1] != said) {
				words = append(words, said)
			}
		}
		word = ""
	}
	if words = words[:len(words)-1]; len(words) > 4 || isPhrase.MatchString(s) {
		if plain := strings.FieldsFunc(s, func(r rune) bool { return r >= unicode.MaxASCII || !isWordRune(r) }); len(plain) > 0 {
			words = plain
		}
	}
	said := strings.Join(words[:min(len(words), 4)], "_")
	switch {
	case said == "":
		return "blank"
	case said == strings.ToUpper(said) && said != strings.ToLower(said):
		said = "upper_" + said
	}
	return clip(strings.ToLower(said), 28)
}
