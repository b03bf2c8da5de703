package app

import (
	"context"

	"github.com/testwright/testwright/internal/diag"
)

func (r *e2eRun) replay(context.Context, *e2eJob) (note string, changed bool, err error) {
	if r.Verify {
		err = diag.New("this build cannot replay a test")
	}
	return "", false, err
}
