package verify

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
	"github.com/testwright/testwright/internal/flow/playwright"
	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/shell"
	"github.com/testwright/testwright/internal/toolchain"
)

const pgVersion = "8.23.1"

//go:embed config.ts
var configSource string

// scratch is a folder outside the project, for its owner alone, in which the replays run. A file in the
// project could be left behind, and would make a development server reload its page.
type scratch struct {
	Options
	dir, home    string
	config, spec string // the names of its files
	runner       string // the folder of @playwright/test
	secrets      []string
	replays      int
}

func newScratch(ctx context.Context, f *flow.Flow, o Options) (_ *scratch, err error) {
	printed, err := playwright.Print(f, o.Print)
	if err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp("", "testwright-verify-")
	if err != nil {
		return nil, diag.New("cannot make a folder for the replay: %w", err)
	}
	defer func() {
		if err != nil {
			_ = os.RemoveAll(dir)
		}
	}()
	s := &scratch{Options: o, home: o.Print.Root, secrets: printed.Secrets, spec: "replay.spec.ts"}
	if s.dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	if strings.HasSuffix(o.Print.Path, "js") {
		s.spec = "replay.spec.js"
	}
	if s.runner, err = s.link(ctx, "@playwright/test", toolchain.PlaywrightVersion); err != nil {
		return nil, err
	}
	if slices.Contains(s.secrets, "DATABASE_URL") {
		if _, err = s.link(ctx, "pg", pgVersion); err != nil {
			return nil, err
		}
	}
	kind := cmp.Or(jstest.When(jstest.IsModule(o.Print.Path), "module"), "commonjs")
	return s, errors.Join(s.write("package.json", `{"type": "`+kind+`"}`), s.writeConfig())
}

func (s *scratch) write(name, text string) error {
	return os.WriteFile(filepath.Join(s.dir, name), []byte(text), 0o600)
}

// link lets the replay import the project's copy of a package, or else one from the cache.
func (s *scratch) link(ctx context.Context, name, version string) (string, error) {
	folder := toolchain.FindPackage(filepath.Dir(s.Print.Path), name)
	if folder == "" {
		modules, err := s.Tools.NodeModules(ctx, name, version)
		if err != nil {
			return "", err
		}
		folder = filepath.Join(modules, filepath.FromSlash(name))
	}
	link := filepath.Join(s.dir, "node_modules", filepath.FromSlash(name))
	err := errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(folder, link))
	if err != nil && runtime.GOOS == "windows" { // where a junction needs no privilege
		err = exec.CommandContext(ctx, "cmd", "/c", "mklink", "/J", link, folder).Run()
	}
	if err != nil {
		return "", diag.New("cannot link %s for the replay: %w", name, err)
	}
	return folder, nil
}

var declarations = lazyre.New(`(?s)declare const own.*?\n\};`)

func (s *scratch) writeConfig() error {
	browser, err := toolchain.Browser(s.Browser)
	if err != nil && s.Browser != "" {
		return err
	}
	// It must be the same kind of module as the project's configuration, to import that.
	own, isModule := "const own = {};", false
	if path := playwright.ConfigPath(s.Print); path != "" {
		s.home, isModule = filepath.Dir(path), jstest.IsModule(path)
		own = "import own from " + jscode.String(jstest.Relative(s.dir, path)) + ";"
	}
	s.config = cmp.Or(jstest.When(isModule, "replay.config.mts"), "replay.config.cts")
	settings, err := json.Marshal(map[string]any{
		"home": s.home, "path": s.Print.Path, "dir": s.dir, "browser": browser, "browserIsAsked": s.Browser != "", "secrets": s.secrets,
	})
	if err != nil {
		return err
	}
	return s.write(s.config, declarations.ReplaceAllLiteralString(configSource, fmt.Sprintf("%s\nconst replay = %s;", own, settings)))
}

func (s *scratch) replay(ctx context.Context, f *flow.Flow, soft bool) (*replay, error) {
	s.replays++
	if s.Progress != nil {
		s.Progress(fmt.Sprintf("replay %d: %s", s.replays, cmp.Or(jstest.When(soft, "looking for values that vary"), "running the test")))
	}
	plain := *f
	plain.Artifacts = flow.Artifacts{} // nobody would see them, and video needs a program that may be missing
	printed, err := playwright.PrintReplay(&plain, s.Print, playwright.Soft{Dir: s.dir, Checks: soft, StandIn: standIn})
	if err != nil {
		return nil, err
	}
	if err := errors.Join(s.write(s.spec, printed.Text), s.write(outcomesFile, ""), s.write(reportFile, "")); err != nil {
		return nil, err
	}
	if err := s.reset(ctx); err != nil {
		return nil, err
	}
	// The runner's status says no more than its report does.
	output, _ := s.command(ctx, s.home, s.Node.Executable, filepath.Join(s.runner, "cli.js"), "test",
		"--config", filepath.Join(s.dir, s.config), "--project", "testwright").CombinedOutput()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return s.read(string(output))
}

func (s *scratch) reset(ctx context.Context) error {
	if s.Reset == "" {
		return nil
	}
	err := shell.Reset(ctx, s.Print.Root, s.Reset)
	if failure, ok := errors.AsType[*diag.Error](err); ok {
		failure.Advice = s.hider().tidy(failure.Advice) // which is what the command printed
	}
	return err
}

func (s *scratch) command(ctx context.Context, dir string, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "FORCE_COLOR=0", "PWDEBUG=",
		"PLAYWRIGHT_JSON_OUTPUT_FILE="+filepath.Join(s.dir, reportFile),
		playwright.OutcomesVariable+"="+filepath.Join(s.dir, outcomesFile),
		// For the user's page objects, in a project that has not installed the runner.
		"NODE_PATH="+strings.Join([]string{filepath.Join(s.dir, "node_modules"), os.Getenv("NODE_PATH")}, string(os.PathListSeparator)))
	for name, value := range s.Secrets {
		cmd.Env = append(cmd.Env, name+"="+cmp.Or(os.Getenv(name), value))
	}
	// An interrupted runner closes its browser and the project's web server; a killed one would leave them.
	cmd.Cancel = func() error {
		if err := cmd.Process.Signal(os.Interrupt); err != nil {
			return cmd.Process.Kill()
		}
		return nil
	}
	cmd.WaitDelay = 10 * time.Second
	return cmd
}
