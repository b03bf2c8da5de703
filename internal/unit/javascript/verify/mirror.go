package verify

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// largestCopy is in bytes. It is far above any file of settings.
const largestCopy = 1 << 20

// A mirror is the project again, inside the scratch folder, with the test file where it will be. The files that
// matter are copies, in real folders, and everything beside them is a link. So the runner finds its settings
// and packages as usual, and can write its temporary files.
type mirror struct {
	top  string // stands for the root of the file system
	root string // above this only packages and manifests are mirrored
}

func (m mirror) of(path string) string {
	return filepath.Join(m.top, strings.TrimPrefix(path, filepath.VolumeName(path)))
}

// build mirrors the folders on the way to some files, and copies those files.
func (m mirror) build(files map[string]string, test string) error {
	var folders []string
	for _, file := range append(slices.Sorted(maps.Keys(files)), test) {
		for dir := filepath.Dir(file); !slices.Contains(folders, dir); dir = filepath.Dir(dir) {
			folders = append(folders, dir)
		}
		if err := os.MkdirAll(m.of(filepath.Dir(file)), 0o700); err != nil {
			return err
		}
	}
	for place, file := range files {
		if err := m.copy(file, place); err != nil {
			return err
		}
	}
	for _, dir := range folders {
		entries, _ := os.ReadDir(dir) // a folder for the tests may not exist yet
		rel, err := filepath.Rel(m.root, dir)
		isInside := err == nil && filepath.IsLocal(rel)
		for _, entry := range entries {
			path, name := filepath.Join(dir, entry.Name()), entry.Name()
			switch {
			case path == test || files[path] != "" || name == ".git" || slices.Contains(folders, path):
				continue
			case name == "node_modules":
				err = m.linkPackages(path)
			case name == "package.json", isInside && isSettings(entry):
				err = m.copy(path, path)
			case isInside:
				err = m.link(path)
			default:
				continue
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// isSettings picks out the files that find others from their own place, which a link would give away.
func isSettings(entry os.DirEntry) bool {
	info, err := entry.Info()
	name := entry.Name()
	return err == nil && info.Mode().IsRegular() && info.Size() < largestCopy &&
		(strings.Contains(name, "config") || strings.Contains(name, "setup") || strings.Contains(name, "rc") && name[0] == '.' && name != ".npmrc")
}

// linkPackages makes a real node_modules, since runners keep their caches in it.
func (m mirror) linkPackages(folder string) error {
	entries, _ := os.ReadDir(folder)
	err := os.Mkdir(m.of(folder), 0o700)
	for _, entry := range entries {
		if name := entry.Name(); !strings.HasPrefix(name, ".vite") && name != ".cache" {
			err = errors.Join(err, m.link(filepath.Join(folder, name)))
		}
	}
	return err
}

func (m mirror) link(path string) error { return os.Symlink(path, m.of(path)) }

func (m mirror) copy(from, path string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return m.link(path)
	}
	return os.WriteFile(m.of(path), data, 0o600)
}
