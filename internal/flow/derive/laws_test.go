package derive

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"pgregory.net/rapid"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/timeline"
)

// TestAnyMixture cuts the recordings of testdata into events and mixes them. Whatever comes of that, the flow
// is the same each time, holds no placeholder, and uses no variable before a step has captured it.
func TestAnyMixture(t *testing.T) {
	var lines []string
	paths, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		testkit.Must(t, err)
		for _, file := range archive.Files {
			recording, _, _ := strings.Cut(string(file.Data), "==>\n")
			lines = append(lines, strings.SplitAfter(recording, "\n")...)
		}
	}
	rapid.Check(t, func(r *rapid.T) {
		text := "0 navigate /\n"
		for _, start := range rapid.SliceOfN(rapid.IntRange(0, len(lines)-8), 1, 12).Draw(r, "runs") {
			text += strings.Join(lines[start:start+8], "")
		}
		f, err := Flow(readRecording(t, text))
		if err != nil {
			return
		}
		if again, _ := Flow(readRecording(t, text)); !reflect.DeepEqual(f, again) {
			r.Fatalf("two flows from\n%s", text)
		}
		for _, withCalls := range []bool{false, true} {
			checkReferences(r, outline(f, withCalls))
		}
	})
}

var variableUse = regexp.MustCompile(`keep (\w+) from|\$\{([a-z]\w*)\}`)

func checkReferences(r *rapid.T, outline string) {
	if strings.Contains(outline, "[secret:") {
		r.Fatalf("a placeholder is left in\n%s", outline)
	}
	kept := map[string]bool{"": true}
	for _, use := range variableUse.FindAllStringSubmatch(outline, -1) {
		if kept[use[1]] = true; !kept[use[2]] {
			r.Fatalf("%s is used before it is kept in\n%s", use[2], outline)
		}
	}
}

func TestPhraseMatchesItsOwnText(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"Order ", "#", "7", " ", "(", "é", "$", "2026-03-14", " 09:31", "3 days ago", "a81f0c3d9", "_", "14 März 2026", "注文"})
	l := &ledger{ids: map[string][]*source{}}
	rapid.Check(t, func(r *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.OneOf(pieces, rapid.StringMatching(`[ -~]{0,4}`))).Draw(r, "text"), "")
		pattern := l.phrase(text, &moment{Event: &timeline.Event{Time: began}}).pattern()
		if !regexp.MustCompile("^" + pattern + "$").MatchString(text) {
			r.Fatalf("%s does not match %q", pattern, text)
		}
	})
}

func TestJSONAgreesWithTheLibrary(t *testing.T) {
	var value func(depth int) *rapid.Generator[any]
	value = func(depth int) *rapid.Generator[any] {
		kinds := []*rapid.Generator[any]{rapid.String().AsAny(), rapid.Int().AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil)}
		if depth > 0 {
			kinds = append(kinds, rapid.SliceOfN(value(depth-1), 0, 3).AsAny(), rapid.MapOfN(rapid.String(), value(depth-1), 0, 3).AsAny())
		}
		return rapid.OneOf(kinds...)
	}
	rapid.Check(t, func(r *rapid.T) {
		want, _ := json.MarshalIndent([]any{value(3).Draw(r, "value")}, "", "\t")
		parsed, ok := parseJSON(string(want))
		if got, _ := json.MarshalIndent(plain(parsed), "", "\t"); !ok || string(got) != string(want) {
			r.Fatalf("read %s as %s", want, got)
		}
	})
}

func plain(value flow.Value) any {
	switch value := value.(type) {
	case flow.Number:
		return json.Number(value)
	case flow.Object:
		members := map[string]any{}
		for _, field := range value {
			members[field.Name] = plain(field.Value)
		}
		return members
	case []flow.Value:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = plain(item)
		}
		return items
	}
	return value
}
