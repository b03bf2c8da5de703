// Command record measures what recording costs: the delay of a click, and the recorder's memory.
// It reads memory from /proc, so that part is for Linux.
package main

import (
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"github.com/coder/websocket"

	"github.com/testwright/testwright/internal/element/inpage"
	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/timeline/store"
)

//go:embed page.html
var page string

const clicks = 15

var events = flag.Int("events", 100_000, "measure memory through `N` events; 0 skips that")

func main() {
	flag.Parse()
	root, err := os.MkdirTemp("", "testwright-bench-")
	if err == nil {
		err = errors.Join(run(root), os.RemoveAll(root))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(root string) error {
	binary := filepath.Join(root, "testwright")
	if err := testkit.Build(binary); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(root, "testwright.yaml"), nil, 0o600); err != nil {
		return err
	}
	server := httptest.NewServer(http.HandlerFunc(serve))
	defer server.Close()
	recording, err := testkit.StartRecording(binary, root, "--fresh", server.URL)
	if err != nil {
		return err
	}
	defer func() { _, _ = recording.Stop() }()
	fmt.Println("| Measure | Result | Target |\n|---|---|---|")
	if err := errors.Join(measureClicks(recording, server.URL), measureFingerprints(recording, server.URL)); err != nil || *events == 0 {
		return err
	}
	return measureMemory(recording, root, server.URL)
}

func serve(w http.ResponseWriter, r *http.Request) {
	switch r.URL.Path {
	case "/":
		_, _ = io.WriteString(w, page)
	case "/echo":
		conn, err := websocket.Accept(w, r, nil)
		for err == nil {
			var data []byte
			if _, data, err = conn.Read(r.Context()); err == nil {
				err = conn.Write(r.Context(), websocket.MessageText, data)
			}
		}
	default:
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"path": %q, "padding": "%01000d"}`, r.URL.Path, 0)
	}
}

// measureClicks times a press from the browser's own stamp to the page's first listener, which runs just
// after the recorder's, in turn with the same press in a browser that is not recorded. A person rests the
// pointer before pressing; a script does not, and leaves the recorder no time to prepare.
func measureClicks(recording *testkit.Recording, url string) error {
	browser, err := testkit.FindBrowser()
	if err != nil {
		return err
	}
	var rows []struct {
		What        string
		With, Alone []float64
	}
	err = drive(recording, &rows, `const plain = await browser.browserType().launch({executablePath: %q}), rows = [];
		const pages = [page, await plain.newPage()];
		for (const [size, selector, rest] of [[10, "button", 0], [1000, "button", 150], [1000, "button", 0], [1000, "a", 0], [1000, "input", 0]]) {
			for (const each of pages) await each.goto("%s/?rows=" + size);
			for (let i = 0; i < %d; i++) for (const each of pages) {
				const [x, y] = await each.evaluate(async ([selector, n]) => {
					const target = document.querySelectorAll(selector)[n];
					target.scrollIntoView({block: "center"});
					await new Promise((done) => setTimeout(done, 200));
					return [target.getBoundingClientRect().x + 5, target.getBoundingClientRect().y + 5];
				}, [selector, (i * 379 + 7) %% size]);
				await each.mouse.move(x, y); await each.waitForTimeout(rest); await each.mouse.down(); await each.mouse.up();
			}
			const [With, Alone] = await Promise.all(pages.map((each) => each.evaluate(() => delays)));
			rows.push({What: "<" + selector + ">, " + size + " rows, " + (rest ? "after a rest" : "at once"), With, Alone});
		}
		await plain.close(); console.log(JSON.stringify(rows))`, browser, url, clicks)
	for _, row := range rows {
		slices.Sort(row.With)
		slices.Sort(row.Alone)
		added := func(percentile int) float64 {
			return row.With[clicks*percentile/100] - row.Alone[clicks*percentile/100]
		}
		fmt.Printf("| Added to a click on `%s`: median, 90th percentile | %.1f, %.1f ms | under 16 ms |\n", row.What, added(50), added(90))
	}
	return err
}

func measureFingerprints(recording *testkit.Recording, url string) error {
	var result struct{ Elements, Candidates, MS float64 }
	err := drive(recording, &result, `await page.goto("%s/?rows=625"); await page.waitForTimeout(500);
		await page.evaluate(%s);
		console.log(JSON.stringify(await page.evaluate(() => {
			const start = performance.now(), candidates = api.fingerprints(api.candidates()).length;
			return {elements: document.all.length, candidates, ms: performance.now() - start};
		})))`, url, strconv.Quote("void (window.api = "+inpage.API()+")"))
	if err == nil {
		fmt.Printf("| Fingerprints of the %.0f candidates among %.0f elements | %.0f ms | |\n", result.Candidates, result.Elements, result.MS)
	}
	return err
}

var peakMemory = regexp.MustCompile(`VmHWM:\s+(\d+) kB`)

func measureMemory(recording *testkit.Recording, root, url string) error {
	var sent int
	err := drive(recording, &sent, `await page.goto(%q); console.log(await page.evaluate((n) => flood(n), %d))`, url, *events)
	if err != nil {
		return err
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", recording.Command.Process.Pid))
	if err != nil {
		return err
	}
	kilobytes, _ := strconv.Atoi(string(peakMemory.FindSubmatch(status)[1]))
	if _, err := recording.Stop(); err != nil {
		return err
	}
	s, err := store.Open(root, store.Options{})
	if err != nil {
		return err
	}
	defer func() { _ = s.Close() }()
	stored, err := s.Timeline(recording.ID)
	if err == nil {
		fmt.Printf("| Peak memory, with %d requests, frames and lines sent and %d events stored | %d MB | under 100 MB |\n",
			sent, len(stored.Events), kilobytes>>10)
	}
	return err
}

func drive(recording *testkit.Recording, result any, script string, args ...any) error {
	out, err := testkit.Drive(recording.Endpoint, fmt.Sprintf(script, args...))
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(out), result)
}
