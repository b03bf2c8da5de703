package derive

import (
	"reflect"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
)

func TestAssertionsLieOverTheDefaults(t *testing.T) {
	want := DefaultAssertions()
	want.Network.TimingBudgetMS, want.Network.ExcludeURLs = new(250), []string{"/ads/"}
	want.DOM.ElementCount, want.WebSocket.Enabled = true, false
	for name, text := range map[string]string{
		"utf-16":  "\xff\xfe" + strings.Join(strings.Split("network: {timing_budget_ms: 250, exclude_urls: [/ads/]}\rdom: {element_count: true}\rwebsocket: false", ""), "\x00") + "\x00",
		"json":    `{"network":{"timing_budget_ms":250,"exclude_urls":["\/ads\u002f"]},"dom":{"element_count":true},"websocket":{"enabled":false}}`,
		"tabs":    "{\r\n\t\"network\": {\r\n\t\t\"timing_budget_ms\": 250.0,\r\n\t\t\"exclude_urls\": [\"/ads/\"]\r\n\t},\r\n\t\"dom\": {\"element_count\": true},\r\n\t\"websocket\": false, \"console\": null\r\n}",
		"yaml":    "\ufeff# mine\nnetwork:\n  timing_budget_ms: 250\n  exclude_urls:\n    - /ads/\ndom: {element_count: true}\nwebsocket: false\n",
		"wrapped": "assertions:\n  network: {timing_budget_ms: 250, exclude_urls: [/ads/]}\n  dom: {element_count: true}\n  websocket: false\n",
	} {
		if got, err := ParseAssertions([]byte(text), name); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	for _, text := range []string{"", "{}", "null", `{"network": {"timing_budget_ms": null}}`} {
		got, err := ParseAssertions([]byte(text), "empty")
		testkit.Must(t, err)
		if !reflect.DeepEqual(got, DefaultAssertions()) {
			t.Errorf("%q gave %+v", text, got)
		}
	}
}

func TestAssertionsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"netwrok": {}}`:                               `a.json:1:2: unknown key "netwrok" in assertions; the nearest known key is "network"`,
		"dom:\n  elementCount: true":                    `a.json:2:3: unknown key "elementCount" in assertions.dom; the nearest known key is "element_count"`,
		`{"dom": {"enabled": "no"}}`:                    "assertions.dom.enabled must be true or false",
		`{"network": {"response_shape_depth": 0}}`:      "must be a whole number, 1 or more",
		`{"network": {"timing_budget_ms": 1.5}}`:        "must be a whole number, 1 or more",
		`{"network": {"exclude_urls": "ads"}}`:          "must be a list",
		`{"network": {"exclude_urls": [""]}}`:           "text that is not empty",
		`{"console": {"ignore_patterns": ["(open"]}}`:   "not a regular expression: missing closing )",
		`{"console": {"ignore_patterns": ["(?i)ads"]}}`: "JavaScript has no (?i)",
		"dom: \xe9":                  "is not UTF-8 text",
		`[1]`:                        "assertions must be an object",
		`{"dom": `:                   "invalid JSON or YAML",
		"dom: true\n---\ndom: false": "a second YAML document",
	} {
		if _, err := ParseAssertions([]byte(text), "a.json"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}
