package toolchain

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/filelock"
)

// A pack is a pinned set of wheels, or of npm packages, that becomes one folder of the cache.
type pack struct {
	title        string // for people: "Z3 4.15.4"
	folder       string
	proof        string   // a file that a complete install has, relative to the folder
	requirements string   // in pip's format, with hashes
	npm          []string // in place of requirements: name@version
	byHand       string   // how to do without the install
	// finish turns what pip installed into the folder to keep. Both lie in scratch.
	finish func(ctx context.Context, installed, scratch string) (keep string, err error)
}

// install returns the pack's folder. The folder appears by one rename, so it is either whole or absent.
func (t *Tools) install(ctx context.Context, p pack, py *Python) (string, error) {
	if t.Cache == "" {
		return "", diag.New("%s is missing, and there is no cache folder to install it in", p.title).Hint("%s", p.byHand)
	}
	final := filepath.Join(t.Cache, p.folder)
	if isFile(filepath.Join(final, p.proof)) {
		return final, nil
	}
	if t.Offline {
		return "", diag.New("%s is missing, and --offline forbids installing it", p.title).
			Hint("run once without --offline, or %s", p.byHand)
	}
	unwritable := func(err error) error {
		return diag.New("cannot install %s into %s: %w", p.title, t.Cache, err).
			Hint("set TESTWRIGHT_CACHE to a folder you can write to, or %s", p.byHand)
	}
	held, err := lock(ctx, final+".lock")
	if ctx.Err() != nil && err != nil {
		return "", ctx.Err()
	} else if err != nil {
		return "", unwritable(err)
	}
	defer func() { _ = held.Close() }()
	if isFile(filepath.Join(final, p.proof)) {
		return final, nil // another process did it while this one waited
	}

	scratch, err := newScratch(t.Cache, p.folder+".partial-")
	if err != nil {
		return "", unwritable(err)
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	keep, err := t.fetch(ctx, p, py, scratch)
	if ctx.Err() != nil {
		return "", ctx.Err()
	} else if err != nil {
		return "", err
	}
	if err := os.RemoveAll(final); err != nil { // what a cache cleaner left of an earlier install
		return "", unwritable(err)
	}
	if err := os.Rename(keep, final); err != nil {
		return "", unwritable(err)
	}
	return final, nil
}

func (t *Tools) fetch(ctx context.Context, p pack, py *Python, scratch string) (string, error) {
	if p.npm != nil {
		return t.fetchNPM(ctx, p, scratch)
	}
	installer := findInstaller(ctx, py, scratch)
	if installer == nil {
		return "", diag.New("cannot install %s: found neither pip nor uv", p.title).
			Hint("install pip (`python3 -m ensurepip`, or on Debian and Ubuntu `sudo apt install python3-pip`), or %s", p.byHand)
	}
	t.announce(p)
	requirements, installed := filepath.Join(scratch, "requirements.txt"), filepath.Join(scratch, "installed")
	err := os.WriteFile(requirements, []byte(p.requirements), 0o644)
	if err == nil {
		_, err = run(ctx, scratch, installerEnv(scratch), append(installer, "--target", installed, "-r", requirements)...)
	}
	if err != nil {
		return "", diag.New("cannot install %s: %w", p.title, err).Hint("check your network and pip settings, or %s", p.byHand)
	}
	keep, err := p.finish(ctx, installed, scratch)
	if err != nil {
		return "", diag.New("cannot install %s: %w", p.title, err).Hint("%s", p.byHand)
	}
	return keep, nil
}

func (t *Tools) announce(p pack) {
	if t.Notice != nil {
		t.Notice(fmt.Sprintf("installing %s into %s (once)", p.title, t.Cache))
	}
}

// newScratch needs the lock: it first removes what killed processes left. The name is always new, because
// such a process's pip may still be writing.
func newScratch(cache, prefix string) (string, error) {
	for _, path := range matches(cache, prefix+"*") {
		_ = os.RemoveAll(path) // the next install tries again
	}
	return os.MkdirTemp(cache, prefix)
}

// lock waits for a lock that ends when the file is closed or the process dies.
func lock(ctx context.Context, path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDWR, 0o644)
	if err != nil {
		return nil, err
	}
	for {
		got, err := filelock.Try(file)
		if got {
			return file, nil
		}
		if err == nil {
			select {
			case <-time.After(50 * time.Millisecond):
				continue
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		_ = file.Close()
		return nil, err
	}
}
