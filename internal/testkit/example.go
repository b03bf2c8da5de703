package testkit

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

// Example is a running copy of the application in examples/board.
type Example struct {
	// URL has no slash at its end.
	URL string

	cmd *exec.Cmd
	log lockedBuffer
}

// StartExample runs the example application on a free port until the test ends, and returns its address.
func StartExample(t testing.TB, flags ...string) string {
	t.Helper()
	example, err := RunExample(flags...)
	Must(t, err)
	t.Cleanup(example.Stop)
	return example.URL
}

// RunExample starts the example application, on a free port unless the flags name one. The caller stops it.
func RunExample(flags ...string) (*Example, error) {
	args := append([]string{"-B", Path("examples/board/server.py"), "--port", "0"}, flags...)
	e := &Example{cmd: exec.Command("python3", args...)}
	e.cmd.Stderr = &e.log
	stdout, err := e.cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := e.cmd.Start(); err != nil {
		return nil, err
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	at := strings.Index(line, "http://")
	if at < 0 {
		e.Stop()
		return nil, fmt.Errorf("the example application did not start: %s", e.Log())
	}
	e.URL = strings.TrimSpace(line[at:])
	return e, nil
}

// Stop ends the application and waits for it.
func (e *Example) Stop() {
	_ = e.cmd.Process.Kill()
	_ = e.cmd.Wait()
}

// Log returns what the application has logged so far.
func (e *Example) Log() string { return e.log.String() }

// ResetExample puts back the first tasks of the application at url.
func ResetExample(url string) error {
	response, err := http.Post(url+"/api/reset", "", nil)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusNoContent {
		_ = response.Body.Close()
		return fmt.Errorf("resetting %s: %s", url, response.Status)
	}
	return response.Body.Close()
}

// Switch is a fault, a harmless change or a real break of the example application.
type Switch struct {
	Name, Description string
	// Selector, for a change, is one that it breaks on Page: login, board or details.
	Page, Selector string
	// Flags turn it on.
	Flags []string `json:"-"`
}

// ExampleFaults lists the regressions that leave the clicks replayable.
func ExampleFaults() []Switch { return switches("fault") }

// ExampleChanges lists the harmless changes to the page.
func ExampleChanges() []Switch { return switches("change") }

// ExampleBreaks lists what a healer must not heal.
func ExampleBreaks() []Switch { return switches("break") }

// switches panics on an error, since the lists are part of the repository.
func switches(kind string) []Switch {
	var list []Switch
	data, err := os.ReadFile(Path("examples/board/switches/" + kind + "s.json"))
	if err == nil {
		err = json.Unmarshal(data, &list)
	}
	if err != nil {
		panic(err)
	}
	for i := range list {
		list[i].Flags = []string{"--" + kind, list[i].Name}
	}
	return list
}

type lockedBuffer struct {
	mu   sync.Mutex
	data bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.String()
}
