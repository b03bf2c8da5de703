// Package unit is the case model: the calls that a unit test makes, what was observed, and
// what is asserted. It knows no language. The JSON tags are the wire format of the probes.
package unit

// Kind is the sort of a Value or of a Type.
type Kind string

// Scalars. Value.Text spells them.
const (
	None     Kind = "none"     // "", or its name in a language that has several: "null", "undefined"
	Bool     Kind = "bool"     // "true" or "false"
	Int      Kind = "int"      // decimal digits, of any size
	Float    Kind = "float"    // as strconv reads it; also "nan", "inf" and "-inf"
	Str      Kind = "str"      // the text itself
	Bytes    Kind = "bytes"    // one code point, 0 to 255, for each byte
	Decimal  Kind = "decimal"  // "1250.75"; trailing zeros count
	Date     Kind = "date"     // "2024-01-15"
	DateTime Kind = "datetime" // "2024-01-15T12:00:00", then optional ".ffffff" and "+00:00"
	Time     Kind = "time"     // "12:00:00", then optional ".ffffff"
	Duration Kind = "duration" // seconds, as a decimal number
	Path     Kind = "path"     // a file path with forward slashes
)

// Collections and constructed values.
const (
	List      Kind = "list" // Items
	Tuple     Kind = "tuple"
	Set       Kind = "set"
	FrozenSet Kind = "frozenset"
	Dict      Kind = "dict" // Keys and Items, in step
	// Named is something a test can import: an enum member, a class, a function, a sentinel. See Ref.
	Named Kind = "named"
	// Object is the result of Call, after the calls in Then were made on it.
	Object Kind = "object"
	// Func is a stand-in callable whose parameter count is Text ("" for any). It returns
	// Items[0], or its first argument when there are no Items.
	Func Kind = "func"
	// Record is a bare object with the attributes Keys (each a Str) and their Items.
	Record Kind = "record"
)

// Kinds that are only ever observed: no literal spells them.
const (
	// Instance is an object of class Ref (nil if a test cannot import it; Text is the class's
	// name either way). Fields hold what it shows in public.
	Instance Kind = "instance"
	// Varies stands for a value that differed between runs. Ref is its class, if that held.
	// For text, Items holds the prefix and the suffix that held.
	Varies Kind = "varies"
	// Shuffled is a sequence of class Ref whose Items held, but not their order.
	Shuffled Kind = "shuffled"
)

// Ref names something importable. Name may be dotted: "Ledger.Locked", "Speed.FAST".
// Module is "builtins" for what needs no import. With no Module, Name is a Kind, and stands for
// the language's own class of that kind.
type Ref struct {
	Module string `json:"module"`
	Name   string `json:"name"`
}

func (r Ref) String() string { return r.Module + ":" + r.Name }

// Value is an argument or an observed result.
type Value struct {
	Kind   Kind     `json:"k"`
	Text   string   `json:"v,omitempty"`
	Items  []*Value `json:"items,omitempty"`
	Keys   []*Value `json:"keys,omitempty"`
	Ref    *Ref     `json:"ref,omitempty"`
	Call   *Call    `json:"call,omitempty"`
	Then   []*Call  `json:"then,omitempty"`
	Fields []Field  `json:"fields,omitempty"`
	// Var numbers the value, from 1, for one symbolic run. Terms and hints refer to it.
	Var int `json:"n,omitempty"`
}

// Field is one thing that an Instance shows.
type Field struct {
	Access
	Value *Value `json:"value"`
}

// Access is one step from a value to a part or a view of it.
type Access struct {
	By   AccessKind `json:"by"`
	Name string     `json:"name,omitempty"`
	Key  *Value     `json:"key,omitempty"`
}

// AccessKind says how a part is reached.
type AccessKind string

// The ways to reach a part.
const (
	ByAttribute AccessKind = "attr"   // x.Name
	ByKey       AccessKind = "key"    // x[Key], for sequences too
	ByMethod    AccessKind = "method" // x.Name()
	ByView      AccessKind = "view"   // Name(x): str, repr, len, bool, list or dict
)

// Scalar makes a value that its text spells.
func Scalar(kind Kind, text string) *Value { return &Value{Kind: kind, Text: text} }

// Literal reports whether source code can spell v, so that it can stand in a comparison.
func (v *Value) Literal() bool {
	switch v.Kind {
	case Instance, Varies, Shuffled:
		return false
	}
	for _, part := range v.Parts() {
		if !part.Literal() {
			return false
		}
	}
	return true
}

// Parts returns the values directly inside v.
func (v *Value) Parts() []*Value {
	parts := append(append([]*Value(nil), v.Keys...), v.Items...)
	if v.Call != nil {
		parts = append(parts, v.Call.Values()...)
	}
	for _, call := range v.Then {
		parts = append(parts, call.Values()...)
	}
	for _, field := range v.Fields {
		parts = append(parts, field.Value)
	}
	return parts
}

// Clone copies v deeply, less its Var.
func (v *Value) Clone() *Value {
	if v == nil {
		return nil
	}
	return &Value{
		Kind: v.Kind, Text: v.Text, Ref: v.Ref, Fields: v.Fields,
		Items: cloneAll(v.Items), Keys: cloneAll(v.Keys), Call: v.Call.Clone(), Then: cloneAll(v.Then),
	}
}

func cloneAll[T interface{ Clone() T }](all []T) []T {
	if len(all) == 0 {
		return nil
	}
	copies := make([]T, len(all))
	for i, one := range all {
		copies[i] = one.Clone()
	}
	return copies
}
