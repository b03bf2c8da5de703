package app

import (
	"archive/zip"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/derive"
	"github.com/testwright/testwright/internal/flow/devtools"
	"github.com/testwright/testwright/internal/flow/har"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/jsonstream"
	"github.com/testwright/testwright/internal/redact"
)

// An importKind is another program's format.
type importKind int

const (
	notImported importKind = iota
	recorderJSON
	archiveHAR
)

// importKindOf goes by a file's name, and for JSON by its keys: a scenario may be JSON too.
func importKindOf(path string) importKind {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return notImported
	}
	switch strings.ToLower(filepath.Ext(path)) {
	case ".har", ".zip":
		return archiveHAR
	case ".json":
	default:
		return notImported
	}
	file, err := os.Open(path)
	if err != nil {
		return recorderJSON // whose reader says why
	}
	defer func() { _ = file.Close() }()
	r, kind := jsonstream.New(file, path), recorderJSON
	decide := func(found importKind) {
		kind = found
		r.Fail(fs.SkipAll)
	}
	r.Object(func(key string) {
		switch key {
		case "log":
			decide(archiveHAR)
		case "scenario_id", "assertions":
			decide(notImported)
		case "steps":
			r.Array(func() {
				r.Object(func(key string) {
					if r.Skip(); key == "action" {
						decide(notImported)
					}
				})
			})
		default:
			r.Skip()
		}
	})
	return kind
}

func isRecorderJSON(path string) bool { return importKindOf(path) == recorderJSON }

// importRedactor knows nothing of the environment, so that a file gives the same test on every machine.
func (e Env) importRedactor() (*redact.Redactor, error) { return redact.New(e.Store.Redact, nil) }

// importName is what a test's header calls an imported file. Outside the project, its folder is nobody's business.
func (e Env) importName(path string) string {
	if isWithin(e.Root, path) {
		return e.fromRoot(path)
	}
	return filepath.Base(path)
}

func (e Env) readRecorderJSON(path string) (*devtools.Import, error) {
	data, err := tree.ReadBytes(path)
	if err != nil {
		return nil, diag.At(diag.Pos{File: e.relative(path)}, "cannot read the recording: %w", err)
	}
	redactor, err := e.importRedactor()
	if err != nil {
		return nil, err
	}
	imported, err := devtools.Read(tree.NewFile(path, e.relative(path), data), redactor)
	if err != nil {
		return nil, err
	}
	if imported.Flow.Source = e.importName(path); imported.Flow.Name == "" {
		imported.Flow.Name = bareName(path)
	}
	return imported, nil
}

func (e Env) archiveFlow(ctx context.Context, path string, o har.Options, assertions derive.Assertions) (*flow.Flow, error) {
	o.Ignored = assertions.IsNoise()
	archive, err := e.readHAR(ctx, path, o)
	if err != nil {
		return nil, err
	}
	f, err := derive.Requests(archive.Events, derive.Options{Assertions: assertions})
	if err != nil {
		return nil, diag.At(diag.Pos{File: e.relative(path)}, "%w", err)
	}
	f.Source, f.Notes = e.importName(path), append(archive.Notes, f.Notes...)
	return f, nil
}

// readHAR also takes the zip file that Playwright writes for a path that ends in .zip.
func (e Env) readHAR(ctx context.Context, path string, o har.Options) (_ *har.Archive, err error) {
	if o.Redactor, err = e.importRedactor(); err != nil {
		return nil, err
	}
	o.Name = e.relative(path)
	at := diag.Pos{File: o.Name}
	if !strings.EqualFold(filepath.Ext(path), ".zip") {
		// An archive names the files of its bodies, and must not reach others by that.
		folder, err := os.OpenRoot(filepath.Dir(realPath(path)))
		if err != nil {
			return nil, diag.At(at, "cannot read the file: %w", errors.Unwrap(err))
		}
		defer func() { _ = folder.Close() }()
		return har.Read(ctx, folder.FS(), filepath.Base(realPath(path)), o)
	}
	folder, err := zip.OpenReader(path)
	if err != nil {
		return nil, diag.At(at, "cannot read the zip file: %w", err).Hint("it may have been cut short; export it again")
	}
	defer func() { _ = folder.Close() }()
	inside, _ := fs.Glob(folder, "*.har") // the pattern is valid
	if len(inside) != 1 {
		return nil, diag.At(at, "this zip file has %d HAR files, and must have one", len(inside))
	}
	o.Name += "/" + inside[0]
	return har.Read(ctx, folder, inside[0], o)
}
