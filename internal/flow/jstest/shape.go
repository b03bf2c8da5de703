package jstest

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/jscode"
)

// namedShapes are the shapes that a file spells once, above its test.
type namedShapes struct {
	uses         map[string]int // by signature
	names        map[string]string
	declarations []string
}

// fewestKeysToName is where a name becomes shorter to read than the keys.
const fewestKeysToName = 4

// NameRepeatedShapes has each large shape that the flow repeats get a constant.
func (f *File) NameRepeatedShapes() {
	f.shapes = namedShapes{uses: map[string]int{}, names: map[string]string{}}
	for _, step := range f.Flow.Steps {
		for _, c := range step.Checks {
			if c.Response != nil {
				f.shapes.count(c.Response.Shape)
			}
			if c.Socket != nil {
				f.shapes.count(c.Socket.Shape)
			}
		}
	}
}

func (n namedShapes) count(shape *flow.Shape) {
	if shape == nil {
		return
	}
	if len(shape.Keys) >= fewestKeysToName {
		key := signature(*shape)
		if n.uses[key]++; n.uses[key] > 1 {
			return // what is inside it is spelled only once
		}
	}
	n.count(shape.Item)
	for _, key := range shape.Keys {
		n.count(&key.Shape)
	}
}

func signature(shape flow.Shape) string {
	parts := []string{string(shape.Type)}
	if shape.Item != nil {
		parts = append(parts, signature(*shape.Item))
	}
	for _, key := range shape.Keys {
		parts = append(parts, strconv.Quote(key.Name)+signature(key.Shape))
	}
	return fmt.Sprint(parts)
}

// Shape spells a shape. If it gets a constant, that is named after where it is first met.
func (f *File) Shape(shape flow.Shape, where string) string {
	if len(shape.Keys) < fewestKeysToName {
		return f.spellShape(shape, where)
	}
	key := signature(shape)
	if f.shapes.uses[key] < 2 {
		return f.spellShape(shape, where)
	}
	if f.shapes.names[key] == "" {
		spelled := f.spellShape(shape, where)
		f.shapes.names[key] = f.Names.New(jscode.Identifier(strings.TrimSuffix(where, "Answer") + " shape"))
		f.shapes.declarations = append(f.shapes.declarations, "const "+f.shapes.names[key]+" = "+spelled+";")
	}
	return f.shapes.names[key]
}

func (f *File) spellShape(shape flow.Shape, where string) string {
	switch {
	case shape.Type == flow.Array && shape.Item != nil:
		return jscode.Array(f.Shape(*shape.Item, where))
	case shape.Type == flow.Array && len(shape.Keys) > 0:
		items := []string{"null", "null"} // a list of one would be for every item
		for _, key := range shape.Keys {
			if index, err := strconv.ParseUint(key.Name, 10, 8); err == nil {
				items = append(items, slices.Repeat([]string{"null"}, max(0, int(index)+1-len(items)))...)
				items[index] = f.Shape(key.Shape, where)
			}
		}
		return jscode.Array(items...)
	case shape.Type == flow.Record && len(shape.Keys) > 0:
		members := make([]string, len(shape.Keys))
		for i, key := range shape.Keys {
			members[i] = jscode.Key(key.Name) + ": " + f.Shape(key.Shape, key.Name)
		}
		return jscode.Object(members...)
	}
	return jscode.String(string(cmp.Or(shape.Type, flow.AnyType)))
}

func (f *File) declareShapes() {
	for _, declaration := range f.shapes.declarations {
		f.Line("%s", declaration)
	}
	f.Gap()
}
