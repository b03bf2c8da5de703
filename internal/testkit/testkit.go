// Package testkit is what the tests and benchmarks of several packages share. The product does not import it.
package testkit

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

// Path returns the absolute form of a slash path in the repository.
func Path(path string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..", filepath.FromSlash(path))
}

// Must stops the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Write puts files, by slash path, into a folder.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		Must(t, os.WriteFile(path, []byte(text), 0o644))
	}
}

// Bin returns the path of a program that package.json pins, such as playwright or tsc.
func Bin(name string) string { return Path("node_modules/.bin/" + name) }

// NodeProject returns a new project root in which everything that package.json pins is installed.
func NodeProject(t testing.TB) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	modules, err := filepath.EvalSymlinks(Path("node_modules"))
	if err != nil {
		t.Fatalf("the npm packages are not installed; run scripts/test --env: %v", err)
	}
	Must(t, os.Symlink(modules, filepath.Join(dir, "node_modules")))
	Write(t, dir, map[string]string{"testwright.yaml": "", "package.json": `{"private": true}`})
	return dir
}

// PlaywrightConfig is the text of a playwright.config.ts that uses the real browser. Its arguments are
// more members for the configuration and for its use.
func PlaywrightConfig(t testing.TB, top, use string) string {
	t.Helper()
	browser, err := json.Marshal(ReplayBrowser(t))
	Must(t, err)
	return fmt.Sprintf("export default { use: { launchOptions: { executablePath: %s }, %s }, %s };\n", browser, use, top)
}

// Build compiles testwright to the path binary.
func Build(binary string) error {
	binary, err := filepath.Abs(binary)
	if err != nil {
		return err
	}
	if out, err := exec.Command("go", "build", "-C", Path("."), "-ldflags=-w", "-o", binary, "./cmd/testwright").CombinedOutput(); err != nil {
		return fmt.Errorf("go build: %w\n%s", err, out)
	}
	return nil
}
