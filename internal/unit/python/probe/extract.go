package probe

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"sync"
)

const packageName = "testwright_probe"

//go:embed all:testwright_probe
var embedded embed.FS

type source struct {
	name string
	text []byte
}

var sources = sync.OnceValues(func() ([]source, error) {
	var found []source
	err := fs.WalkDir(embedded, packageName, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path.Ext(name) != ".py" {
			return err
		}
		text, err := embedded.ReadFile(name)
		found = append(found, source{name, text})
		return err
	})
	return found, err
})

// extracting keeps the workers of one process from all compiling at once. Other processes need no lock,
// since the folder and each compiled file appear by a rename.
var extracting sync.Mutex

// extract returns a folder in the cache that holds the probe's package, compiled for python.
func extract(ctx context.Context, cache, python string) (string, error) {
	files, err := sources()
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	for _, file := range files {
		_, _ = fmt.Fprintf(hash, "%s %d\n%s", file.name, len(file.text), file.text)
	}
	folder, err := filepath.Abs(filepath.Join(cache, "probe", fmt.Sprintf("%x", hash.Sum(nil)[:10])))
	if err != nil {
		return "", err
	}
	extracting.Lock()
	defer extracting.Unlock()
	if !exists(folder) {
		if err := unpack(files, folder); err != nil {
			return "", err
		}
	}
	compile(ctx, folder, python)
	return folder, nil
}

func unpack(files []source, folder string) error {
	if err := os.MkdirAll(filepath.Dir(folder), 0o755); err != nil {
		return err
	}
	draft, err := os.MkdirTemp(filepath.Dir(folder), "draft-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(draft) }()
	for _, file := range files {
		name := filepath.Join(draft, filepath.FromSlash(file.name))
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(name, file.text, 0o644); err != nil {
			return err
		}
	}
	if err := os.Rename(draft, folder); err != nil && !exists(folder) {
		return err
	}
	return nil
}

// compile writes the bytecode, which the confined interpreter cannot do. It runs none of the user's code.
// A failure only makes the probe slower to start.
func compile(ctx context.Context, folder, python string) {
	binary, err := filepath.EvalSymlinks(python)
	if err != nil {
		return
	}
	info, err := os.Stat(binary)
	if err != nil {
		return
	}
	identity := sha256.Sum256(fmt.Append(nil, binary, info.Size(), info.ModTime().UnixNano()))
	marker := filepath.Join(folder, fmt.Sprintf("compiled-%x", identity[:8]))
	if exists(marker) {
		return
	}
	if exec.CommandContext(ctx, python, "-I", "-S", "-m", "compileall", "-q", folder).Run() == nil {
		_ = os.WriteFile(marker, nil, 0o644)
	}
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}
