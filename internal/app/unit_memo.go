package app

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/testwright/testwright/internal/atomicfile"
)

// memoVersion is the format of the files in .testwright/unit. They only save time: one of another
// version, or a damaged one, is ignored and replaced.
const memoVersion = 1

// memo remembers a module's last result, to skip it while nothing that it depends on changes.
type memo struct {
	root, path string
	key        string // of the request, the tools and this program
	testFile   string
}

type memoFile struct {
	Version  int               `json:"version"`
	Key      string            `json:"key"`
	Hashes   map[string]string `json:"hashes"` // by path
	Result   *UnitFile         `json:"result"`
	Warnings []string          `json:"warnings"`
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:16])
}

func fileDigest(path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return digest(data)
}

// stamp changes when a program or a folder of packages is replaced or added to.
func stamp(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return ""
	}
	return fmt.Sprint(path, info.Size(), info.ModTime().UnixNano())
}

// memo returns nil for a request that must always do the work.
func (m *unitModule) memo() *memo {
	if m.Print || m.Check || m.Code != "" || m.CrashLog != "" {
		return nil
	}
	self, _ := os.Executable()
	surroundings := m.job.Surroundings()
	parts := []any{
		m.Dir, m.path, m.Functions, m.FirstFunction, m.language.Framework(m.source),
		m.DataDriven, m.MaxTests, m.Effort, m.Seed, m.variables, surroundings.Settings,
	}
	for _, path := range append([]string{self, m.z3}, surroundings.Installed...) {
		parts = append(parts, stamp(path))
	}
	for folder := filepath.Dir(m.path); isWithin(m.Root, folder); folder = filepath.Dir(folder) {
		for _, name := range surroundings.ConfigNames {
			surroundings.Evidence = append(surroundings.Evidence, filepath.Join(folder, name))
		}
		if folder == m.Root {
			break
		}
	}
	for _, path := range surroundings.Evidence {
		parts = append(parts, path, fileDigest(path))
	}
	return &memo{
		root: m.Root, testFile: m.path, key: digest(fmt.Appendf(nil, "%#v", parts)),
		path: filepath.Join(m.Root, ".testwright", "unit", digest([]byte(m.path))+".json"),
	}
}

// recall returns the last result if it still holds, and else nil.
func (m *memo) recall() *memoFile {
	if m == nil {
		return nil
	}
	data, err := os.ReadFile(m.path)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var stored memoFile
	if err != nil || decoder.Decode(&stored) != nil || stored.Version != memoVersion || stored.Key != m.key || stored.Result == nil {
		return nil
	}
	for path, hash := range stored.Hashes {
		if fileDigest(path) != hash {
			return nil
		}
	}
	stored.Result.Status = StatusUnchanged
	return &stored
}

// keep remembers a result that is on disk now, with the files that the module imports or reads.
func (m *memo) keep(file *UnitFile, warnings, sources []string) {
	if m == nil || !slices.Contains([]string{StatusCreated, StatusUpdated, StatusUnchanged}, file.Status) {
		return
	}
	stored := memoFile{Version: memoVersion, Key: m.key, Hashes: map[string]string{}, Result: file, Warnings: warnings}
	for _, path := range append(slices.Clip(sources), m.testFile) {
		stored.Hashes[path] = fileDigest(path)
	}
	// Failing to remember costs only time.
	if data, err := json.Marshal(stored); err == nil {
		if _, err := atomicfile.StateDir(m.root); err == nil {
			_ = atomicfile.Write(m.path, data)
		}
	}
}
