package app

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/testwright/testwright/internal/config"
	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/sandbox"
	"github.com/testwright/testwright/internal/toolchain"
)

// The verdicts of a DoctorCheck.
const (
	CheckOK = "ok"
	// CheckOnDemand is a tool that the first command to need it will install.
	CheckOnDemand = "on_demand"
	CheckMissing  = "missing"
	// CheckBroken is something that is there, or is configured, and cannot be used.
	CheckBroken = "broken"
)

// DoctorResult is the JSON of `testwright doctor`.
type DoctorResult struct {
	Success  bool     `json:"success"`
	Warnings []string `json:"warnings"`
	// Status is ok, or incomplete if a check is missing or broken.
	Status      string        `json:"status"`
	Version     string        `json:"version"`
	Platform    string        `json:"platform"`
	Root        string        `json:"root"`
	Confinement string        `json:"confinement"`
	Checks      []DoctorCheck `json:"checks"`
}

// DoctorCheck is the state of one thing that testwright needs.
type DoctorCheck struct {
	Name      string `json:"name"`
	Status    string `json:"status"`
	NeededFor string `json:"needed_for"`
	Version   string `json:"version"`
	Path      string `json:"path"`
	Detail    string `json:"detail"`
	// Fix is a command that mends it, where one can. Hint is advice in words.
	Fix  string `json:"fix"`
	Hint string `json:"hint"`
}

// NeedsMending reports whether some command would fail or do less for want of it.
func (c DoctorCheck) NeedsMending() bool { return c.Status == CheckMissing || c.Status == CheckBroken }

func (c DoctorCheck) failed(status string, err error) DoctorCheck {
	c.Status, c.Detail, c.Hint = status, err.Error(), diag.HintOf(err)
	return c
}

// DoctorRequest is the options of `testwright doctor`.
type DoctorRequest struct {
	Version string // testwright's own
	Getenv  func(string) string
	// Override lays the flags over the configuration.
	Override func(*config.Shared)
}

// Doctor looks for everything as the other commands would. It installs nothing, and leaves no file.
func Doctor(ctx context.Context, env Env, request DoctorRequest) (*DoctorResult, error) {
	settings, configuration := env.checkConfiguration(request.Getenv)
	for _, shared := range settings.EveryShared() {
		request.Override(shared)
	}
	env.Store = settings.Store
	tools, cache := checkCache()
	d := &toolDoctor{Env: env, settings: settings, tools: tools, cacheWorks: !cache.NeedsMending()}
	result := &DoctorResult{
		Success: true, Warnings: []string{}, Status: CheckOK, Version: request.Version, Platform: runtime.GOOS + "/" + runtime.GOARCH,
		Root: env.Root, Confinement: sandbox.Level(), Checks: append([]DoctorCheck{configuration, env.checkStore(), cache}, d.checks(ctx)...),
	}
	if slices.ContainsFunc(result.Checks, DoctorCheck.NeedsMending) {
		result.Status = "incomplete"
	}
	return result, ctx.Err()
}

// checkConfiguration goes on without a broken file, so that one run shows all there is to mend.
func (e Env) checkConfiguration(getenv func(string) string) (*config.Config, DoctorCheck) {
	check := DoctorCheck{Name: "configuration", Status: CheckOK, NeededFor: "every command", Path: filepath.Join(e.Root, config.FileName)}
	if _, err := os.Lstat(check.Path); err != nil {
		check.Path, check.Detail = "", "there is no "+config.FileName+", and none is needed"
	}
	settings, err := config.Load(e.Root, getenv)
	if err == nil {
		return settings, check
	}
	if settings, _ = config.FromEnvironment(getenv); settings == nil {
		settings = new(config.Config)
	}
	return settings, check.failed(CheckBroken, e.shown(err))
}

func (e Env) checkStore() DoctorCheck {
	check := DoctorCheck{Name: "store", Status: CheckOK, NeededFor: "record, trace, play, show and report"}
	s, err := e.openStore()
	if err != nil {
		return check.failed(CheckBroken, err)
	}
	defer func() { _ = s.Close() }() // closing after a read loses nothing
	check.Path = s.Path()
	runs, err := s.Runs(1)
	if err == nil {
		err = canWrite(filepath.Dir(check.Path), "make the project's folder writable")
	}
	if err != nil {
		return check.failed(CheckBroken, e.shown(err))
	}
	if len(runs) == 0 {
		check.Detail = "no runs yet"
	}
	return check
}

// checkCache returns tools that install nothing.
func checkCache() (*toolchain.Tools, DoctorCheck) {
	check := DoctorCheck{Name: "cache", Status: CheckOK, NeededFor: "installing Z3, pytest and Playwright; record and trace"}
	tools, err := toolchain.New(true, nil)
	if err != nil {
		return &toolchain.Tools{Offline: true}, check.failed(CheckBroken, err)
	}
	check.Path = tools.Cache
	if err := canWrite(tools.Cache, "set TESTWRIGHT_CACHE to a folder you can write to"); err != nil {
		check = check.failed(CheckBroken, err)
	}
	return tools, check
}

// canWrite tries the folder, or if that is still to be made, the nearest one above it. Only trying shows a full
// disk or a read-only mount.
func canWrite(folder, hint string) error {
	file, err := os.CreateTemp(folder, ".testwright-*.tmp")
	if parent := filepath.Dir(folder); errors.Is(err, fs.ErrNotExist) && parent != folder {
		return canWrite(parent, hint)
	}
	if err == nil {
		_, err = file.WriteString("x")
		_, _ = file.Close(), os.Remove(file.Name())
	}
	if err != nil {
		return diag.New("cannot write in %s: %w", folder, errors.Unwrap(err)).Hint("%s", hint)
	}
	return nil
}
