package app

// E2ERequest asks for browser or API tests. A zero field means the default.
type E2ERequest struct {
	// Sources are recordings by id or name, scenarios by file, folder or id, and files to import. None means the latest recording.
	Sources []string
	// Only, if set, takes every source as that kind.
	Only SourceKind
	Tags []string // K=V; a scenario must have them all

	Framework         string
	Style             string
	TestName          string
	BaseURL           string
	StorageState      string
	IgnoreHTTPSErrors bool

	// These concern recordings.
	Part         int // from 1; 0 is the whole recording
	LastNActions int
	URLFilter    string
	Assertions   string // JSON, or the path of a file
	Reproduction bool   // note the errors that were seen

	Verify  bool
	Reset   string
	Browser string
	Node    string

	Out   string // a file or a folder
	Print bool   // write nothing; the text is in E2EFile.Code
	Check bool
	Force bool
}

// SourceKind is what a flow is read from.
type SourceKind int

// The kinds of source.
const (
	AnySource SourceKind = iota
	RecordingSource
	ScenarioSource
	ImportSource // a Recorder file or a HAR file
)

// E2EResult is the JSON of `e2e`.
type E2EResult struct {
	Success   bool      `json:"success"`
	Warnings  []string  `json:"warnings"`
	Framework string    `json:"framework"`
	Files     []E2EFile `json:"files"`
	// Checked means that nothing was written, and each status says what would happen.
	Checked bool `json:"checked,omitempty"`
}

// E2EFile is what became of one source.
type E2EFile struct {
	Source   string `json:"source"`
	Path     string `json:"path"`
	Status   string `json:"status"`
	TestName string `json:"test_name,omitempty"`
	Steps    int    `json:"steps"`
	Checks   int    `json:"checks"`
	Verified bool   `json:"verified" jsonschema:"This very file has passed under the real runner."`
	// Secrets and Unmapped are never null.
	Secrets  []string `json:"secrets" jsonschema:"The environment variables that the test must be given."`
	Unmapped []string `json:"unmapped" jsonschema:"Actions and checks with no mapping. The test fails at the first."`
	Varying  []string `json:"varying,omitempty" jsonschema:"Values left unchecked because they differ between healthy replays."`
	// ReplayError is why a replay that was asked for failed.
	ReplayError  string `json:"replay_error,omitempty"`
	ObservedPath string `json:"observed_path,omitempty" jsonschema:"The file that keeps the checks which a replay added. Commit it with the test."`
	NewPath      string `json:"new_path,omitempty" jsonschema:"Where the new text went, if the file at path was left alone."`
	Reason       string `json:"reason,omitempty"`
	Error        string `json:"error,omitempty"`
	Hint         string `json:"hint,omitempty"`
	Code         string `json:"test_code,omitempty"`
}

// Failed reports whether something needs the user's attention.
func (r *E2EResult) Failed() bool {
	for _, file := range r.Files {
		if file.Status == StatusNewFile || file.Status == StatusFailed || file.ReplayError != "" ||
			r.Checked && file.Status != StatusUnchanged {
			return true
		}
	}
	return false
}
