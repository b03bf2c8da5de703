package testkit

import (
	"os"
	"os/exec"
	"testing"

	"github.com/testwright/testwright/internal/toolchain"
)

// FindBrowser returns the path of the whole browser, as people use it.
func FindBrowser() (string, error) { return toolchain.Browser(os.Getenv("TESTWRIGHT_BROWSER")) }

// FindReplayBrowser prefers Chromium's headless shell. Playwright runs tests in it by default, and a page
// costs a third of the processor time there.
func FindReplayBrowser() (string, error) {
	if path, err := exec.LookPath("chromium-headless-shell"); err == nil && os.Getenv("TESTWRIGHT_BROWSER") == "" {
		return path, nil
	}
	return FindBrowser()
}

// Browser is FindBrowser for a test.
func Browser(t testing.TB) string {
	t.Helper()
	path, err := FindBrowser()
	Must(t, err)
	return path
}

// ReplayBrowser is FindReplayBrowser for a test.
func ReplayBrowser(t testing.TB) string {
	t.Helper()
	path, err := FindReplayBrowser()
	Must(t, err)
	return path
}
