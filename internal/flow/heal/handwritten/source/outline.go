package source

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

//go:generate go tool esbuild outline/outline.ts --bundle --preserve-symlinks --platform=node --format=iife --global-name=outline --target=node18 --minify --log-level=warning --outfile=outline.bundle.cjs

//go:embed outline.bundle.cjs
var outliner string

// A span is in UTF-16 units, as JavaScript counts.
type span struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

func (s span) holds(at int) bool { return s.Start <= at && at < s.End }

// An outline is what a repair must know of a file.
type outline struct {
	Calls     []call       `json:"calls"`
	Constants []constant   `json:"constants"`
	Names     []expression `json:"names"` // every use of a variable or a member
	Aliases   []alias      `json:"aliases"`
	Error     string       `json:"error"`
}

// A call runs from the method's name to the closing bracket.
type call struct {
	span
	Method      string                `json:"method"`
	ReceiverEnd int                   `json:"receiver_end"`
	Slots       map[string]expression `json:"slots"`
	// Caught says that the code around it goes on when it fails.
	Caught bool `json:"caught"`
}

type expression struct {
	span
	Literal bool     `json:"literal"`
	Text    *string  `json:"text"` // of a string
	Path    []string `json:"path"` // of a name, such as selectors.submit
	// Shorthand says that it is its own key, as in { name }.
	Shorthand bool `json:"shorthand"`
}

// A constant is a string with a name.
type constant struct {
	expression
	Scope span `json:"scope"`
}

// An alias is the local name of something that is imported or destructured.
type alias struct {
	Name  string   `json:"name"`
	Path  []string `json:"path"`
	Scope span     `json:"scope"`
}

// meaning returns a name's path as it would be without an alias.
func (o *outline) meaning(name expression) []string {
	for _, a := range slices.Backward(o.Aliases) {
		if a.Name == name.Path[0] && a.Scope.holds(name.Start) {
			return slices.Concat(a.Path, name.Path[1:])
		}
	}
	return name.Path
}

// parse gives files their outlines, all in one process.
func parse(node string, files ...*file) error {
	texts := map[string]string{}
	for _, f := range files {
		if f.outline == nil {
			texts[f.path] = f.text
		}
	}
	if len(texts) == 0 {
		return nil
	}
	argument, _ := json.Marshal(texts) // strings always encode
	var stderr bytes.Buffer
	cmd := exec.Command(node, "--input-type=commonjs", "-")
	cmd.Stdin, cmd.Stderr = strings.NewReader(fmt.Sprintf("%s;outline.print(%s)", outliner, argument)), &stderr
	out, err := cmd.Output()
	var outlines map[string]*outline
	if err == nil {
		err = json.Unmarshal(out, &outlines)
	}
	if err != nil {
		return fmt.Errorf("the source could not be parsed: %w %.200s", err, stderr.Bytes())
	}
	for _, f := range files {
		if f.outline == nil {
			f.outline = outlines[f.path]
		}
	}
	return nil
}
