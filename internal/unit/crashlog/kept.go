package crashlog

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/lazyre"
	"github.com/testwright/testwright/internal/unit"
)

// KeptSuffix is added to a test file's path for the file of the crashes that it reproduces. That is meant to be
// committed, so that those tests are written again when the log is long gone.
const KeptSuffix = ".crashes.json"

const keptFormat = 1

// Kept is as much of a crash as is needed to place it again.
type Kept struct {
	Target  string  `json:"target"`
	Type    string  `json:"type"`
	Message string  `json:"message"`
	Frames  []Frame `json:"frames"`
}

type keptFile struct {
	Format  int    `json:"format"`
	Crashes []Kept `json:"crashes"`
}

// Crash returns it as if it had been read from a log.
func (k Kept) Crash() Crash { return Crash{Type: k.Type, Message: k.Message, Frames: k.Frames} }

var anyName = lazyre.New(identifier)

// Keep leaves out what says nothing of the call: other code's frames, the folders of the machine that logged it,
// and the variables that are no arguments. inModule picks the module's frames, and hide takes out secrets.
func (c *Placed) Keep(inModule func(Frame) bool, hide func(string) string) Kept {
	kept := Kept{Target: c.Target.Name, Type: c.Type, Message: hide(c.Message)}
	isNamed := slices.ContainsFunc(c.Frames, inModule)
	for i, frame := range c.Frames {
		isCaller := i+1 < len(c.Frames) && inModule(c.Frames[i+1])
		if isNamed && !inModule(frame) && !isCaller {
			continue
		}
		folders := strings.Split(strings.ReplaceAll(frame.File, `\`, "/"), "/")
		if frame.File = folders[len(folders)-1]; frame.File == "__init__.py" && len(folders) > 1 {
			frame.File = folders[len(folders)-2] + "/" + frame.File
		}
		used := anyName.FindAllString(frame.Source, -1)
		frame.Source, frame.Locals = hide(frame.Source), maps.Clone(frame.Locals)
		for name, value := range frame.Locals {
			isArgument := inModule(frame) && slices.ContainsFunc(c.Target.Params, func(p unit.Param) bool { return p.Name == name })
			if frame.Locals[name] = hide(value); !isArgument && (!isCaller || !slices.Contains(used, name)) {
				delete(frame.Locals, name)
			}
		}
		kept.Frames = append(kept.Frames, frame)
	}
	return kept
}

// EncodeKept returns the text of the file.
func EncodeKept(crashes []Kept) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	sorted := slices.SortedFunc(slices.Values(crashes), func(a, b Kept) int { return strings.Compare(a.Target, b.Target) })
	_ = encoder.Encode(keptFile{keptFormat, sorted}) // all of it is plain data
	return out.Bytes()
}

// DecodeKept reads the file. The name is for messages.
func DecodeKept(name string, data []byte) ([]Kept, error) {
	var file keptFile
	err, at := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &file), diag.Pos{File: name}
	const hint = "restore it, or delete it to drop the tests that reproduce its crashes"
	switch {
	case file.Format > keptFormat:
		return nil, diag.At(at, "this file has format %d, and this testwright reads up to %d", file.Format, keptFormat).Hint("upgrade testwright")
	case err != nil:
		return nil, diag.At(at, "this file is damaged: %w", err).Hint(hint)
	case file.Format < 1 || slices.ContainsFunc(file.Crashes, func(k Kept) bool { return len(k.Frames) == 0 }):
		return nil, diag.At(at, "this file is damaged: it lacks its format, or the frames of a crash").Hint(hint)
	}
	return file.Crashes, nil
}
