package restclient

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/apitest"
	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/lazyre"
)

// Each variable is defined twice. REST Client reads the line "@name = ...", which can only copy a value.
// For httpyac a script then replaces it, with the value properly encoded.

// fileVariables spells the variables that are known from the start.
func (p *printer) fileVariables() string {
	var b strings.Builder
	for _, server := range p.Servers {
		if server.Default != "" {
			fmt.Fprintf(&b, "@%s = %s\n", server.Name, server.Default)
		} else {
			fmt.Fprintf(&b, "@%s = {{$processEnv %s}}\n", server.Name, server.From[len(server.From)-1])
		}
	}
	for _, slot := range p.Slots {
		if slot.Ref.Kind == flow.Env {
			fmt.Fprintf(&b, "@%s = {{$processEnv %s}}\n", slot.Name, slot.Ref.Text)
		}
	}
	if len(p.characters) > 0 {
		b.WriteString("# Characters that would mean something else where they stand.\n")
	}
	// A space needs something after it, and REST Client drops a backslash at the end.
	escape := strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`, " ", `\ \`, `\`, `\\`)
	for _, r := range slices.Sorted(maps.Keys(p.characters)) {
		fmt.Fprintf(&b, "@%s = %s\n", p.characters[r], escape.Replace(string(r)))
	}
	return b.String()
}

// writeSettings writes the function that gives httpyac those variables, or fails with the name of one it lacks.
func (p *printer) writeSettings() {
	p.Block("function settings() {", "}", func() {
		for _, name := range p.Variables() {
			p.Line("%s;", p.Call("env", jscode.String(name)))
		}
		p.Line("const values = {};")
		for _, server := range p.Servers {
			names := slices.Clone(server.From)
			if server.Default != "" {
				names = append(names, server.Name)
			}
			for i, name := range names {
				names[i] = jscode.String(name)
			}
			p.Line("values.%s = %s;", server.Name, p.Call("server", jscode.Array(names...)))
		}
		for _, slot := range p.Slots {
			if slot.Ref.Kind == flow.Env {
				p.Line("values.%s = %s;", slot.Name, p.slotValue(slot, "values."))
			}
		}
		for _, r := range slices.Sorted(maps.Keys(p.characters)) {
			p.Line("values.%s = %s;", p.characters[r], p.Call("hidden", jscode.String(string(r))))
		}
		p.Line("return values;")
	})
}

func (p *printer) slotValue(slot apitest.Slot, serversIn string) string {
	value := p.SlotValue(slot, func(server string) string { return serversIn + server })
	if slot.As == apitest.AsIs {
		return p.Call("asIs", value)
	}
	return value
}

func (p *printer) slotsOf(variable string) []apitest.Slot {
	return slices.DeleteFunc(slices.Clone(p.Slots), func(s apitest.Slot) bool { return s.Ref != flow.Part{Kind: flow.Var, Text: variable} })
}

func (p *printer) exportCaptured(variable string) {
	for _, slot := range p.slotsOf(variable) {
		p.Line("exports.%s = %s;", slot.Name, p.slotValue(slot, ""))
	}
}

// captures spells the block of REST Client's captured values, if there are any. httpyac would read them
// as JavaScript and log an error for each, so it is told to skip the block.
func (p *printer) captures() []string {
	var lines string
	for _, e := range p.Plan.Exchanges() {
		lines += p.capturedVariables(p.names[e], e.After)
	}
	if lines == "" {
		return nil
	}
	return []string{"###\n# What REST Client takes from the answers. httpyac's scripts do that themselves.\n# @disabled\n" + lines}
}

// capturedVariables spells what REST Client takes from the answer to the named request.
func (p *printer) capturedVariables(request string, items []apitest.Item) string {
	var b strings.Builder
	for _, item := range items {
		if item.Capture == nil {
			continue
		}
		source := sourceOf(*item.Capture)
		for _, slot := range p.slotsOf(item.Capture.Variable) {
			value := "{{" + request + ".response." + source + "}}"
			switch {
			case source == "":
				value = "paste it here for REST Client"
				p.Warn(diag.Pos{File: p.flow.Source}, "REST Client cannot capture %s, so there it must be pasted in; httpyac can", item.Capture.Variable)
			case slot.As == apitest.AsAddress:
				value = "{{" + slot.Server + "}}" + value
			case slot.As == apitest.AsJSON && mayBeString(items, item.Capture.Field):
				value = `"` + value + `"`
			}
			fmt.Fprintf(&b, "@%s = %s\n", slot.Name, value)
		}
	}
	return b.String()
}

var simpleKey = lazyre.New(`^[\pL\pN_ .:@-]+$`)

// sourceOf spells a capture in REST Client's terms, or returns "" if it has none for it.
func sourceOf(c flow.Capture) string {
	switch {
	case c.Pattern != "" || c.From == flow.FromCookie:
		return ""
	case c.From == flow.FromBody:
		return "body.*"
	case c.From == flow.FromHeader && simpleKey.MatchString(c.Key):
		return "headers." + c.Key
	case c.From == flow.FromHeader:
		return ""
	}
	path := "body.$"
	for _, key := range c.Field {
		if _, err := strconv.ParseUint(key, 10, 32); err == nil {
			path += "[" + key + "]"
		} else if simpleKey.MatchString(key) {
			path = jscode.Member(path, key)
		} else {
			return ""
		}
	}
	return path
}

// mayBeString decides on quotes for REST Client, which knows no types. A checked shape may tell.
func mayBeString(items []apitest.Item, path flow.FieldPath) bool {
	return !slices.ContainsFunc(items, func(item apitest.Item) bool {
		if item.Check == nil || item.Check.Response == nil {
			return false
		}
		shape := shapeAt(item.Check.Response.Shape, path)
		return shape != nil && shape.Type != flow.String && shape.Type != flow.AnyType
	})
}

func shapeAt(shape *flow.Shape, path flow.FieldPath) *flow.Shape {
	if shape == nil || len(path) == 0 {
		return shape
	}
	if i := slices.IndexFunc(shape.Keys, func(k flow.ShapeKey) bool { return k.Name == path[0] }); i >= 0 {
		return shapeAt(&shape.Keys[i].Shape, path[1:])
	}
	return shapeAt(shape.Item, path[1:])
}
