package verify

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/testkit"
)

func expects(kind flow.CheckKind, op flow.Op, text flow.Text) flow.Check {
	return flow.Check{Kind: kind, Target: element.By(element.CSS, "p"), Expect: flow.Expect{Op: op, Value: text}}
}

func flowOf(c flow.Check) *flow.Flow {
	return &flow.Flow{Steps: []flow.Step{{Checks: []flow.Check{c}}}}
}

func saw(seen any) *replay {
	return &replay{outcomes: map[string]outcome{"0.0": {Failure: "it differs", Seen: seen}}}
}

func spell(f *flow.Flow) string {
	if len(f.Steps[0].Checks) == 0 {
		return "dropped"
	}
	switch c := f.Steps[0].Checks[0]; c.Kind {
	case flow.Visible:
		return c.Target.Locators[0].Name
	case flow.Response:
		return fmt.Sprint(c.Response.Shape.Item.Keys[0].Shape.Type)
	default:
		return string(c.Expect.Op) + " " + jstest.AsText(c.Expect.Value).String()
	}
}

func TestOnlyWhatVariesIsLoosened(t *testing.T) {
	const broken = "broken"
	text := func(text flow.Text) flow.Check { return expects(flow.HasText, flow.Equals, text) }
	address := func(pattern flow.Text) flow.Check { return expects(flow.PageURL, flow.Equals, pattern) }
	link := flow.Check{Kind: flow.Visible, Target: &flow.Target{Locators: []element.Locator{{By: element.Role, Value: "link", Name: "Bill 7", Exact: true}}}}
	list := flow.Check{Kind: flow.Response, Response: &flow.ResponseCheck{Shape: &flow.Shape{Type: flow.Array, Item: &flow.Shape{
		Type: flow.Record, Keys: []flow.ShapeKey{{Name: "due", Shape: flow.Shape{Type: flow.String}}},
	}}}}
	for _, c := range []struct {
		check         flow.Check
		first, second any
		want          string
	}{
		{text("Order #7 (new)"), "Order #8 (new)", "Order #9 (new)", `matches ^Order #\d+ \(new\)$`},
		{text("Order 7 of 3"), "Order 7 of 3", "Order 8 of 3", `matches ^Order \d+ of 3$`},
		{text("Key a1b2"), "Key 9f3c", "Key c0de", `matches ^Key \S+$`},
		{text("Hello " + flow.Ref(flow.Env, "WHO") + " 1"), "Hello member 2", "Hello member 3", `matches ^Hello ${WHO} \d+$`},
		{text("Room blue-fox"), "Room red-owl", "Room tan-elk", `matches ^Room \S+$`},
		{expects(flow.HasText, flow.Contains, "took 5ms"), "It took 7ms today", "It took 12ms today", `matches took \d+ms`},
		{expects(flow.HasText, flow.Matches, `^\d{2} left 4$`), "10 left 5", "11 left 6", `matches ^\d{2} left \d+$`},
		{text("Haste makes waste"), "Less is more, they say", "Look before you leap", "dropped"},
		{link, "Bill 8", "Bill 9", `^\s*Bill\s+\d+\s*$`},
		{address("/{team}/notes/x1?tab=2"), "http://h/a/notes/y2?tab=2#top", "http://h/b/notes/z3?tab=2", "== /{team}/notes/{id}?tab=2"},
		{expects(flow.Count, flow.Equals, "3"), 4.0, 5.0, ">= 1"},
		{list, `[{"due": null}]`, `[{"due": "today"}]`, "any"},

		{text("Total 10"), "Total 12", "Total 12", broken},
		{text("Order 7 total 10"), "Order 8 total 12", "Order 9 total 12", broken},
		{text("Saved"), "Saved", "Failed", broken},
		{text("Saved"), "Error 17", "Error 18", broken},
		{text("Saved"), "E17", "E18", broken},
		{text("Order 7 placed"), "Order 8 failed", "Order 9 failed", broken},
		{text("Total 10"), "Total 10", "Total NaN", broken},
		{text("Saved"), "Saved", nil, broken},
		{text("Saved"), "", "Oops", broken},
		{address("/notes/x1"), "http://h/login?n=1", "http://h/login?n=2", broken},
		{expects(flow.Count, flow.Equals, "3"), 3.0, 0.0, broken},
		{expects(flow.Count, flow.Equals, "0"), 1.0, 2.0, broken},
		{list, `[{"due": null, "id": 1}]`, `[{"due": null, "id": 2}]`, broken},
		{list, `[{"due": 1}]`, `[{"due": "today"}]`, broken},
		{list, `[{}]`, `[{"due": "today"}]`, broken},
	} {
		f := flowOf(c.check)
		before := spell(f)
		varying, failure := compare(f, saw(c.first), saw(c.second))
		got := broken
		if failure == "" {
			// As it is stored and read back.
			stored, err := json.Marshal(varying)
			testkit.Must(t, err)
			var read []Varying
			testkit.Must(t, json.Unmarshal(stored, &read))
			got = spell(Apply(f, read))
		}
		if got != c.want || spell(f) != before {
			t.Errorf("%s, then %q and %q: got %s, want %s", before, c.first, c.second, got, c.want)
		}
	}
}

func TestKeyOutlivesOtherSteps(t *testing.T) {
	f := flowOf(expects(flow.PageTitle, flow.Equals, "Run 1"))
	varying, _ := compare(f, saw("Run 2"), saw("Run 3"))
	other := flow.Step{Checks: []flow.Check{expects(flow.PageTitle, flow.Equals, "Page 1")}}
	got := Apply(&flow.Flow{Steps: []flow.Step{other, f.Steps[0]}}, varying)
	if !reflect.DeepEqual(got.Steps[0], other) || got.Steps[1].Checks[0].Expect.Op != flow.Matches || len(got.Notes) != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestOrderOfReplays(t *testing.T) {
	clean, hard := &replay{outcomes: map[string]outcome{"0.0": {Seen: "Run 1"}}}, &replay{failure: "status 500"}
	for _, c := range []struct {
		replays        []*replay
		order, failure string
	}{
		{[]*replay{clean, clean}, "soft final", ""},
		{[]*replay{hard}, "soft", "status 500"},
		{[]*replay{saw("Run 2"), saw("Run 3"), clean}, "soft soft final", ""},
		{[]*replay{saw("Run 2"), saw("Run 3"), hard}, "soft soft final", "status 500"},
		{[]*replay{saw("Run 2"), saw("Run 2")}, "soft soft", "it differs"},
		{[]*replay{clean, hard, saw("Run 3"), clean}, "soft final soft final", ""},
		{[]*replay{clean, hard, clean}, "soft final soft", "not reliable"},
		{[]*replay{clean, hard, hard}, "soft final soft", "--reset"},
	} {
		var order []string
		result, err := verdict(flowOf(expects(flow.PageTitle, flow.Equals, "Run 1")), true, func(_ *flow.Flow, soft bool) (*replay, error) {
			order = append(order, map[bool]string{true: "soft", false: "final"}[soft])
			return c.replays[len(order)-1], nil
		})
		testkit.Must(t, err)
		if strings.Join(order, " ") != c.order || result.Passed != (c.failure == "") || !strings.Contains(result.Failure, c.failure) || !result.Passed && result.Varying != nil {
			t.Errorf("want %s and %q, got %v and %+v", c.order, c.failure, order, result)
		}
	}
}

func TestMessagesHoldNoSecrets(t *testing.T) {
	h := newHider(map[string]string{"PASSWORD": "a b\"c!", "DATABASE_URL": "postgres://app:tiger@db/shop", "EMPTY": ""})
	got := h.tidy("Received: \"a \x1b[7mb\\\"c!\x1b[27m\" at /?p=a%20b%22c! as tiger\n\n{\"token\": \"0123456789\"}\nCall log:\n  - cookie: id=1\n  - waiting for locator('p')\n")
	if want := "Received: \"${PASSWORD}\" at /?p=${PASSWORD} as ${DATABASE_URL}\n{\"token\": \"[hidden]\"}\nwaiting for locator('p')"; got != want {
		t.Errorf("got %q", got)
	}
}
