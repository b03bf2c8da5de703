package source

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/timeline/runners"
)

// Spell writes the calls that steps make of a use's links, with the values that they have at run time.
func Spell(links []runners.Link, steps []runners.Step) string { return spell(links, steps, 0) }

// Keep returns the steps that build the links from one index up to another as they are.
func Keep(from, to int) []runners.Step {
	var steps []runners.Step
	for i := from; i < to; i++ {
		steps = append(steps, runners.Step{Link: &i})
	}
	return steps
}

func spell(links []runners.Link, steps []runners.Step, quote rune) string {
	calls := make([]string, len(steps))
	for i, step := range steps {
		method, slots := step.Method, map[string]string{}
		if step.Link != nil {
			method = cmp.Or(links[*step.Link].Action, links[*step.Link].Method)
			for slot, value := range links[*step.Link].Values {
				slots[slot] = spellValue(value, quote)
			}
		}
		for slot, value := range step.Set {
			if slots[slot] = fmt.Sprint(value); isString(value) {
				slots[slot] = quoted(slots[slot], quote)
			}
		}
		calls[i] = method + "(" + arguments(slots) + ")"
	}
	return strings.Join(calls, ".")
}

func isString(value any) bool {
	_, is := value.(string)
	return is
}

func spellValue(value runners.Value, quote rune) string {
	switch value.Kind {
	case "string":
		return quoted(value.Text, quote)
	case "locator":
		return spell(value.Links, Keep(0, len(value.Links)), quote)
	}
	return value.Text
}

// arguments puts a name before the other options, as people do.
func arguments(slots map[string]string) string {
	order := func(slot string) string { return strings.Replace(slot, ".name", ".", 1) }
	var plain, options []string
	for _, slot := range slices.SortedFunc(maps.Keys(slots), func(a, b string) int { return cmp.Compare(order(a), order(b)) }) {
		if _, key, isOption := strings.Cut(slot, "."); isOption {
			options = append(options, key+": "+slots[slot])
		} else {
			plain = append(plain, slots[slot])
		}
	}
	if len(options) > 0 {
		plain = append(plain, "{ "+strings.Join(options, ", ")+" }")
	}
	return strings.Join(plain, ", ")
}

// quoted keeps to the author's quote, unless the other one needs no escape, as formatters have it.
func quoted(text string, quote rune) string {
	switch {
	case quote == '`':
		return "`" + jscode.TemplateText(text) + "`"
	case quote == '"' && (!strings.Contains(text, `"`) || strings.Contains(text, "'")):
		return `"` + jscode.InQuotes(text, '"') + `"`
	}
	return jscode.String(text)
}
