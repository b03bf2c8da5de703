package toolchain

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// settleTime is the coarsest clock of a common file system. A file changed more recently than this could
// change again and keep its time, so an answer that depends on it is not kept.
const settleTime = 2 * time.Second

// An answer is what an interpreter said about itself, and the state of the files that made it say so.
type answer struct {
	Python *Python
	Stamps map[string]stamp

	durable bool // the stamps cover everything that chooses the interpreter
}

// A stamp is the zero value for a missing path.
type stamp struct {
	Target  string // with links resolved
	Size    int64
	Changed int64 // nanoseconds since 1970; 0 when only existence matters
}

func stampOf(path string, content bool) stamp {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return stamp{}
	case !content:
		return stamp{Target: path}
	}
	return stamp{Target: realPath(path), Size: info.Size(), Changed: info.ModTime().UnixNano()}
}

func (a *answer) holds() bool {
	if a == nil || a.Python == nil || len(a.Stamps) == 0 {
		return false
	}
	for path, was := range a.Stamps {
		if stampOf(path, was.Changed != 0) != was {
			return false
		}
	}
	return true
}

// remembered calls ask unless an earlier answer still holds. Even one in memory is checked, since a
// server outlives many a `pip install`.
func (t *Tools) remembered(launcher, dir string, ask func() (*Python, []string, error)) (*Python, error) {
	pyenv := pyenvRoot(launcher)
	key := answerKey(launcher, dir, pyenv)
	file := filepath.Join(t.Cache, "interpreters", key+".json")
	local := key + dir // an unknown wrapper may choose by folder

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.answers == nil {
		t.answers = map[string]*answer{}
	}
	for _, known := range []*answer{t.answers[key], t.answers[local]} {
		if known.holds() {
			return known.Python, nil
		}
	}
	if saved := t.load(file); saved.holds() {
		t.answers[key] = saved
		return saved.Python, nil
	}

	asked := time.Now()
	py, sites, err := ask()
	if err != nil {
		return nil, err
	}
	fresh := newAnswer(launcher, pyenv, py, sites)
	if !fresh.durable {
		t.answers[local] = fresh
		return py, nil
	}
	t.answers[key] = fresh
	if t.Cache != "" && fresh.settledBy(asked) {
		_ = fresh.save(file) // a cache that cannot be written costs only time
	}
	return py, nil
}

func newAnswer(launcher, pyenv string, py *Python, sites []string) *answer {
	a := &answer{Python: py, Stamps: map[string]stamp{}}
	watched := slices.Concat([]string{launcher, py.Executable, py.Stdlib}, sites)
	bin := filepath.Dir(py.Executable)
	watched = append(watched, filepath.Join(bin, "pyvenv.cfg"), filepath.Join(filepath.Dir(bin), "pyvenv.cfg"))
	for _, site := range sites {
		entries, _ := os.ReadDir(site) // a missing folder has a stamp too
		for _, entry := range entries {
			path := filepath.Join(site, entry.Name())
			switch {
			case strings.HasSuffix(path, ".pth"):
				watched = append(watched, path)
				for _, folder := range pthFolders(path) {
					a.Stamps[folder] = stampOf(folder, false)
				}
			case strings.HasPrefix(entry.Name(), "__editable__"), strings.HasSuffix(entry.Name(), "customize.py"):
				watched = append(watched, path)
			}
		}
	}
	a.durable = sameFile(launcher, py.Executable)
	if versions := filepath.Join(pyenv, "versions"); pyenv != "" && within(versions, py.Executable) {
		a.durable = true
		watched = append(watched, versions)
	}
	for _, path := range watched {
		a.Stamps[path] = stampOf(path, true)
	}
	return a
}

// pthFolders lists the folders that a .pth file names. Python adds only those that exist.
func pthFolders(path string) []string {
	text, _ := os.ReadFile(path) // Python skips an unreadable one too
	var folders []string
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' || strings.HasPrefix(line, "import ") || strings.HasPrefix(line, "import\t") {
			continue
		}
		if !filepath.IsAbs(line) {
			line = filepath.Join(filepath.Dir(path), line)
		}
		folders = append(folders, line)
	}
	return folders
}

func (a *answer) settledBy(when time.Time) bool {
	for _, s := range a.Stamps {
		if s.Changed > when.Add(-settleTime).UnixNano() {
			return false
		}
	}
	return true
}

func (t *Tools) load(file string) *answer {
	data, err := os.ReadFile(file)
	var saved answer
	if t.Cache == "" || err != nil || json.Unmarshal(data, &saved) != nil {
		return nil
	}
	return &saved
}

func (a *answer) save(file string) error {
	data, err := json.Marshal(a)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(file), "partial-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temp.Name()) }()
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), file)
}

// answerKey covers what, apart from the stamped files, decides which interpreter starts and what it finds.
func answerKey(launcher, dir, pyenv string) string {
	parts := []string{queryScript, launcher}
	for _, name := range []string{
		"HOME", "APPDATA", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE", "PYTHONPLATLIBDIR",
		"PYTHONEXECUTABLE", "__PYVENV_LAUNCHER__", "NIX_PYTHONPATH", "PYENV_VERSION", "PYENV_DIR",
	} {
		parts = append(parts, os.Getenv(name))
	}
	if pyenv != "" {
		global, _ := os.ReadFile(filepath.Join(pyenv, "version")) // missing means the system's Python
		parts = append(parts, string(global), localVersion(dir), localVersion(realPath(dir)), localVersion(os.Getenv("PYENV_DIR")))
	}
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.Join(parts, "\x00"))))[:32]
}

// localVersion joins the .python-version files at and above dir.
func localVersion(dir string) string {
	var all []byte
	for ; dir != ""; dir = filepath.Dir(dir) {
		if text, err := os.ReadFile(filepath.Join(dir, ".python-version")); err == nil {
			all = append(append(all, text...), 1)
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return string(all)
}

// pyenvRoot returns pyenv's folder if launcher is one of its shims.
func pyenvRoot(launcher string) string {
	shims := filepath.Dir(launcher)
	if info, err := os.Stat(launcher); filepath.Base(shims) != "shims" || err != nil || info.Size() > 4096 {
		return ""
	}
	if text, err := os.ReadFile(launcher); err != nil || !bytes.Contains(text, []byte("PYENV_ROOT")) {
		return ""
	}
	return filepath.Dir(shims)
}
