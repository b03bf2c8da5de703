package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const noticesFile = "THIRD-PARTY-LICENSES.txt"

var licenceName = regexp.MustCompile(`(?i)^((.+-)?(licen[cs]e|copying|notice|patents)([-_][\w-]+)?(\.(md|txt))?)$`)

// bundledSuffix ends the name of the licence of what a package embeds, as in babel-parser.LICENSE.
const bundledSuffix = ".LICENSE"

type listedPackage struct {
	Dir    string
	Module *struct {
		Path, Version, Dir string
		Main               bool
	}
}

// notices joins the licences of everything that is linked or embedded for a platform. A module without
// one is an error.
func notices(p platform) ([]byte, error) {
	files, err := licenceFiles(p)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	text.WriteString("testwright contains the following works, each under its own licence.\n")
	for _, title := range slices.Sorted(maps.Keys(files)) {
		data, err := os.ReadFile(files[title])
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(&text, "\n======== %s ========\n\n%s\n", title, bytes.TrimSpace(data))
	}
	return text.Bytes(), nil
}

// licenceFiles returns paths by title.
func licenceFiles(p platform) (map[string]string, error) {
	goroot, err := output(nil, "go", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	goroot = strings.TrimSpace(goroot)
	// Homebrew keeps it one folder up.
	standard := slices.Concat(filesIn(goroot, isGoLicence), filesIn(filepath.Dir(goroot), isGoLicence))
	if len(standard) == 0 {
		return nil, fmt.Errorf("%s has no LICENSE; build with Go's own distribution", goroot)
	}
	files := map[string]string{"Go": standard[0]}

	listing, err := output(p.environment(), "go", "list", "-deps", "-json=Dir,Module", mainPackage)
	if err != nil {
		return nil, err
	}
	for decoder := json.NewDecoder(strings.NewReader(listing)); decoder.More(); {
		var listed listedPackage
		if err := decoder.Decode(&listed); err != nil {
			return nil, err
		}
		if err := listed.addLicences(files); err != nil {
			return nil, err
		}
	}
	return files, nil
}

func isGoLicence(name string) bool { return name == "LICENSE" }

func (p listedPackage) addLicences(files map[string]string) error {
	module := p.Module
	if module == nil {
		return nil
	}
	if module.Main {
		for _, path := range filesIn(p.Dir, func(name string) bool { return strings.HasSuffix(name, bundledSuffix) }) {
			files[strings.TrimSuffix(filepath.Base(path), bundledSuffix)] = path
		}
		return nil
	}
	// A part that a module took from elsewhere has its licence in its own folder.
	var found []string
	for dir := p.Dir; len(dir) >= len(module.Dir); dir = filepath.Dir(dir) {
		found = append(found, filesIn(dir, licenceName.MatchString)...)
	}
	if len(found) == 0 {
		return fmt.Errorf("found no licence of %s in %s", module.Path, module.Dir)
	}
	for _, path := range found {
		files[fmt.Sprintf("%s %s: %s", module.Path, module.Version, filepath.ToSlash(path[len(module.Dir)+1:]))] = path
	}
	return nil
}

func filesIn(dir string, wanted func(name string) bool) (paths []string) {
	entries, _ := os.ReadDir(dir) // the callers refuse to go on with nothing
	for _, entry := range entries {
		if !entry.IsDir() && wanted(entry.Name()) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
