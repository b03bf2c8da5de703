package regen

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/atomicfile"
	"github.com/testwright/testwright/internal/lazyre"
)

// historyDepth is how many versions of a file are read from git in search of its base.
const historyDepth = 200

// store is what is remembered about one generated file. Each file has its own folder of bases, so
// that pruning one file's never takes away that of another with the same content.
type store struct{ root, path string }

func (s store) bases() string { return filepath.Join(s.root, ".testwright", "base") }

func (s store) dir() string {
	rel, err := filepath.Rel(s.root, s.path)
	if err != nil {
		rel = s.path
	}
	return filepath.Join(s.bases(), digest(filepath.ToSlash(rel)))
}

// put is neither atomic nor synced, which would double the cost of a batch. What is read back is
// checked against a hash, so a torn file is only a missing one.
func (s store) put(name, text string) error {
	if s.root == "" {
		return nil
	}
	path := filepath.Join(s.dir(), name)
	if old, err := os.ReadFile(path); err == nil && string(old) == text {
		return nil
	}
	if _, err := atomicfile.StateDir(s.root); err != nil {
		return err
	}
	if err := os.MkdirAll(s.dir(), 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o666)
}

// saveBase stores d's generated part and forgets all else of this file but the hashes in keep.
func (s store) saveBase(d *document, keep []string) error {
	if err := s.put(d.head.hash, d.generated()); err != nil || s.root == "" {
		return err
	}
	entries, err := os.ReadDir(s.dir())
	for _, e := range entries {
		if len(e.Name()) == hashDigits && !slices.Contains(keep, e.Name()) {
			err = errors.Join(err, remove(filepath.Join(s.dir(), e.Name())))
		}
	}
	return err
}

func remove(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// findBase returns the generated text whose hash d's header holds, or nil.
func (s store) findBase(ctx context.Context, d *document) *document {
	check := func(data []byte, err error) *document {
		if err != nil {
			return nil
		}
		base, err := parse(s.path, d.lang, string(data))
		if err != nil || base.hash() != d.head.hash {
			return nil
		}
		return base
	}
	if base := check(os.ReadFile(filepath.Join(s.dir(), d.head.hash))); base != nil {
		return base
	}
	// The file may have been renamed.
	others, _ := os.ReadDir(s.bases())
	for _, e := range others {
		if base := check(os.ReadFile(filepath.Join(s.bases(), e.Name(), d.head.hash))); base != nil {
			return base
		}
	}
	name := "./" + filepath.Base(s.path)
	if base := check(s.git(ctx, "cat-file", "blob", ":"+name)); base != nil {
		return base
	}
	// Without git, or outside a repository, there is simply no history.
	log, _ := s.git(ctx, "log", "--follow", "--raw", "--no-abbrev", "--no-color", "--no-show-signature", "--format=",
		"-n", strconv.Itoa(historyDepth), "--", name)
	for _, m := range rawChange.FindAllSubmatch(log, -1) {
		if base := check(s.git(ctx, "cat-file", "blob", string(m[1]))); base != nil {
			return base
		}
	}
	return nil
}

// rawChange captures the new blob in a line of `git log --raw`.
var rawChange = lazyre.New(`(?m)^:\d+ \d+ [0-9a-f]+ ([0-9a-f]+) `)

func (s store) git(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--literal-pathspecs"}, args...)...)
	cmd.Dir = filepath.Dir(s.path)
	return cmd.Output()
}

// newPath is the nth name, from 1, for the new text. Editors keep their help for JavaScript, Postman
// imports only .json, and no runner's default pattern picks up any of these names.
func (s store) newPath(lang language, n int) string {
	mark := ".new"
	if n > 1 {
		mark = "." + strconv.Itoa(n) + mark
	}
	if lang == javascript || lang == postmanJSON {
		ext := filepath.Ext(s.path)
		return strings.TrimSuffix(s.path, ext) + mark + ext
	}
	return s.path + mark
}

// freeNewPath passes over files that hold a person's work, such as a conflict half resolved.
func (s store) freeNewPath(current *document) string {
	for n := 1; ; n++ {
		path := s.newPath(current.lang, n)
		if _, err := os.Lstat(path); err != nil || s.disposable(path, current) {
			return path
		}
	}
}

const lastNew = "new"

func (s store) rememberNew(text string) error { return s.put(lastNew, digest(text)) }

// disposable reports whether the file at path is ours and holds nothing that exists only there.
func (s store) disposable(path string, current *document) bool {
	data, err := os.ReadFile(path)
	if err != nil {
		return false
	}
	if sum, err := os.ReadFile(filepath.Join(s.dir(), lastNew)); err == nil && string(sum) == digest(string(data)) {
		return true
	}
	d, err := parse(path, current.lang, string(data))
	return err == nil && d.head != nil && !d.edited() && current.holds(d)
}

func (s store) removeStaleNew(current *document) error {
	for n := 1; ; n++ {
		path := s.newPath(current.lang, n)
		if _, err := os.Lstat(path); err != nil {
			return nil
		}
		if s.disposable(path, current) {
			if err := remove(path); err != nil {
				return err
			}
		}
	}
}
