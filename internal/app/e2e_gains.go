package app

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"

	"github.com/testwright/testwright/internal/atomicfile"
	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/observe"
	"github.com/testwright/testwright/internal/flow/play"
	"github.com/testwright/testwright/internal/shell"
)

// gainedNote is also how a test is known to have gained checks when their file is missing.
const gainedNote = "Its checks were seen in a replay. They are kept in the " + observe.Suffix + " file beside it: commit that too."

// e2eGains is what a job knows of the checks that its flow gains by being played.
type e2eGains struct {
	observe.Subject
	*observe.Gains // nil while there are none
	path           string
	stored         []byte
}

// gain gives a flow without checks those of an earlier replay or, with Verify, of a new one.
func (r *e2eRun) gain(ctx context.Context, job *e2eJob) error {
	wantsChecks := job.imported == recorderJSON || job.file != "" && job.flow.ActionsOnly
	switch {
	case r.Style == string(flow.Minimal) && r.Verify:
		job.warn("the style minimal asks for actions only, so the replay adds no checks")
		return nil
	case r.Style == string(flow.Minimal) || !wantsChecks:
		return nil
	}
	g, err := r.storedGains(job)
	if err != nil {
		return err
	}
	if r.Verify && (g.Gains == nil || g.PassedIn == "") {
		if err := r.observe(ctx, job, g); err != nil {
			return err
		}
	}
	if job.gains = g; g.Gains == nil {
		return r.withoutGains(job)
	}
	found := g.Secrets(job.flow)
	maps.Copy(found, job.secrets)
	job.secrets, job.flow = found, g.Apply(job.flow)
	job.flow.Notes = slices.Insert(job.flow.Notes, 0, gainedNote)
	return nil
}

func (r *e2eRun) storedGains(job *e2eJob) (*e2eGains, error) {
	assertions, err := r.assertions()
	if err != nil {
		return nil, err
	}
	g := &e2eGains{Subject: observe.Subject{Flow: job.flow, Assertions: assertions, Root: r.Root}, path: job.path + observe.Suffix}
	if _, err := r.resolve(g.path); err != nil {
		return nil, err
	}
	if g.stored, err = os.ReadFile(g.path); errors.Is(err, fs.ErrNotExist) {
		return g, nil
	} else if err != nil {
		return nil, diag.At(diag.Pos{File: g.path}, "cannot read the file: %w", errors.Unwrap(err))
	}
	g.Gains, err = g.Decode(g.path, g.stored)
	return g, err
}

// withoutGains keeps a test from losing, unasked, the checks that it has gained.
func (r *e2eRun) withoutGains(job *e2eJob) error {
	text, _ := os.ReadFile(job.path) // a test that is not there has nothing to lose
	if r.Print || r.Force || !bytes.Contains(text, []byte(observe.Suffix)) {
		if job.imported == recorderJSON && job.flow.ActionsOnly && !r.Verify {
			job.warn("the recording asserts nothing, so the test only repeats its actions; --verify plays it and adds the checks")
		}
		return nil
	}
	cause := "its steps or the assertions have changed since"
	if job.gains.stored == nil {
		cause = r.relative(job.gains.path) + " is missing"
	}
	err := diag.At(diag.Pos{File: r.relative(job.path)}, "this test has checks from a replay of %s, which it would lose: %s", job.result.Source, cause).
		Hint("give --verify to play it again, or --force to drop them")
	if r.Verify {
		err.Advice = "it could not be played again: " + job.warnings[len(job.warnings)-1]
	}
	if r.Check {
		job.warn(err.Error())
		return nil
	}
	return err
}

// observe leaves the gains as they are if the flow cannot be played. Its test may pass all the same, under
// a configuration that starts the server.
func (r *e2eRun) observe(ctx context.Context, job *e2eJob, g *e2eGains) error {
	f := r.adjust(job.flow)
	switch {
	case len(f.Unmapped()) > 0:
		job.warn("no checks were added, because the flow has a step that cannot be carried out")
		return nil
	case len(f.Rows)+len(f.Datasets) > 0:
		job.warn("no checks were added, because what one replay shows need not hold for other test data")
		return nil
	}
	node, err := r.node()
	if err != nil {
		return err
	}
	redactor, err := r.importRedactor()
	if err != nil {
		return err
	}
	if r.Reset != "" {
		if err := shell.Reset(ctx, r.Root, r.Reset); err != nil {
			return err
		}
	}
	r.tell(job, "playing it to see what follows each step")
	seen, err := observe.Play(ctx, f, observe.Options{
		Browser:   play.Options{Tools: r.tools, Node: node, Root: r.Root, Browser: r.Browser},
		LookupEnv: job.lookupEnv, Redactor: redactor, Assertions: g.Assertions, Imported: job.imported != notImported,
	})
	if errors.Is(err, observe.ErrStopped) {
		job.warn(fmt.Sprintf("no checks were added, because %v", err))
		return nil
	} else if err != nil {
		return err
	}
	// The test is made from the file's text now, as it will be later.
	g.Gains, err = g.Decode(g.path, g.Encode(seen))
	return err
}

// lookupEnv falls back on what an imported file has typed.
func (j *e2eJob) lookupEnv(name string) (string, bool) {
	if value := os.Getenv(name); value != "" {
		return value, true
	}
	value, found := j.secrets[name]
	return value, found
}

// keepGains writes the file of a job's gains, or removes one that the test no longer goes by.
func (r *e2eRun) keepGains(job *e2eJob) error {
	g := job.gains
	switch {
	case g == nil || r.Print || r.Check:
		return nil
	case g.Gains == nil && g.stored != nil && r.Force:
		return os.Remove(g.path)
	case g.Gains == nil:
		return nil
	}
	job.result.ObservedPath = r.relative(g.path)
	// The project's formatter may have been over it.
	if old, _ := g.Decode(g.path, g.stored); old != nil && bytes.Equal(g.Encode(old), g.Encode(g.Gains)) {
		return nil
	}
	return atomicfile.Write(g.path, g.Encode(g.Gains))
}
