package toolchain

import "runtime"

// A systemManager is a system's package manager, and what it calls each tool.
type systemManager struct {
	program, install string
	packages         map[string]string
}

var systemManagers = map[string][]systemManager{
	"darwin": {{"", "brew install", map[string]string{
		"python": "python", "z3": "z3", "node": "node", "npm": "node", "browser": "--cask google-chrome", "git": "git",
	}}},
	"windows": {{"", "winget install", map[string]string{
		"python": "Python.Python.3.13", "node": "OpenJS.NodeJS.LTS", "npm": "OpenJS.NodeJS.LTS", "browser": "Google.Chrome", "git": "Git.Git",
	}}},
	"linux": {
		{"/usr/bin/apt", "sudo apt install", map[string]string{
			"python": "python3 python3-pip", "z3": "z3", "node": "nodejs npm", "npm": "npm", "browser": "chromium", "git": "git",
		}},
		{"/usr/bin/dnf", "sudo dnf install", map[string]string{
			"python": "python3 python3-pip", "z3": "z3", "node": "nodejs npm", "npm": "npm", "browser": "chromium", "git": "git",
		}},
		{"/usr/bin/pacman", "sudo pacman -S", map[string]string{
			"python": "python python-pip", "z3": "z3", "node": "nodejs npm", "npm": "npm", "browser": "chromium", "git": "git",
		}},
		{"/sbin/apk", "sudo apk add", map[string]string{
			"python": "python3 py3-pip", "z3": "z3", "node": "nodejs npm", "npm": "npm", "browser": "chromium", "git": "git",
		}},
	},
}

// InstallCommand returns what installs python, z3, node, npm, browser or git on this system, or "" if
// that is not known.
func InstallCommand(tool string) string {
	for _, m := range systemManagers[runtime.GOOS] {
		if name := m.packages[tool]; name != "" && (m.program == "" || isFile(m.program)) {
			return m.install + " " + name
		}
	}
	return ""
}
