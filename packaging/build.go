package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	mainPackage     = "./cmd/testwright"
	versionVariable = "github.com/testwright/testwright/internal/cli.release"
)

func (r *release) build(p platform) (b build, err error) {
	b.platform = p
	if b.notices, err = notices(p); err != nil {
		return b, err
	}
	if r.prebuilt != "" {
		b.program, err = os.ReadFile(r.prebuilt)
	} else {
		b.program, err = compile(p, r.version)
	}
	return b, err
}

func compile(p platform, v version) ([]byte, error) {
	scratch, err := os.MkdirTemp("", "testwright-packaging-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	log.Printf("compiling for %s", p)
	path := filepath.Join(scratch, p.executable())
	_, err = output(p.environment(), "go", "build", "-buildvcs=false",
		"-ldflags", "-s -w -X "+versionVariable+"=v"+v.semver, "-o", path, mainPackage)
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func (p platform) environment() []string {
	return []string{"GOOS=" + p.goos, "GOARCH=" + p.goarch, "GOAMD64=v1", "GOARM64=v8.0", "CGO_ENABLED=0"}
}

func output(variables []string, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), variables...), &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", program, args[0], err, &stderr)
	}
	return string(out), nil
}
