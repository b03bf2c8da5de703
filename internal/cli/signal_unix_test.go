//go:build unix

package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/app"
)

const childVariable = "TESTWRIGHT_TEST_SIGNAL_CHILD"

// TestMain doubles as a program whose work lasts until a signal, and whose clean-up lasts until
// stdin is closed.
func TestMain(m *testing.M) {
	if os.Getenv(childVariable) == "" {
		os.Exit(m.Run())
	}
	s := newSession()
	s.unit = func(ctx context.Context, _ app.Env, _ app.UnitRequest) (*app.UnitResult, error) {
		fmt.Println("working")
		<-ctx.Done()
		fmt.Println("cleaning")
		_, _ = io.ReadAll(os.Stdin)
		return nil, ctx.Err()
	}
	os.Exit(s.main(strings.Fields("unit a.py --json")))
}

func TestSignals(t *testing.T) {
	for _, c := range []struct {
		signal syscall.Signal
		twice  bool
		exit   int
		rest   string
	}{
		{syscall.SIGINT, false, 130, `{ "success": false, "error": "interrupted before the work was done", "hint": "" }`},
		{syscall.SIGTERM, false, 143, `{ "success": false, "error": "terminated before the work was done", "hint": "" }`},
		{syscall.SIGINT, true, 130, ""},
	} {
		child := exec.CommandContext(t.Context(), os.Args[0])
		child.Env = append(os.Environ(), childVariable+"=1")
		stdin, err := child.StdinPipe()
		expect(t, err, nil)
		pipe, err := child.StdoutPipe()
		expect(t, err, nil)
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		stdout := bufio.NewReader(pipe)
		line, _ := stdout.ReadString('\n')
		expect(t, line, "working\n")
		expect(t, child.Process.Signal(c.signal), nil)
		line, _ = stdout.ReadString('\n')
		expect(t, line, "cleaning\n")
		if c.twice {
			time.Sleep(2 * echoWindow)
			expect(t, child.Process.Signal(c.signal), nil)
		} else {
			expect(t, stdin.Close(), nil)
		}
		rest, _ := io.ReadAll(stdout)
		_ = child.Wait()
		expect(t, strings.Join(strings.Fields(string(rest)), " "), c.rest)
		expect(t, child.ProcessState.ExitCode(), c.exit)
	}
}
