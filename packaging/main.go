// Command packaging builds everything that a release consists of: archives, wheels and npm packages, with
// their checksums. Run it in the repository's root. It publishes nothing.
package main

import (
	"compress/flate"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const (
	name    = "testwright"
	summary = "Writes tests from evidence, and runs them before you see them"
)

// A release is what all packages share.
type release struct {
	version   version
	platforms []platform
	out       string
	// prebuilt, if set, is the program for the only platform.
	prebuilt        string
	level           int // of compression
	licence, readme []byte
	// sums has the SHA-256 of each file that was written, by name.
	sums map[string][sha256.Size]byte
}

// A build is the program for one platform, and the licences of all that is in it.
type build struct {
	platform
	program, notices []byte
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("packaging: ")
	r, err := configure()
	if err == nil {
		err = r.make()
	}
	if err != nil {
		log.Fatal(err)
	}
}

func configure() (*release, error) {
	r := &release{level: flate.DefaultCompression, sums: map[string][sha256.Size]byte{}}
	number := flag.String("version", "", "the `version`, as 1.2.3 or 1.2.3-rc.1 (default: HEAD's tag, else 0.0.0-dev.N)")
	systems := flag.String("platforms", "all", "all, host, or a `list` such as linux/arm64,windows/amd64")
	flag.StringVar(&r.out, "out", "dist", "the `folder` to write to")
	flag.StringVar(&r.prebuilt, "prebuilt", "", "for a quick trial, package this `program` for this machine, lightly compressed")
	flag.Parse()
	if flag.NArg() > 0 {
		return nil, fmt.Errorf("unexpected argument %q; see -help", flag.Arg(0))
	}
	if r.prebuilt != "" {
		*systems, r.level = "host", flate.BestSpeed
	}
	if *systems == "host" {
		*systems = runtime.GOOS + "/" + runtime.GOARCH
	}
	var err error
	if r.readme, err = os.ReadFile("README.md"); err == nil {
		r.licence, err = os.ReadFile("LICENSE")
	}
	if err != nil {
		return nil, fmt.Errorf("run this in the repository's root: %w", err)
	}
	if r.platforms, err = choosePlatforms(*systems); err != nil {
		return nil, err
	}
	r.version, err = chooseVersion(*number)
	return r, err
}

func (r *release) make() error {
	if err := os.MkdirAll(r.out, 0o777); err != nil {
		return err
	}
	for _, p := range r.platforms {
		b, err := r.build(p)
		if err != nil {
			return fmt.Errorf("%s: %w", p, err)
		}
		if err := errors.Join(r.archive(b), r.wheel(b), r.npmProgram(b)); err != nil {
			return err
		}
	}
	if err := r.npmLauncher(); err != nil {
		return err
	}
	var sums strings.Builder
	for _, file := range slices.Sorted(maps.Keys(r.sums)) {
		fmt.Fprintf(&sums, "%x  %s\n", r.sums[file], file)
	}
	return r.save("SHA256SUMS", []byte(sums.String()))
}

func (r *release) save(file string, data []byte) error {
	path := filepath.Join(r.out, file)
	r.sums[file] = sha256.Sum256(data)
	fmt.Println(path)
	return os.WriteFile(path, data, 0o666)
}
