// Package scenario reads scenario files into flows, and prints any flow as a scenario.
package scenario

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
)

// formatVersion is the newest version of the format that this reader knows.
const formatVersion = 1

// Problem is one error, with its place and an excerpt.
type Problem = tree.Problem

// Problems is the error that Read returns: all that is wrong with a scenario and the files that it uses.
type Problems = tree.Problems

// Options say where a Reader works.
type Options struct {
	Root string // the project root, absolute
	// Allow, if set, must approve the absolute path of every file that is opened.
	Allow func(path string) error
	// Overlay has texts, by absolute path, that are read in place of those files.
	Overlay map[string]string
}

// Reader reads scenarios. It keeps the files that they share, and is safe for concurrent use.
type Reader struct {
	options      Options
	documents    cache[document]
	folders      cache[map[string]bool]
	vocabularies cache[*vocabulary]
	projectFiles cache[[]indexed]
}

// NewReader makes a Reader.
func NewReader(options Options) *Reader { return &Reader{options: options} }

// Read returns a scenario's flow and warnings. Any error is of type Problems.
func (r *Reader) Read(path string) (*flow.Flow, []string, error) {
	b := r.build(path)
	if len(b.problems) > 0 {
		return nil, b.warnings, b.sortedProblems()
	}
	return b.flow, b.warnings, nil
}

func (r *Reader) build(path string) *builder {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	doc := r.load(path)
	read := func(unrolled bool) *builder {
		b := newBuilder(r)
		b.problems, b.unrolled = slices.Clone(doc.problems), unrolled
		if doc.root != nil {
			b.scenario(doc.root)
		}
		return b
	}
	b := read(false)
	if b.neededEarly && len(b.flow.Rows) > 0 {
		return read(true)
	}
	return b
}

// A cache computes each value once.
type cache[T any] struct{ entries sync.Map }

func (c *cache[T]) get(key string, compute func() T) T {
	entry, ok := c.entries.Load(key)
	if !ok {
		entry, _ = c.entries.LoadOrStore(key, sync.OnceValue(compute))
	}
	return entry.(func() T)()
}

// A document is a file that was read. Its root is nil if it could not be.
type document struct {
	root     *tree.Node
	problems Problems
	encoding string // the code page that was guessed, if it is not Unicode
}

// shared loads a file that many scenarios may use.
func (r *Reader) shared(path string) document {
	return r.documents.get(path, func() document { return r.load(path) })
}

func (r *Reader) load(path string) document {
	data, err := r.readBytes(path)
	if err != nil {
		return document{problems: Problems{{Pos: diag.Pos{File: r.shown(path)}, Message: "cannot read the file: " + causeOf(err), Advice: diag.HintOf(err)}}}
	}
	var doc document
	file := tree.NewFile(path, r.shown(path), data)
	switch strings.ToLower(filepath.Ext(path)) {
	case ".json":
		doc.root, doc.problems = tree.ParseJSON(file)
	case ".csv", ".tsv", ".txt":
		doc.encoding = file.DecodeLegacy()
		doc.root, doc.problems = tree.ParseCSV(file)
	default:
		doc.root, doc.problems = tree.ParseYAML(file)
	}
	return doc
}

// causeOf leaves out the path, which the message has already.
func causeOf(err error) string {
	if placed, ok := errors.AsType[*diag.Error](err); ok {
		return placed.Cause.Error()
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err.Error()
	}
	return err.Error()
}

func (r *Reader) allow(path string) error {
	if r.options.Allow == nil {
		return nil
	}
	return r.options.Allow(path)
}

func (r *Reader) readBytes(path string) ([]byte, error) {
	if err := r.allow(path); err != nil {
		return nil, err
	}
	if text, ok := r.options.Overlay[path]; ok {
		return []byte(text), nil
	}
	return tree.ReadBytes(path)
}

// shown is a slash path from the root.
func (r *Reader) shown(path string) string {
	if rel, err := filepath.Rel(r.options.Root, path); err == nil && filepath.IsLocal(rel) {
		return filepath.ToSlash(rel)
	}
	return filepath.ToSlash(path)
}

// has reports whether a folder holds a name. A batch asks the same few folders thousands of times.
func (r *Reader) has(dir, name string) bool {
	return r.folders.get(dir, func() map[string]bool {
		entries, _ := os.ReadDir(dir)
		names := make(map[string]bool, len(entries))
		for _, entry := range entries {
			names[entry.Name()] = true
		}
		return names
	})[name]
}

// around lists the folders in which a file's companions are looked for, nearest first: its own and
// those above it, up to the root. A file outside the root has its own folder, and then the root.
func (r *Reader) around(dir string) []string {
	dirs := []string{dir}
	if rel, err := filepath.Rel(r.options.Root, dir); err != nil || !filepath.IsLocal(rel) {
		return append(dirs, r.options.Root)
	}
	for root := filepath.Clean(r.options.Root); dir != root && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		dirs = append(dirs, dir)
	}
	return dirs
}

// nearest returns the first of the names that is in one of the subfolders of a folder around dir, or "".
func (r *Reader) nearest(dir string, subfolders, names []string) string {
	for _, parent := range r.around(dir) {
		for _, subfolder := range subfolders {
			folder := filepath.Join(parent, subfolder)
			for _, name := range names {
				if r.has(folder, name) {
					return filepath.Join(folder, name)
				}
			}
		}
	}
	return ""
}

// locate resolves a path that a file gives: from the file's folder or, if it is not there, from one above.
func (r *Reader) locate(from *tree.File, path string) (full string, found bool) {
	path = filepath.FromSlash(path)
	if filepath.IsAbs(path) {
		return filepath.Clean(path), exists(path)
	}
	dirs := r.around(filepath.Dir(from.Path))
	for _, dir := range dirs {
		if full := filepath.Join(dir, path); exists(full) {
			return full, true
		}
	}
	return filepath.Join(dirs[0], path), false
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
