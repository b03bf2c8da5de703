package solve

import (
	"math/rand/v2"
	"regexp"
	"regexp/syntax"
	"sync"
	"unicode"
	"unicode/utf8"
)

// sampleTries allows for assertions such as \b, which a draw ignores and so may break.
const sampleTries = 30

// Sample returns a short, readable random string that an RE2 pattern matches. Repeated calls
// exercise its alternatives and optional parts. It reports false if the pattern is invalid or no
// match was found. It is safe for concurrent use, given one rng for each goroutine.
func Sample(pattern string, rng *rand.Rand) (string, bool) {
	re := compiled(pattern)
	if re == nil {
		return "", false
	}
	for try := range sampleTries {
		drawn, ok := draw(nil, re.tree, rng)
		text := string(drawn)
		if try >= sampleTries/2 {
			// An assertion at either end may need a neighbour.
			pads := []string{"", "a", " "}
			text = pads[try%3] + text + pads[try/3%3]
		}
		if matcher := re.matcher(); ok && matcher != nil && matcher.MatchString(text) {
			return text, true
		}
	}
	return "", false
}

func lazyMatcher(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		matcher, _ := regexp.Compile(pattern) // nil on failure, which Sample checks
		return matcher
	})
}

func draw(out []rune, re *syntax.Regexp, rng *rand.Rand) ([]rune, bool) {
	least, most := 1, 1
	switch re.Op {
	case syntax.OpNoMatch:
		return out, false
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			if lower := unicode.ToLower(r); re.Flags&syntax.FoldCase != 0 && rng.IntN(4) > 0 {
				r = lower
			}
			out = append(out, r)
		}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return append(out, 'a'+rng.Int32N(26)), true
	case syntax.OpCharClass:
		r, ok := class(re.Rune).draw(rng)
		return append(out, r), ok
	case syntax.OpAlternate:
		return draw(out, re.Sub[rng.IntN(len(re.Sub))], rng)
	case syntax.OpQuest:
		least = 0
	case syntax.OpStar:
		least, most = 0, 2
	case syntax.OpPlus:
		most = 3
	case syntax.OpRepeat:
		if least, most = re.Min, re.Min+2; re.Max >= 0 {
			most = min(most, re.Max)
		}
	}
	ok := len(out) <= maxLength
	for n := least + rng.IntN(most-least+1); n > 0; n-- {
		for _, sub := range re.Sub {
			if ok {
				out, ok = draw(out, sub, rng)
			}
		}
	}
	return out, ok
}

// readable lists the characters to draw from, the best first.
var readable = []string{
	"abcdefghijklmnopqrstuvwxyz0123456789",
	"ABCDEFGHIJKLMNOPQRSTUVWXYZ",
	" !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~",
	"\t\n",
}

func (c class) draw(rng *rand.Rand) (rune, bool) {
	var found []rune
	for _, tier := range readable {
		for _, r := range tier {
			if c.contains(r) {
				found = append(found, r)
			}
		}
		// A few members, as in [-+0], are alternatives that deserve a turn each.
		if len(found) > 4 || len(found) > 0 && tier[0] == ' ' {
			break
		}
	}
	for i := 0; len(found) == 0 && i < 2*len(c); i += 2 {
		lo, hi := c[i%len(c)], c[i%len(c)+1]
		for r := lo; r <= min(hi, lo+64); r++ {
			if unicode.IsPrint(r) || i >= len(c) && utf8.ValidRune(r) {
				found = append(found, r)
			}
		}
	}
	if len(found) == 0 {
		return 0, false
	}
	return found[rng.IntN(len(found))], true
}
