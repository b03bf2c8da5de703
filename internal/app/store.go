package app

import (
	"errors"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/timeline/store"
)

// openStore creates nothing. The caller closes it.
func (e Env) openStore() (*store.Store, error) {
	s, err := store.Open(e.Root, store.Options{Redact: e.Store.Redact, KeepRuns: e.Store.KeepRuns})
	return s, e.shown(err)
}

// recording reads a recording, which may still be running. An empty idOrName is the latest.
func (e Env) recording(idOrName string) (*timeline.Run, *timeline.Timeline, error) {
	s, err := e.openStore()
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = s.Close() }()
	run, err := findRecording(s, idOrName)
	if err != nil {
		return nil, nil, e.shown(err)
	}
	recorded, err := s.Timeline(run.ID)
	return run, recorded, e.shown(err)
}

func findRecording(s *store.Store, idOrName string) (*timeline.Run, error) {
	if idOrName == "" {
		run, err := s.Latest(timeline.Recording)
		if run == nil && err == nil {
			err = diag.New("this project has no recording").Hint("make one with `testwright record URL`")
		}
		return run, err
	}
	run, _, err := find(s, idOrName)
	if err == nil && run.Kind != timeline.Recording {
		return nil, diag.New("%s belongs to a run of `testwright %s`, and is not a recording", idOrName, run.Kind).
			Hint("`testwright show` lists the recordings")
	}
	return run, err
}

// find is Store.Find, with the nearest name as a hint.
func find(s *store.Store, idOrName string) (run *timeline.Run, traceID string, err error) {
	run, traceID, err = s.Find(idOrName)
	if !errors.Is(err, store.ErrNotFound) {
		return run, traceID, err
	}
	runs, _ := s.Runs(0) // without them there is only a plainer hint
	var names []string
	for _, run := range runs {
		if run.Name != "" {
			names = append(names, run.Name)
		}
	}
	if len(names) > 0 {
		err = diag.New("%w", err).Hint("the nearest name is %q; `testwright show` lists them all", diag.Nearest(idOrName, names))
	}
	return nil, "", err
}

// findOrLatest takes for an empty idOrName the latest run of tests, or failing that the latest recording.
func findOrLatest(s *store.Store, idOrName string) (run *timeline.Run, traceID string, err error) {
	if idOrName != "" {
		return find(s, idOrName)
	}
	if run, err = s.Latest(timeline.Traced, timeline.Played); run == nil && err == nil {
		run, err = s.Latest(timeline.Recording)
	}
	if run == nil && err == nil {
		err = diag.New("this project has no run yet").Hint("make one with `testwright trace -- COMMAND`")
	}
	return run, "", err
}

// withStore opens the store for as long as work takes.
func withStore[T any](e Env, work func(*store.Store) (*T, error)) (*T, error) {
	s, err := e.openStore()
	if err != nil {
		return nil, err
	}
	defer func() { _ = s.Close() }() // closing after a read loses nothing
	result, err := work(s)
	return result, e.shown(err)
}
