package printer

import (
	"embed"
	"io/fs"
	"strings"

	"github.com/testwright/testwright/internal/lazyre"
)

// runner is one framework's words. In each, %s stands for the arguments.
type runner struct {
	// asserts is true for node:assert, and false for expect.
	asserts bool
	// mocks is the object that makes spies and fake timers.
	mocks string
	// spy replaces a member of an object by a function; standIn wraps a function to note its calls, which calls lists.
	spy, standIn, calls string
	// stopClock stops the date at a moment, and fakeTimers takes the timers over, with options.
	stopClock, fakeTimers    string
	restoreSpies, realTimers string
	beforeAll                string
}

var runners = map[string]*runner{
	"vitest": {
		mocks: "vi", spy: "vi.spyOn(%s, %s).mockImplementation(%s)", standIn: "vi.fn(%s)", calls: "%s.mock.calls",
		stopClock: "vi.setSystemTime(%s)", fakeTimers: "vi.useFakeTimers(%s)",
		restoreSpies: "vi.restoreAllMocks()", realTimers: "vi.useRealTimers()", beforeAll: "beforeAll",
	},
	"jest": {
		mocks: "jest", spy: "jest.spyOn(%s, %s).mockImplementation(%s)", standIn: "jest.fn(%s)", calls: "%s.mock.calls",
		fakeTimers:   "jest.useFakeTimers(%s)",
		restoreSpies: "jest.restoreAllMocks()", realTimers: "jest.useRealTimers()", beforeAll: "beforeAll",
	},
	"mocha": {
		asserts: true, mocks: "mock", spy: "mock.method(%s, %s, %s)", standIn: "mock.fn(%s)", calls: "%s.mock.calls.map((call) => call.arguments)",
		fakeTimers:   "mock.timers.enable(%s)",
		restoreSpies: "mock.restoreAll()", realTimers: "mock.timers.reset()", beforeAll: "before",
	},
}

// Each template is a helper function, named as its file is. «…» is TypeScript, MOCKS the runner's object, and
// NAME.mocha the version for node:test's mocks.
//
//go:embed templates
var templates embed.FS

func helperNames() (names []string) {
	paths, _ := fs.Glob(templates, "templates/*.tmpl")
	for _, path := range paths {
		if name := strings.TrimSuffix(strings.TrimPrefix(path, "templates/"), ".tmpl"); !strings.Contains(name, ".") {
			names = append(names, name)
		}
	}
	return names
}

var (
	typeOnly = lazyre.New(`«([^»]*)»`)
	spyCall  = lazyre.New(`(?s)SPY\((\w+), ('\w+'), (.*)\);`)
)

func (f *file) helper(name string) string {
	data, err := templates.ReadFile("templates/" + name + "." + f.Framework + ".tmpl")
	if err != nil {
		data, _ = templates.ReadFile("templates/" + name + ".tmpl")
	}
	spy := strings.Replace(strings.Replace(strings.Replace(f.runner.spy, "%s", "$1", 1), "%s", "$2", 1), "%s", "$3", 1)
	text := spyCall.ReplaceAllString(strings.ReplaceAll(string(data), "MOCKS", f.runner.mocks), spy+";")
	if f.DoubleQuotes {
		text = strings.ReplaceAll(text, "'", `"`)
	}
	return typeOnly.ReplaceAllString(text, map[bool]string{true: "$1"}[f.TypeScript])
}
