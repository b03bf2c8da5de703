//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/timeline"
	"github.com/testwright/testwright/internal/timeline/store"
)

// actionsStored reads a recording as another process would.
func actionsStored(t *testing.T, root, id string) (kinds []timeline.ActionKind) {
	t.Helper()
	s, err := store.Open(root, store.Options{})
	must(t, err)
	defer func() { must(t, s.Close()) }()
	recorded, err := s.Timeline(id)
	must(t, err)
	for _, event := range recorded.Events {
		if event.Action != nil {
			kinds = append(kinds, event.Action.Kind)
		}
	}
	return kinds
}

// TestRecordUntilTheEnd ends recordings of one browser in each way: a kill, a signal, and the browser's crash.
func TestRecordUntilTheEnd(t *testing.T) {
	if testing.Short() {
		t.Skip("drives a real browser")
	}
	t.Parallel()
	root := testkit.NodeProject(t)
	start := func(args ...string) *testkit.Recording {
		recording, err := testkit.StartRecording(binary, root, args...)
		must(t, err)
		t.Cleanup(func() { _, _ = recording.Stop() })
		return recording
	}
	result := func(out string, err error) (result app.RecordResult) {
		must(t, err)
		must(t, json.Unmarshal([]byte(out), &result))
		return result
	}
	launched := start("--fresh", "--name", "login", testkit.StartExample(t))
	killed, terminated := start("--attach", launched.Endpoint), start("--attach", launched.Endpoint)

	const password = "correct-horse-battery-staple"
	token, err := testkit.Drive(launched.Endpoint, `await page.getByLabel("Username").fill("member");
		await page.getByLabel("Password").fill("`+password+`"); await page.keyboard.press("Enter");
		await page.getByText("Signed in as member").waitFor();
		console.log((await context.cookies()).find((cookie) => cookie.name === "session").value)`)
	must(t, err)
	want := []timeline.ActionKind{timeline.Navigate, timeline.Input, timeline.Input, timeline.Press}

	for deadline := time.Now().Add(killTimer); len(actionsStored(t, root, killed.ID)) < len(want) && time.Now().Before(deadline); {
		time.Sleep(100 * time.Millisecond)
	}
	must(t, killed.Command.Process.Kill())
	must(t, terminated.Command.Process.Signal(syscall.SIGTERM))
	if got := result(terminated.Wait()); got.ID != terminated.ID || got.Actions != len(want) {
		t.Errorf("after SIGTERM: %+v", got)
	}

	_, _ = testkit.Drive(launched.Endpoint, `await (await browser.newBrowserCDPSession()).send("Browser.crash"); process.exit()`) // it gets no answer
	if got := result(launched.Wait()); got.Name != "login" || !strings.Contains(strings.Join(got.Warnings, "\n"), "the browser crashed") {
		t.Errorf("after the crash: %+v", got)
	}
	for _, recording := range []*testkit.Recording{launched, killed, terminated} {
		if got := actionsStored(t, root, recording.ID); !slices.Equal(got, want) {
			t.Errorf("%v stored %v, want %v", recording.Command.Args[1:], got, want)
		}
	}
	must(t, filepath.WalkDir(filepath.Join(root, ".testwright"), func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path) // a folder has none
		if bytes.Contains(data, []byte(password)) || bytes.Contains(data, []byte(strings.TrimSpace(token))) {
			t.Errorf("%s holds a secret", path)
		}
		return err
	}))
}

func TestRecordRefuses(t *testing.T) {
	t.Parallel()
	dead := httptest.NewServer(nil)
	dead.Close()
	w := workspace{t.TempDir(), []string{"TESTWRIGHT_CACHE=" + cache}}
	for want, args := range map[string][]string{
		"no browser answers at " + dead.URL:           {"--attach", dead.URL},
		"--attach needs an endpoint":                  {"--attach="},
		"--fresh is for a browser that record starts": {"--attach", dead.URL, "--fresh"},
		`cannot use "./missing" as the browser`:       {"--browser", "./missing"},
		"is not the address of a page":                {"ftp://127.0.0.1"},
		"has not been set up":                         {"--extension"},
		"goes with neither attach nor fresh":          {"--extension", "--fresh"},
		"record takes one address":                    {"a", "b"},
		"cannot be a recording's name":                {"--name", "a\nb"},
	} {
		_, stderr := w.exits(t, 2, binary, append([]string{"record", "--root", w.dir}, args...)...)
		if !strings.Contains(stderr, want) || !strings.Contains(stderr, "hint:") {
			t.Errorf("record %q: %s", args, stderr)
		}
	}
	if left, _ := os.ReadDir(w.dir); len(left) > 0 {
		t.Errorf("%s was written", left[0].Name())
	}
}
