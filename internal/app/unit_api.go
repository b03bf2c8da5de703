package app

import "time"

// UnitRequest asks for unit tests. A zero field means the default.
type UnitRequest struct {
	Paths  []string // files and folders
	Module string   // an importable name, in place of Paths
	// Code is source text, in place of Paths. Its tests import it as ModuleName.
	Code       string
	ModuleName string
	Language   string // of Code: python, javascript or typescript

	Functions []string
	// FirstFunction takes only the first public function when Functions is empty.
	FirstFunction bool
	Framework     string
	DataDriven    bool
	CrashLog      string // the log's text
	CrashLogName  string // what to call the log in messages
	// FromTrace is the id of a trace or a run whose backend logs are the crash log. They also say which source
	// and function to test, unless the request does.
	FromTrace string
	MaxTests  int // per function
	Effort    string
	Timeout   time.Duration // per module
	Seed      int64
	Python    string
	Node      string
	Z3        string
	EnvFile   string
	Setup     string
	Jobs      int
	Shard     string // "I/N"

	Out    string // a file or a folder
	Print  bool   // write nothing; the text is in UnitFile.Code
	List   bool
	Check  bool
	Force  bool
	Accept bool
}

// UnitResult is the JSON of `unit`.
type UnitResult struct {
	Success  bool       `json:"success"`
	Warnings []string   `json:"warnings"`
	Files    []UnitFile `json:"files"`
	// Confinement says what restrained the user's code on this system.
	Confinement string `json:"confinement,omitempty"`
}

// The values of UnitFile.Status.
const (
	StatusCreated   = "created"
	StatusUpdated   = "updated"
	StatusUnchanged = "unchanged"
	StatusNewFile   = "new_file"  // the file was left alone, and the new text is at NewPath
	StatusStale     = "stale"     // with Check: the file would change
	StatusPrinted   = "printed"   // with Print
	StatusListed    = "listed"    // with List
	StatusKept      = "kept"      // the clock cut the search short, so the existing file stays
	StatusRegressed = "regressed" // tests written earlier now fail; nothing was written
	StatusNoTests   = "no_tests"  // no target got a test; nothing was written
	StatusFailed    = "failed"    // see Error; the other modules went on
)

// UnitFile is the result for one module. Paths are relative to Env.Dir when they are under it.
type UnitFile struct {
	Source  string `json:"source"`
	Path    string `json:"path"`
	Status  string `json:"status"`
	NewPath string `json:"new_path,omitempty"`
	// Error and Hint explain a status of failed or new_file.
	Error        string           `json:"error,omitempty"`
	Hint         string           `json:"hint,omitempty"`
	Framework    string           `json:"framework"`
	TestCount    int              `json:"test_count"`
	Verified     bool             `json:"verified"`
	Reproducible bool             `json:"reproducible"`
	Branches     Branches         `json:"branches"`
	Mutants      *Mutants         `json:"mutants"`
	Uncovered    []Uncovered      `json:"uncovered"`
	Findings     []Finding        `json:"findings"`
	Regressions  []Regression     `json:"regressions,omitempty"`
	Functions    []FunctionResult `json:"functions"`
	// Code is the whole test file. It is set with Print.
	Code string `json:"test_code,omitempty"`
}

// Branches counts the ways out of if, while, for and case.
type Branches struct {
	Covered int `json:"covered"`
	Total   int `json:"total"`
}

// Mutants counts the small faults that were put into the code, and those that a test caught.
type Mutants struct {
	Killed    int        `json:"killed"`
	Total     int        `json:"total"`
	Survivors []Survivor `json:"survivors"`
}

// Survivor is a mutant that no test caught.
type Survivor struct {
	Line   int    `json:"line"`
	Change string `json:"change"`
}

// Uncovered is a line that no test runs, or whose branch no test takes.
type Uncovered struct {
	Line   int    `json:"line"`
	Status string `json:"status"` // unreachable, not_reached or blocked
	Reason string `json:"reason"`
}

// Finding is something about the code that its author should see.
type Finding struct {
	Kind     string `json:"kind"` // crash, hang, nondeterministic or blocked
	Function string `json:"function"`
	Call     string `json:"call"`
	Line     int    `json:"line,omitempty"`
	Detail   string `json:"detail"`
}

// Regression is a test that was generated earlier and fails now.
type Regression struct {
	Test    string `json:"test"`
	Old     string `json:"old"`
	New     string `json:"new"`
	Message string `json:"message"`
}

// FunctionResult is the result for one target, and the JSON of generate_unit_tests.
type FunctionResult struct {
	Success           bool    `json:"success"`
	FunctionName      string  `json:"function_name"`
	Line              int     `json:"line"`
	TestCount         int     `json:"test_count"`
	TotalTestCases    int     `json:"total_test_cases"`
	Truncated         bool    `json:"truncated"`
	TruncationWarning *string `json:"truncation_warning"`
	DataDriven        bool    `json:"data_driven"`
	// TestCode is a file with this function's tests alone. The field of its framework repeats it.
	TestCode     string     `json:"test_code"`
	PytestCode   *string    `json:"pytest_code"`
	UnittestCode *string    `json:"unittest_code"`
	TestCases    []TestCase `json:"test_cases"`
	// Reason says why a target got no test.
	Reason                 string       `json:"reason,omitempty"`
	BugReproductionSuccess *bool        `json:"bug_reproduction_success,omitempty"`
	CrashLogParsed         *ParsedCrash `json:"crash_log_parsed,omitempty"`
}

// TestCase describes one test. Inputs and outputs are JSON where JSON can hold them, and source
// text otherwise.
type TestCase struct {
	PathID            int            `json:"path_id"`
	Name              string         `json:"name"`
	FunctionName      string         `json:"function_name"`
	Call              string         `json:"call"`
	Inputs            map[string]any `json:"inputs"`
	Description       string         `json:"description"`
	PathConditions    []string       `json:"path_conditions"`
	ExpectedOutput    any            `json:"expected_output"`
	ExpectedException string         `json:"expected_exception,omitempty"`
	IsBugReproduction bool           `json:"is_bug_reproduction,omitempty"`
	CrashLogLine      int            `json:"crash_log_line,omitempty"`
}

// ParsedCrash is what was read from a crash log.
type ParsedCrash struct {
	ExceptionType  string         `json:"exception_type"`
	Message        string         `json:"message"`
	Function       string         `json:"function"`
	Line           int            `json:"line"`
	InferredInputs map[string]any `json:"inferred_inputs"`
}

// Failed reports whether the command should exit 1: it ran, but something is left undone.
func (r *UnitResult) Failed() bool {
	for _, file := range r.Files {
		switch file.Status {
		case StatusNewFile, StatusStale, StatusKept, StatusRegressed, StatusNoTests, StatusFailed:
			return true
		case StatusListed:
			continue
		}
		for _, fn := range file.Functions {
			if fn.TestCount == 0 || fn.BugReproductionSuccess != nil && !*fn.BugReproductionSuccess {
				return true
			}
		}
	}
	return false
}
