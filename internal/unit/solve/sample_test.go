package solve

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"unicode"
)

func TestSampleMatchesAndIsReadable(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	for _, pattern := range []string{
		``, `^[\w.+-]+@\w+(\.\w+)+$`, `(?i)^select\s+.*\bfrom\b`, `^\p{Greek}{2,}$`, `^[^a-zA-Z0-9]$`, `\Bx\B`, `^(a*)*b?$`, `^\d{4}-\d\d$`,
	} {
		for range 50 {
			text, ok := Sample(pattern, rng)
			unreadable := strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) })
			if !ok || !regexp.MustCompile(pattern).MatchString(text) || len(text) > 40 || unreadable {
				t.Fatalf("%s: got %q, %v", pattern, text, ok)
			}
		}
	}
}

func TestSampleTakesEveryAlternative(t *testing.T) {
	rng, seen := rand.New(rand.NewPCG(5, 5)), map[string]bool{}
	for range 200 {
		text, _ := Sample(`^[-+]?(north|south)$`, rng)
		seen[text] = true
	}
	if len(seen) != 6 {
		t.Errorf("got %v", seen)
	}
}

func TestSampleRefuses(t *testing.T) {
	for _, pattern := range []string{`(`, `(?=a)`, `a^b`, `[^\x00-\x{10FFFF}]`} {
		if text, ok := Sample(pattern, rand.New(rand.NewPCG(6, 6))); ok {
			t.Errorf("%s: got %q", pattern, text)
		}
	}
}

func BenchmarkSample(b *testing.B) {
	rng := rand.New(rand.NewPCG(7, 7))
	for b.Loop() {
		Sample(`^[\w.+-]+@\w+(\.\w+)+$`, rng)
	}
}
