package match

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"
)

// Words splits a text or an identifier into lower-case words, at camelCase humps too. Each character of
// a script that has no spaces is a word, and the usual ways to say one command are one word.
func Words(texts ...string) []string {
	var found []string
	for _, text := range texts {
		start, previous := -1, ' '
		end := func(at int) {
			if start >= 0 {
				found, start = appendWord(found, singular(strings.ToLower(strings.Map(dropApostrophe, text[start:at])))), -1
			}
		}
		for i, r := range text {
			inWord := unicode.IsLetter(r) || unicode.IsDigit(r) || start >= 0 && dropApostrophe(r) < 0
			if !inWord || unicode.IsUpper(r) && unicode.IsLower(previous) || unspaced(r) || unspaced(previous) {
				end(i)
			}
			if inWord && start < 0 {
				start = i
			}
			previous = r
		}
		end(len(text))
	}
	return found
}

var (
	synonyms = map[string]string{
		"signin": "login", "logon": "login", "signout": "logout", "logoff": "logout", "register": "signup", "create": "add",
		"remove": "delete", "find": "search", "prev": "previous", "basket": "cart", "mail": "email", "pwd": "password", "passwd": "password",
	}
	particles = []string{"in", "on", "out", "off", "up"}
)

func appendWord(words []string, word string) []string {
	if last := len(words) - 1; last >= 0 && (words[last] == "sign" || words[last] == "log") && slices.Contains(particles, word) {
		words, word = words[:last], words[last]+word
	}
	return append(words, cmp.Or(synonyms[word], word))
}

func dropApostrophe(r rune) rune {
	if r == '\'' || r == '’' {
		return -1
	}
	return r
}

func unspaced(r rune) bool {
	return r >= 0x0e00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

func singular(word string) string {
	if stem, found := strings.CutSuffix(word, "ies"); found && len(stem) > 2 {
		return stem + "y"
	}
	if len(word) > 3 && !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us") {
		return strings.TrimSuffix(word, "s")
	}
	return word
}

// A set is sorted, and holds no word twice.
type set []string

func newSet(items []string) set {
	slices.Sort(items)
	return slices.Compact(items)
}

func (s set) has(word string) bool {
	_, found := slices.BinarySearch(s, word)
	return found
}

// A census counts the elements of a page that have each word.
type census map[string]int

func (c census) add(words set) {
	for _, word := range words {
		c[word]++
	}
}

// weight is 1 for a word that one element has, and falls slowly: nested nodes repeat each other's words.
func (c census) weight(word string) float64 {
	return 1 / math.Sqrt(float64(max(c[word], 1)))
}

// overlap is the share of two sets' weight that is in both, from 0 to 1. A nil census weighs words equally.
func (c census) overlap(a, b set) float64 {
	var shared float64
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch order := strings.Compare(a[i], b[j]); {
		case order < 0:
			i++
		case order > 0:
			j++
		default:
			shared += c.weight(a[i])
			i, j = i+1, j+1
		}
	}
	if shared == 0 {
		return 0
	}
	return shared / math.Sqrt(c.total(a)*c.total(b))
}

// rarest is 1 over the number of elements that have the rarest word in both sets.
func (c census) rarest(a, b set) (weight float64) {
	for _, word := range a {
		if b.has(word) && len(word) > 1 {
			weight = max(weight, 1/float64(max(c[word], 1)))
		}
	}
	return weight
}

// lacking is the share of old's words that now lacks although the page still uses them. Words that have
// left the page altogether were renamed, which speaks against no candidate.
func (c census) lacking(old, now set) float64 {
	var lacking float64
	for _, word := range old {
		lacking += one(c[word] > 0 && !now.has(word))
	}
	return lacking / float64(max(len(old), 1))
}

func (c census) total(words set) (sum float64) {
	for _, word := range words {
		sum += c.weight(word)
	}
	return sum
}

// destination is where a link leads, less what changes while it stays the same place.
func destination(href string) string {
	href, _, _ = strings.Cut(strings.ToLower(href), "?")
	if strings.HasPrefix(href, "javascript:") {
		return ""
	}
	if _, rest, found := strings.Cut(href, "//"); found {
		href = rest
	}
	return strings.TrimRight(strings.TrimPrefix(href, "www."), "/#")
}
