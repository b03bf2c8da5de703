package main

import (
	_ "embed"
	"encoding/json"
)

//go:embed npm/launcher.cjs
var launcher []byte

// npmName is also spelled by the launcher.
func (p platform) npmName() string { return name + "-" + p.npmOS + "-" + p.npmCPU }

// npmProgram is a package that npm installs only on its own platform.
func (r *release) npmProgram(b build) error {
	manifest := map[string]any{
		"description": "The testwright program for " + b.String(), "os": []string{b.npmOS}, "cpu": []string{b.npmCPU},
		// Yarn would otherwise leave it in a zip file, where it cannot be run.
		"preferUnplugged": true,
	}
	return r.saveNPM(b.npmName(), manifest, member{"bin/" + b.executable(), executable, b.program}, member{noticesFile, plain, b.notices})
}

// npmLauncher is the package that users name. It needs no install script, which many forbid.
func (r *release) npmLauncher() error {
	programs := map[string]string{}
	for _, p := range r.platforms {
		programs[p.npmName()] = r.version.semver
	}
	manifest := map[string]any{"description": summary, "bin": map[string]string{name: "launcher.cjs"}, "optionalDependencies": programs}
	return r.saveNPM(name, manifest, member{"launcher.cjs", executable, launcher}, member{"README.md", plain, r.readme})
}

func (r *release) saveNPM(packageName string, manifest map[string]any, members ...member) error {
	manifest["name"], manifest["version"], manifest["license"] = packageName, r.version.semver, "MIT"
	text, err := json.MarshalIndent(manifest, "", "  ")
	if err != nil {
		return err
	}
	members = append(members, member{"package.json", plain, append(text, '\n')}, member{"LICENSE", plain, r.licence})
	return r.saveTar(packageName+"-"+r.version.semver+".tgz", under("package", members...))
}
