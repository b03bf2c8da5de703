// Package regen is the only writer of generated files. It lets a file be generated again without
// losing what a person has done to it since. docs/regeneration.md gives the rules and the header format.
package regen

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/testwright/testwright/internal/atomicfile"
	"github.com/testwright/testwright/internal/diag"
)

// File is one file to generate.
type File struct {
	// Path is absolute. Its extension chooses the comment style.
	Path string
	// Source is what the file was generated from: a slash path or a module name.
	Source string
	// Body is the generated text. If it has custom regions of its own, none is added at the end.
	Body string
	// RunNote is one short sentence on whether the file has been run. Empty means "Not run.", or
	// while the generated text stays the same, the note that the file has.
	RunNote string
}

// Options say how to write.
type Options struct {
	// Root is the project's root, which holds .testwright/.
	Root string
	// Force overwrites what a person wrote or edited, custom regions apart.
	Force bool
	// Check writes nothing at all; the Status says what would happen.
	Check bool
	// Warn, if set, is told of trouble that does not stop the write, such as a failing formatter.
	Warn func(message string)
}

func (o Options) warn(format string, args ...any) {
	if o.Warn != nil {
		o.Warn(fmt.Sprintf(format, args...))
	}
}

// Status is what happened to a file, as spelled in JSON.
type Status string

// The outcomes of Write.
const (
	Created   Status = "created"
	Updated   Status = "updated"
	Unchanged Status = "unchanged"
	// NewFile means that the file stays as it is and the new text is at Result.NewPath.
	NewFile Status = "new_file"
)

// Result is the outcome of Write.
type Result struct {
	Status Status
	// NewPath and Reason are set for NewFile. Reason is a clause, such as "it has no testwright header".
	NewPath, Reason string
}

// Info describes a file on disk.
type Info struct {
	// Generated means that it has a header; Edited, that it has one and was changed outside custom regions.
	Exists, Generated, Edited bool
	// Source is as in File.
	Source string
	// Text is the whole file.
	Text string
	// Base is the generated file that it came from, with its header and without custom regions.
	// Inspect knows it for an unedited file; InspectIn also searches for it. It is empty if unknown.
	Base string
}

// rewrittenPercent is the share of changed lines from which a file is the person's more than ours.
const rewrittenPercent = 30

// Write generates f, keeping what a person has added to an earlier version of it. Several files can be
// written at once.
func Write(ctx context.Context, f File, o Options) (Result, error) {
	old, _, err := load(f.Path)
	if err != nil {
		return Result{}, err
	}
	fresh, err := render(ctx, f, o, old)
	if err != nil {
		return Result{}, err
	}
	state := store{root: o.Root, path: f.Path}
	result, next := Result{Status: Created}, fresh
	if old != nil {
		result, next = decide(old, fresh, o, func() *document { return state.findBase(ctx, old) })
	}
	// An interrupted search of the history must not pass for a missing base.
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	if result.Status == NewFile {
		result.NewPath = state.freeNewPath(old)
	}
	if o.Check {
		return result, nil
	}

	keep, text := []string{fresh.head.hash}, ""
	if result.Status != Unchanged {
		text = o.finalText(ctx, next)
	}
	switch result.Status {
	case NewFile:
		err = atomicfile.Write(result.NewPath, []byte(text))
		if old.head != nil {
			keep = append(keep, old.head.hash)
		}
	case Created:
		err = atomicfile.Create(f.Path, []byte(text))
	case Updated:
		err = atomicfile.Write(f.Path, []byte(text))
	}
	if err != nil {
		return Result{}, err
	}
	// The file is in place, so trouble with the bookkeeping is no reason to report failure.
	err = state.saveBase(fresh, keep)
	if result.Status == NewFile {
		err = errors.Join(err, state.rememberNew(text))
	} else {
		err = errors.Join(err, state.removeStaleNew(next))
	}
	if err != nil {
		o.warn("later edits to %s may not merge: %v", f.Path, err)
	}
	return result, nil
}

// decide returns the outcome for an existing file and the text that goes with it.
func decide(old, fresh *document, o Options, findBase func() *document) (Result, *document) {
	beside := func(format string, args ...any) (Result, *document) {
		next, _ := old.withGenerated(fresh, fresh)
		return Result{Status: NewFile, Reason: fmt.Sprintf(format, args...)}, next
	}
	overwrite := o.Force && (old.head == nil || old.edited())
	part := fresh
	switch {
	case overwrite:
		old.preamble = nil
	case old.head == nil:
		return beside("it has no testwright header, so a person wrote it")
	case old.head.hash == fresh.head.hash:
		if old.head.source == fresh.head.source && (o.Check || old.head.note == fresh.head.note) {
			return Result{Status: Unchanged}, old
		}
		old.head = fresh.head
		return Result{Status: Updated}, old
	case old.hash() == fresh.head.hash:
		// The person has already made the very change that we bring.
		old.head = fresh.head
		return Result{Status: Updated}, old
	case old.hash() != old.head.hash:
		base := findBase()
		if base == nil {
			return beside("it was edited, and the version it came from is not in .testwright/base or in git")
		}
		if percent := old.changedPercent(base); percent >= rewrittenPercent {
			return beside("%d%% of its generated lines were changed", percent)
		}
		var ok bool
		if part, ok = old.merged(base, fresh); !ok {
			return beside("its edits conflict with the new text")
		}
	}
	next, homeless := old.withGenerated(part, fresh)
	if len(homeless) > 0 {
		if !o.Force {
			return beside("the code around its custom region at line %d is no longer generated", homeless[0])
		}
		o.warn("the custom region at line %d of %s has lost its place and is now at the end", homeless[0], old.path)
	}
	return Result{Status: Updated}, next
}

// Inspect describes the file at path. A missing file is no error.
func Inspect(path string) (Info, error) {
	return inspect(path, func(*document) *document { return nil })
}

// InspectIn is Inspect, but it also looks for the base of an edited file in root's state and in git.
func InspectIn(ctx context.Context, root, path string) (Info, error) {
	return inspect(path, func(d *document) *document { return store{root: root, path: path}.findBase(ctx, d) })
}

func inspect(path string, findBase func(*document) *document) (Info, error) {
	doc, text, err := load(path)
	if doc == nil {
		return Info{}, err
	}
	info := Info{Exists: true, Text: text}
	if doc.head == nil {
		return info, nil
	}
	info.Generated, info.Edited, info.Source = true, doc.edited(), doc.head.source
	base := doc
	if doc.hash() != doc.head.hash {
		base = findBase(doc)
	}
	if base != nil {
		info.Base = base.generated()
	}
	return info, nil
}

// load returns a nil document for a missing file.
func load(path string) (*document, string, error) {
	lang, err := languageOf(path)
	if err != nil {
		return nil, "", err
	}
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "", nil
	}
	if err == nil && !info.Mode().IsRegular() {
		return nil, "", diag.At(diag.Pos{File: path}, "this is not a regular file").Hint("choose another output path")
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, "", diag.At(diag.Pos{File: path}, "cannot read the file: %w", errors.Unwrap(err)).
			Hint("check the path and its permissions")
	}
	text := string(data)
	// Markers cannot be seen in such a file, so Force would drop its custom regions.
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return nil, "", diag.At(diag.Pos{File: path}, "the file is saved as UTF-16").Hint("save it as UTF-8")
	}
	doc, err := parse(path, lang, text)
	return doc, text, err
}
