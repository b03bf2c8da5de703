package app

import (
	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/timeline/store"
)

// writeReport writes the report of a run, and returns its path as the user would spell it. The format is
// html, json, junit or ctrf. out is a file if it has an extension, else a folder; empty is the store's own.
func (e Env) writeReport(_ *store.Store, _, _, _ string) (path string, err error) {
	return "", diag.New("reports are not built yet")
}
