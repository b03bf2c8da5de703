package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/testwright/testwright/internal/testkit"
)

type suite struct {
	name, title string
	// setup is a shell script that fills the suite's folder. $REPOSITORY is this checkout.
	setup                        string
	run, reportFlags, traceFlags []string
	rival                        []string // the flags of the runner's own tracing
}

const npmInstall = "echo '{}' > package.json; npm install --ignore-scripts --no-audit --no-fund "

var suites = []suite{
	{
		name: "toolz", title: "toolz 1.2.0 (pytest)",
		setup:       "python3 -m venv venv; venv/bin/pip install --quiet toolz==1.2.0 pytest==9.2.0",
		run:         []string{"venv/bin/pytest", "--pyargs", "toolz"},
		reportFlags: []string{"--junitxml", verdictFile},
	},
	{
		name: "lunr", title: "lunr 2.3.9 (Mocha)",
		setup:       npmInstall + "lunr@2.3.9 chai@3.5.0 mocha@11.8.0; cp -R node_modules/lunr/test node_modules/lunr/lunr.js .",
		run:         []string{"node_modules/.bin/mocha", "-u", "tdd", "-r", "test/test_helper.js"},
		reportFlags: []string{"-R", "xunit", "-O", "output=" + verdictFile},
	},
	{
		name: "zod", title: "zod 4.1.12, mini (Vitest)",
		setup:       npmInstall + "zod@4.1.12 vitest@4.1.12 vite@7; cp -R node_modules/zod/src .",
		run:         []string{"node_modules/.bin/vitest", "run", "src/v4/mini"},
		reportFlags: []string{"--reporter", "junit", "--outputFile", verdictFile},
	},
	{
		name: "board", title: "The example board (Playwright, 2 workers)",
		setup:       `ln -s "$REPOSITORY/node_modules" .; echo '{}' > package.json; cp "$REPOSITORY"/bench/trace/testdata/* .`,
		run:         []string{"node_modules/.bin/playwright", "test"},
		reportFlags: []string{"--reporter", "junit"},
		traceFlags:  []string{"--log", "board.log"},
		rival:       []string{"--trace", "on"},
	},
}

func (b bench) install() error {
	browser, err := testkit.FindReplayBrowser()
	if err != nil {
		return err
	}
	_, _ = os.Setenv("REPOSITORY", testkit.Path(".")), os.Setenv("TESTWRIGHT_BROWSER", browser)
	// The stamp also makes the folder a project root.
	stamp, content := filepath.Join(b.dir, "testwright.yaml"), "# "+b.setup+"\n"
	if found, _ := os.ReadFile(stamp); string(found) == content {
		return nil
	}
	_ = os.RemoveAll(b.dir)
	if err := os.MkdirAll(b.dir, 0o755); err != nil {
		return err
	}
	if out, err := b.command("sh", "-ec", b.setup).CombinedOutput(); err != nil {
		return fmt.Errorf("installing: %w\n%s", err, out)
	}
	return os.WriteFile(stamp, []byte(content), 0o644)
}

func (b bench) measure(argv []string) (cost, error) {
	cmd, start := b.command(argv...), time.Now()
	if err := ran(cmd.Run()); err != nil {
		return cost{}, err
	}
	return cost{time.Since(start).Seconds(), (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()}, nil
}
