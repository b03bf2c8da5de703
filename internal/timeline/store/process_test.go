package store

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/timeline"
)

// TestMain lets the test binary stand in for other processes of testwright.
func TestMain(m *testing.M) {
	role, root, isChild := strings.Cut(os.Getenv("STORE_TEST_CHILD"), " ")
	if !isChild {
		os.Exit(m.Run())
	}
	if err := map[string]func(string) error{"dump": dump, "busy": writeRuns, "endless": writeForEver}[role](root); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func child(root, role string) *exec.Cmd {
	cmd := exec.Command(os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), "STORE_TEST_CHILD="+role+" "+root), os.Stderr
	return cmd
}

func dump(root string) error {
	for _, name := range []string{"store.db", "store.db-wal"} {
		data, err := os.ReadFile(filepath.Join(root, ".testwright", name))
		if err != nil {
			return err
		}
		fmt.Print(string(data))
	}
	return nil
}

func writeRuns(root string) error {
	s, err := Open(root, Options{KeepRuns: 1})
	for _, name := range []string{"", "", "kept", ""} {
		if err != nil {
			break
		}
		var w *Writer
		if w, err = s.Begin(timeline.Run{Kind: timeline.Recording, Name: name}); err != nil {
			break
		}
		for i := range 200 {
			if w.Add(w.ID(), timeline.Event{Message: strconv.Itoa(i)}); i%10 == 0 {
				_, unread := s.Runs(0)
				err = errors.Join(err, unread, w.Flush())
			}
		}
		err = errors.Join(err, w.Close(nil))
	}
	return err
}

func writeForEver(root string) error {
	s, err := Open(root, Options{})
	if err != nil {
		return err
	}
	w, err := s.Begin(timeline.Run{ID: "killed", Kind: timeline.Recording})
	// The bound ends it if the test dies first.
	for i := 0; err == nil && i < 200_000; i++ {
		w.Add(w.ID(), timeline.Event{Time: at(i), Message: strconv.Itoa(i)})
		err = w.Flush()
	}
	return err
}

func TestFourProcessesAtOnce(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	var children []*exec.Cmd
	for range 4 {
		cmd := child(root, "busy")
		testkit.Must(t, cmd.Start())
		children = append(children, cmd)
	}
	for _, cmd := range children {
		if err := cmd.Wait(); err != nil {
			t.Error(err)
		}
	}
	s := open(t, root, Options{})
	runs, err := s.Runs(0)
	testkit.Must(t, err)
	named := 0
	for _, run := range runs {
		if recorded, err := s.Timeline(run.ID); err != nil || len(recorded.Events) != 200 || run.Killed {
			t.Errorf("%+v: %v", run, err)
		}
		named += len(run.Name) / len("kept")
	}
	if named != 4 {
		t.Errorf("%d named runs are left", named)
	}
}

func TestKilledWhileWriting(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	cmd := child(root, "endless")
	testkit.Must(t, cmd.Start())
	kill := func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	defer kill()
	s, seen := open(t, root, Options{}), 0
	eventually(t, func() bool {
		if recorded, err := s.Timeline("killed"); err == nil && recorded.Status == timeline.Running {
			seen = len(recorded.Events)
		}
		return seen > 20
	})
	testkit.Must(t, s.Close())
	kill()
	s = open(t, root, Options{})
	recorded, err := s.Timeline("killed")
	testkit.Must(t, err)
	run, err := s.Run("killed")
	testkit.Must(t, err)
	if !run.Killed || run.CompletedAt.IsZero() || recorded.Status != timeline.Crashed || len(recorded.Events) < seen {
		t.Errorf("got %+v, %s, with %d events of %d", run, recorded.Status, len(recorded.Events), seen)
	}
	for i, e := range recorded.Events {
		if e.Message != strconv.Itoa(i) {
			t.Fatalf("event %d is %q", i, e.Message)
		}
	}
	if verdict, err := read(s, column[string], "PRAGMA integrity_check"); err != nil || verdict[0] != "ok" {
		t.Errorf("integrity: %v, %v", verdict, err)
	}
}
