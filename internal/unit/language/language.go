// Package language is the seam between the unit command and a programming language. To add one, implement
// Language and Job with a probe, a printer and a verifier, and list it in package app.
package language

import (
	"context"

	"github.com/testwright/testwright/internal/toolchain"
	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/crashlog"
	"github.com/testwright/testwright/internal/unit/engine"
	"github.com/testwright/testwright/internal/unit/privacy"
)

// MaxSourceSize is the size of the largest source that is read, in bytes.
const MaxSourceSize = 2 << 20

// Entry is what is known of a language before any of its tools has been looked for.
type Entry struct {
	Name       string
	Frameworks []string
	Extensions []string
	// Manifests are the names of files that mark a folder as a project in this language.
	Manifests []string
	// NoTargets is the hint for a module with nothing to test.
	NoTargets string
	Open      func(ctx context.Context, settings Settings) (Language, error)
}

// Settings are what the user asked for. A zero field means the default.
type Settings struct {
	// Root is the project's root, and Near a path in the part of it that is to be tested.
	Root, Near string
	Tools      *toolchain.Tools
	Runtime    string // the interpreter to use
	Framework  string
	DataDriven bool
	Setup      string
	// EnvFile holds Variables, each KEY=VALUE.
	EnvFile   string
	Variables []string
	// Owner reads a file's header: whether it was generated, and the Label of its source.
	Owner func(path string) (label string, generated bool)
}

// Source is a file to test.
type Source struct {
	Path   string // absolute
	Module string // what the language calls it
	Label  string // its name in headers, the same on every machine
	Err    error  // set on a file found in a folder that cannot be tested
}

// Language is one language's view of a project, for one command.
type Language interface {
	Name() string
	// Takes reports whether a file's name is that of a source or a test in this language.
	Takes(path string) bool

	// Expand turns files and folders into sources, sorted by path. Find gives the module that a name imports.
	Expand(paths []string) ([]Source, error)
	Find(module string) (Source, error)
	// Adopt says what to put where in a temporary folder, so that tests can import source text by a name.
	// variant is the language as the request named it, or "".
	Adopt(folder, name, variant, code string) (source Source, text string, err error)
	// TestPaths says where each source's tests go, by the source's path: in the folder out, unless that is "".
	TestPaths(sources []Source, out string) map[string]string
	Framework(Source) string
	// Warnings lists what the calls so far skipped or could not read.
	Warnings() []string

	// ReadCrashes finds the stack traces in a log, the last one first. Holds reports whether a frame of
	// one may be in a source.
	ReadCrashes(name, log string) ([]crashlog.Crash, error)
	Holds(Source, crashlog.Frame) bool

	// Installer returns a Python whose pip can install tools, or nil.
	Installer() *toolchain.Python
	// Prepare finds or installs the test runners that some sources need.
	Prepare(ctx context.Context, sources []Source) error
	Outliner(ctx context.Context) (Outliner, error)
	// Job plans the work on one module, and starts nothing.
	Job(Task) Job

	// Spell and SpellCall give a value and a case's call as source text, for reports.
	Spell(*unit.Value) string
	SpellCall(*unit.Case) string
}

// Outliner lists the targets of source files without running them.
type Outliner interface {
	Outline(ctx context.Context, path string) ([]*unit.Callable, error)
	Close()
}

// Task is one module to write tests for.
type Task struct {
	Source   Source
	TestPath string
	Workers  int // how many cores it may use
	// Dress turns printed text into the file's final text.
	Dress func(ctx context.Context, body string) (string, error)
}

// Job is the work on one module. Only Surroundings, Privacy and Start may be called before Start has succeeded.
type Job interface {
	Surroundings() Surroundings
	Privacy() *privacy.Privacy
	// Start imports the module. If it succeeds, the caller must call Close.
	Start(ctx context.Context) error
	Close()

	engine.Subject
	// Sessions is how many may run at once.
	Sessions() int
	// Place finds the first of the crashes that passed through the module, and the target to reproduce it
	// through: the innermost of wanted on its stack. It returns nil if there is none.
	Place(ctx context.Context, crashes []crashlog.Crash, wanted []*unit.Callable) (*crashlog.Placed, error)
	// Print spells a suite, and gives the runner's name for each test.
	Print(*unit.Suite) (string, map[*unit.Test]string)
	// Tested returns the targets that a generated file has tests for.
	Tested(text string) map[*unit.Callable]bool
	// Failing runs a test file as it is, and returns the tests that do not pass. With base, the text that was
	// generated, it leaves out those that a person added. A file that cannot be loaded is a *diag.Error.
	Failing(ctx context.Context, text, base string) ([]Failure, error)
	// Files are those of the project that the module has loaded, or may load.
	Files() []string
	Warnings() []string
}

// Surroundings are what a module's tests depend on besides its code, to tell when they are still current.
type Surroundings struct {
	Settings []string
	// Installed are programs and folders of packages, and Evidence the files that are read for examples.
	Installed, Evidence []string
	// ConfigNames are the names of the files that count in each folder above the test file.
	ConfigNames []string
}

// Failure is a test that does not pass. Expected and Actual are empty when they are not known.
type Failure struct{ Test, Expected, Actual, Message string }
