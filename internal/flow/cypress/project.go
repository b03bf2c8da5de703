package cypress

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/flow/jstest"
)

const (
	configStem         = "cypress.config"
	defaultSpecPattern = "cypress/e2e/**/*.cy.{js,jsx,ts,tsx}"
)

// DefaultPath returns the file for a new test. That is in dir, if dir is given and the project's runner
// would find it there. Otherwise it is where the project keeps its Cypress tests.
func DefaultPath(root, dir, stem string) string {
	config := jstest.ProjectConfig(root, dir, configStem)
	if config.Path == "" {
		return filepath.Join(cmp.Or(dir, filepath.Join(root, "cypress", "e2e")), jstest.FileStem(stem)+".cy.ts")
	}
	patterns := jstest.Patterns(config.Literals("e2e.specPattern"))
	if len(patterns) == 0 {
		patterns = jstest.Patterns{defaultSpecPattern}
	}
	home, ext := filepath.Dir(config.Path), config.Extension(root)
	usual := filepath.Join(home, "cypress", "e2e")
	folders := slices.Concat([]string{usual}, patterns.Folders(home))
	if dir != "" && jstest.Inside(home, dir) {
		folders = slices.Insert(folders, 0, dir)
	}
	return cmp.Or(patterns.Place(folders, stem, ".cy", ext), filepath.Join(usual, jstest.FileStem(stem)+".cy"+ext))
}

func configuredBaseURL(config jstest.Config) string {
	address := config.Default("e2e.baseUrl")
	return jstest.When(strings.Contains(address, "://"), address)
}
