// Package toolchain finds the programs that testwright drives. The user's own come first. What is
// missing and can come from a package index is installed once, pinned, into the user's cache folder.
package toolchain

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/testwright/testwright/internal/diag"
)

// Tools finds and installs tools. It is safe for concurrent use, and must not be copied after first use.
type Tools struct {
	Cache   string       // the folder that holds installed tools and remembered answers
	Offline bool         // refuse to install
	Notice  func(string) // gets one line for each install; may be nil

	mu      sync.Mutex
	answers map[string]*answer
}

// New uses the folder named by TESTWRIGHT_CACHE, else one in the user's cache folder. It creates nothing.
func New(offline bool, notice func(string)) (*Tools, error) {
	cache := os.Getenv("TESTWRIGHT_CACHE")
	if cache == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return nil, diag.New("cannot find a cache folder: %w", err).Hint("set TESTWRIGHT_CACHE to a folder you can write to")
		}
		cache = filepath.Join(base, "testwright")
	}
	cache, err := filepath.Abs(expandHome(cache))
	if err != nil {
		return nil, diag.New("cannot find the cache folder: %w", err)
	}
	return &Tools{Cache: cache, Offline: offline, Notice: notice}, nil
}

// program finds what the user configured: a path, or a name on PATH.
func program(configured string) (string, error) {
	path, err := exec.LookPath(expandHome(configured))
	if err != nil {
		var lookup *exec.Error
		if errors.As(err, &lookup) {
			err = lookup.Err
		}
		var stat *os.PathError
		if errors.As(err, &stat) {
			err = stat.Err
		}
		return "", err
	}
	return filepath.Abs(path)
}

// Version finds a program, by path or on PATH, and returns the first line of what it says to --version.
func Version(ctx context.Context, name string) (path, version string, err error) {
	if path, err = program(name); err != nil {
		return "", "", err
	}
	ctx, cancel := context.WithTimeout(ctx, queryLimit)
	defer cancel()
	out, err := run(ctx, "", nil, path, "--version")
	version, _, _ = strings.Cut(strings.TrimSpace(out), "\n")
	return path, strings.TrimSpace(version), err
}

// run returns a command's standard output. Its error ends with what the command printed last.
func run(ctx context.Context, dir string, env []string, argv ...string) (string, error) {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = dir, env
	cmd.WaitDelay = time.Second // a wrapper's child may hold the pipes after the wrapper is killed
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	switch {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err == nil:
		return stdout.String(), nil
	case strings.TrimSpace(stderr.String()) != "":
		return "", errors.New(lastLines(stderr.String()))
	}
	return "", err
}

func lastLines(text string) string {
	const keep, width = 6, 300
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); len(line) > width {
			line = strings.ToValidUTF8(line[:width], "") + "..."
		}
		if line != "" {
			lines = append(lines, line)
		}
	}
	return strings.Join(lines[max(0, len(lines)-keep):], "\n  ")
}

// environWithout is this process's environment less the named variables.
func environWithout(names ...string) []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, strings.ToUpper(name))
	})
}

// expandHome handles "~", which no shell has seen when a path comes from a settings file.
func expandHome(path string) string {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, path[1:])
		}
	}
	return path
}

func exe(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir()
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// matches is filepath.Glob for a dir whose own name may hold pattern characters.
func matches(dir, pattern string) []string {
	found, _ := fs.Glob(os.DirFS(dir), pattern) // fails only for a malformed pattern
	for i, name := range found {
		found[i] = filepath.Join(dir, name)
	}
	return found
}
