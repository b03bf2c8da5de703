package app

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/oxtest"
	"github.com/testwright/testwright/internal/flow/scenario"
	"github.com/testwright/testwright/internal/toolchain"
)

// maxTestFile is in bytes, and far above any file that a person or a recording makes.
const maxTestFile = 4 << 20

func (e Env) scenarioReader() *scenario.Reader { return scenario.NewReader(e.scenarioOptions()) }

func (e Env) scenarioOptions() scenario.Options {
	return scenario.Options{Root: e.Root, Allow: func(path string) error {
		_, err := e.resolve(path)
		return err
	}}
}

// inlineData puts in the test data that is in the user's modules, for what cannot import them.
func inlineData(ctx context.Context, f *flow.Flow, findNode func() (*toolchain.Node, error)) (*flow.Flow, []string, error) {
	if !scenario.NeedsInlining(f) {
		return f, nil, nil
	}
	node, err := findNode()
	if err != nil {
		return nil, nil, err
	}
	return scenario.Inline(ctx, f, node)
}

// readTestFile reads an .ox.test file or a suite.
func (e Env) readTestFile(path string) (string, error) {
	at := diag.Pos{File: e.relative(path)}
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > maxTestFile) {
		return "", diag.At(at, "this is not a regular file of at most %d MiB", maxTestFile>>20)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return "", diag.At(at, "cannot read the file: %w", errors.Unwrap(err))
	}
	return string(data), nil
}

func (e Env) readOxtest(path string) (*oxtest.File, error) {
	text, err := e.readTestFile(path)
	if err != nil {
		return nil, err
	}
	file, err := oxtest.Read(path, e.relative(path), text)
	if err == nil {
		file.Flow.Source = e.fromRoot(path)
	}
	return file, err
}

// fromRoot spells a path the same way from whichever folder a command is run.
func (e Env) fromRoot(path string) string {
	return Env{Root: e.Root, Dir: e.Root}.relative(path)
}

// bareName is a file's name without its folder and its extension.
func bareName(path string) string {
	if name, found := strings.CutSuffix(filepath.Base(path), oxtest.Suffix); found {
		return name
	}
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}
