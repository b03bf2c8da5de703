// Package extension lets the recorder watch the user's everyday browser. It holds the browser extension,
// which relays chrome.debugger, and the listener that makes the extension look like a whole browser's
// DevTools endpoint.
package extension

import (
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/testwright/testwright/internal/atomicfile"
	"github.com/testwright/testwright/internal/diag"
)

//go:generate go tool esbuild src/worker.ts src/popup.ts --bundle --preserve-symlinks --format=iife --target=chrome125 --outdir=folder --out-extension:.js=.bundle.js --log-level=warning

//go:embed folder
var folder embed.FS

// Write makes dir the folder that the browser loads, paired. Only its owner can read it.
func Write(dir string, pairing Pairing) error {
	if err := CheckFolder(dir); err != nil {
		return err
	}
	if err := errors.Join(os.MkdirAll(dir, 0o700), os.Chmod(dir, 0o700)); err != nil {
		return diag.At(diag.Pos{File: dir}, "cannot make the extension's folder: %w", err).Hint("give a folder that you can write to")
	}
	paired, err := json.Marshal(pairing)
	if err != nil {
		return err
	}
	// The token must be in no commit, wherever the folder is.
	if err := atomicfile.Write(filepath.Join(dir, ".gitignore"), []byte(ignoreAll)); err != nil {
		return err
	}
	files, _ := folder.ReadDir("folder") // it is embedded
	for _, file := range files {
		data, _ := folder.ReadFile("folder/" + file.Name())
		if err := atomicfile.Write(filepath.Join(dir, file.Name()), data); err != nil {
			return err
		}
	}
	path := filepath.Join(dir, pairingFile)
	if err := atomicfile.Write(path, append(paired, '\n')); err != nil {
		return err
	}
	return os.Chmod(path, 0o600)
}

// ignoreAll also marks a folder as one that Write made.
const ignoreAll = "# The testwright extension, with its pairing token.\n*\n"

// CheckFolder refuses a folder that holds something else.
func CheckFolder(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return diag.At(diag.Pos{File: dir}, "cannot put the extension here: %w", errors.Unwrap(err)).Hint("give a new or empty folder")
	}
	mark, _ := os.ReadFile(filepath.Join(dir, ".gitignore")) // without one it is not ours
	isContent := func(entry fs.DirEntry) bool { return entry.Name() != ".DS_Store" }
	if string(mark) != ignoreAll && slices.ContainsFunc(entries, isContent) {
		return diag.At(diag.Pos{File: dir}, "this folder holds other files").Hint("give the extension a new or empty folder")
	}
	return nil
}
