package inpage

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
)

// TestAgreesWithPlaywright has real Playwright resolve every locator of every element of an awkward page.
func TestAgreesWithPlaywright(t *testing.T) {
	if testing.Short() {
		t.Skip("drives a real browser")
	}
	dir := t.TempDir()
	testkit.Write(t, dir, map[string]string{"api.js": API()})
	node := exec.CommandContext(t.Context(), "node", "testdata/agree.mjs", testkit.ReplayBrowser(t), dir+"/api.js", "testdata/awkward.html")
	out, err := node.Output()
	if failed, ok := err.(*exec.ExitError); ok {
		err = fmt.Errorf("%w\n%s", err, failed.Stderr)
	}
	testkit.Must(t, err)
	var result struct {
		Checked, Wishes int
		Problems        []string
	}
	testkit.Must(t, json.Unmarshal(out, &result))
	for _, problem := range result.Problems {
		t.Error(problem)
	}
	if result.Checked < 200 || result.Wishes < 20 {
		t.Errorf("only %d locators and %d best ones were checked", result.Checked, result.Wishes)
	}
}
