package observe

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/derive"
)

// Suffix is added to a test's path for the file of its gains. That is meant to be committed, so that the
// same test can be generated again without a browser.
const Suffix = ".observed.json"

const fileFormat = 1

type file struct {
	Format int `json:"format"`
	// Of is a hash of what the gains depend on.
	Of    string `json:"of"`
	Gains any    `json:"gains"`
}

// Subject is what gains are for.
type Subject struct {
	Flow       *flow.Flow
	Assertions derive.Assertions
	Root       string // the project's, which differs between clones
}

// hash leaves out where each step is written, and the secrets that were found out by playing.
func (s Subject) hash(g *Gains) string {
	steps := slices.Clone(s.Flow.Steps)
	for i := range steps {
		if g.hidesValue(i, steps[i]) {
			steps[i].Action.Value = ""
		}
	}
	text, _ := json.Marshal([]any{plain(reflect.ValueOf(steps)), len(s.Flow.Origins), s.Assertions}) // all of it is plain data
	root, _ := json.Marshal(s.Root)
	portable := strings.ReplaceAll(strings.ReplaceAll(string(text), strings.Trim(string(root), `"`), ""), `\\`, "/")
	return fmt.Sprintf("%.8x", sha256.Sum256([]byte(portable)))
}

// Encode returns the text of the file.
func (s Subject) Encode(g *Gains) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(file{fileFormat, s.hash(g), plain(reflect.ValueOf(g))}) // all of it is plain data
	return out.Bytes()
}

// Decode returns nil for gains that are of other steps, or other assertions. The name is for messages.
func (s Subject) Decode(name string, data []byte) (*Gains, error) {
	var stored file
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	decoder.UseNumber()
	err := decoder.Decode(&stored)
	if stored.Format > fileFormat {
		return nil, diag.At(diag.Pos{File: name}, "this file has format %d, and this testwright reads up to %d", stored.Format, fileFormat).Hint("upgrade testwright")
	}
	g := &Gains{}
	if err == nil && stored.Format < 1 {
		err = errors.New("it has no format")
	} else if err == nil {
		err = fill(reflect.ValueOf(g).Elem(), stored.Gains)
	}
	if err != nil {
		return nil, diag.At(diag.Pos{File: name}, "this file is damaged: %w", err).Hint("restore it, or delete it and give --verify")
	}
	if len(g.Steps) != len(s.Flow.Steps) || stored.Of != s.hash(g) {
		return nil, nil
	}
	return g, nil
}
