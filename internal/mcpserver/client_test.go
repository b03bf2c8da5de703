package mcpserver

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
)

// TestRealClient drives the built binary with the protocol's TypeScript client, on real Python.
func TestRealClient(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the binary and runs the whole engine")
	}
	const folder = "testdata/client"
	// Reading the script also tells go test's cache that the result depends on it.
	must(os.ReadFile(folder + "/client.test.mjs"))
	if _, err := os.Stat(folder + "/node_modules"); err != nil {
		t.Fatalf("the client is not installed; run scripts/test --env: %v", err)
	}
	binary := filepath.Join(t.TempDir(), "testwright.exe")
	if err := testkit.Build(binary); err != nil {
		t.Fatal(err)
	}
	node := exec.CommandContext(t.Context(), "node", "--test", "--test-reporter=spec", folder+"/client.test.mjs")
	node.Env = append(os.Environ(), "TESTWRIGHT_TEST_BINARY="+binary)
	if out, err := node.CombinedOutput(); err != nil {
		t.Fatalf("node: %v\n%s", err, out)
	}
}
