package devtools

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/testwright/testwright/internal/flow"
)

// modifierOf spells a key that is held, as Playwright does. Meta was recorded on a Mac, and the test may run elsewhere.
func modifierOf(key string) string {
	name := strings.TrimSuffix(strings.TrimSuffix(key, "Left"), "Right")
	return map[string]string{"Alt": "Alt", "Control": "Control", "Meta": "ControlOrMeta", "Shift": "Shift"}[name]
}

var (
	// idleKeys do nothing but change what other keys type, which a change step has.
	idleKeys = strings.Fields("CapsLock NumLock AltGraph Dead Process Unidentified Fn Convert NonConvert HangulMode")
	keyNames = map[string]string{" ": "Space", "\r": "Enter", "\n": "Enter"}
)

func isKey(s *step) bool { return s.kind == "keyDown" || s.kind == "keyUp" }

// edits reports whether a key step does nothing that the field's final value does not show.
func edits(s *step) bool {
	return isKey(s) && s.arrival == "" && (s.kind == "keyUp" || utf8.RuneCountInString(s.key) == 1 && keyNames[s.key] != "Enter" || modifierOf(s.key) != "" ||
		slices.Contains(idleKeys, s.key) || slices.Contains([]string{"Backspace", "Delete", "ArrowLeft", "ArrowRight", "Home", "End"}, s.key))
}

// withoutTyping leaves of each field's typing only the final value. Chrome also notes some of the keys, and
// each value before them, and those of a password must not reach the test.
func withoutTyping(steps []*step) (kept []*step) {
	for _, s := range steps {
		if s.kind == "change" {
			start := len(kept)
			for start > 0 && edits(kept[start-1]) {
				start--
			}
			if start > 0 && isSameElement(kept[start-1], s) {
				if kept = kept[:start]; kept[start-1].kind == "change" && kept[start-1].arrival == "" {
					kept = kept[:start-1]
				}
			} else if start > 0 && isKey(kept[start-1]) { // the field was reached with Tab
				kept = kept[:start]
			}
		}
		kept = append(kept, s)
	}
	return kept
}

// A keyboard knows which modifiers are down at each step.
type keyboard struct{ held map[*step][]string }

func newKeyboard(steps []*step) keyboard {
	k := keyboard{map[*step][]string{}}
	for i, down := range steps {
		modifier := modifierOf(down.key)
		if down.kind != "keyDown" || modifier == "" {
			continue
		}
		later := steps[i+1:]
		end := slices.IndexFunc(later, func(s *step) bool { return isKey(s) && modifierOf(s.key) == modifier })
		// The release is missed when the shortcut leaves the page or the window. It then covers one key.
		if end < 0 || later[end].kind != "keyUp" {
			end = slices.IndexFunc(later, func(s *step) bool { return s.kind != "keyDown" || modifierOf(s.key) == "" })
			if end >= 0 && later[end].kind == "keyDown" {
				end++
			}
		}
		for _, s := range later[:max(end, 0)] {
			if !slices.Contains(k.held[s], modifier) {
				k.held[s] = append(k.held[s], modifier)
			}
		}
	}
	return k
}

func (k keyboard) modifiers(s *step) []string { return k.held[s] }

func (c *converter) keyUp(*step) *flow.Step { return nil }

func (c *converter) keyDown(s *step) *flow.Step {
	key, modifiers := s.key, c.modifiers(s)
	if name := keyNames[key]; name != "" {
		key = name
	}
	isShortcut := slices.ContainsFunc(modifiers, func(name string) bool { return name != "Shift" })
	switch {
	case modifierOf(key) != "" || slices.Contains(idleKeys, key):
		return nil
	case c.inSecret && utf8.RuneCountInString(key) == 1 && !isShortcut:
		return c.refuse(s, "it types one character of a secret")
	case key == "" || strings.ContainsFunc(key, func(r rune) bool { return r <= ' ' || r > '~' }):
		return c.refuse(s, "its key is not on the keyboard that tests use")
	case key == "Tab" || key == "Enter":
		c.inSecret = false
	}
	key = strings.Join(append(slices.Clip(modifiers), key), "+")
	return &flow.Step{Title: "Press " + key, Action: flow.Action{Kind: flow.Press, Value: flow.Text(key)}}
}
