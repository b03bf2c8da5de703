package flow

import (
	"time"

	"github.com/testwright/testwright/internal/diag"
)

// CheckKind is what a check looks at.
type CheckKind string

// The kinds of check, each with the fields of Check that it uses. All wait for what they expect.
const (
	Visible   CheckKind = "visible" // Target, as are the next six
	Hidden    CheckKind = "hidden"  // not shown, or not there
	Enabled   CheckKind = "enabled"
	Disabled  CheckKind = "disabled"
	ReadOnly  CheckKind = "readonly"
	Checked   CheckKind = "checked"
	Unchecked CheckKind = "unchecked"
	HasText   CheckKind = "text"      // Target, Expect; white space is normalised
	HasValue  CheckKind = "value"     // Target, Expect
	Attribute CheckKind = "attribute" // Target, Key, Expect
	Count     CheckKind = "count"     // Target, Expect
	PageTitle CheckKind = "title"     // Expect
	// PageURL has Expect. With Equals, a value that starts with a slash is a path pattern at Origin: as in
	// RequestMatch, with the query and the fragment compared only if it has them.
	PageURL CheckKind = "url"

	Response     CheckKind = "response"      // Response
	SocketOpened CheckKind = "socket_opened" // Socket.Path
	SocketClosed CheckKind = "socket_closed" // Socket.Path
	SocketFrame  CheckKind = "socket_frame"  // Socket

	// Rows runs Query. Without Key, Expect is about the number of rows; with it, about that column of
	// the first row, compared as text or as numbers. A Key of "*" is the first column.
	Rows           CheckKind = "rows"
	LocalStorage   CheckKind = "local_storage"   // Key, Expect
	SessionStorage CheckKind = "session_storage" // Key, Expect
	Cookie         CheckKind = "cookie"          // Key, Expect
	Downloaded     CheckKind = "download"        // Expect, about the file's name
	// FileContent has Expect, about the file at Subject, or without one the latest download.
	FileContent CheckKind = "file_content"
	// Compare has Expect, about Subject. Orderings read the first number in each side.
	Compare CheckKind = "compare"

	CodeCheck     CheckKind = "code"     // Code
	UnmappedCheck CheckKind = "unmapped" // Missing; the test fails here
)

// Check is something that must hold after a step.
type Check struct {
	Kind    CheckKind
	Title   string // may be empty
	Pos     diag.Pos
	Timeout time.Duration // 0 is the runner's own
	// Critical marks the outcome of a step, which the smoke style keeps.
	Critical bool
	// Earlier lets a response, a socket or a download from any earlier step count, and takes the latest.
	Earlier bool

	Target  *Target
	Key     string
	Subject Text
	Origin  int
	Expect  Expect

	Response *ResponseCheck
	Socket   *SocketCheck
	Query    *Query
	Code     *Code
	Missing  *Missing
}

// Op is a relation between what is seen and what is expected.
type Op string

// The relations.
const (
	Equals    Op = "=="
	Differs   Op = "!="
	Less      Op = "<"
	AtMost    Op = "<="
	Greater   Op = ">"
	AtLeast   Op = ">="
	Contains  Op = "contains" // a part of a text, or an item of a list
	Matches   Op = "matches"  // Value is a JavaScript regular expression, not anchored; references in it are literal
	IsPresent Op = "exists"   // no Value
)

// Expect is a relation and its right side.
type Expect struct {
	Op    Op
	Value Value
}

// RequestMatch picks out requests. An empty field matches all.
type RequestMatch struct {
	Method string
	// Path is the whole path at any origin, percent-encoded as the browser sends it. {name} stands for one
	// or more characters other than a slash.
	Path Text
	// Query lists parameters that it must have. A value of {name} matches any.
	Query []Pair
	// Operation is the name of a GraphQL operation or, for one without a name, its first field.
	Operation string
}

// ResponseCheck is about one request and its answer. That the request was made is always checked.
// Of a step's checks with equal matches and without Earlier, each takes the next such request.
type ResponseCheck struct {
	// Match is nil for the answer to the latest Request action or, if there was none, to the page's
	// latest fetch or XHR.
	Match *RequestMatch
	// Status 0 is not checked. A 304 passes for a 200, since that depends on the cache.
	Status int
	Shape  *Shape
	// NoGraphQLErrors fails on a body with errors.
	NoGraphQLErrors bool
	Within          time.Duration // the time budget; 0 is none
	Fields          []FieldCheck  // of the JSON body
	Headers         []HeaderCheck
	Body            *Expect // as text
	// RequestFields are about what was sent: the query, or else the JSON or form body.
	RequestFields []FieldCheck
}

// FieldPath leads into JSON by keys, and by indexes in decimal. An empty one is the whole value.
type FieldPath []string

// FieldCheck is about one value in JSON.
type FieldCheck struct {
	Path   FieldPath
	Expect Expect
}

// HeaderCheck is about one header.
type HeaderCheck struct {
	Name   string
	Expect Expect
}

// JSONType is the type of a JSON value.
type JSONType string

// The types.
const (
	AnyType JSONType = "any" // present, of whatever type
	Null    JSONType = "null"
	Boolean JSONType = "boolean"
	Numeric JSONType = "number"
	String  JSONType = "string"
	Array   JSONType = "array"
	Record  JSONType = "object"
)

// Shape is the keys and types that a JSON value must have. It may have more keys.
type Shape struct {
	Type JSONType
	Keys []ShapeKey // of an object, or of an array's items by their indexes in decimal
	Item *Shape     // of every item of an array; nil is not checked
}

// ShapeKey is one key of an object.
type ShapeKey struct {
	Name  string
	Shape Shape
}

// SocketCheck is about a WebSocket, or a frame on it.
type SocketCheck struct {
	Path Text // as in RequestMatch
	Sent bool // the page sent the frame; otherwise it received it
	// Prefix is what stands before the JSON, such as Socket.IO's 42.
	Prefix string
	// Fields pick the frame, by its type for one, and Shape must then hold. Payload is for a frame that is not JSON.
	Fields  []FieldCheck
	Shape   *Shape
	Payload *Expect
}
