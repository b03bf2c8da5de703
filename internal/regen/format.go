package regen

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/regen/prettier"
)

// formatTimeout allows for a cold start of Node on a busy machine.
const formatTimeout = time.Minute

var (
	ruffSection  = lazyre.New(`(?m)^\s*\[+tool\.ruff[\].]`)
	blackSection = lazyre.New(`(?m)^\s*\[tool\.black\]`)
	ruffHook     = lazyre.New(`(?m)^[^#\n]*\bid:\s*["']?ruff\b`)
	ruffFormats  = lazyre.New(`(?m)^[^#\n]*(\bid:\s*["']?ruff-format\b|\[tool\.ruff\.format\])`)
	blackHook    = lazyre.New(`(?m)^[^#\n]*\bid:\s*["']?black\b`)
	prettierKey  = lazyre.New(`"prettier"\s*:`)
)

// project is the folders from that of a file up to the root, nearest first.
type project []string

func projectOf(path, root string) project {
	if rel, err := filepath.Rel(root, path); root == "" || err != nil || !filepath.IsLocal(rel) {
		return nil
	}
	var dirs project
	for dir := filepath.Dir(path); ; dir = filepath.Dir(dir) {
		dirs = append(dirs, dir)
		if len(dir) <= len(filepath.Clean(root)) {
			return dirs
		}
	}
}

// says reports whether a file of this name matches the pattern; with a nil pattern, whether one exists.
func (p project) says(name string, pattern *lazyre.Regexp) bool {
	for _, dir := range p {
		if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil && (pattern == nil || pattern.Match(data)) {
			return true
		}
	}
	return false
}

// program finds a tool in the given subfolders of the project, or returns "".
func (p project) program(name string, folders ...string) string {
	for _, dir := range p {
		for _, folder := range folders {
			if path, err := exec.LookPath(filepath.Join(dir, filepath.FromSlash(folder), name)); err == nil {
				return path
			}
		}
	}
	return ""
}

func (p project) pythonTool(name string) string {
	if path := p.program(name, ".venv/bin", ".venv/Scripts", "venv/bin", "venv/Scripts", "env/bin", "env/Scripts"); path != "" {
		return path
	}
	if path, err := exec.LookPath(name); err == nil {
		return path
	}
	return ""
}

func (p project) usesPrettier() bool {
	if p.says("package.json", prettierKey) {
		return true
	}
	for _, ext := range strings.Split(",.json,.json5,.yaml,.yml,.toml,.js,.cjs,.mjs,.ts,.cts,.mts", ",") {
		if p.says(".prettierrc"+ext, nil) || p.says("prettier.config"+ext, nil) {
			return true
		}
	}
	return false
}

// prettierModule returns the folder of Prettier's package, if the project has and uses it.
func (p project) prettierModule() string {
	for _, dir := range p {
		module := filepath.Join(dir, "node_modules", "prettier")
		if _, err := os.Stat(module); err == nil && p.usesPrettier() {
			return module
		}
	}
	return ""
}

// pythonFilters lists the commands that the project would pass the file through. A formatter that is
// configured but not installed, as is usual with pre-commit, is left out.
func (p project) pythonFilters(path string) [][]string {
	var commands [][]string
	add := func(program string, args ...string) {
		if program != "" {
			commands = append(commands, append([]string{program}, args...))
		}
	}
	const pyproject, hooks = "pyproject.toml", ".pre-commit-config.yaml"
	ruff := ""
	if p.says("ruff.toml", nil) || p.says(".ruff.toml", nil) || p.says(pyproject, ruffSection) || p.says(hooks, ruffHook) {
		ruff = p.pythonTool("ruff")
	}
	add(ruff, "check", "--select", "I001", "--fix-only", "--no-cache", "--quiet", "--stdin-filename", path, "-")
	// Many projects lint with ruff and format with black.
	black := p.says(pyproject, blackSection) || p.says(hooks, blackHook)
	if black && !p.says(pyproject, ruffFormats) && !p.says(hooks, ruffFormats) {
		add(p.pythonTool("black"), "--quiet", "--stdin-filename", path, "-")
	} else {
		add(ruff, "format", "--no-cache", "--quiet", "--stdin-filename", path, "-")
	}
	return commands
}

// format passes text through the project's formatter, if it has one.
func format(ctx context.Context, path, root string, lang language, text string) (string, error) {
	switch p := projectOf(path, root); lang {
	case python:
		return filter(ctx, p.pythonFilters(path), root, text)
	case javascript, yaml, postmanJSON:
		if module := p.prettierModule(); module != "" {
			return prettier.Project{Root: root, Module: module}.Format(ctx, path, text, formatTimeout)
		}
	}
	return text, nil
}

func filter(ctx context.Context, commands [][]string, root, text string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, formatTimeout)
	defer cancel()
	for _, command := range commands {
		var stderr bytes.Buffer
		cmd := exec.CommandContext(ctx, command[0], command[1:]...)
		cmd.Dir, cmd.Stdin, cmd.Stderr, cmd.WaitDelay = root, strings.NewReader(text), &stderr, time.Second
		cmd.Env = append(os.Environ(), "PYTHONDONTWRITEBYTECODE=1", "NO_COLOR=1")
		out, err := cmd.Output()
		if err != nil {
			said := strings.Join(strings.Fields(stderr.String()), " ")
			return "", fmt.Errorf("%s failed (%w): %.300s", filepath.Base(command[0]), err, said)
		}
		// Some versions print nothing for a file that the project excludes.
		if len(out) > 0 {
			text = string(out)
		}
	}
	return text, nil
}
