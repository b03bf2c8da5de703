package app

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/cypress"
	"github.com/testwright/testwright/internal/flow/oxtest"
	"github.com/testwright/testwright/internal/flow/playwright"
	"github.com/testwright/testwright/internal/flow/postman"
	"github.com/testwright/testwright/internal/flow/restclient"
	"github.com/testwright/testwright/internal/flow/scenario"
)

// A flowFormat is one value of e2e's framework.
type flowFormat struct {
	name  string
	print flow.Printer
	// path is where a test goes by default. dir is the folder of its source, or empty for a recording.
	path       func(root, dir, stem string) string
	extensions []string
	// inlinesData marks a format that cannot import the user's TypeScript.
	inlinesData bool
}

var flowFormats = []flowFormat{
	{"playwright", playwright.Print, playwright.DefaultPath, []string{".ts", ".js", ".mts", ".mjs"}, false},
	{"cypress", cypress.Print, cypress.DefaultPath, []string{".ts", ".js"}, false},
	{"postman", postman.Print, beside("tests/api", ".postman_collection.json"), []string{".json"}, true},
	{"restclient", restclient.Print, beside("tests/api", ".http"), []string{".http", ".rest"}, true},
	{"oxtest", oxtest.Print, beside("tests", oxtest.Suffix), []string{".test"}, true},
	{"scenario", scenario.Print, beside("scenarios", ".yaml"), []string{".yaml", ".yml"}, false},
}

// beside puts a test next to its source, and that of a recording in folder.
func beside(folder, suffix string) func(root, dir, stem string) string {
	return func(root, dir, stem string) string {
		return filepath.Join(cmp.Or(dir, filepath.Join(root, filepath.FromSlash(folder))), stem+suffix)
	}
}

// E2EFrameworks lists the values of e2e's framework, the default first.
func E2EFrameworks() []string {
	names := make([]string, len(flowFormats))
	for i, format := range flowFormats {
		names[i] = format.name
	}
	return names
}

func findFlowFormat(name string) (flowFormat, error) {
	for _, format := range flowFormats {
		if format.name == name {
			return format, nil
		}
	}
	return flowFormat{}, diag.New("unknown framework %q", name).Hint("use one of %s", strings.Join(E2EFrameworks(), ", "))
}
