package testkit

import (
	"os/exec"
	"strings"
	"testing"
)

// A switch is an edit to the application's source, so a change to that source can leave it with nothing to edit.
func TestEverySwitchOfTheExampleFits(t *testing.T) {
	const script = `
import argparse, sys, switchboard
parser = argparse.ArgumentParser()
switchboard.add_options(parser)
for flags in sys.argv[1:]:
    switchboard.install(parser.parse_args(flags.split()))
    edited = sys.meta_path.pop(0).edited
    assert any(text != path.read_text() for path, text in edited.items()), flags
    for path, text in edited.items():
        if path.suffix == ".py":
            compile(text, flags, "exec")
`
	args := []string{"-B", "-c", script}
	// Benchmarks are scored on these lists, so none may shrink.
	for least, list := range map[int][]Switch{37: ExampleFaults(), 30: ExampleChanges(), 16: ExampleBreaks()} {
		if len(list) < least {
			t.Errorf("a list has %d entries, and had %d", len(list), least)
		}
		for _, s := range list {
			args = append(args, strings.Join(s.Flags, "="))
		}
	}
	cmd := exec.Command("python3", args...)
	cmd.Dir = Path("examples/board")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}

func TestUnknownSwitchIsRefused(t *testing.T) {
	if _, err := RunExample("--fault", "none"); err == nil || !strings.Contains(err.Error(), "there is no fault named 'none'") {
		t.Errorf("got %v", err)
	}
}
