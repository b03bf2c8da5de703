package scenario

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/testkit"
)

// A scenario holds several small languages: references, selectors, durations, and conditions on a table.
func FuzzScenario(f *testing.F) {
	for _, seed := range []string{
		"steps:\n  - {action: navigate, params: {path: '/a/${B}'}, timeout: 2s}\n  - click: \"role=button[name='x'] >> nth=1\"\n" +
			"  - {action: fill_form, params: {fields: {a: 1}}, capture: {c: {testid: d}}}\nassertions: [{url: /a}]\n",
		"steps:\n  - action: send_api_request\n    params: {method: POST, url: /a, body: {b: [1, '${C}']}}\n" +
			"    checks: [{check: response_field_equals, params: {field: 'a[0].b', expected: 1}}]\n",
		"steps: [back]\nassertions:\n  - {check: database_record_exists, params: {table: t, condition: \"a = 'b' AND NOT c IN (1, 2) OR d > ${E} + 1\"}}\n",
	} {
		f.Add(seed)
	}
	root := f.TempDir()
	path := filepath.Join(root, "s.yaml")
	f.Fuzz(func(t *testing.T, text string) {
		testkit.Must(t, os.WriteFile(path, []byte(text), 0o600))
		if read, _, err := NewReader(Options{Root: root}).Read(path); err == nil && len(read.Steps) == 0 {
			t.Fatal("a scenario without steps was accepted")
		}
	})
}

// Any mapping that one of the three readers makes can be written as YAML and read again.
func FuzzTree(f *testing.F) {
	for _, seed := range []string{"a: &x [1, 'b', {c: ~}]\nd: *x\ne: |\n  f\n", `{"a": [1.5e3, "\u00e9\n", null, true]}`, "a;b\r\n\"c\"\"\";1\r\n"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(*tree.File) (*tree.Node, tree.Problems){tree.ParseYAML, tree.ParseJSON, tree.ParseCSV} {
			root, problems := parse(tree.NewFile("/a", "a", []byte(text)))
			if len(problems) > 0 || root == nil || len(root.Pairs) == 0 {
				continue
			}
			written := tree.YAML(root)
			again, problems := tree.ParseYAML(tree.NewFile("/a", "a", []byte(written)))
			if len(problems) > 0 || tree.Inline(again) != tree.Inline(root) {
				t.Fatalf("%s was written as %q: %v", tree.Inline(root), written, problems)
			}
		}
	})
}
