package unit

// Suite is the finished tests of one module. Every decision has been made: a printer only spells it.
type Suite struct {
	Module string
	Groups []*Group // in source order
}

// Group is the tests of one target.
type Group struct {
	Target *Callable
	// Stem is the target's name in lower-case words joined by "_", unique in the suite: "cart_add".
	Stem  string
	Tests []*Test
}

// Test is a case and what it asserts. It has Raises or at least one check.
type Test struct {
	// Label says what the case shows, in words joined by "_": "when_weight_over_20_and_express".
	// Stem + "_" + Label is unique in the suite. It is empty only for a group's single test.
	Label string
	// Doc is plain text that gives the path condition, with a newline where it is best broken if
	// it does not fit one line. It holds the user's source text, and so any character.
	Doc string
	// Conditions are the parts of the path condition, each as source text.
	Conditions []string
	// Because are the few of them that set this test apart, and Aside is the rest of what Label says.
	Because []string
	Aside   string
	Case    *Case
	Consume Consume
	// Raises is what the call, or consuming its result, raises. Case.After is still called
	// if there is a receiver.
	Raises *Raises
	// Warns are the classes of the warnings that the call issues.
	Warns []Ref
	// RawOutput is true when output went to the file descriptors, past the language's own streams.
	RawOutput bool
	Checks    []Check
	// Reproduces is true for the test that a crash log asked for.
	Reproduces bool
}

// Consume says how a lazy result is turned into the value that is checked.
type Consume struct {
	How   ConsumeKind `json:"how,omitempty"`
	Count int         `json:"count,omitempty"` // for ConsumeFirst
	Async bool        `json:"async,omitempty"` // an asynchronous iterator or context manager
}

// ConsumeKind is a way to consume a result. The zero value takes it as it is.
type ConsumeKind string

// The ways to consume.
const (
	ConsumeAll   ConsumeKind = "all"   // a List of all that it yields
	ConsumeFirst ConsumeKind = "first" // a List of the first Count items
	ConsumeEnter ConsumeKind = "enter" // what it gives on entry as a context manager; it is then left
)

// Raises is an expected exception.
type Raises struct {
	// Class is its exact class or, if a test cannot import that, its nearest base that it can.
	Class Ref
	// Message is its whole text as a Str, or a Varies with a stable prefix and suffix; nil when
	// the text is not asserted.
	Message *Value
}

// Subject is where a check starts.
type Subject string

// The subjects.
const (
	OfResult   Subject = "result"
	OfError    Subject = "error"    // the exception
	OfReceiver Subject = "receiver" // after the call, before Case.After
	OfArgument Subject = "argument" // Call.Args[Index], after the call
	OfStdout   Subject = "stdout"   // printed by the call under test, not by what built its arguments
	OfStderr   Subject = "stderr"
	OfFile     Subject = "file"     // the content of the relative path Name: a Str (UTF-8), Bytes, or None if it is gone
	OfRequests Subject = "requests" // a List of (method, URL) Tuples that PinHTTP noted
	OfLogs     Subject = "logs"     // a List of (level, message) Tuples: what the call logged as a warning or worse
	OfEnv      Subject = "env"      // the environment variable Name: a Str, or None if it is unset
	OfState    Subject = "state"    // the module or class variable Name, spelled as by Ref.String
	// OfCallback is a List of the arguments of each call that Case.StandIns()[Index], known as Name, has had.
	OfCallback Subject = "callback"
	OfAfter    Subject = "after" // the result of Case.After[Index]; checks of these come last, in order
)

// Op is what a check asserts.
type Op string

// The assertions.
const (
	// Equals compares with the literal Value; by identity for None, a Bool and a Named.
	Equals Op = "equals"
	// Near compares a Float, or a flat List or Tuple of numbers, within Tolerance.
	Near       Op = "near"
	IsNaN      Op = "is_nan"      // Value is the NaN, a Float or a Decimal
	InstanceOf Op = "instance_of" // Value is a Named class
	ClassNamed Op = "class_named" // the class's own name is the Str Value
	Callables  Op = "callable"    // no Value
	SameItems  Op = "same_items"  // holds the items of the List Value, in any order
	HasKeys    Op = "has_keys"    // has exactly the keys in the Set Value
	StartsWith Op = "starts_with"
	EndsWith   Op = "ends_with"
	// IsInput is identity with Call.Args[n], where n is the Int Value, or with the receiver when n is -1.
	IsInput Op = "is_input"
)

// Tolerance is the relative difference that Near allows: enough for the last digits, which change
// with the order of operations and the maths library, and no more.
const Tolerance = 1e-9

// Check is one assertion.
type Check struct {
	Of    Subject
	Index int
	Name  string
	Path  []Access
	Op    Op
	Value *Value
}
