// Package derive turns a recording into a flow: what the user did, and what followed from each action.
package derive

import (
	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/timeline"
)

// Flow derives the comprehensive test of a recording. The caller sets its Source, and applies a style.
func Flow(t *timeline.Timeline, o Options) (*flow.Flow, error) {
	return nil, diag.New("this build cannot derive a test from a recording yet")
}
