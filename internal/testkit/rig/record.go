package rig

import (
	"errors"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/mxschmitt/playwright-go"

	"github.com/testwright/testwright/internal/testkit"
)

// Record stores what a script does after opening an address, as the project's latest recording. pace is
// the time that the person takes between actions.
func (p *Project) Record(url string, pace time.Duration, script func(*Person)) (err error) {
	if err := findDriver(); err != nil {
		return err
	}
	driver, err := playwright.Run(&playwright.RunOptions{SkipInstallBrowsers: true})
	if err != nil {
		return err
	}
	defer func() { _ = driver.Stop() }()
	recording, err := testkit.StartRecording(p.Binary, p.Dir, "--fresh", url)
	if err != nil {
		return err
	}
	defer func() {
		_, stopped := recording.Stop()
		err = errors.Join(err, stopped)
	}()
	browser, err := driver.Chromium.ConnectOverCDP(recording.Endpoint)
	if err != nil {
		return err
	}
	pages := browser.Contexts()[0].Pages()
	person := &Person{Page: pages[len(pages)-1], pace: pace}
	person.OnDialog(func(dialog playwright.Dialog) { go func() { _ = dialog.Accept() }() })
	script(person)
	person.Rest(time.Second)
	return person.err
}

// findDriver points playwright-go at the Playwright that package.json pins, so that it downloads none.
var findDriver = sync.OnceValue(func() error {
	node, err := exec.LookPath("node")
	return errors.Join(err, os.Setenv("PLAYWRIGHT_NODEJS_PATH", node), os.Setenv("PLAYWRIGHT_CLI_PATH", testkit.Path("node_modules/playwright-core/cli.js")))
})
