// Package gitignore asks git which files it ignores.
package gitignore

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Checker remembers git's answers. It is safe for concurrent use.
type Checker struct {
	// Warn is told when git is missing, or refuses the repository whose .git is given.
	Warn func(dotGit string, err error)

	checks, lists sync.Map
}

func once[V any](known *sync.Map, key string, compute func() V) V {
	get, _ := known.LoadOrStore(key, sync.OnceValue(compute))
	return get.(func() V)()
}

// realPath follows the links in as much of a path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return cmp.Or(resolved, path)
	}
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}

// Ignored reports whether git ignores path, which is absolute and need not exist. Where
// there is no repository or no git, it reports whether the name is that of local data.
func (c *Checker) Ignored(path string) bool {
	return once(&c.checks, path, func() bool {
		// Git refuses a path that goes through a link. A link's target counts as well as its own name.
		named := filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
		return slices.ContainsFunc(slices.Compact([]string{named, realPath(path)}), c.checkIgnore)
	})
}

func (c *Checker) checkIgnore(path string) bool {
	if repo := repositoryOf(filepath.Dir(path)); repo != "" {
		rel, _ := filepath.Rel(repo, path)
		name := "./" + filepath.ToSlash(rel)
		if out, ok := c.git(repo, name+"\x00", "check-ignore", "-z", "--stdin"); ok {
			return out != ""
		}
	}
	name := strings.ToLower(filepath.Base(path))
	return strings.HasPrefix(name, ".env") || slices.Contains([]string{".env", ".sqlite3", ".sqlite", ".db"}, filepath.Ext(name))
}

// Below returns a test for the paths that a walk from top meets. One call to git serves the whole
// repository. If top is itself ignored, nothing in it counts as ignored, since the user asked for it.
func (c *Checker) Below(top string) func(path string) bool {
	realTop := realPath(top)
	repo := repositoryOf(realTop)
	if repo == "" {
		return func(string) bool { return false }
	}
	ignored := once(&c.lists, repo, func() map[string]bool {
		out, _ := c.git(repo, "", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
		set := map[string]bool{}
		for name := range strings.SplitSeq(out, "\x00") {
			if name != "" {
				set[filepath.Join(repo, name)] = true
			}
		}
		return set
	})
	return func(path string) bool { return ignored[filepath.Join(realTop, strings.TrimPrefix(path, top))] }
}

func repositoryOf(dir string) string {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
		dir = filepath.Dir(dir)
	}
}

// git reports false, with a warning, when git is missing or refuses the repository.
func (c *Checker) git(repo, input string, args ...string) (string, bool) {
	// core.fsmonitor would start a program of the repository's choosing.
	cmd := exec.Command("git", append([]string{"-c", "core.fsmonitor=false"}, args...)...)
	cmd.Dir, cmd.Stdin = repo, strings.NewReader(input)
	// In a commit hook these name the hook's repository, which need not be this one.
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	})
	out, err := cmd.Output()
	var exit *exec.ExitError
	if errors.As(err, &exit) {
		if exit.ExitCode() == 1 { // nothing is ignored
			return "", true
		}
		line, _, _ := strings.Cut(string(exit.Stderr), "\n")
		err = errors.New(line)
	}
	if err != nil {
		c.Warn(filepath.Join(repo, ".git"), fmt.Errorf("cannot ask git which files it ignores: %w", err))
	}
	return string(out), err == nil
}
