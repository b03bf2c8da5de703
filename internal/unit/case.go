package unit

import "slices"

// Form is the way in which a callable is used.
type Form string

// The forms. For the last three, Ref.Name is "Class.member".
const (
	Function    Form = "function"    // also a static or class method: Ref.Name is "Class.method"
	Constructor Form = "constructor" // Ref names the class
	// Method includes operators, by the language's name for them ("__add__", "__len__"). They
	// are used through their syntax (a + b, len(a)), as callers use them.
	Method Form = "method"
	Getter Form = "getter" // reads a property
	Setter Form = "setter" // assigns its one argument to a property or public attribute
)

// Call is one call with concrete arguments.
type Call struct {
	Fn   Ref  `json:"fn"`
	Form Form `json:"form"`
	// On is the receiver. It is nil in Value.Then and Case.After, where the receiver is implied.
	On    *Value `json:"on,omitempty"`
	Args  []Arg  `json:"args,omitempty"`
	Async bool   `json:"async,omitempty"` // the call gives an awaitable, which is awaited
}

// Arg is one argument. Positional ones come first.
type Arg struct {
	// Name is the parameter's name, repeated for each item of a variadic parameter; or the
	// keyword, for an item of a keyword-variadic one.
	Name    string `json:"name"`
	Keyword bool   `json:"keyword,omitempty"`
	Value   *Value `json:"value"`
}

// Case is what one test does: pin the outside world, build the receiver and the arguments, make
// the call under test, and then make the calls that show what it did.
type Case struct {
	World []Pin `json:"world,omitempty"`
	// Before are functions that are called first, for the module state that they leave.
	Before []*Call `json:"before,omitempty"`
	Call   *Call   `json:"call"`
	// After is called on Call's receiver or, when it has none, on its result.
	After []*Call `json:"after,omitempty"`
}

// PinKind is a part of the outside world.
type PinKind string

// What a test can pin.
const (
	// PinClock replaces the attribute At, which holds the clock Name, by one that stands still at
	// Value, a DateTime in UTC without an offset. In Python, Name is one of:
	//   time.time, time.monotonic, time.perf_counter    give the Unix time as a float
	//   the same three with _ns                         give it in nanoseconds
	//   time.sleep, asyncio.sleep                       return at once; the clock does not move
	//   datetime.date, datetime.datetime                today(), utcnow() and now() give Value, and
	//       now(tz) gives that instant in tz; isinstance and the constructor act as for the real class
	// In JavaScript there is no At, and Name is Date, or timers (with no Value) for timers that fire at once.
	PinClock PinKind = "clock"
	// PinRandom seeds the language's shared generator with the Int Value.
	PinRandom PinKind = "random"
	// PinUUID replaces the attribute At by a function that gives the version 4 UUIDs
	// 00000000-0000-4000-8000-000000000001, ...02 and so on.
	PinUUID PinKind = "uuid"
	// PinEnv sets the variable Name to the Str Value, or unsets it when Value is None.
	PinEnv PinKind = "env"
	// PinEnviron puts all the variables back after a test whose calls write to them.
	PinEnviron PinKind = "environ"
	// PinFolder makes a new, empty folder the working folder.
	PinFolder PinKind = "folder"
	// PinFile writes Value (Str as UTF-8, or Bytes) to the relative path Name, making its
	// folders. It comes after a PinFolder.
	PinFile PinKind = "file"
	// PinStdin makes the Str Value the standard input.
	PinStdin PinKind = "stdin"
	// PinState gives At, a module or class variable that calls change, the fresh Value.
	PinState PinKind = "state"
	// PinPatch replaces the attribute At by Value for one test: the program's arguments by a List of
	// Str, or a source of chance by a Func that returns one draw.
	PinPatch PinKind = "patch"
	// PinHTTP answers each request made through the client library Name (in Python: requests,
	// httpx or urllib) at its transport, and notes its method and URL. Value is a Tuple of the Int
	// status and the body: a Str is sent as text/plain, anything else as application/json.
	PinHTTP PinKind = "http"
)

// Pin fixes one part of the outside world for the length of a test.
type Pin struct {
	Kind  PinKind `json:"kind"`
	Name  string  `json:"name,omitempty"`
	At    *Ref    `json:"at,omitempty"`
	Value *Value  `json:"value,omitempty"`
}

// Values returns the receiver, if any, and the arguments.
func (c *Call) Values() []*Value {
	var values []*Value
	if c.On != nil {
		values = append(values, c.On)
	}
	for _, arg := range c.Args {
		values = append(values, arg.Value)
	}
	return values
}

// StandIns returns the Func values in the receiver and the arguments, each value's before those of the next.
func (c *Case) StandIns() (found []*Value) {
	var visit func(values []*Value)
	visit = func(values []*Value) {
		for _, v := range values {
			if v.Kind == Func {
				found = append(found, v)
			} else {
				visit(v.Parts())
			}
		}
	}
	visit(c.Call.Values())
	return found
}

// Clone copies c deeply.
func (c *Call) Clone() *Call {
	if c == nil {
		return nil
	}
	clone := *c
	clone.On, clone.Args = c.On.Clone(), slices.Clone(c.Args)
	for i := range clone.Args {
		clone.Args[i].Value = clone.Args[i].Value.Clone()
	}
	return &clone
}

// Clone copies c deeply.
func (c *Case) Clone() *Case {
	clone := &Case{World: slices.Clone(c.World), Before: cloneAll(c.Before), Call: c.Call.Clone(), After: cloneAll(c.After)}
	for i := range clone.World {
		clone.World[i].Value = clone.World[i].Value.Clone()
	}
	return clone
}
