package inputs

import (
	"encoding/json"
	"hash/fnv"
	"slices"
	"strings"

	"github.com/testwright/testwright/internal/unit"
)

// Slot is a place in a case that holds a value.
type Slot struct {
	At **unit.Value
	// Type is what suits the place, and Own the part of it that the present value is of. Own is
	// nil when the value does not suit.
	Type, Own *unit.Type
	// Name is the nearest parameter's.
	Name     string
	Declared bool
}

// Value returns what the slot holds.
func (s Slot) Value() *unit.Value { return *s.At }

// Suits reports whether the value is of the type of its place, its parts aside.
func (s Slot) Suits() bool { return s.Own != nil && !lacksMember(s.Own, s.Value()) }

// Free reports whether the value may become any other of its kind.
func (s Slot) Free() bool { return s.Own == nil || s.Own.Kind != unit.Choice }

var (
	anyType  = &unit.Type{Kind: unit.Any}
	strType  = &unit.Type{Kind: unit.Str}
	keyType  = &unit.Type{Kind: unit.Union, Elems: []*unit.Type{strType, {Kind: unit.Int}}}
	pinTypes = map[unit.PinKind]*unit.Type{
		unit.PinClock:  {Kind: unit.DateTime},
		unit.PinRandom: {Kind: unit.Int},
		unit.PinEnv:    {Kind: unit.Union, Elems: []*unit.Type{strType, {Kind: unit.None}}},
		unit.PinFile: {Kind: unit.Str, Values: []*unit.Value{
			text("first\nsecond\n"), text(`{"name": "a"}`), text("name,count\na,1\n"), text("key=value\n"), text("1\n"),
		}},
		unit.PinStdin: {Kind: unit.Str, Values: []*unit.Value{text("1\n"), text("y\n"), text("1\n2\n3\n")}},
		unit.PinHTTP: {Kind: unit.Tuple, Fixed: true, Elems: []*unit.Type{
			{Kind: unit.Choice, Values: []*unit.Value{
				integer(200), integer(404), integer(500), integer(201), integer(400), integer(401), integer(403),
				integer(409), integer(422), integer(429), integer(503),
			}},
			{Kind: unit.Union, Elems: []*unit.Type{
				{Kind: unit.Dict, Elems: []*unit.Type{strType, jsonType}}, {Kind: unit.List, Elems: []*unit.Type{jsonType}}, strType,
			}},
		}},
	}
	jsonType = newJSONType()
)

func newJSONType() *unit.Type {
	t := &unit.Type{Kind: unit.Union}
	t.Elems = []*unit.Type{
		strType, {Kind: unit.Int}, {Kind: unit.Dict, Elems: []*unit.Type{strType, t}},
		{Kind: unit.List, Elems: []*unit.Type{t}}, {Kind: unit.Bool}, {Kind: unit.Float}, {Kind: unit.None},
	}
	return t
}

// Slots lists every value of a case, each before its parts. A clone lists the same places in the
// same order.
func (c *Catalog) Slots(cs *unit.Case) []Slot {
	w := slotWalker{catalog: c}
	for _, call := range cs.Before {
		w.call(call)
	}
	w.call(cs.Call)
	for _, call := range cs.After {
		w.call(call)
	}
	for i := range cs.World {
		if pin := &cs.World[i]; pin.Value != nil && pinType(pin) != nil {
			// What the outside world holds is a guess: a type error on it is not the code's fault.
			w.value(&pin.Value, pinType(pin), string(pin.Kind), pin.Kind != unit.PinHTTP)
		}
	}
	return w.slots
}

// pinType returns what a pin may hold, or nil if the search must leave it alone.
func pinType(pin *unit.Pin) *unit.Type {
	switch v := pin.Value; {
	case pin.Kind == unit.PinFile && v.Kind == unit.Bytes:
		return &unit.Type{Kind: unit.Bytes}
	case pin.Kind == unit.PinPatch && v.Kind == unit.List:
		return &unit.Type{Kind: unit.List, Elems: []*unit.Type{strType}}
	case pin.Kind == unit.PinPatch && v.Kind == unit.Func && len(v.Items) == 1:
		return &unit.Type{Kind: unit.Func, Arity: v.Text, Elems: []*unit.Type{{Kind: v.Items[0].Kind}}}
	}
	return pinTypes[pin.Kind]
}

type slotWalker struct {
	catalog *Catalog
	slots   []Slot
}

func (w *slotWalker) call(call *unit.Call) {
	signature := w.catalog.Signature(call)
	if call.On != nil {
		receiver := anyType
		if signature != nil {
			receiver = &unit.Type{Kind: unit.Object, Class: signature.Receiver}
		}
		w.value(&call.On, receiver, "self", true)
	}
	for i := range call.Args {
		arg := &call.Args[i]
		param := paramOf(signature, *arg)
		switch {
		case param == nil:
			w.value(&arg.Value, &unit.Type{Kind: arg.Value.Kind}, arg.Name, false)
		case param.Passing == unit.KeywordRest:
			w.value(&arg.Value, itemType(param.Type, text(arg.Name)), arg.Name, param.Declared)
		case param.Default != nil && param.Default.Text != "" && param.Default.Kind == unit.None && Equal(param.Default, arg.Value):
			// It only holds the place of an argument that is left out.
			w.value(&arg.Value, &unit.Type{Kind: unit.Union, Elems: []*unit.Type{param.Type, {Kind: unit.None, Values: []*unit.Value{param.Default}}}}, arg.Name, param.Declared)
		default:
			w.value(&arg.Value, param.Type, arg.Name, param.Declared)
		}
	}
}

func (w *slotWalker) value(at **unit.Value, t *unit.Type, name string, declared bool) {
	v := *at
	own := w.catalog.narrow(t, v)
	w.slots = append(w.slots, Slot{At: at, Type: t, Own: own, Name: name, Declared: declared})
	if own != nil && own.Kind == unit.Choice {
		return
	}
	for i := range v.Items {
		switch v.Kind {
		case unit.Dict:
			if !isMember(own, v.Keys[i]) {
				w.value(&v.Keys[i], elem(own, 0, keyType), name, declared)
			}
			fallthrough
		case unit.Record:
			w.value(&v.Items[i], itemType(own, v.Keys[i]), name, declared)
		case unit.Set, unit.FrozenSet:
			w.value(&v.Items[i], elem(own, 0, keyType), name, declared)
		default:
			w.value(&v.Items[i], sequenceItem(own, i), name, declared)
		}
	}
	if v.Call != nil {
		w.call(v.Call)
	}
	for _, call := range v.Then {
		w.call(call)
	}
}

// narrow returns the part of t that v is of, or nil.
func (c *Catalog) narrow(t *unit.Type, v *unit.Value) *unit.Type {
	switch t.Kind {
	case unit.Any:
		return &unit.Type{Kind: v.Kind}
	case unit.Union:
		if own := discriminated(t, v); own != nil {
			return own
		}
		for _, exact := range []bool{true, false} {
			for _, option := range t.Elems {
				if own := c.narrow(option, v); own != nil && (!exact || own.Kind != unit.Float || v.Kind == unit.Float) {
					return own
				}
			}
		}
		return nil
	case unit.Choice:
		// Flags combine, through their class.
		if slices.ContainsFunc(t.Values, func(choice *unit.Value) bool {
			return Equal(choice, v) || v.Kind == unit.Object && choice.Ref != nil && strings.HasPrefix(choice.Ref.Name, v.Call.Fn.Name+".")
		}) {
			return t
		}
		return nil
	case unit.Object:
		if v.Kind == unit.Named || v.Kind == unit.Object && (t.Class == "" || c.Makes(v.Call, t.Class) || c.Signature(v.Call) == nil) {
			return t
		}
		return nil
	case unit.None:
		if len(t.Values) > 0 && !Equal(t.Values[0], v) {
			return nil
		}
	case unit.Func:
		if v.Kind == unit.Object || v.Kind == unit.Named {
			return &unit.Type{Kind: v.Kind}
		}
	}
	if t.Kind == v.Kind && (t.Kind != unit.Tuple || !t.Fixed || len(t.Elems) == len(v.Items)) || t.Kind == unit.Float && v.Kind == unit.Int {
		return t
	}
	return nil
}

// discriminated returns the option of a union of fixed Dicts that has v's keys and its tags, or nil.
func discriminated(t *unit.Type, v *unit.Value) *unit.Type {
	for _, option := range t.Elems {
		if option.Kind != unit.Dict || v.Kind != unit.Dict || !option.Fixed || lacksMember(option, v) {
			continue
		}
		fits := true
		for i, key := range v.Keys {
			member := memberOf(option, key)
			fits = fits && member != nil && (member.Type.Kind != unit.Choice || indexOf(member.Type.Values, v.Items[i]) >= 0)
		}
		if fits {
			return option
		}
	}
	return nil
}

func elem(t *unit.Type, i int, otherwise *unit.Type) *unit.Type {
	if t == nil || i >= len(t.Elems) || t.Elems[i].Kind == unit.Any {
		return otherwise
	}
	return t.Elems[i]
}

func sequenceItem(t *unit.Type, i int) *unit.Type {
	if t == nil || !t.Fixed {
		i = 0
	}
	return elem(t, i, anyType)
}

func memberOf(t *unit.Type, key *unit.Value) *unit.Member {
	if t == nil || key.Kind != unit.Str {
		return nil
	}
	if i := slices.IndexFunc(t.Members, func(m unit.Member) bool { return m.Name == key.Text }); i >= 0 {
		return &t.Members[i]
	}
	return nil
}

func isMember(t *unit.Type, key *unit.Value) bool { return memberOf(t, key) != nil }

func itemType(t *unit.Type, key *unit.Value) *unit.Type {
	if member := memberOf(t, key); member != nil {
		return member.Type
	}
	return elem(t, 1, anyType)
}

// Typing says how well a case keeps to the types of its parameters.
type Typing struct {
	Fits     bool // every value suits its place
	Declared bool // and the author wrote all of those types
}

// Typing checks a case against its signatures.
func (g *Generator) Typing(cs *unit.Case) Typing {
	typing := Typing{Fits: true, Declared: true}
	for _, slot := range g.Slots(cs) {
		if typing.Declared = typing.Declared && slot.Declared; g.Loose && !slot.Declared {
			continue
		}
		if !slot.Suits() {
			return Typing{}
		}
	}
	return typing
}

func lacksMember(t *unit.Type, v *unit.Value) bool {
	return (t.Fixed || t.Kind == unit.Record) && slices.ContainsFunc(t.Members, func(m unit.Member) bool {
		return !m.Optional && indexOf(v.Keys, text(m.Name)) < 0
	})
}

// Equal reports whether two values are spelled the same.
func Equal(a, b *unit.Value) bool {
	if a.Kind != b.Kind || a.Text != b.Text || len(a.Items) != len(b.Items) {
		return false
	}
	if len(a.Items) == 0 && a.Ref == nil && a.Call == nil && len(a.Fields)+len(b.Fields) == 0 {
		return true
	}
	return Hash(a.Clone()) == Hash(b.Clone())
}

// Hash identifies a case, a call or a value.
func Hash(thing any) uint64 {
	h := fnv.New64a()
	_ = json.NewEncoder(h).Encode(thing) // the model holds nothing that JSON cannot
	return h.Sum64()
}

func indexOf(values []*unit.Value, v *unit.Value) int {
	return slices.IndexFunc(values, func(other *unit.Value) bool { return Equal(other, v) })
}
