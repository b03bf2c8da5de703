package scenario

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	// The command line may ask for another seed, or a longer run.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "300")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// difference names the first place in which two values differ, positions aside. It notes in set each
// field that had a value.
func difference(path string, want, got reflect.Value, set map[string]bool) string {
	differs := func() string { return fmt.Sprintf("%s: want %#v, got %#v", path, want, got) }
	if want.Type() != got.Type() {
		return differs()
	}
	switch want.Kind() {
	case reflect.Pointer, reflect.Interface:
		if want.IsNil() != got.IsNil() {
			return differs()
		} else if !want.IsNil() {
			return difference(path, want.Elem(), got.Elem(), set)
		}
	case reflect.Slice:
		if want.Len() != got.Len() {
			return differs()
		}
		for i := range want.Len() {
			if found := difference(fmt.Sprintf("%s[%d]", path, i), want.Index(i), got.Index(i), set); found != "" {
				return found
			}
		}
	case reflect.Struct:
		for i := range want.NumField() {
			field := want.Type().Field(i)
			if field.Type == reflect.TypeFor[diag.Pos]() || field.Name == "Source" {
				continue
			}
			name := want.Type().Name() + "." + field.Name
			set[name] = set[name] || !want.Field(i).IsZero()
			if found := difference(path+"."+field.Name, want.Field(i), got.Field(i), set); found != "" {
				return found
			}
		}
	default:
		if !want.Equal(got) {
			return differs()
		}
	}
	return ""
}

func TestAPrintedFlowReadsBackTheSame(t *testing.T) {
	root, set := t.TempDir(), map[string]bool{}
	path := filepath.Join(root, "printed.yaml")
	rapid.Check(t, func(t *rapid.T) {
		want := generator{T: t, root: root}.flow()
		printed, err := Print(want, flow.PrintOptions{Root: root, Path: path})
		if err == nil {
			err = os.WriteFile(path, []byte(printed.Text), 0o644)
		}
		if err != nil {
			t.Fatal(err)
		}
		if err := meetsSchema("scenario", printed.Text); err != nil {
			t.Fatalf("%v\n%s", err, printed.Text)
		}
		got, _, err := NewReader(Options{Root: root}).Read(path)
		if err != nil {
			t.Fatalf("%v\n%s", err, printed.Text)
		}
		if found := difference("flow", reflect.ValueOf(want), reflect.ValueOf(got), set); found != "" {
			t.Fatalf("%s\n%s", found, printed.Text)
		}
	})
	for field, wasSet := range set {
		if !wasSet && !t.Failed() {
			t.Errorf("no drawn flow had a %s: teach it to the generator, and then to Print and Read", field)
		}
	}
}
