package apitest_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/postman"
	"github.com/testwright/testwright/internal/flow/restclient"
	"github.com/testwright/testwright/internal/regen"
	"github.com/testwright/testwright/internal/testkit"
)

// runner is a tool and the format that it runs. A start costs far more than a request, so run takes many
// files. It returns the failures of each.
type runner struct {
	name, ending string
	print        flow.Printer
	run          func(t *testing.T, dir string, variables map[string]string, files []string) map[string][]string
}

var runners = []runner{
	{"newman", ".postman_collection.json", postman.Print, runNewman},
	{"httpyac", ".http", restclient.Print, runHttpyac},
}

// write prints a flow into a folder as the command would, and returns the file's name.
func (r runner) write(t *testing.T, dir, stem string, f *flow.Flow) (string, *flow.Printed) {
	t.Helper()
	path := filepath.Join(dir, stem+r.ending)
	printed, err := r.print(f, flow.PrintOptions{Root: dir, Path: path})
	testkit.Must(t, err)
	_, err = regen.Write(t.Context(), regen.File{Path: path, Source: f.Source, Body: printed.Text}, regen.Options{Root: dir})
	testkit.Must(t, err)
	return filepath.Base(path), printed
}

func decodeOutput(t *testing.T, cmd *exec.Cmd, dir string, into any) {
	t.Helper()
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, _ := cmd.Output() // a failed check gives an exit status, and a report all the same
	if err := json.Unmarshal(out, into); err != nil {
		t.Fatalf("%v\n%.2000s\n%s", err, out, &stderr)
	}
}

func runNewman(t *testing.T, dir string, variables map[string]string, files []string) (failures map[string][]string) {
	schema := postmanSchema(t)
	for _, file := range files {
		var collection any
		readJSON(t, filepath.Join(dir, file), &collection)
		if err := schema.Validate(collection); err != nil {
			t.Errorf("%s does not meet the schema: %v", file, err)
		}
	}
	given, err := json.Marshal(variables)
	testkit.Must(t, err)
	args := []string{testkit.Path("internal/flow/apitest/testdata/newman.cjs"), testkit.Path("node_modules/newman"), string(given)}
	decodeOutput(t, exec.Command("node", append(args, files...)...), dir, &failures)
	return failures
}

func postmanSchema(t *testing.T) *jsonschema.Resolved {
	var schema jsonschema.Schema
	readJSON(t, filepath.Join(os.Getenv("TESTWRIGHT_TEST_TOOLS"), "postman-schema", "v2.1.0.json"), &schema)
	resolved, err := schema.Resolve(nil)
	testkit.Must(t, err)
	if resolved.Validate(map[string]any{"info": map[string]any{}, "item": []any{}}) == nil {
		t.Fatal("the schema takes a collection that has no name")
	}
	return resolved
}

func readJSON(t *testing.T, path string, into any) {
	t.Helper()
	data, err := os.ReadFile(path)
	testkit.Must(t, err)
	testkit.Must(t, json.Unmarshal(data, into))
}

func runHttpyac(t *testing.T, dir string, variables map[string]string, files []string) map[string][]string {
	cmd := exec.Command(testkit.Bin("httpyac"), append([]string{"send", "--all", "--json", "--output", "none"}, files...)...)
	cmd.Env = os.Environ()
	for name, value := range variables {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	var report struct {
		Requests []struct {
			FileName    string
			TestResults []struct {
				Message, Status string
				Error           struct{ DisplayMessage string }
			}
		}
	}
	decodeOutput(t, cmd, dir, &report)
	failures := map[string][]string{}
	for _, request := range report.Requests {
		file := filepath.Base(request.FileName)
		if failures[file] == nil {
			failures[file] = []string{}
		}
		for _, result := range request.TestResults {
			if result.Status != "SUCCESS" {
				failures[file] = append(failures[file], result.Message+": "+result.Error.DisplayMessage)
			}
		}
	}
	return failures
}
