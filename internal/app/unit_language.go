package app

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/toolchain"
	"github.com/testwright/testwright/internal/unit/javascript"
	"github.com/testwright/testwright/internal/unit/language"
	"github.com/testwright/testwright/internal/unit/python"
)

// languages are those that unit tests can be written in. The first is the default.
var languages = []*language.Entry{&python.Entry, &javascript.Entry}

// What tests import source text as, when the request gives it no name.
const unnamedModule = "code_under_test"

func languageWith(has func(*language.Entry) bool) *language.Entry {
	if i := slices.IndexFunc(languages, has); i >= 0 {
		return languages[i]
	}
	return nil
}

func languageOfFile(path string) *language.Entry {
	return languageWith(func(e *language.Entry) bool { return slices.Contains(e.Extensions, filepath.Ext(path)) })
}

// openLanguage settles which language the request is in, and reads its crash log.
func (r *unitRun) openLanguage(ctx context.Context) error {
	entry, err := r.chooseLanguage()
	if err != nil {
		return err
	}
	if r.entry = entry; r.Framework != "" && !slices.Contains(entry.Frameworks, r.Framework) {
		return diag.New("Unsupported framework for %s: %s", entry.Name, r.Framework).Hint("use %s", strings.Join(entry.Frameworks, " or "))
	}
	if r.tools, err = toolchain.New(r.Offline, r.notice); err != nil {
		return err
	}
	settings := language.Settings{
		Root: r.Root, Near: append(slices.Clip(r.Paths), r.Dir)[0], Tools: r.tools, Framework: r.Framework, DataDriven: r.DataDriven,
		Runtime: map[*language.Entry]string{&python.Entry: r.Python, &javascript.Entry: r.Node}[entry],
		Setup:   r.Setup, EnvFile: r.EnvFile, Variables: r.variables, Owner: headerOwner,
	}
	if r.language, err = entry.Open(ctx, settings); err != nil || r.CrashLog == "" {
		return err
	}
	name := cmp.Or(r.CrashLogName, "crash_log")
	if r.crashes, err = r.language.ReadCrashes(name, r.CrashLog); err != nil {
		// Text copied from a web page or a chat has no-break spaces.
		r.crashes, err = r.language.ReadCrashes(name, strings.ReplaceAll(r.CrashLog, "\u00a0", " "))
	}
	return err
}

// chooseLanguage goes by the files that are named, then by the framework, and then by what the folders hold.
func (r *unitRun) chooseLanguage() (*language.Entry, error) {
	byFramework := languageWith(func(e *language.Entry) bool { return slices.Contains(e.Frameworks, r.Framework) })
	if r.Code != "" {
		if r.Language = cmp.Or(r.Language, javascript.Guess(r.Code)); r.Language == "" || r.Language == "python" {
			return &python.Entry, nil
		}
		return &javascript.Entry, nil
	}
	var named *language.Entry
	var folders []string
	for _, path := range r.Paths {
		entry := languageOfFile(path)
		switch info, err := os.Stat(path); {
		case err == nil && info.IsDir():
			folders = append(folders, path)
		case entry != nil && named != nil && entry != named:
			return nil, diag.New("these paths name both %s and %s", named.Name, entry.Name).Hint("run the command once for each language")
		case entry == nil && err == nil:
			return nil, diag.At(diag.Pos{File: r.relative(path)}, "not a Python source file, nor a JavaScript or TypeScript one").
				Hint("name a file that ends in .py, .js or .ts, or a folder")
		default:
			named = cmp.Or(entry, named)
		}
	}
	if entry := cmp.Or(named, byFramework); entry != nil || len(folders) == 0 {
		return cmp.Or(entry, languages[0]), nil
	}
	return r.languageOfFolders(folders), nil
}

// languageOfFolders takes, of several languages, that of the nearest manifest: a web application in
// Python holds scripts for the browser, and an npm package a build script or two in Python.
func (r *unitRun) languageOfFolders(folders []string) *language.Entry {
	present := languagesIn(folders)
	chosen := languageWith(func(e *language.Entry) bool { return present[e] })
	if len(present) < 2 {
		return cmp.Or(chosen, languages[0])
	}
	for dir := folders[0]; isWithin(r.Root, dir); dir = filepath.Dir(dir) {
		nearest := languageWith(func(e *language.Entry) bool {
			return present[e] && slices.ContainsFunc(e.Manifests, func(name string) bool { return stamp(filepath.Join(dir, name)) != "" })
		})
		if chosen = cmp.Or(nearest, chosen); nearest != nil || dir == r.Root {
			break
		}
	}
	for _, entry := range languages {
		if present[entry] && entry != chosen {
			r.warn("the %s files were left out, as one run is in one language; --framework %s takes them", entry.Name, entry.Frameworks[0])
		}
	}
	return chosen
}

func languagesIn(folders []string) map[*language.Entry]bool {
	present := map[*language.Entry]bool{}
	for _, folder := range folders {
		_ = filepath.WalkDir(folder+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case len(present) == len(languages):
				return filepath.SkipAll
			case !entry.IsDir() && languageOfFile(path) != nil:
				present[languageOfFile(path)] = true
			case entry.IsDir() && filepath.Clean(path) != folder && (entry.Name()[0] == '.' || entry.Name() == "node_modules" || entry.Name() == "site-packages"):
				return filepath.SkipDir
			}
			return nil
		})
	}
	return present
}

func (r *unitRun) sources() ([]language.Source, error) {
	if r.Module != "" {
		source, err := r.language.Find(r.Module)
		return []language.Source{source}, err
	}
	sources, err := r.language.Expand(r.Paths)
	if err != nil {
		return nil, r.shown(err)
	}
	for _, source := range sources {
		if _, err := r.resolve(source.Path); err != nil {
			return nil, err
		}
	}
	if len(r.crashes) > 0 && len(sources) > 1 {
		return r.crashedSource(sources)
	}
	return sources, nil
}

// crashedSource returns the source of the innermost frame that is in any of them.
func (r *unitRun) crashedSource(sources []language.Source) ([]language.Source, error) {
	for _, crash := range r.crashes {
		for _, frame := range slices.Backward(crash.Frames) {
			holders := slices.DeleteFunc(slices.Clone(sources), func(s language.Source) bool { return !r.language.Holds(s, frame) })
			if len(holders) > 0 {
				best := slices.MaxFunc(holders, func(a, b language.Source) int { return frame.SharedEnd(a.Path) - frame.SharedEnd(b.Path) })
				return []language.Source{best}, nil
			}
		}
	}
	return nil, r.crashElsewhere()
}

// sourceFromCode puts the request's source text where it can be imported.
func (r *unitRun) sourceFromCode() ([]language.Source, func(), error) {
	if len(r.Code) > language.MaxSourceSize {
		return nil, nil, diag.New("the code is %d bytes, and the limit is %d", len(r.Code), language.MaxSourceSize)
	}
	folder, err := os.MkdirTemp("", "testwright-code-")
	if err != nil {
		return nil, nil, err
	}
	remove := func() { _ = os.RemoveAll(folder) }
	source, text, err := r.language.Adopt(realPath(folder), cmp.Or(r.ModuleName, unnamedModule), r.Language, r.Code)
	if err == nil {
		err = errors.Join(os.MkdirAll(filepath.Dir(source.Path), 0o700), os.WriteFile(source.Path, []byte(text), 0o600))
	}
	if err != nil {
		remove()
		return nil, nil, err
	}
	return []language.Source{source}, remove, nil
}

func (r *unitRun) findTools(ctx context.Context, sources []language.Source) (err error) {
	if r.Z3 == noSolver {
		return r.language.Prepare(ctx, sources)
	}
	if r.z3, err = r.tools.Z3(ctx, r.Z3, r.language.Installer()); err != nil {
		if r.Z3 != "" || ctx.Err() != nil {
			return err
		}
		r.warn("searching without a solver, which reaches fewer branches: %v", err)
	}
	return r.language.Prepare(ctx, sources)
}

// noSolver, in the place of Z3's path, asks for a search without it.
const noSolver = "none"
