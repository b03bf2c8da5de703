//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/testkit/rig"
)

// everydayBrowser starts Chromium with the extension loaded. In it, every name under .test is this machine.
func everydayBrowser(t *testing.T, extension string) (endpoint string, kill func()) {
	browser := exec.Command(testkit.Browser(t), "--headless", "--no-sandbox", "--disable-gpu", "--no-first-run", "--no-proxy-server",
		"--disable-background-networking", "--disable-component-update", "--remote-debugging-port=0", "--user-data-dir="+t.TempDir(),
		"--load-extension="+extension, "--host-resolver-rules=MAP *.test 127.0.0.1", "about:blank")
	browser.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stderr, err := browser.StderrPipe()
	must(t, err)
	must(t, browser.Start())
	kill = sync.OnceFunc(func() {
		_ = syscall.Kill(-browser.Process.Pid, syscall.SIGKILL) // its helpers would go on writing to the profile
		_ = browser.Wait()
	})
	t.Cleanup(kill)
	defer time.AfterFunc(killTimer, kill).Stop()
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if address, ok := strings.CutPrefix(lines.Text(), "DevTools listening on ws://"); ok {
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			host, _, _ := strings.Cut(address, "/")
			return "http://" + host, kill
		}
	}
	t.Fatal("the browser did not start")
	return "", nil
}

// startSites serves a few pages under any name, and returns its port.
func startSites(t *testing.T) (port string) {
	const act = `<button onclick="fetch('/api/' + this.textContent, {method: 'POST'}).then(r => r.text()).then(() => log(this.textContent))">`
	pages := map[string]string{
		"/framed":  `<iframe title="Inner" src="http://localhost:PORT/inner"></iframe><a href=/help target=_blank>Help</a>`,
		"/inner":   act + `Inside</button>`,
		"/help":    `<h1>How it works</h1>` + act + `Thanks</button>`,
		"/home":    act + `First</button><iframe src="http://private.test:PORT/private"></iframe><a href=/out>Leave</a>`,
		"/again":   act + `Second</button>` + act + `Third</button>`,
		"/private": act + `Confidential</button><script>console.error("Confidential")</script>`,
		"/staging": act + `Staged</button>` + act + `Unwatched</button>`,
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, port, _ := strings.Cut(r.Host, ":")
		if r.URL.Path == "/out" {
			http.Redirect(w, r, "http://private.test:"+port+"/private", http.StatusFound)
			return
		}
		_, _ = fmt.Fprint(w, `<!doctype html><link rel=icon href="data:,"><title>Site</title><p role=status></p>`,
			`<script>log = (text) => { document.querySelector("p").textContent = "Did " + text }</script>`,
			strings.ReplaceAll(pages[r.URL.Path], "PORT", port))
	}))
	t.Cleanup(server.Close)
	return server.URL[strings.LastIndexByte(server.URL, ':')+1:]
}

// extensionKit is for the scripts below. watched waits for the sign that the user sees on a tab.
const extensionKit = `const rest = () => page.waitForTimeout(500);
	const press = async (where, name) => { await where.getByRole("button", {name}).click(); await where.getByText("Did " + name).waitFor(); await rest() };
	const openPopup = async () => {
		const worker = context.serviceWorkers().find((it) => it.url().endsWith("worker.bundle.js")) ?? await context.waitForEvent("serviceworker");
		const popup = await context.newPage();
		await popup.goto(worker.url().replace("worker.bundle.js", "popup.html"));
		await page.bringToFront();
		return popup;
	};
	const sign = (popup) => popup.evaluate(async (url) =>
		chrome.action.getBadgeText({tabId: (await chrome.tabs.query({})).find((tab) => tab.url === url).id}), page.url());
	const watched = async (popup, is) => { await expect.poll(() => sign(popup), {timeout: 45000}).toBe(is ? "REC" : ""); await rest() };
	const popup = await openPopup();
`

// TestExtension shares one browser between two recordings, so the second also shows that it finds a new recorder.
func TestExtension(t *testing.T) {
	project, w := recordingProject(t)
	paired := filepath.Join(t.TempDir(), "testwright") // with a cache, and so a port, of its own
	must(t, os.WriteFile(paired, fmt.Appendf(nil, "#!/bin/sh\nTESTWRIGHT_CACHE=%q exec %q \"$@\"\n", t.TempDir(), binary), 0o755))
	stdout, _ := w.exits(t, 0, "sh", paired, "extension", "--json")
	var written app.ExtensionResult
	must(t, json.Unmarshal([]byte(stdout), &written))
	endpoint, kill := everydayBrowser(t, written.Path)
	port := startSites(t)
	start := func(t *testing.T, dir string, args ...string) *testkit.Recording {
		recording, err := testkit.StartRecording(paired, dir, args...)
		must(t, err)
		t.Cleanup(func() { _, _ = recording.Stop() })
		return recording
	}
	drive := func(t *testing.T, script string, recordings ...*testkit.Recording) {
		_, err := testkit.Drive(endpoint, extensionKit+strings.ReplaceAll(script, "PORT", port)+"\nawait popup.close()")
		must(t, err)
		for _, recording := range recordings {
			_, err := recording.Stop()
			must(t, err)
		}
	}

	t.Run("it gives the same test as --attach", func(t *testing.T) {
		other := workspace{dir: testkit.NodeProject(t)}
		drive(t, `await watched(popup, true);
			await page.goto("`+testkit.StartExample(t)+`/login"); await rest();
			await page.getByLabel("Username").fill("admin"); await page.getByLabel("Password").fill("`+rig.BoardPassword+`");
			await page.getByRole("button", {name: "Sign in"}).click(); await page.getByText("4 open").waitFor(); await rest();
			await page.goto(page.url()); await page.getByText("Live", {exact: true}).waitFor(); await rest();
			await page.getByLabel("New task").fill("Water the plants"); await page.getByText("Add task").click();
			await page.getByText("5 open").waitFor(); await rest();
			await page.goto("http://127.0.0.1:PORT/framed"); await rest(); await press(page.frameLocator("iframe"), "Inside");
			const [tab] = await Promise.all([context.waitForEvent("page"), page.getByText("Help").click()]);
			await tab.getByText("How it works").waitFor(); await rest(); await rest(); await press(tab, "Thanks"); await tab.close(); await rest(); await rest();`,
			start(t, project.Dir, "--extension", "--name", "tour"), start(t, other.dir, "--attach", endpoint, "--name", "tour"))
		// The board draws itself in quick stages, and chance decides which of them a recorder's look at the page
		// falls on. So checks of the page are compared on the third part, whose pages stand still.
		var relayed string
		for _, choice := range [][]string{{"--assertions", `{"dom": {"enabled": false}}`}, {"--part", "3"}} {
			args := append([]string{"e2e", "--out", "-"}, choice...)
			got, _ := w.exits(t, 0, binary, args...)
			if want, _ := other.exits(t, 0, binary, args...); got != want {
				t.Error(udiff.Unified("--attach", "--extension", want, got))
			}
			relayed += got
		}
		expectText(t, relayed, `POST /api/tasks`, `task\.created`, `contentFrame|frameLocator`, `POST /api/Inside`, `GET /help`, `How it works`, `POST /api/Thanks`, `\.close\(`)
	})

	t.Run("a part after the login passes in a fresh browser", func(t *testing.T) {
		listed, _ := w.exits(t, 0, binary, "show", "tour")
		expectText(t, listed, `(?m)^ +2 .* 3 +a fresh start .*add task \(after the login in part 1\)$`, `(?m)^ +3 .*a fresh start`)
		test, err := project.Generate(t.Context(), "--part", "2")
		must(t, err)
		expectText(t, w.read(t, test.Path), `begins after the login in part 1`, `storageState: async`, `POST /api/tasks`, `!/framed`)
		expectReplay(t, project, test.Path, testkit.StartExample(t), "")
		cypress, _ := w.exits(t, 0, binary, "e2e", "--part", "2", "--framework", "cypress", "--out", "-")
		expectText(t, cypress, `(?s)cy\.session\(.*PASSWORD.*Water the plants`)
	})

	t.Run("it watches only what is switched on, and outlives restarts", func(t *testing.T) {
		recording := start(t, project.Dir, "--extension", "--name", "private")
		drive(t, `await watched(popup, true);
			await page.goto("http://127.0.0.1:PORT/home"); await rest(); await press(page, "First");
			await press(page.frameLocator("iframe"), "Confidential");
			await page.getByText("Leave").click(); await page.waitForURL("**/private"); await watched(popup, false); await press(page, "Confidential");
			await page.goto("http://127.0.0.1:PORT/again"); await watched(popup, true); await press(page, "Second");

			const cdp = await context.newCDPSession(popup);
			await cdp.send("ServiceWorker.enable"); await cdp.send("ServiceWorker.stopAllWorkers"); await rest(); await rest();
			await watched(popup, true); await press(page, "Third");

			await page.goto("http://staging.test:PORT/staging"); await watched(popup, false); await popup.reload();
			const toggle = () => popup.getByLabel("staging.test").evaluate((box) => box.click());
			await toggle(); await watched(popup, true); await press(page, "Staged");
			await expect(popup.getByRole("status")).toHaveText("Recording this tab.");
			await toggle(); await watched(popup, false); await press(page, "Unwatched");`)
		kill()
		endpoint, _ = everydayBrowser(t, written.Path)
		drive(t, `await watched(popup, true);
			await page.goto("http://127.0.0.1:PORT/help"); await rest(); await press(page, "Thanks");
			await page.evaluate(() => new Promise((done) => { new WebSocket("ws://127.0.0.1:`+fmt.Sprint(written.Port)+`/relay").onclose = done }));
			await rest();`, recording)
		stored, _ := w.exits(t, 0, binary, "show", "private", "--json")
		expectText(t, stored, `!Confidential`, `!(Did |api/)Unwatched`, `!"url": ?"[^"]*/private"`, `frame of http://private\.test`, `was not watched for a time`,
			`/relay' failed: .* 403`)
		test, _ := w.exits(t, 0, binary, "e2e", "private", "--out", "-")
		expectText(t, test, `(?s)POST /api/First.*GET /out.*GET /again.*POST /api/Second.*POST /api/Third.*/staging.*POST /api/Staged.*POST /api/Thanks`)
	})
}
