package toolchain

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/testwright/testwright/internal/diag"
)

const oldestNode = 20

// PlaywrightVersion is the one release whose protocol the player speaks. Verification installs the same.
const PlaywrightVersion = "1.64.1"

// Node is a Node.js that runs.
type Node struct {
	Executable string // the real program, not a version manager's shim
	Major      int
	Minor      int
}

// Node returns the configured Node.js, else the one on PATH. dir is where a version manager should look
// for the project's choice.
func (t *Tools) Node(ctx context.Context, configured, dir string) (*Node, error) {
	const hint = "install Node.js %d or later, or name it with `node:` in testwright.yaml"
	name := cmp.Or(configured, "node")
	path, err := program(name)
	if err != nil {
		return nil, diag.New("cannot find Node.js as %q: %w", name, err).Hint(hint, oldestNode)
	}
	ctx, cancel := context.WithTimeout(ctx, queryLimit)
	defer cancel()
	// The user's NODE_OPTIONS could preload code that prints.
	out, err := run(ctx, dir, append(os.Environ(), "NODE_OPTIONS="), path, "-p", "process.version + ' ' + process.execPath")
	if err != nil {
		return nil, diag.New("cannot run Node.js at %s: %w", path, err).Hint(hint, oldestNode)
	}
	version, executable, _ := strings.Cut(strings.TrimSpace(out), " ")
	node := &Node{Executable: executable}
	if _, err := fmt.Sscanf(version, "v%d.%d", &node.Major, &node.Minor); err != nil || node.Major < oldestNode {
		return nil, diag.New("%s reports version %q", path, version).Hint(hint, oldestNode)
	}
	return node, nil
}

// FindPackage returns the folder of an npm package as code in dir would resolve it, or "".
func FindPackage(dir, name string) string {
	for {
		folder := filepath.Join(dir, "node_modules", filepath.FromSlash(name))
		if isFile(filepath.Join(folder, "package.json")) {
			return folder
		}
		parent := filepath.Dir(dir)
		if parent == dir {
			return ""
		}
		dir = parent
	}
}

// NodeModules returns a node_modules folder of the cache that holds one version of an npm package, which
// it installs if need be. Look for the project's own with FindPackage first.
func (t *Tools) NodeModules(ctx context.Context, name, version string) (string, error) {
	flat := strings.NewReplacer("@", "", "/", "-").Replace(name)
	dir, err := t.install(ctx, pack{
		title:  name + " " + version,
		folder: fmt.Sprintf("%s-%s-%s-%s", flat, version, runtime.GOOS, runtime.GOARCH),
		proof:  filepath.Join("node_modules", filepath.FromSlash(name), "package.json"),
		npm:    []string{name + "@" + version},
		byHand: fmt.Sprintf("add it to the project (`npm install --save-dev %s@%s`)", name, version),
	}, nil)
	if err != nil {
		return "", err
	}
	return filepath.Join(dir, "node_modules"), nil
}

// PlaywrightCore returns the folder of a playwright-core of exactly PlaywrightVersion: that of the project
// in root, else the cache's, which it installs if need be.
func (t *Tools) PlaywrightCore(ctx context.Context, root string) (string, error) {
	const name = "playwright-core"
	if folder := FindPackage(root, name); folder != "" {
		var manifest struct{ Version string }
		text, err := os.ReadFile(filepath.Join(folder, "package.json"))
		if err == nil && json.Unmarshal(text, &manifest) == nil && manifest.Version == PlaywrightVersion {
			return folder, nil
		}
	}
	modules, err := t.NodeModules(ctx, name, PlaywrightVersion)
	return filepath.Join(modules, name), err
}

func (t *Tools) fetchNPM(ctx context.Context, p pack, scratch string) (string, error) {
	npm, err := program("npm")
	if err != nil {
		return "", diag.New("cannot install %s: npm is not on PATH", p.title).Hint("install Node.js with npm")
	}
	t.announce(p)
	installed := filepath.Join(scratch, "installed")
	argv := []string{npm, "install", "--prefix", installed, "--global=false", "--save-exact", "--ignore-scripts", "--no-audit", "--no-fund"}
	if _, err := run(ctx, scratch, nil, append(argv, p.npm...)...); err != nil {
		return "", diag.New("cannot install %s: %w", p.title, err).Hint("check your network and npm settings, or %s", p.byHand)
	}
	return installed, nil
}
