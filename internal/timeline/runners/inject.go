package runners

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
)

const pytestPlugin = "testwright_pytest"

// Options say how a command is to be watched.
type Options struct {
	Root  string // the project root, to which test files are relative
	Cache string // where the adapters are kept; if that fails, they go in the spool
	// Origins may be sent a traceparent, besides loopback and a suite's own base URL.
	Origins       []string
	NoTraceparent bool
}

// A Spool is a private folder to which the adapters of one command append what they see.
type Spool struct {
	options  Options
	folder   string
	adapters string
}

// NewSpool makes the folder. The caller removes it.
func NewSpool(options Options) (*Spool, error) {
	folder, err := os.MkdirTemp("", "testwright-trace-")
	if err == nil {
		folder, err = filepath.Abs(folder)
	}
	if err != nil {
		return nil, diag.New("cannot make a folder for the tests' events: %w", err).Hint("set TMPDIR to a folder you can write to")
	}
	s := &Spool{options: options, folder: folder}
	if options.Cache != "" {
		s.adapters, _ = install(options.Cache)
	}
	if s.adapters == "" {
		if s.adapters, err = install(folder); err != nil {
			s.Remove()
			return nil, diag.New("cannot write the adapters: %w", err)
		}
	}
	return s, nil
}

// ServerLog is the file to which Playwright's reporter adds what the suite's own web server prints.
func (s *Spool) ServerLog() string { return filepath.Join(s.folder, "webServer") }

// Remove deletes the folder, which holds values that have not been redacted.
func (s *Spool) Remove() { _ = os.RemoveAll(s.folder) }

// Environ returns the variables to set for the command. They add to the user's values, and replace none.
func (s *Spool) Environ(getenv func(string) string) []string {
	file := func(name string) string { return filepath.Join(s.adapters, name) }
	// Both options' readers take a backslash for an escape, and Node on Windows takes slashes too.
	require := func(name string) string { return `--require "` + filepath.ToSlash(file(name)) + `"` }
	added := func(name, separator, ours string) string {
		if theirs := getenv(name); theirs != "" {
			ours = theirs + separator + ours
		}
		return name + "=" + ours
	}
	environ := []string{
		"TESTWRIGHT_ADAPTERS=" + s.adapters,
		"TESTWRIGHT_SPOOL=" + s.folder,
		"TESTWRIGHT_SPOOL_HOST=", // this run is not nested, even if a traced test started it
		"TESTWRIGHT_SPOOL_ORIGINS=" + strings.Join(s.options.Origins, " "),
		added("NODE_OPTIONS", " ", require("preload.cjs")),
		added("MOCHA_OPTIONS", " ", require("mocha.cjs")),
		added("PYTHONPATH", string(os.PathListSeparator), file("python")),
	}
	if getenv("PW_TEST_REPORTER") == "" {
		environ = append(environ, "PW_TEST_REPORTER="+file("playwright-reporter.cjs"))
	}
	if s.options.NoTraceparent {
		environ = append(environ, "TESTWRIGHT_SPOOL_NO_TRACEPARENT=1")
	}
	return environ
}

// Command returns the command to run. It is the user's, unless that is a pytest that loads no plugin by itself.
func Command(argv []string, getenv func(string) string) []string {
	if getenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD") == "" && !slices.Contains(argv, "--disable-plugin-autoload") {
		return argv
	}
	switch {
	case strings.TrimSuffix(filepath.Base(argv[0]), ".exe") == "pytest":
		return slices.Concat(argv[:1], []string{"-p", pytestPlugin}, argv[1:])
	case len(argv) >= 3 && argv[1] == "-m" && argv[2] == "pytest":
		return slices.Concat(argv[:3], []string{"-p", pytestPlugin}, argv[3:])
	}
	return argv
}

// Remedy is what to tell a user whose command reported no test.
const Remedy = `no test reported to testwright. It knows pytest, Jest, Mocha, Vitest and Playwright Test.
If one of them ran, the command probably sets NODE_OPTIONS or PYTHONPATH itself, or hides the environment (tox, Docker).
Keep the inherited value, as in NODE_OPTIONS="$NODE_OPTIONS --your-flag", or name the adapter yourself:
  pytest      -p ` + pytestPlugin + `, with $TESTWRIGHT_ADAPTERS/python on PYTHONPATH
  Jest        --testRunner "$TESTWRIGHT_ADAPTERS/jest-runner.cjs"
  Mocha       --reporter "$TESTWRIGHT_ADAPTERS/mocha-reporter.cjs" (Cypress too)
  Vitest      test.runner: $TESTWRIGHT_ADAPTERS/vitest-runner.mjs
  Playwright  the reporter $TESTWRIGHT_ADAPTERS/playwright-reporter.cjs`
