package toolchain

// Poetry and Pipenv name an environment by a hash of the project's path. Working that out here takes
// microseconds; asking them takes a second, needs them on PATH, and can load the project's plugins.

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/testwright/testwright/internal/diag"
)

func pathHash(path string) string {
	sum := sha256.Sum256([]byte(path))
	return base64.URLEncoding.EncodeToString(sum[:6])
}

func poetryEnvironment(dir string) (string, error) {
	manifest, _ := os.ReadFile(filepath.Join(dir, "pyproject.toml")) // most folders have none
	if !bytes.Contains(manifest, []byte("poetry")) && !isFile(filepath.Join(dir, "poetry.lock")) {
		return "", nil
	}
	home, err := poetryHome(dir)
	if err != nil {
		return "", err
	}
	path := realPath(dir)
	if runtime.GOOS == "windows" {
		path = strings.ToLower(path)
	}
	// There is one for each version of Python that has been used: NAME-HASH-py3.12.
	var newest string
	var newestTime time.Time
	entries, _ := os.ReadDir(home) // missing until the first `poetry install`
	for _, entry := range entries {
		name, version, ok := strings.Cut(entry.Name(), "-"+pathHash(path)+"-py")
		folder := filepath.Join(home, entry.Name())
		info, err := os.Stat(filepath.Join(folder, "pyvenv.cfg"))
		if !ok || err != nil {
			continue
		}
		var chosen map[string]struct{ Minor string }
		if err := readTOML(filepath.Join(home, "envs.toml"), &chosen); err != nil {
			return "", err
		}
		if chosen[name+"-"+pathHash(path)].Minor == version {
			return folder, nil
		}
		if info.ModTime().After(newestTime) {
			newest, newestTime = folder, info.ModTime()
		}
	}
	return newest, nil
}

// poetryHome is the folder in which Poetry keeps environments for the project in dir.
func poetryHome(dir string) (string, error) {
	config, _ := os.UserConfigDir() // without a home folder, only the variables can name it
	cache, _ := os.UserCacheDir()
	cache = filepath.Join(cache, "pypoetry")
	if runtime.GOOS == "windows" {
		cache = filepath.Join(cache, "Cache")
	}
	config = cmp.Or(os.Getenv("POETRY_CONFIG_DIR"), filepath.Join(config, "pypoetry"))
	var settings struct {
		CacheDir    string `toml:"cache-dir"`
		Virtualenvs struct{ Path string }
	}
	for _, file := range []string{filepath.Join(config, "config.toml"), filepath.Join(dir, "poetry.toml")} {
		if err := readTOML(file, &settings); err != nil {
			return "", err
		}
	}
	cache = cmp.Or(os.Getenv("POETRY_CACHE_DIR"), settings.CacheDir, cache)
	home := cmp.Or(os.Getenv("POETRY_VIRTUALENVS_PATH"), settings.Virtualenvs.Path, "{cache-dir}/virtualenvs")
	return joinUnlessAbs(dir, strings.NewReplacer("{cache-dir}", cache, "{project-dir}", dir).Replace(home)), nil
}

// readTOML leaves into as it is when the file is missing.
func readTOML(file string, into any) error {
	data, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil {
		err = toml.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), into)
	}
	if err == nil {
		return nil
	}
	pos := diag.Pos{File: file}
	var syntax *toml.DecodeError
	if errors.As(err, &syntax) {
		pos.Line, pos.Column = syntax.Position()
	}
	return diag.At(pos, "cannot read Poetry's settings: %w", err).Hint("mend the file, or name an interpreter with --python")
}

func pipenvEnvironment(dir string) string {
	if !isFile(filepath.Join(dir, "Pipfile")) {
		return ""
	}
	user, _ := os.UserHomeDir() // without one, only the variables can name the folder
	home := filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(user, ".local", "share")), "virtualenvs")
	if runtime.GOOS == "windows" {
		home = filepath.Join(user, ".virtualenvs")
	}
	home = joinUnlessAbs(dir, cmp.Or(os.Getenv("WORKON_HOME"), home))

	// A .venv that is a file holds an environment's path or name.
	pointer, _ := os.ReadFile(filepath.Join(dir, ".venv"))
	if name := cmp.Or(strings.TrimSpace(string(pointer)), os.Getenv("PIPENV_CUSTOM_VENV_NAME")); name != "" {
		for _, base := range []string{home, dir} {
			if path := joinUnlessAbs(base, name); isEnvironment(path) {
				return path
			}
		}
	}
	entries, _ := os.ReadDir(home) // missing until the first `pipenv install`
	for _, project := range []string{realPath(dir), dir} {
		for _, entry := range entries {
			if strings.Contains(entry.Name(), "-"+pathHash(filepath.Join(project, "Pipfile"))) {
				return filepath.Join(home, entry.Name())
			}
		}
	}
	return ""
}
