package main

import (
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
)

func TestAPITestsAgainstTheExample(t *testing.T) {
	t.Parallel()
	const password = "MEMBER_PASSWORD=correct-horse-battery-staple"
	healthy := "BASE_URL=" + testkit.StartExample(t)
	broken := "BASE_URL=" + testkit.StartExample(t, "--fault", "create-status", "--fault", "login-role-missing")
	for _, c := range []struct {
		framework, file string
		run             func(w workspace, t *testing.T, status int, variables ...string) string
		// The runner's exit statuses for a failed check and for a missing variable.
		failed, unset int
	}{
		{"postman", "board.postman_collection.json", workspace.newman, 1, 1},
		{"restclient", "board.http", workspace.httpyac, 20, 10},
	} {
		t.Run(c.framework, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, testkit.Path("examples/board/scenarios"), "scenarios")
			generate := []string{"e2e", "scenarios/task-api.yaml", "--framework", c.framework, "--out", c.file}
			w.exits(t, 0, binary, generate...)
			w.exits(t, 0, binary, append(generate, "--check")...)

			c.run(w, t, 0, healthy, password)
			if out := c.run(w, t, c.failed, broken, password); !strings.Contains(out, "status is 201") || !strings.Contains(out, "user.role") {
				t.Errorf("the faults are not named in:\n%s", out)
			}
			if out := c.run(w, t, c.unset, healthy); !strings.Contains(out, "Set the variable MEMBER_PASSWORD") {
				t.Errorf("the variable is not named in:\n%s", out)
			}
		})
	}
}

func (w workspace) newman(t *testing.T, status int, variables ...string) string {
	t.Helper()
	args := []string{"run", "board.postman_collection.json", "--reporters", "cli"}
	for _, variable := range variables {
		args = append(args, "--env-var", variable)
	}
	stdout, stderr := w.exits(t, status, testkit.Bin("newman"), args...)
	return stdout + stderr
}

func (w workspace) httpyac(t *testing.T, status int, variables ...string) string {
	t.Helper()
	stdout, stderr := w.with(variables...).exits(t, status, testkit.Bin("httpyac"), "send", "board.http", "--all", "--output", "short")
	return stdout + stderr
}
