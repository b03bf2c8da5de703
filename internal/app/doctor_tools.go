package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/config"
	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/toolchain"
)

// toolDoctor checks the programs that testwright drives.
type toolDoctor struct {
	Env
	settings   *config.Config
	tools      *toolchain.Tools
	cacheWorks bool
}

func (d *toolDoctor) checks(ctx context.Context) []DoctorCheck {
	py, python := d.python(ctx)
	checks := []DoctorCheck{python}
	if py != nil {
		checks = append(checks, d.pytest(ctx, py))
	}
	checks = append(checks, d.z3(ctx, py))
	for _, configured := range d.choices(func(s *config.Shared) string { return s.Node }) {
		checks = append(checks, d.node(ctx, configured))
	}
	npm := checkProgram(ctx, DoctorCheck{Name: "npm", NeededFor: "installing Playwright, and a JavaScript test runner that the project lacks"}, "npm")
	checks = append(checks, npm, d.playwright(ctx, !npm.NeedsMending()))
	for _, configured := range d.choices(func(s *config.Shared) string { return s.Browser }) {
		checks = append(checks, checkBrowser(ctx, configured))
	}
	return append(checks, checkProgram(ctx, DoctorCheck{Name: "git", NeededFor: "keeping git-ignored files out of tests, and merging edits in a fresh clone"}, "git"))
}

// choices lists the different values that the sections give an option.
func (d *toolDoctor) choices(option func(*config.Shared) string) (values []string) {
	for _, shared := range d.settings.EveryShared() {
		if !slices.Contains(values, option(shared)) {
			values = append(values, option(shared))
		}
	}
	return values
}

// notFound offers no command for a program that the user named: it is the name that needs mending.
func (c DoctorCheck) notFound(configured string, err error) DoctorCheck {
	if configured != "" {
		return c.failed(CheckBroken, err)
	}
	c.Fix = toolchain.InstallCommand(c.Name)
	return c.failed(CheckMissing, err)
}

// notInstalled judges a tool that testwright would install by itself.
func (d *toolDoctor) notInstalled(check DoctorCheck, section config.Shared, installer string, hasInstaller bool, fix string) DoctorCheck {
	check.Status, check.Fix = CheckMissing, fix
	switch {
	case section.Offline:
		check.Detail = "not installed, and offline is set"
	case !d.cacheWorks:
		check.Detail = "not installed, and the cache cannot be written"
	case !hasInstaller:
		check.Detail = "not installed, and there is no " + installer + " to install it with"
	default:
		check.Status, check.Fix, check.Detail = CheckOnDemand, "", "installed into the cache when first needed"
	}
	return check
}

func (d *toolDoctor) python(ctx context.Context) (*toolchain.Python, DoctorCheck) {
	check := DoctorCheck{Name: "python", Status: CheckOK, NeededFor: "unit tests of Python"}
	// Tools without a cache remember nothing, and so ask the interpreter afresh.
	py, err := new(toolchain.Tools).Python(ctx, d.settings.Unit.Python, d.Dir, d.Root)
	if placed, ok := errors.AsType[*diag.Error](err); ok && placed.Pos.File != "" {
		return nil, check.failed(CheckBroken, d.shown(err))
	} else if err != nil {
		return nil, check.notFound(d.settings.Unit.Python, err)
	}
	check.Path, check.Version = py.Executable, fmt.Sprintf("%d.%d.%d", py.Version[0], py.Version[1], py.Version[2])
	return py, check
}

func (d *toolDoctor) pytest(ctx context.Context, py *toolchain.Python) DoctorCheck {
	check := DoctorCheck{Name: "pytest", Status: CheckOK, NeededFor: "verifying pytest files"}
	folder, err := d.tools.Pytest(ctx, py)
	if err != nil {
		run := shellWord(py.Executable) + " -m "
		fix, hasPip := run+"pip install pytest", toolchain.CanInstallWheels(ctx, py)
		if !hasPip {
			fix = run + "ensurepip"
		}
		return d.notInstalled(check, d.settings.Unit.Shared, "pip or uv", hasPip, fix)
	}
	if check.Path = folder; folder == "" {
		check.Detail = "in that Python's environment"
	}
	return check
}

func (d *toolDoctor) z3(ctx context.Context, py *toolchain.Python) DoctorCheck {
	check, configured := DoctorCheck{Name: "z3", Status: CheckOK, NeededFor: "reaching more branches in unit tests"}, d.settings.Unit.Z3
	if configured == noSolver {
		check.Detail = "turned off"
		return check
	}
	path, err := d.tools.Z3(ctx, configured, py)
	switch {
	case err == nil:
		return checkProgram(ctx, check, path)
	case configured != "":
		return check.failed(CheckBroken, err)
	}
	fix := cmp.Or(toolchain.InstallCommand(check.Name), "pip install z3-solver")
	return d.notInstalled(check, d.settings.Unit.Shared, "pip or uv", toolchain.CanInstallWheels(ctx, py), fix)
}

func (d *toolDoctor) node(ctx context.Context, configured string) DoctorCheck {
	check := DoctorCheck{Name: "node", NeededFor: "unit tests of JavaScript, play, heal and e2e --verify"}
	node, err := d.tools.Node(ctx, configured, d.Root)
	if err == nil {
		return checkProgram(ctx, check, node.Executable)
	}
	// The system's package may be the very one that is too old.
	if path, _, _ := toolchain.Version(ctx, "node"); path != "" {
		return check.failed(CheckBroken, err)
	}
	return check.notFound(configured, err)
}

func (d *toolDoctor) playwright(ctx context.Context, hasNPM bool) DoctorCheck {
	check := DoctorCheck{Name: "playwright-core", Status: CheckOK, NeededFor: "play"}
	folder, err := d.tools.PlaywrightCore(ctx, d.Root)
	if err != nil {
		return d.notInstalled(check, d.settings.Play.Shared, "npm", hasNPM, "npm install --save-dev playwright-core@"+toolchain.PlaywrightVersion)
	}
	check.Path, check.Version = folder, toolchain.PlaywrightVersion
	return check
}

func checkBrowser(ctx context.Context, configured string) DoctorCheck {
	check := DoctorCheck{Name: "browser", Status: CheckOK, NeededFor: "record, play and e2e --verify"}
	path, err := toolchain.Browser(configured)
	if err != nil {
		return check.notFound(configured, err)
	}
	if runtime.GOOS == "windows" { // where Chrome answers --version by opening a window
		check.Path = path
		return check
	}
	return checkProgram(ctx, check, path)
}

var versionNumber = lazyre.New(`\d+(\.\d+)+`)

// checkProgram runs it, since a program on PATH may be a stub or lack a library.
func checkProgram(ctx context.Context, check DoctorCheck, name string) DoctorCheck {
	path, said, err := toolchain.Version(ctx, name)
	check.Status, check.Path, check.Version = CheckOK, path, versionNumber.FindString(said)
	switch {
	case path == "":
		return check.notFound("", diag.New("%s is not on PATH", name).Hint("install it"))
	case err != nil:
		check.Fix = toolchain.InstallCommand(check.Name)
		return check.failed(CheckBroken, diag.New("%s does not run: %w", path, err).Hint("install it again"))
	case check.Version == "":
		return check.failed(CheckBroken, diag.New("%s reports no version", path).Hint("check that it is the right program"))
	}
	return check
}

var plainWord = lazyre.New(`^[\w./\\:@+-]+$`)

// shellWord quotes a program's path for the user to paste.
func shellWord(path string) string {
	switch {
	case plainWord.MatchString(path):
		return path
	case runtime.GOOS == "windows":
		return `"` + path + `"`
	}
	return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
}
