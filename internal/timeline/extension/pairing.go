package extension

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	mathrand "math/rand/v2"
	"net"
	"os"
	"path/filepath"

	"github.com/testwright/testwright/internal/diag"
)

const (
	pairingFile    = "pairing.json"
	pairingVersion = 1
	shortestToken  = 20
	// The ports between these are above the usual development servers, and below those that systems hand out.
	lowestPort, highestPort = 20000, 32000
)

// Pairing is what the extension and the recorder share. It is a file in the extension's folder, so there
// is nothing for the user to copy.
type Pairing struct {
	Version int    `json:"version"`
	Port    int    `json:"port"`
	Token   string `json:"token"`
}

// ErrNotPaired means that the extension's folder has not been written.
var ErrNotPaired = errors.New("the browser extension has not been set up")

// NewPairing makes a token, and chooses a port that is free.
func NewPairing() Pairing {
	p := Pairing{Version: pairingVersion, Token: rand.Text()}
	for range 20 { // if none can be had, Listen will say why
		p.Port = lowestPort + mathrand.IntN(highestPort-lowestPort)
		if socket, err := net.Listen("tcp", p.address()); err == nil {
			_ = socket.Close()
			break
		}
	}
	return p
}

// ReadPairing reads the pairing in the extension's folder.
func ReadPairing(dir string) (Pairing, error) {
	const pairAgain = "run `testwright extension --new-token`"
	var p Pairing
	at := diag.Pos{File: filepath.Join(dir, pairingFile)}
	data, err := os.ReadFile(at.File)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return p, diag.New("%w", ErrNotPaired).Hint("run `testwright extension`, and load the folder that it names")
	case err != nil:
		return p, diag.At(at, "cannot read the pairing: %w", errors.Unwrap(err)).Hint(pairAgain)
	}
	err = json.Unmarshal(data, &p)
	switch {
	case p.Version > pairingVersion:
		return Pairing{}, diag.At(at, "a newer testwright wrote this pairing (version %d)", p.Version).Hint("upgrade testwright, or " + pairAgain)
	case err != nil:
		return Pairing{}, diag.At(at, "the pairing is damaged: %w", err).Hint(pairAgain)
	case p.Version < 1 || p.Port < 1 || p.Port > 65535 || len(p.Token) < shortestToken:
		return Pairing{}, diag.At(at, "the pairing lacks its version, port or token").Hint(pairAgain)
	}
	return p, nil
}

func (p Pairing) address() string { return fmt.Sprint("127.0.0.1:", p.Port) }

// proof shows that one side has the token. With the port in it, it is of no use to a program that passes
// it on from another port.
func (p Pairing) proof(side, challenge, nonce string) string {
	mac := hmac.New(sha256.New, []byte(p.Token))
	_, _ = fmt.Fprintf(mac, "%s %d %s %s", side, p.Port, challenge, nonce) // a hash takes everything
	return hex.EncodeToString(mac.Sum(nil))
}
