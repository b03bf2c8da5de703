package toolchain

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/testwright/testwright/internal/diag"
)

// Browser returns the path of a Chromium-family browser: the configured one, else one that is installed,
// else one that Playwright downloaded. It never installs one, since no package index holds it.
func Browser(configured string) (string, error) {
	if configured != "" {
		path, err := program(configured)
		if err != nil {
			return "", diag.New("cannot use %q as the browser: %w", configured, err).
				Hint("give --browser or TESTWRIGHT_BROWSER the path of Chrome, Chromium or Edge")
		}
		return path, nil
	}
	for _, name := range slices.Concat(installedBrowsers(), playwrightBrowsers()) {
		if path, err := program(name); err == nil {
			return path, nil
		}
	}
	return "", diag.New("found no Chrome, Chromium or Edge").
		Hint("install one (on Debian, `sudo apt install chromium`), or name it with --browser or TESTWRIGHT_BROWSER")
}

func installedBrowsers() []string {
	var names []string
	switch runtime.GOOS {
	case "darwin":
		for _, app := range []string{"Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser"} {
			path := "/Applications/" + app + ".app/Contents/MacOS/" + app
			names = append(names, path, "~"+path)
		}
	case "windows":
		for _, path := range []string{`Google\Chrome\Application\chrome.exe`, `Chromium\Application\chrome.exe`, `Microsoft\Edge\Application\msedge.exe`} {
			for _, variable := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
				if folder := os.Getenv(variable); folder != "" {
					names = append(names, filepath.Join(folder, path))
				}
			}
		}
	}
	return append(names, "google-chrome", "google-chrome-stable", "chromium", "chromium-browser", "microsoft-edge", "brave-browser")
}

// playwrightBrowsers lists the newest first.
func playwrightBrowsers() []string {
	folder := os.Getenv("PLAYWRIGHT_BROWSERS_PATH")
	if cache, err := os.UserCacheDir(); folder == "" && err == nil {
		folder = filepath.Join(cache, "ms-playwright")
	}
	var found []string
	for _, pattern := range []string{"chrome-linux*/chrome", "chrome-win*/chrome.exe", "chrome-mac*/*.app/Contents/MacOS/*"} {
		paths, _ := filepath.Glob(filepath.Join(folder, "chromium-*", pattern)) // the pattern is well formed
		found = append(found, paths...)
	}
	slices.Reverse(found)
	return found
}
