package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/dotenv"
	"github.com/testwright/testwright/internal/regen"
	"github.com/testwright/testwright/internal/sandbox"
	"github.com/testwright/testwright/internal/toolchain"
	"github.com/testwright/testwright/internal/unit/crashlog"
	"github.com/testwright/testwright/internal/unit/engine"
	"github.com/testwright/testwright/internal/unit/python"
	"github.com/testwright/testwright/internal/unit/python/project"
)

// What tests import source text as, when the request gives it no name.
const unnamedModule = "code_under_test"

var (
	moduleName = regexp.MustCompile(`^[\pL_][\pL\pN_]*(\.[\pL_][\pL\pN_]*)*$`)
	shardSpec  = regexp.MustCompile(`^\d{1,6}/\d{1,6}$`)
)

// unitRun is one call of Unit.
type unitRun struct {
	Env
	UnitRequest
	shard, shards int

	tools     *toolchain.Tools
	python    *toolchain.Python
	project   *project.Project
	z3        string
	pytest    string // a folder to import pytest from, if the interpreter lacks it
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
	if err := r.findPython(ctx); err != nil {
		return nil, err
	}
	var sources []project.Source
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
	sources = slices.DeleteFunc(sources, func(s project.Source) bool { return !r.inShard(s) })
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
	if len(result.Files) == 0 && r.shards == 0 {
		return nil, r.nothingToTest()
	}
	slices.Sort(r.warnings)
	result.Warnings = slices.Concat([]string{}, r.project.Warnings(), slices.Compact(r.warnings))
	result.Files = append([]UnitFile{}, result.Files...)
	return result, nil
}

func (r *unitRun) check() (err error) {
	r.Framework, r.Effort = cmp.Or(r.Framework, "pytest"), cmp.Or(r.Effort, "normal")
	r.Jobs = cmp.Or(r.Jobs, runtime.GOMAXPROCS(0))
	if r.Framework != "pytest" && r.Framework != "unittest" {
		return diag.New("Unsupported framework for Python: %s", r.Framework).Hint("use pytest or unittest")
	}
	if _, ok := engine.Efforts[r.Effort]; !ok {
		return diag.New("unknown effort %q", r.Effort).Hint("use quick, normal or deep")
	}
	if r.MaxTests < 0 || r.Jobs < 0 || r.Timeout < 0 {
		return diag.New("max_tests, jobs and timeout cannot be negative")
	}
	if r.Shard != "" {
		_, _ = fmt.Sscanf(r.Shard, "%d/%d", &r.shard, &r.shards)
		if !shardSpec.MatchString(r.Shard) || r.shard < 1 || r.shard > r.shards {
			return diag.New("%q is not a shard", r.Shard).Hint("write I/N with I from 1 to N, such as 2/4")
		}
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
	if r.CrashLog != "" {
		name := cmp.Or(r.CrashLogName, "crash_log")
		if r.crashes, err = crashlog.Parse(name, r.CrashLog); err != nil {
			// Text copied from a web page or a chat has no-break spaces.
			r.crashes, err = crashlog.Parse(name, strings.ReplaceAll(r.CrashLog, "\u00a0", " "))
		}
	}
	return err
}

func pointers[T any](items []T) []*T {
	found := make([]*T, len(items))
	for i := range items {
		found[i] = &items[i]
	}
	return found
}

func (r *unitRun) findPython(ctx context.Context) (err error) {
	if r.tools, err = toolchain.New(r.Offline, r.notice); err != nil {
		return err
	}
	near := r.Dir
	if len(r.Paths) > 0 {
		near = r.Paths[0]
	}
	if r.python, err = r.tools.Python(ctx, r.Python, near, r.Root); err == nil {
		r.project = project.Open(r.Root, r.python, r.Framework)
	}
	return err
}

func (r *unitRun) sources() ([]project.Source, error) {
	if r.Module != "" {
		source, err := r.project.Find(r.Module)
		return []project.Source{source}, err
	}
	sources, err := r.project.Expand(r.Paths)
	if err != nil {
		return nil, r.shown(err)
	}
	for _, source := range sources {
		if _, err := r.resolve(source.Path); err != nil {
			return nil, err
		}
	}
	if len(r.crashes) > 0 && len(sources) > 1 {
		for _, crash := range r.crashes {
			// The innermost frame that is in any of the sources decides.
			for _, frame := range slices.Backward(crash.Frames) {
				if source, ok := python.SourceOf(frame, sources); ok {
					return []project.Source{source}, nil
				}
			}
		}
		return nil, r.crashElsewhere()
	}
	return sources, nil
}

// sourceFromCode puts the request's source text where an interpreter can import it.
func (r *unitRun) sourceFromCode() ([]project.Source, func(), error) {
	name := cmp.Or(r.ModuleName, unnamedModule)
	if !moduleName.MatchString(name) {
		return nil, nil, diag.New("%q is not the name of a module", name).Hint("use a name that `import` takes, such as pricing or shop.pricing")
	}
	if len(r.Code) > project.MaxSourceSize {
		return nil, nil, diag.New("the code is %d bytes, and the limit is %d", len(r.Code), project.MaxSourceSize)
	}
	folder, err := os.MkdirTemp("", "testwright-code-")
	if err != nil {
		return nil, nil, err
	}
	remove := func() { _ = os.RemoveAll(folder) }
	if real, err := filepath.EvalSymlinks(folder); err == nil {
		folder = real
	}
	path := filepath.Join(folder, filepath.FromSlash(strings.ReplaceAll(name, ".", "/"))+".py")
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(r.Code), 0o600)); err != nil {
		remove()
		return nil, nil, err
	}
	return []project.Source{{Path: path, Module: name, ImportRoot: folder, Importable: true}}, remove, nil
}

func headerOwner(path string) (string, bool) {
	info, err := regen.Inspect(path)
	return info.Source, err == nil && info.Generated
}

// testPaths says where each source's tests go.
func (r *unitRun) testPaths(sources []project.Source) (map[string]string, error) {
	info, err := os.Stat(r.Out)
	isFolder := err == nil && info.IsDir()
	if r.Out == "" || isFolder || filepath.Ext(r.Out) == "" || r.several && filepath.Ext(r.Out) != ".py" {
		if err == nil && !isFolder {
			return nil, diag.At(diag.Pos{File: r.relative(r.Out)}, "this is a file, and the tests need a folder")
		}
		return r.project.TestPaths(sources, r.Out, headerOwner), nil
	}
	switch at := (diag.Pos{File: r.relative(r.Out)}); {
	case r.several:
		return nil, diag.At(at, "%d modules cannot share one test file", len(sources)).Hint("give --out a folder")
	case filepath.Ext(r.Out) != ".py":
		return nil, diag.At(at, "a Python test file's name ends in .py")
	case r.Out == sources[0].Path:
		return nil, diag.At(at, "this is the module under test").Hint("give --out another file")
	}
	return map[string]string{sources[0].Path: r.Out}, nil
}

// inShard splits by name, so that adding a module moves no other to another shard.
func (r *unitRun) inShard(source project.Source) bool {
	if r.shards == 0 {
		return true
	}
	h := fnv.New32a()
	_, _ = h.Write([]byte(r.project.Label(source)))
	return int(h.Sum32()>>8)%r.shards == r.shard-1
}

func (r *unitRun) generateAll(ctx context.Context, sources []project.Source, paths map[string]string) ([]UnitFile, error) {
	if len(sources) == 0 {
		return nil, nil
	}
	if err := r.findTools(ctx); err != nil {
		return nil, err
	}
	files := make([]*UnitFile, len(sources))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(r.Jobs)
	for i, source := range sources {
		group.Go(func() (err error) {
			m := &unitModule{unitRun: r, source: source, path: paths[source.Path], workers: max(r.Jobs/len(sources), 1)}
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

func (r *unitRun) findTools(ctx context.Context) (err error) {
	if r.z3, err = r.tools.Z3(ctx, r.Z3, r.python); err != nil {
		if r.Z3 != "" || ctx.Err() != nil {
			return err
		}
		r.warn("searching without a solver, which reaches fewer branches: %v", err)
	}
	if r.Framework == "pytest" {
		r.pytest, err = r.tools.Pytest(ctx, r.python)
		return err
	}
	return nil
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
