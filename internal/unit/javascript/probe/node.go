// Package probe starts the JavaScript side of unit test generation, confined, and exchanges JSON lines with it.
package probe

import (
	"cmp"
	"context"
	_ "embed"
	"os"
	"path/filepath"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/sandbox"
)

//go:generate go tool esbuild src/main.ts --bundle --preserve-symlinks --platform=node --target=node20 --minify --log-level=warning --outfile=probe.bundle.cjs
//go:embed probe.bundle.cjs
var probeScript string

//go:generate go tool esbuild src/verify/main.ts --bundle --preserve-symlinks --platform=node --target=node20 --log-level=warning --outfile=verify.bundle.cjs
//go:embed verify.bundle.cjs
var VerifyScript string // VerifyScript runs a test file, or checks its types

const (
	memoryBytes = 2 << 30
	cpuLimit    = 30 * time.Minute
)

// Config says how to run Node.js.
type Config struct {
	Node string   // the real executable
	Env  []string // the user's KEY=VALUE settings
	TZ   string   // UTC by default
}

// Launch is a script to run confined.
type Launch struct {
	Scratch, Dir string
	Script       string // its text
	Flags, Args  []string
	Helpers      []string
}

// NewScratch makes the only folder that a script may write to.
func NewScratch() (string, error) {
	scratch, err := sandbox.NewScratch()
	if err != nil {
		return "", diag.New("cannot make a scratch folder: %w", err).Hint("set TMPDIR to a writable folder")
	}
	return scratch, nil
}

// Run starts a script, which is killed when ctx ends.
func (c Config) Run(ctx context.Context, launch Launch) (*sandbox.Process, error) {
	script := filepath.Join(launch.Scratch, "testwright.cjs")
	if err := os.WriteFile(script, []byte(launch.Script), 0o600); err != nil {
		return nil, err
	}
	// libuv would otherwise try io_uring, which confinement refuses.
	env := []string{"LANG=C.UTF-8", "TZ=" + cmp.Or(c.TZ, "UTC"), "UV_USE_IO_URING=0", "NODE_NO_WARNINGS=1"}
	for name, folder := range map[string]string{"HOME": "home", "USERPROFILE": "home", "TMPDIR": "tmp", "TEMP": "tmp", "TMP": "tmp"} {
		env = append(env, name+"="+filepath.Join(launch.Scratch, folder))
	}
	for _, name := range []string{"LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	argv := append(append([]string{c.Node}, launch.Flags...), script)
	return sandbox.Start(ctx, sandbox.Spec{
		Argv: append(argv, launch.Args...), Env: append(env, c.Env...), Helpers: launch.Helpers,
		Dir: cmp.Or(launch.Dir, filepath.Join(launch.Scratch, "work")), Scratch: launch.Scratch, MemoryBytes: memoryBytes, CPU: cpuLimit,
	})
}
