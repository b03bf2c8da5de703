package unit

// Kinds that only a Type has.
const (
	// Any has no evidence for any type.
	Any Kind = "any"
	// Union is one of Elems, the likeliest first.
	Union Kind = "union"
	// Choice is one of Values: an enum's members in their order, or a literal type's values.
	Choice Kind = "choice"
)

// Type says which values suit a parameter.
//
//	List, Set, FrozenSet   Elems[0] is the item
//	Tuple                  Elems are the items if Fixed; else Elems[0] repeats
//	Dict                   Elems are the key and the item; Members are keys known by name, and
//	                       if Fixed there are no others
//	Record                 Members are the attributes
//	Object                 Class is a key of Module.Classes
//	Func                   Elems[0] is the result; Arity is as Value.Text for a Func
//	None                   Values[0], if there is one, is which of the language's nothings it is
//	DateTime               Aware asks for an offset
//
// For kinds other than Choice, Values are examples worth trying first.
type Type struct {
	Kind    Kind     `json:"k"`
	Elems   []*Type  `json:"elems,omitempty"`
	Members []Member `json:"members,omitempty"`
	Values  []*Value `json:"values,omitempty"`
	Class   string   `json:"class,omitempty"`
	Arity   string   `json:"arity,omitempty"`
	Fixed   bool     `json:"fixed,omitempty"`
	Aware   bool     `json:"aware,omitempty"`
}

// Member is a known key of a Dict, or an attribute of a Record.
type Member struct {
	Name     string `json:"name"`
	Type     *Type  `json:"type"`
	Optional bool   `json:"optional,omitempty"`
}

// Passing is how a parameter takes its argument.
type Passing string

// The ways of passing.
const (
	Positional  Passing = "positional"
	Either      Passing = "either"
	Keyword     Passing = "keyword"
	Rest        Passing = "rest"         // any number of positional arguments, each of Param.Type
	KeywordRest Passing = "keyword_rest" // any number of keywords; Param.Type is a Dict
)

// Param is one parameter, the receiver not counted.
type Param struct {
	Name     string  `json:"name"`
	Passing  Passing `json:"passing"`
	Optional bool    `json:"optional,omitempty"`
	Default  *Value  `json:"default,omitempty"` // nil if there is none or no literal spells it
	Type     *Type   `json:"type"`
	// Declared is true when the author wrote the whole type down. A type error on such an argument
	// is the code's fault; on an inferred one it means that the guess was wrong.
	Declared bool `json:"declared,omitempty"`
}

// Callable is a function, constructor, method or property that a test may use.
type Callable struct {
	// Name is what the user calls it: "price", "Cart.add", or "Cart" for the constructor.
	Name   string  `json:"name"`
	Ref    Ref     `json:"ref"`
	Form   Form    `json:"form"`
	Params []Param `json:"params,omitempty"`
	Async  bool    `json:"async,omitempty"` // as Call.Async
	// Receiver is the key in Module.Classes of what a method, getter or setter is called on.
	Receiver string `json:"receiver,omitempty"`
	// Line and EndLine span the definition in the module under test, decorators included.
	// They are 0 for what is defined elsewhere.
	Line    int `json:"line,omitempty"`
	EndLine int `json:"end_line,omitempty"`
	// Changes is false for a method that is known to leave its receiver as it was.
	Changes bool `json:"changes,omitempty"`
	// Returned is the signature of the inner function that this one returns, as a Method that
	// calls its receiver.
	Returned *Callable `json:"returned,omitempty"`
	// Examples are calls that people wrote: in doctests, tests and the package's own code.
	Examples []*Call `json:"examples,omitempty"`
	// Constants are the literals in its body and in what it calls, and those of the module-level
	// tables that they use. Patterns are their regular expressions, in RE2 syntax.
	Constants []*Value `json:"constants,omitempty"`
	Patterns  []string `json:"patterns,omitempty"`
	// Partial is true when Params leaves out some that are marked as internal.
	Partial bool `json:"partial,omitempty"`
	// Private targets are tested only when asked for by name.
	Private bool `json:"private,omitempty"`
	// Alias is another name that a user may give it.
	Alias string `json:"alias,omitempty"`
	// Operator is set for a method that callers use through syntax.
	Operator *Operator `json:"operator,omitempty"`
}

// Operator says how a method that has a syntax of its own behaves.
type Operator struct {
	// Plain is true when its result can be compared as it is, and is the same in every process.
	Plain bool `json:"plain,omitempty"`
	// Statement is true when the syntax gives no result, and Scoped when it must be paired with another.
	Statement bool `json:"statement,omitempty"`
	Scoped    bool `json:"scoped,omitempty"`
	// View is the Access.Name of the view that calls it, if one does.
	View string `json:"view,omitempty"`
}

// Class says how to get an object and what can be done with it, through public names only.
type Class struct {
	// Name is a short noun for it: the class's own name.
	Name string `json:"name"`
	// Makers give an instance, the plainest first: constructors (a subclass's too), then factories
	// and functions that return one.
	Makers []*Callable `json:"makers,omitempty"`
	// Methods are its methods, getters and setters, inherited ones included.
	Methods []*Callable `json:"methods,omitempty"`
}

// Module is what a probe learned about the module under test.
type Module struct {
	Name    string            `json:"name"`
	Targets []*Callable       `json:"targets"` // in source order
	Classes map[string]*Class `json:"classes,omitempty"`
	Dialect Dialect           `json:"-"`
}

// Dialect is what the engine must know of a language's values and tests.
type Dialect struct {
	// Lacks lists the kinds of value that the language does not have. They are not tried where a type is unknown.
	Lacks []Kind
	// Classes gives the kind that each of the language's own classes stands for, for a HintClass.
	Classes map[string]Kind
	// ExactFloats is true when a test compares every float exactly, NaN too, wherever it stands.
	ExactFloats bool
	// Thrift divides the work that an effort allows, for a language with many more marks to a line. 0 is as 1.
	Thrift int64
	// TypeAdvice says what tells the probe a parameter's type: "type annotations or a doctest".
	TypeAdvice string
}
