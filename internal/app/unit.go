package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/dotenv"
	"github.com/testwright/testwright/internal/regen"
	"github.com/testwright/testwright/internal/sandbox"
	"github.com/testwright/testwright/internal/shard"
	"github.com/testwright/testwright/internal/toolchain"
	"github.com/testwright/testwright/internal/unit/crashlog"
	"github.com/testwright/testwright/internal/unit/engine"
	"github.com/testwright/testwright/internal/unit/language"
)

// unitRun is one call of Unit.
type unitRun struct {
	Env
	UnitRequest
	shard shard.Shard

	tools     *toolchain.Tools
	entry     *language.Entry
	language  language.Language
	z3        string
	variables []string
	crashes   []crashlog.Crash
	// several is true when one module's failure is not the command's.
	several bool

	mu       sync.Mutex
	warnings []string
	finished int
}

// Unit writes unit tests. An error means bad usage or input, and that nothing was written.
func Unit(ctx context.Context, env Env, request UnitRequest) (*UnitResult, error) {
	r := &unitRun{Env: env, UnitRequest: request}
	if err := r.check(); err != nil {
		return nil, err
	}
	if err := r.readTrace(); err != nil {
		return nil, err
	}
	if err := r.openLanguage(ctx); err != nil {
		return nil, err
	}
	var sources []language.Source
	var err error
	if r.Code != "" {
		var remove func()
		if sources, remove, err = r.sourceFromCode(); err == nil {
			defer remove()
		}
	} else {
		sources, err = r.sources()
	}
	if err != nil {
		return nil, err
	}
	r.several = len(sources) > 1
	paths, err := r.testPaths(sources)
	if err != nil {
		return nil, err
	}
	sources = slices.DeleteFunc(sources, func(s language.Source) bool { return !r.shard.Has(s.Label) })
	result := &UnitResult{Success: true}
	if r.List {
		result.Files, err = r.list(ctx, sources, paths)
	} else {
		result.Files, err = r.generateAll(ctx, sources, paths)
		result.Confinement = sandbox.Level()
	}
	if err != nil {
		return nil, err
	}
	if len(result.Files) == 0 && r.Shard == "" {
		return nil, r.nothingToTest()
	}
	slices.Sort(r.warnings)
	result.Warnings = slices.Concat([]string{}, r.language.Warnings(), slices.Compact(r.warnings))
	result.Files = append([]UnitFile{}, result.Files...)
	return result, nil
}

func (r *unitRun) check() (err error) {
	r.Effort = cmp.Or(r.Effort, "normal")
	r.Jobs = cmp.Or(r.Jobs, runtime.GOMAXPROCS(0))
	if _, ok := engine.Efforts[r.Effort]; !ok {
		return diag.New("unknown effort %q", r.Effort).Hint("use quick, normal or deep")
	}
	if r.MaxTests < 0 || r.Jobs < 0 || r.Timeout < 0 {
		return diag.New("max_tests, jobs and timeout cannot be negative")
	}
	if r.shard, err = shard.Parse(r.Shard); err != nil {
		return err
	}
	r.Paths = slices.Clone(r.Paths)
	for _, path := range append([]*string{&r.Out, &r.EnvFile}, pointers(r.Paths)...) {
		if *path == "" {
			continue
		}
		if *path, err = r.resolve(*path); err != nil {
			return err
		}
	}
	if r.EnvFile != "" {
		if r.variables, err = dotenv.Read(r.EnvFile); err != nil {
			return err
		}
	}
	return nil
}

func pointers[T any](items []T) []*T {
	found := make([]*T, len(items))
	for i := range items {
		found[i] = &items[i]
	}
	return found
}

func headerOwner(path string) (string, bool) {
	info, err := regen.Inspect(path)
	return info.Source, err == nil && info.Generated
}

// testPaths says where each source's tests go.
func (r *unitRun) testPaths(sources []language.Source) (map[string]string, error) {
	info, err := os.Stat(r.Out)
	isFolder := err == nil && info.IsDir()
	if r.Out == "" || isFolder || filepath.Ext(r.Out) == "" || r.several && !r.language.Takes(r.Out) {
		if err == nil && !isFolder {
			return nil, diag.At(diag.Pos{File: r.relative(r.Out)}, "this is a file, and the tests need a folder")
		}
		return r.language.TestPaths(sources, r.Out), nil
	}
	switch at := (diag.Pos{File: r.relative(r.Out)}); {
	case r.several:
		return nil, diag.At(at, "%d modules cannot share one test file", len(sources)).Hint("give --out a folder")
	case !r.language.Takes(r.Out):
		return nil, diag.At(at, "a %s test file's name ends in %s", r.language.Name(), filepath.Ext(sources[0].Path))
	case r.Out == sources[0].Path:
		return nil, diag.At(at, "this is the module under test").Hint("give --out another file")
	}
	return map[string]string{sources[0].Path: r.Out}, nil
}

func (r *unitRun) generateAll(ctx context.Context, sources []language.Source, paths map[string]string) ([]UnitFile, error) {
	if len(sources) == 0 {
		return nil, nil
	}
	if err := r.findTools(ctx, sources); err != nil {
		return nil, err
	}
	files := make([]*UnitFile, len(sources))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.Jobs)
	for i, source := range sources {
		group.Go(func() (err error) {
			m := &unitModule{unitRun: r, source: source, path: paths[source.Path], workers: max(r.Jobs/len(sources), 1)}
			if len(r.Functions) == 1 || r.FirstFunction {
				m.workers = 1
			}
			files[i], err = m.generate(ctx)
			err = m.redacted(err)
			if r.several {
				r.progress(1, len(sources), r.relative(source.Path))
			}
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case errors.Is(err, errNoTargets) && r.several:
				return nil
			case err != nil && r.several:
				files[i] = m.failed(err)
				return nil
			}
			return m.shown(err)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var found []UnitFile
	for _, file := range files {
		if file != nil {
			found = append(found, *file)
		}
	}
	return found, nil
}

func (r *unitRun) nothingToTest() error {
	if len(r.Functions) > 0 {
		return diag.New("no function %s was found in these sources", strings.Join(r.Functions, " or ")).Hint("--list shows the names")
	}
	return diag.New("these sources have no public function or method")
}

func (r *unitRun) crashElsewhere() error {
	crash := r.crashes[0]
	last := crash.Frames[len(crash.Frames)-1]
	return diag.At(diag.Pos{File: cmp.Or(r.CrashLogName, "crash_log"), Line: crash.LogLine},
		"this %s did not pass through the code under test: it was raised in %s at %s:%d", crash.Type, last.Function, last.File, last.Line).
		Hint("name the source file that the traceback shows")
}

func (r *unitRun) warn(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.warnings = append(r.warnings, fmt.Sprintf(format, args...))
}

func (r *unitRun) notice(line string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.Notice != nil {
		r.Notice(line)
	}
}

func (r *unitRun) progress(more, total int, what string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.finished += more; r.Progress != nil {
		r.Progress(r.finished, total, what)
	}
}
