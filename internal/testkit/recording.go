package testkit

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// Recording is a running `testwright record`.
type Recording struct {
	ID       string
	Endpoint string // the browser's DevTools endpoint; empty with the extension
	Command  *exec.Cmd

	stdout bytes.Buffer
	stderr chan string // what it printed there, once it has ended
}

var recordingLine = regexp.MustCompile(`^recording (\w+), (?:with DevTools at (\S+))?`)

// Record makes a recording in a project, as StartRecording, Drive and Stop would, and returns its id.
func Record(t testing.TB, binary, root, url, script string) string {
	t.Helper()
	recording, err := StartRecording(binary, root, "--fresh", url)
	Must(t, err)
	_, driven := Drive(recording.Endpoint, script)
	_, stopped := recording.Stop()
	Must(t, errors.Join(driven, stopped))
	return recording.ID
}

// StartRecording runs `record --headless` with more arguments, and returns once it is capturing.
func StartRecording(binary, root string, args ...string) (*Recording, error) {
	r := &Recording{stderr: make(chan string, 1)}
	r.Command = exec.Command(binary, append([]string{"record", "--json", "--headless"}, args...)...)
	r.Command.Dir, r.Command.Stdout = root, &r.stdout
	pipe, err := r.Command.StderrPipe()
	if err == nil {
		err = r.Command.Start()
	}
	if err != nil {
		return nil, err
	}
	var said strings.Builder
	for reader := bufio.NewReader(pipe); err == nil; {
		var line string
		line, err = reader.ReadString('\n')
		said.WriteString(line)
		if match := recordingLine.FindStringSubmatch(line); match != nil {
			r.ID, r.Endpoint = match[1], match[2]
			go func() {
				rest, _ := io.ReadAll(reader)
				r.stderr <- said.String() + string(rest)
				close(r.stderr)
			}()
			return r, nil
		}
	}
	return nil, fmt.Errorf("record did not start: %w\n%s%s", r.Command.Wait(), &said, &r.stdout)
}

// Stop interrupts the recorder, and returns the JSON that it printed.
func (r *Recording) Stop() (string, error) {
	_ = r.Command.Process.Signal(os.Interrupt) // it may have ended with its browser
	return r.Wait()
}

// Wait waits for the recorder to end, and returns the JSON that it printed.
func (r *Recording) Wait() (string, error) {
	said := <-r.stderr
	if err := r.Command.Wait(); err != nil {
		return "", fmt.Errorf("record: %w\n%s%s", err, said, &r.stdout)
	}
	return r.stdout.String(), nil
}

const driver = `
const { chromium, expect } = require(%s);
(async () => {
  const browser = await chromium.connectOverCDP(process.argv[2]);
  const context = browser.contexts()[0];
  const page = context.pages().at(-1);
  await (async () => {
%s
  })();
  await browser.close();
})().catch((error) => {
  console.error(error);
  process.exit(1);
});
`

// Drive runs Playwright statements against a running browser, and returns what they printed. They may
// await, and use page, context, browser and expect. The browser is left running.
func Drive(endpoint, script string) (string, error) {
	playwright, err := json.Marshal(Path("node_modules/@playwright/test"))
	if err != nil {
		return "", err
	}
	var stderr bytes.Buffer
	node := exec.Command("node", "-", endpoint)
	node.Stdin, node.Stderr = strings.NewReader(fmt.Sprintf(driver, playwright, script)), &stderr
	out, err := node.Output()
	if err != nil {
		err = fmt.Errorf("the script that drives the browser: %w\n%s", err, &stderr)
	}
	return string(out), err
}
