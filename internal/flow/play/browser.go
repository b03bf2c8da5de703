// Package play runs flows in a real browser, with the verdicts that their printed Playwright tests reach.
package play

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"sync"

	"github.com/mxschmitt/playwright-go"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/toolchain"
)

// Options say which browser to start, and with what.
type Options struct {
	Tools *toolchain.Tools
	Node  *toolchain.Node
	// Root is the project's. Browser is the one that the user asked for, or "" for one that is found.
	Root, Browser string
	Headed        bool
	// Flags are added to the browser's command line.
	Flags []string
}

// Browser is a running browser, which any number of sessions can use at once.
type Browser struct {
	root    string
	driver  *playwright.Playwright
	browser playwright.Browser
	// judge is the page in which checks are worked out. It is opened when the first one needs it.
	judge func() (playwright.Page, error)
}

// Launch starts Playwright's driver and a browser.
func Launch(ctx context.Context, o Options) (*Browser, error) {
	executable, err := toolchain.Browser(o.Browser)
	if err != nil {
		return nil, err
	}
	core, err := o.Tools.PlaywrightCore(ctx, o.Root)
	if err != nil {
		return nil, err
	}
	driver, err := startDriver(o.Node.Executable, core)
	if err != nil {
		return nil, diag.New("cannot start Playwright from %s: %w", core, err)
	}
	browser, err := driver.Chromium.Launch(playwright.BrowserTypeLaunchOptions{ExecutablePath: &executable, Headless: new(!o.Headed), Args: o.Flags})
	if err != nil {
		_ = driver.Stop() // the failure to launch is what matters
		return nil, diag.New("cannot start the browser %s: %s", executable, firstLine(err)).
			Hint("name another with --browser or TESTWRIGHT_BROWSER; --headed needs a display")
	}
	b := &Browser{root: o.Root, driver: driver, browser: browser}
	b.judge = sync.OnceValues(b.openJudge)
	return b, nil
}

// Close ends the browser and the driver.
func (b *Browser) Close() error { return errors.Join(b.browser.Close(), b.driver.Stop()) }

// starting guards the environment, which is the only way to tell playwright-go where its driver is.
var starting sync.Mutex

func startDriver(node, core string) (*playwright.Playwright, error) {
	starting.Lock()
	defer starting.Unlock()
	for name, value := range map[string]string{"PLAYWRIGHT_NODEJS_PATH": node, "PLAYWRIGHT_CLI_PATH": filepath.Join(core, "cli.js")} {
		if err := os.Setenv(name, value); err != nil {
			return nil, err
		}
	}
	return playwright.Run(&playwright.RunOptions{DriverDirectory: core, Stdout: io.Discard, Stderr: io.Discard, Logger: slog.New(slog.DiscardHandler)})
}
