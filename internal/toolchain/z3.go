package toolchain

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/testwright/testwright/internal/diag"
)

const z3Version = "4.15.4"

// Every file of the release: wheels for Linux, macOS and Windows, and the source archive, which
// --only-binary rules out.
const z3Requirements = `z3-solver==4.15.4.0 \
    --hash=sha256:00bd10c5a6a5f6112d3a9a810d0799227e52f76caa860dafa5e00966bb47eb13 \
    --hash=sha256:00e35b02632ed085ea8199fb230f6015e6fc40554a6680c097bd5f060e827431 \
    --hash=sha256:407e825cc9211f95ef46bdc8d151bf630e7ab2d62a21d24cd74c09cc5b73f3aa \
    --hash=sha256:62c7e9cbdd711932301f29919ad9158de9b2f58b4d281dd259bbcd0a2f408ba1 \
    --hash=sha256:7e103a6f203f505b8b8b8e5c931cc407c95b61556512d4921c1ddc0b3f41b08e \
    --hash=sha256:928c29b58c4eb62106da51c1914f6a4a55d0441f8f48a81b9da07950434a8946 \
    --hash=sha256:be3bc916545c96ffbf89e00d07104ff14f78336e55db069177a1bfbcc01b269d
`

// Z3 returns the path of a Z3 that runs: the configured one, else the one on PATH, else the cache's, which
// it installs if need be. py, which may be nil, is used only to run pip.
func (t *Tools) Z3(ctx context.Context, configured string, py *Python) (string, error) {
	if configured != "" {
		path, err := program(configured)
		if err == nil {
			err = checkZ3(ctx, path)
		}
		if err != nil {
			return "", diag.New("cannot use %q as Z3: %w", configured, err).
				Hint("name a z3 executable of version 4.8 or later, or remove the setting to have one installed")
		}
		return path, nil
	}
	// What is on PATH can be a pyenv shim for a z3 that another version of Python owns.
	if path, err := program("z3"); err == nil && checkZ3(ctx, path) == nil {
		return path, nil
	}
	dir, err := t.install(ctx, pack{
		title:        "Z3 " + z3Version,
		folder:       fmt.Sprintf("z3-%s-%s-%s", z3Version, runtime.GOOS, runtime.GOARCH),
		proof:        exe("z3"),
		requirements: z3Requirements,
		byHand:       "put z3 on PATH (`sudo apt install z3`, `brew install z3`)",
		finish:       keepZ3,
	}, py)
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, exe("z3")), nil
}

func checkZ3(ctx context.Context, path string) error {
	ctx, cancel := context.WithTimeout(ctx, queryLimit)
	defer cancel()
	out, err := run(ctx, "", nil, path, "-version")
	if err != nil {
		return err
	}
	var major, minor int
	if _, err := fmt.Sscanf(strings.TrimSpace(out), "Z3 version %d.%d", &major, &minor); err != nil {
		return errors.New("it does not report a version of Z3")
	}
	if major < 4 || major == 4 && minor < 8 {
		return fmt.Errorf("version %d.%d is too old", major, minor)
	}
	return nil
}

// keepZ3 drops the shared libraries, headers and bindings, which are two thirds of the wheel.
func keepZ3(ctx context.Context, installed, scratch string) (string, error) {
	keep := filepath.Join(scratch, "keep")
	if err := os.Mkdir(keep, 0o755); err != nil {
		return "", err
	}
	// The wheel has no licence file: its metadata names the licence.
	patterns := []string{"bin/" + exe("z3"), "*.dist-info/METADATA"}
	if runtime.GOOS == "windows" {
		patterns = append(patterns, "z3/lib/msvcp*.dll", "z3/lib/vcruntime*.dll") // z3.exe links to these
	}
	for _, pattern := range patterns {
		for _, path := range matches(installed, pattern) {
			if err := os.Rename(path, filepath.Join(keep, filepath.Base(path))); err != nil {
				return "", err
			}
		}
	}
	z3 := filepath.Join(keep, exe("z3"))
	if err := os.Chmod(z3, 0o755); err != nil {
		return "", fmt.Errorf("the wheel has no executable: %w", err)
	}
	if err := checkZ3(ctx, z3); err != nil {
		return "", fmt.Errorf("its executable does not run here: %w", err)
	}
	return keep, nil
}
