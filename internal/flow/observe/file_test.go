package observe

import (
	"reflect"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
)

func typing(value flow.Text) Subject {
	return Subject{Root: "/project", Flow: &flow.Flow{Steps: []flow.Step{{Action: flow.Action{Kind: flow.Fill, Value: value}}}}}
}

func TestGainsSurviveTheirFile(t *testing.T) {
	token := flow.Ref(flow.Var, "token")
	body := flow.Value(flow.Object{{Name: "a", Value: []flow.Value{nil, false, flow.Number("1.50"), flow.Text(""), "x" + token}}})
	want := &Gains{Console: &flow.Console{}, Steps: []Gain{{
		Checks: []flow.Check{{Kind: flow.Visible, Timeout: 5e9, Target: &flow.Target{Locators: []element.Locator{{By: element.Text, Value: string(token), Nth: new(0)}}}}},
		Calls:  []flow.Step{{Action: flow.Action{Kind: flow.Send, Request: &flow.Request{JSON: &body}}}},
	}}}
	text := typing("a").Encode(want)
	if got, err := typing("a").Decode("x", text); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v, from\n%s", got, err, text)
	}
	if got, err := typing("b").Decode("x", text); got != nil || err != nil {
		t.Errorf("the gains of other steps were taken: %v", err)
	}
}

// The keys are the names of the model's fields, so renaming one of those needs a new format.
func TestFormatOneIsRead(t *testing.T) {
	const stored = `{"format": 1, "of": "896083deb5221822", "gains": {"PassedIn": "smoke", "Steps": [{
		"Action": {"Kind": "fill", "Value": ["", "ePIN", ""]},
		"Checks": [{"Kind": "response", "Response": {"Status": 201, "Match": {"Method": "POST", "Path": "/a"}, "Shape": {"Type": "object"}}},
			{"Kind": "text", "Critical": true, "Target": {"Locators": [{"By": "role", "Value": "status"}]}, "Expect": {"Op": "==", "Value": {"text": "Saved"}}}]}]}}`
	// A secret is no part of the hash.
	for _, pin := range []string{"1234", "9876"} {
		subject := typing(flow.Text(pin))
		g, err := subject.Decode("x", []byte(stored))
		if err != nil || g == nil || g.Secrets(subject.Flow)["PIN"] != pin || len(g.Apply(subject.Flow).Steps[0].Checks) != 2 {
			t.Errorf("got %+v, %v", g, err)
		}
	}
	for old, c := range map[string][2]string{`"format": 1`: {`"format": 2`, "has format 2"}, `"Status"`: {`"State"`, `unknown key "State"`}, `201`: {`"x"`, "damaged"}} {
		if _, err := typing("").Decode("x", []byte(strings.Replace(stored, old, c[0], 1))); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%s: got %v", c[0], err)
		}
	}
}

func TestAddressesMoveToTheFlowsOrigins(t *testing.T) {
	w := &watch{flow: &flow.Flow{Origins: []flow.Origin{{Variable: "BASE_URL", URL: "http://written.test"}}}}
	w.LookupEnv = func(name string) (string, bool) { return "http://run.test/app/", name == "BASE_URL" }
	m := &mover{watch: w, gains: &Gains{}, from: []flow.Origin{{Variable: "BASE_URL", URL: "http://run.test"}}}
	got := []flow.URL{m.url(flow.URL{Path: "/app/a"}), m.url(flow.URL{Path: "/api"}), m.url(flow.URL{Path: "/b"})}
	if want := []flow.URL{{Path: "/a"}, {Origin: 1, Path: "/api"}, {Origin: 1, Path: "/b"}}; !reflect.DeepEqual(got, want) || m.gains.Origins[0].Variable != "OTHER_BASE_URL" {
		t.Errorf("got %v, and the origins %v", got, m.gains.Origins)
	}
}
