package scenario

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow/scenario/tree"
	"github.com/testwright/testwright/internal/lazyre"
)

// Files are told apart by their text and not by their tree, so that a broken scenario is still one.
var (
	scenarioKey = lazyre.New(`(?m)^(?:\{\s*)?["']?(?:scenario_id|steps|assertions)["']?[ \t]*:`)
	idLine      = lazyre.New(`(?m)^["']?(?:scenario_)?id["']?[ \t]*:[ \t]*["']?([^"'#\n]*[^"'#\s])`)
	// foreignKey marks the pipelines of CI systems, which have steps too.
	foreignKey = lazyre.New(`(?m)^(?:trigger|pool|kind|jobs|pipelines|substitutions|apiVersion)[ \t]*:`)
)

// Find returns the absolute paths of the scenarios that a source stands for: a file, all that are in
// a folder or under it, or the one under the root with an id. Finding none is an error.
func (r *Reader) Find(source string) ([]string, error) {
	path, err := filepath.Abs(source)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		if strings.ContainsAny(source, `/\`) || isYAML(source) {
			return nil, diag.At(diag.Pos{File: r.shown(path)}, "%s", causeOf(err))
		}
		return r.findID(source)
	}
	if err := r.allow(path); err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{path}, nil
	}
	found := FilesUnder(path, r.isScenario)
	if len(found) == 0 {
		return nil, diag.At(diag.Pos{File: r.shown(path)}, "there is no scenario in this folder").Hint("a scenario is a .yaml or .yml file with `steps`")
	}
	return found, nil
}

func isYAML(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return extension == ".yaml" || extension == ".yml"
}

// FilesUnder returns the wanted files at or under a path, outside hidden folders and node_modules.
func FilesUnder(root string, wanted func(path string) bool) []string {
	var files []string
	// The separator makes the walk enter a root that is a link.
	if info, err := os.Stat(root); err == nil && info.IsDir() {
		root += string(filepath.Separator)
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case path != root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			if entry.IsDir() {
				return filepath.SkipDir
			}
		case !entry.IsDir() && wanted(path):
			files = append(files, path)
		}
		return nil
	})
	return files
}

// text returns what a file holds, or "".
func (r *Reader) text(path string) string {
	data, _ := r.readBytes(path)
	return tree.NewFile(path, "", data).Text
}

func (r *Reader) isScenario(path string) bool {
	name := filepath.Base(path)
	if !isYAML(path) || IsMappings(path) || strings.Contains(name, ".blueprint.") || name == "testwright.yaml" {
		return false
	}
	data, err := r.readBytes(path)
	// Reading what cannot be opened will say why, where skipping it would hide a test.
	if err != nil || strings.HasPrefix(name, "E2E-") {
		return true
	}
	text := tree.NewFile(path, "", data).Text
	return scenarioKey.MatchString(text) && (strings.Contains(text, "scenario_id") || !foreignKey.MatchString(text))
}

type indexed struct{ path, id string }

func (r *Reader) index() []indexed {
	return each(FilesUnder(r.options.Root, r.isScenario), func(path string) indexed {
		if match := idLine.FindStringSubmatch(r.text(path)); match != nil {
			return indexed{path, match[1]}
		}
		return indexed{path: path}
	})
}

func (r *Reader) findID(id string) ([]string, error) {
	var byID, byName, known []string
	for _, file := range r.projectFiles.get("", r.index) {
		if strings.EqualFold(stem(file.path), id) {
			byName = append(byName, file.path)
		}
		if strings.EqualFold(file.id, id) {
			byID = append(byID, file.path)
		}
		known = append(known, cmp.Or(file.id, stem(file.path)))
	}
	if len(byID) == 0 {
		byID = byName
	}
	switch len(byID) {
	case 0:
		problem := diag.New("there is no file, folder or scenario %q", id)
		if len(known) > 0 {
			problem = problem.Hint("the nearest scenario is %q", diag.Nearest(id, known))
		}
		return nil, problem
	case 1:
		return byID, nil
	}
	return nil, diag.New("%q is both %s and %s", id, r.shown(byID[0]), r.shown(byID[1])).Hint("name the file")
}

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
