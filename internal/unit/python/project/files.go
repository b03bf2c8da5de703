package project

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode"
)

// A memo computes the value for each key once. Different keys do not wait for each other.
type memo[V any] struct{ values sync.Map }

func (m *memo[V]) get(key string, compute func() V) V {
	once, ok := m.values.Load(key)
	if !ok {
		once, _ = m.values.LoadOrStore(key, sync.OnceValue(compute))
	}
	return once.(func() V)()
}

// A listing is a folder's content. Looking names up in it is exact about case, as Python's import is.
type listing struct {
	names      []string               // sorted
	kinds      map[string]fs.FileMode // ModeDir or 0, after following links; with ModeSymlink for a link
	extensions map[string]string      // module name to the file name of its compiled extension
	err        error
}

func (l listing) file(name string) bool {
	kind, ok := l.kinds[name]
	return ok && !kind.IsDir()
}

func (l listing) dir(name string) bool { return l.kinds[name].IsDir() }

func (p *Project) list(dir string) listing {
	return p.listings.get(dir, func() listing {
		entries, err := os.ReadDir(dir)
		l := listing{kinds: make(map[string]fs.FileMode, len(entries)), extensions: map[string]string{}, err: err}
		for _, entry := range entries {
			name, kind := entry.Name(), entry.Type()
			if kind&fs.ModeSymlink != 0 {
				info, err := os.Stat(filepath.Join(dir, name))
				if err != nil {
					continue
				}
				kind |= info.Mode().Type()
			}
			if kind&^(fs.ModeDir|fs.ModeSymlink) != 0 {
				continue // reading a pipe would never end
			}
			l.names, l.kinds[name] = append(l.names, name), kind
			if ext := filepath.Ext(name); ext == ".so" || ext == ".pyd" {
				module, _, _ := strings.Cut(name, ".")
				l.extensions[module] = name
			}
		}
		return l
	})
}

func (p *Project) isPackage(dir string) bool { return p.list(dir).file("__init__.py") }

// readText gives "" for a file that is too large or unreadable: it is only evidence that is lost.
func readText(path string) string {
	if info, err := os.Stat(path); err != nil || info.Size() > MaxSourceSize {
		return ""
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return plainText(data)
}

// plainText drops a BOM and turns every kind of line ending into "\n".
func plainText(data []byte) string {
	text := strings.TrimPrefix(string(data), "\ufeff")
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

func absolute(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		return abs
	}
	return filepath.Clean(path)
}

// realPath resolves the links in as much of an absolute path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

// within reports whether path is dir or lies below it. Both are clean and absolute.
func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}

// elements splits the path from dir down to path.
func elements(dir, path string) []string {
	rel, err := filepath.Rel(dir, path)
	if err != nil || rel == "." {
		return nil
	}
	return strings.Split(rel, string(filepath.Separator))
}

// modulePath is a source's path less ".py", or for __init__.py its folder.
func modulePath(path string) string {
	if filepath.Base(path) == "__init__.py" {
		return filepath.Dir(path)
	}
	return strings.TrimSuffix(path, ".py")
}

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for _, word := range strings.Fields(words) {
		set[word] = true
	}
	return set
}

var keywords = setOf(`False None True and as assert async await break class continue def del elif else except
	finally for from global if import in is lambda nonlocal not or pass raise return try while with yield`)

// isName reports whether an import statement can spell name.
func isName(name string) bool {
	for i, r := range name {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.In(r, unicode.Nd, unicode.Mn, unicode.Mc)) {
			return false
		}
	}
	return name != "" && !keywords[name]
}

func allNames(parts []string) bool {
	for _, part := range parts {
		if !isName(part) {
			return false
		}
	}
	return true
}
