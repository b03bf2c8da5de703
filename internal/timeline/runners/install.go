// Package runners gets adapters into a test command through its environment, and turns what they report
// into timelines. The adapters are in node/ and python/.
package runners

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

//go:generate go tool esbuild node/adapters.ts node/preload.ts --bundle --preserve-symlinks --platform=node --target=node18 --outdir=node --out-extension:.js=.bundle.cjs --log-level=warning

//go:embed node/*.bundle.cjs node/entries python/testwright_pytest/*.py
var embedded embed.FS

// Under node_modules, the runners neither compile the adapters nor measure their coverage.
const adaptersFolder = "node_modules/testwright-adapters"

// adapterFiles returns the installed form of the adapters, by slash path.
func adapterFiles() map[string][]byte {
	files := map[string][]byte{
		// pytest finds the plugin by this entry point. PYTEST_PLUGINS would abort any run whose path is overridden.
		"python/testwright-0.dist-info/METADATA":         []byte("Metadata-Version: 2.1\nName: testwright\nVersion: 0\n"),
		"python/testwright-0.dist-info/entry_points.txt": []byte("[pytest11]\n" + pytestPlugin + " = " + pytestPlugin + "\n"),
		"package.json": []byte(`{"name": "testwright-adapters", "private": true}`),
	}
	// Embedded files can always be read.
	_ = fs.WalkDir(embedded, ".", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			installed := name
			if strings.HasPrefix(name, "node/") {
				installed = strings.Replace(path.Base(name), ".bundle", "", 1)
			}
			files[installed], _ = embedded.ReadFile(name)
		}
		return nil
	})
	return files
}

// install puts the adapters under a folder, unless they are there, and returns where. The path depends only
// on their content, so that the runners' caches stay valid from one run to the next.
func install(under string) (string, error) {
	files := adapterFiles()
	hash := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_, _ = fmt.Fprintf(hash, "%s\x00%s\x00", name, files[name])
	}
	home := filepath.Join(under, fmt.Sprintf("adapters-%x", hash.Sum(nil)[:6]))
	folder := filepath.Join(home, filepath.FromSlash(adaptersFolder))
	if isComplete(folder, files) {
		return folder, nil
	}
	for name, content := range files {
		if err := writeWhole(filepath.Join(folder, filepath.FromSlash(name)), content); err != nil {
			return "", err
		}
	}
	return folder, nil
}

// isComplete looks at every file, since a cleaner of caches may take some and leave others.
func isComplete(folder string, files map[string][]byte) bool {
	for name, content := range files {
		if info, err := os.Stat(filepath.Join(folder, filepath.FromSlash(name))); err != nil || info.Size() != int64(len(content)) {
			return false
		}
	}
	return true
}

// writeWhole never shows half a file to a run that is going on beside this one.
func writeWhole(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	partial := fmt.Sprintf("%s.%d.partial", name, os.Getpid())
	if err := os.WriteFile(partial, content, 0o644); err != nil {
		return err
	}
	return os.Rename(partial, name)
}
