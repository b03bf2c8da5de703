package app

import (
	"time"

	"github.com/testwright/testwright/internal/config"
	"github.com/testwright/testwright/internal/flow/heal"
)

// PlayRequest asks for flows to be run in a browser. A zero field means the default.
type PlayRequest struct {
	// Files are .ox.test files, scenarios and suites, or folders of them.
	Files []string

	SelfHealing        bool
	MaxHealingAttempts int
	SaveAllAttempts    bool
	// Frozen writes nothing to the project, and fails a test that needed healing.
	Frozen bool
	Force  bool
	Model  config.Model

	BaseURL string
	EnvFile string
	Reset   string
	Headed  bool
	Timeout time.Duration // per step
	Jobs    int
	Shard   string
	Browser string
	Node    string

	Reporters []string
	Out       string // a folder
}

// PlayResult is the JSON of `play`.
type PlayResult struct {
	Success  bool       `json:"success"`
	Warnings []string   `json:"warnings"`
	RunID    string     `json:"run_id"`
	Tests    []PlayTest `json:"tests"`
	// Reports are the files written, by format.
	Reports map[string]string `json:"reports,omitempty"`
	// FailureAnalysis is the path of failure-analysis.json, if any attempt failed.
	FailureAnalysis string      `json:"failure_analysis,omitempty"`
	Usage           *ModelUsage `json:"model_usage,omitempty"`
}

// ModelUsage is what a language model was asked for.
type ModelUsage struct {
	Requests     int `json:"requests"`
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// PlayTest is what became of one test.
type PlayTest struct {
	File string `json:"file"`
	// Suite is the suite that File was written from, if it was.
	Suite      string      `json:"suite,omitempty"`
	Status     string      `json:"status" jsonschema:"passed, healed or failed."`
	Attempts   int         `json:"attempts"`
	TraceID    string      `json:"trace_id"`
	DurationMS float64     `json:"duration_ms"`
	Heals      []heal.Heal `json:"heals"`
	// Diff shows the repairs. They have been saved only if Status is healed.
	Diff    string        `json:"diff,omitempty"`
	Failure *heal.Failure `json:"failure"`
}

// Failed reports whether a test failed.
func (r *PlayResult) Failed() bool {
	for _, test := range r.Tests {
		if test.Status == heal.Failed {
			return true
		}
	}
	return false
}
