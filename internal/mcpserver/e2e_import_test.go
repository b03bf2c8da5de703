package mcpserver

import (
	"fmt"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
)

func TestGenerateTestImportsAFile(t *testing.T) {
	c := connect(t, 0, nil)
	testkit.Write(t, c.root, map[string]string{
		"a.json": `{"steps": [{"type": "navigate", "url": "http://app.test/cart"}]}`,
		"b.har":  `{"log": {"entries": [{"request": {"method": "GET", "url": "http://app.test/cart"}, "response": {"status": 202}}]}}`,
		"c.har":  `{"log": {"entries": [`,
		"d.yaml": "steps: []",
	})
	for file, want := range map[string]string{"a.json": "page.goto('/cart')", "b.har": "expectStatus(answer, 202)"} {
		if answer := c.call("generate_test", object{"file": file}); !strings.Contains(fmt.Sprint(answer["test_code"]), want) {
			t.Errorf("%s: %s is not in %v", file, want, answer)
		}
	}
	for file, want := range map[string]string{"c.har": "c.har:1:22: the file ends here", "d.yaml": "neither", "../e.har": "outside"} {
		failsWith(t, c.call("generate_test", object{"file": file}), want)
	}
	failsWith(t, c.call("generate_test", object{"file": "a.json", "recording": "x"}), "both a recording and a file")
}
