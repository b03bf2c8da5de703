package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
)

// Expand turns files and folders, relative to the working folder, into sources sorted by path. A file that
// is named is always taken. In a folder, tests, scripts that act when imported, build products, environments
// and hidden or git-ignored files are left out, and a file that is too large comes back with Err set.
func (p *Project) Expand(paths []string) ([]Source, error) {
	var sources []Source
	for _, given := range paths {
		info, err := os.Stat(given)
		if err != nil {
			return nil, p.unreadable(given, err)
		}
		var found []Source
		if info.IsDir() {
			found, err = p.expandFolder(given)
		} else {
			found, err = p.expandFile(given, info)
		}
		if err != nil {
			return nil, err
		}
		sources = append(sources, found...)
	}
	slices.SortFunc(sources, func(a, b Source) int {
		return strings.Compare(filepath.ToSlash(a.Path), filepath.ToSlash(b.Path))
	})
	return slices.CompactFunc(sources, func(a, b Source) bool { return a.Path == b.Path }), nil
}

func (p *Project) expandFile(given string, info fs.FileInfo) ([]Source, error) {
	path := p.canonical(absolute(given))
	// Where the file system ignores case, the module's name is still the one on disk.
	if l := p.list(filepath.Dir(path)); !l.file(filepath.Base(path)) {
		if i := slices.IndexFunc(l.names, func(name string) bool { return strings.EqualFold(name, filepath.Base(path)) }); i >= 0 {
			path = filepath.Join(filepath.Dir(path), l.names[i])
		}
	}
	pos := diag.Pos{File: given}
	if filepath.Ext(path) != ".py" || !info.Mode().IsRegular() {
		return nil, diag.At(pos, "not a Python source file").Hint("name a file that ends in .py, or a folder")
	}
	// A test reaches my-script.py through importlib, which takes any name without a dot.
	if name := filepath.Base(modulePath(path)); name == "" || strings.Contains(name, ".") {
		return nil, diag.At(pos, "a test cannot import this file: %q is not a valid module name", name).
			Hint("rename it, for example to %s", validName(name))
	}
	if err := p.checkSize(path); err != nil {
		return nil, err
	}
	return []Source{p.source(path, p.importRootOf(path))}, nil
}

func (p *Project) expandFolder(given string) ([]Source, error) {
	dir := p.canonicalDir(absolute(given))
	if err := p.list(dir).err; err != nil {
		return nil, p.unreadable(given, err)
	}
	t := p.walk(dir)
	for _, path := range t.unreadable {
		p.warn(diag.Pos{File: path}, "skipped: the folder cannot be read")
	}
	var sources []Source
	for _, path := range t.sources {
		name := filepath.Base(modulePath(path))
		switch {
		case filepath.Base(path) == "__init__.py" && !p.definesAnything(path):
		case !isName(name):
			p.warn(diag.Pos{File: path}, "skipped: %q is not a valid module name, so it is taken for a script; name the file to test it", name)
		default:
			s := p.source(path, p.importRootOf(path))
			s.Err = p.checkSize(path)
			sources = append(sources, s)
		}
	}
	if len(sources) == 0 {
		return nil, diag.At(diag.Pos{File: given}, "no Python source to test in this folder").
			Hint("tests, migrations, set-up scripts, and hidden, git-ignored or unimportable files are left out; name a file to take it anyway")
	}
	return sources, nil
}

// definesAnything is true of a file that cannot be read, so that the fault gets reported.
func (p *Project) definesAnything(path string) bool {
	return p.checkSize(path) != nil || len(scan(readText(path)).defined) > 0
}

// checkSize reads nothing, but does make sure that the file can be opened.
func (p *Project) checkSize(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return p.unreadable(p.display(path), err)
	}
	info, err := file.Stat()
	if err := errors.Join(err, file.Close()); err != nil {
		return p.unreadable(p.display(path), err)
	}
	if info.Size() > MaxSourceSize {
		return diag.At(diag.Pos{File: p.display(path)}, "the file is too large: %d bytes, and the limit is %d MiB", info.Size(), MaxSourceSize>>20).
			Hint("move its data to another file, or split it")
	}
	return nil
}

func (p *Project) unreadable(given string, err error) error {
	pos := diag.Pos{File: given}
	if !errors.Is(err, fs.ErrNotExist) {
		var pathErr *fs.PathError
		if errors.As(err, &pathErr) {
			err = pathErr.Err
		}
		return diag.At(pos, "cannot read it: %w", err)
	}
	missing := diag.At(pos, "no such file or folder")
	if nearest := misspelling(filepath.Base(given), p.list(filepath.Dir(absolute(given))).names); nearest != "" {
		return missing.Hint("the closest name is %s", filepath.Join(filepath.Dir(given), nearest))
	}
	if !strings.HasSuffix(given, ".py") && allNames(strings.Split(given, ".")) {
		return missing.Hint("for a module, use --module %s", given)
	}
	return missing.Hint("a path is taken from the working folder")
}

// validName makes a module name out of any text.
func validName(text string) string {
	name := strings.Map(func(r rune) rune {
		if isName("_" + string(r)) {
			return r
		}
		return '_'
	}, text)
	if !isName(name) {
		return "_" + name
	}
	return name
}

// misspelling returns the known name that differs from name in one short stretch, or "".
func misspelling(name string, known []string) string {
	nearest := diag.Nearest(name, known)
	a, b := strings.ToLower(name), strings.ToLower(nearest)
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	if max(len(a), len(b)) > min(3, len(name)/2) {
		return ""
	}
	return nearest
}
