package app

import (
	"cmp"
	"errors"
	"path/filepath"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/timeline/extension"
	"github.com/testwright/testwright/internal/toolchain"
)

// ExtensionRequest is the options of `testwright extension`.
type ExtensionRequest struct {
	Out      string // a folder for a copy; empty for the one in the tool cache alone
	Port     int    // 0 keeps the port, or chooses one
	NewToken bool
}

// ExtensionResult says where the extension is. It never holds the token.
type ExtensionResult struct {
	Success  bool     `json:"success"`
	Warnings []string `json:"warnings"`
	Path     string   `json:"path"`
	Port     int      `json:"port"`
}

// Extension writes the folder that the browser loads, paired with this user's recorder.
func Extension(env Env, request ExtensionRequest) (*ExtensionResult, error) {
	const lowestPort, highestPort = 1024, 65535
	if request.Port != 0 && (request.Port < lowestPort || request.Port > highestPort) {
		return nil, diag.New("the extension cannot use port %d", request.Port).Hint("give one from %d to %d", lowestPort, highestPort)
	}
	home, err := extensionHome()
	if err != nil {
		return nil, err
	}
	out, err := env.resolve(cmp.Or(request.Out, home))
	if err == nil {
		err = extension.CheckFolder(out)
	}
	if err != nil {
		return nil, env.shown(err)
	}
	old, err := extension.ReadPairing(home)
	if err != nil && !request.NewToken && !errors.Is(err, extension.ErrNotPaired) {
		return nil, err
	}
	pairing := old
	if err != nil || request.NewToken {
		pairing = extension.NewPairing()
	}
	pairing.Port = cmp.Or(request.Port, old.Port, pairing.Port)
	if out != home {
		if err := extension.Write(out, pairing); err != nil {
			return nil, env.shown(err)
		}
	}
	result := &ExtensionResult{Success: true, Warnings: []string{}, Path: out, Port: pairing.Port}
	if err == nil && pairing != old {
		result.Warnings = append(result.Warnings, "the pairing has changed, so any other copy that --out made must be written again")
	}
	return result, extension.Write(home, pairing)
}

// extensionHome is the folder whose pairing the recorder reads. There is one for all projects.
func extensionHome() (string, error) {
	tools, err := toolchain.New(true, nil)
	if err != nil {
		return "", err
	}
	return filepath.Join(tools.Cache, "extension"), nil
}

func listenForExtension(say func(string)) (*extension.Listener, error) {
	home, err := extensionHome()
	if err != nil {
		return nil, err
	}
	pairing, err := extension.ReadPairing(home)
	if err != nil {
		return nil, err
	}
	return extension.Listen(pairing, say)
}
