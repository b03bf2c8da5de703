package choose

import (
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/python/printer"
)

func str(s string) *unit.Value   { return unit.Scalar(unit.Str, s) }
func num(s string) *unit.Value   { return unit.Scalar(unit.Int, s) }
func float(s string) *unit.Value { return unit.Scalar(unit.Float, s) }

func list(items ...*unit.Value) *unit.Value { return &unit.Value{Kind: unit.List, Items: items} }

func dict(keysAndItems ...*unit.Value) *unit.Value {
	v := &unit.Value{Kind: unit.Dict}
	for i := 0; i < len(keysAndItems); i += 2 {
		v.Keys, v.Items = append(v.Keys, keysAndItems[i]), append(v.Items, keysAndItems[i+1])
	}
	return v
}

// asserted spells what a test asserts of a call that gave these results in different runs.
func asserted(results ...*unit.Value) string {
	var outcomes []unit.Outcome
	for _, result := range results {
		outcomes = append(outcomes, unit.Outcome{Run: unit.Run{Status: unit.Returned}, Result: result})
	}
	merged, _ := Merge(outcomes)
	var lines []string
	for _, check := range checks(&unit.Dialect{}, unit.Check{Of: unit.OfResult}, merged.Result) {
		line := ""
		for _, access := range check.Path {
			if line += access.Name; access.Key != nil {
				line += "[" + access.Key.Text + "]"
			}
		}
		lines = append(lines, strings.TrimSpace(line+" "+string(check.Op)+" "+printer.Source(check.Value)))
	}
	return strings.Join(lines, "; ")
}

func TestWhatIsAsserted(t *testing.T) {
	for _, test := range []struct {
		want    string
		results []*unit.Value
	}{
		{"equals [1, 2]", []*unit.Value{list(num("1"), num("2")), list(num("1"), num("2"))}},
		{"equals 0.25", []*unit.Value{float("0.25")}},
		{"near 0.3", []*unit.Value{float("0.30000000000000004")}},
		{`is_nan float("nan")`, []*unit.Value{float("nan"), float("nan")}},
		{`len equals 2; [0] is_nan float("nan"); [1] equals 1`, []*unit.Value{list(float("nan"), num("1"))}},
		{"instance_of int", []*unit.Value{num("1"), num("2"), num("1")}},
		{"", []*unit.Value{num("1"), str("1")}},
		{`same_items ["a", "b"]`, []*unit.Value{list(str("b"), str("a")), list(str("a"), str("b")), list(str("b"), str("a"))}},
		{`starts_with "order-"; ends_with " saved"`, []*unit.Value{str("order-a81f saved"), str("order-a9c0 saved")}},
		// The date is the same in both runs only because they were close together.
		{`starts_with "at "`, []*unit.Value{str("at 2024-01-15T12:00:01"), str("at 2024-01-15T12:00:02")}},
		{"instance_of str", []*unit.Value{str("a,b,c"), str("a,c,b")}},
		{
			`has_keys {"id", "name"}; [id] instance_of int; [name] equals "x"`,
			[]*unit.Value{dict(str("id"), num("1"), str("name"), str("x")), dict(str("name"), str("x"), str("id"), num("2"))},
		},
	} {
		if got := asserted(test.results...); got != test.want {
			t.Errorf("got  %s\nwant %s", got, test.want)
		}
	}
}

func TestRunsThatEndDifferentlyAreUnstable(t *testing.T) {
	raised := unit.Outcome{Run: unit.Run{Status: unit.Raised}, Error: &unit.Value{Kind: unit.Instance, Ref: &unit.Ref{Name: "E"}}}
	returned := unit.Outcome{Run: unit.Run{Status: unit.Returned}, Result: num("1")}
	if merged, stability := Merge([]unit.Outcome{returned, returned, raised}); merged.Status != unit.Unstable || stability != Varied {
		t.Errorf("got %s, %v", merged.Status, stability)
	}
}

func TestWords(t *testing.T) {
	for got, want := range map[string]string{
		Snake("HTTPServer.__len__"):           "http_server_len",
		Snake("größePrüfen"):                  "größe_prüfen",
		valueWords(float("-0.5")):             "minus_0_point_5",
		valueWords(str("/a b")):               "slash_a_space_b",
		valueWords(str("AB")):                 "upper_ab",
		valueWords(str(" ")):                  "blank",
		valueWords(list(num("1"), num("2"))):  "of_2_items",
		nameAndValue("items", list()):         "empty_items",
		valueWords(dict(str("id"), num("1"))): "key_id",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
