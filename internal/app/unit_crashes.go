package app

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/testwright/testwright/internal/atomicfile"
	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/redact"
	"github.com/testwright/testwright/internal/unit"
	"github.com/testwright/testwright/internal/unit/crashlog"
	"github.com/testwright/testwright/internal/unit/engine"
)

func (m *unitModule) keptPath() string { return m.path + crashlog.KeptSuffix }

func soughtCrash(c *crashlog.Placed) *engine.Crash {
	return &engine.Crash{Target: c.Target, Class: c.Class, Message: c.Message, Line: c.Line, Cases: c.Cases}
}

// earlierCrashes places again those that the existing file reproduces in some of the targets.
func (m *unitModule) earlierCrashes(ctx context.Context, targets []*unit.Callable) (sought []*engine.Crash, err error) {
	data, err := os.ReadFile(m.keptPath())
	switch {
	case errors.Is(err, fs.ErrNotExist) || !m.existing.Generated:
		return nil, nil
	case err != nil:
		return nil, diag.At(diag.Pos{File: m.keptPath()}, "cannot read the file: %w", errors.Unwrap(err))
	}
	if m.kept, err = crashlog.DecodeKept(m.keptPath(), data); err != nil {
		return nil, err
	}
	for _, kept := range m.kept {
		at := slices.IndexFunc(targets, func(t *unit.Callable) bool { return t.Name == kept.Target })
		if at < 0 || m.crash != nil && m.crash.Target == targets[at] {
			continue
		}
		placed, err := m.job.Place(ctx, []crashlog.Crash{kept.Crash()}, targets[at:at+1])
		if err != nil {
			return nil, err
		}
		if placed != nil {
			sought = append(sought, soughtCrash(placed))
		}
	}
	return sought, nil
}

// keepCrashes brings the file of crashes in line with the tests that have been written.
func (m *unitModule) keepCrashes(result *engine.Result) error {
	isReproduced := func(target string) bool {
		return slices.ContainsFunc(result.Targets, func(t engine.TargetResult) bool {
			return t.Target.Name == target && t.Group != nil && slices.ContainsFunc(t.Group.Tests, func(test *unit.Test) bool { return test.Reproduces })
		})
	}
	var crashes []crashlog.Kept
	var latest crashlog.Kept
	if m.crash != nil {
		redactor, err := redact.New(m.Store.Redact, nil)
		if err != nil {
			return err
		}
		inModule := func(frame crashlog.Frame) bool { return m.language.Holds(m.source, frame) }
		if latest = m.crash.Keep(inModule, func(text string) string { return redactor.Text(m.told(text)) }); isReproduced(latest.Target) {
			crashes = append(crashes, latest)
		}
	}
	for _, kept := range m.kept {
		switch {
		case kept.Target == latest.Target && (kept.Type != latest.Type || kept.Message != latest.Message):
			m.warn("%s: a function keeps one reproduction, so that of the earlier %s is gone from %s", m.source.Label, kept.Type, kept.Target)
		case kept.Target == latest.Target:
		case isReproduced(kept.Target):
			crashes = append(crashes, kept)
		default:
			m.warn("%s: the logged %s in %s no longer happens, so the test that reproduced it is gone", m.source.Label, kept.Type, kept.Target)
		}
	}
	switch text := crashlog.EncodeKept(crashes); {
	case bytes.Equal(text, crashlog.EncodeKept(m.kept)):
		return nil
	case len(crashes) == 0:
		return os.Remove(m.keptPath())
	default:
		m.notice("commit " + m.relative(m.keptPath()) + " too: later runs keep the reproduction by it")
		return atomicfile.Write(m.keptPath(), text)
	}
}
