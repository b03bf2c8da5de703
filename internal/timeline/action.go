package timeline

import (
	"strings"

	"github.com/testwright/testwright/internal/element"
)

// ActionKind is something that a person or a test does in a browser.
type ActionKind string

// The kinds of action, each with the fields of Action that it uses besides Target.
const (
	Navigate ActionKind = "navigate" // Value is an address that was typed or opened, not a link that was followed
	Back     ActionKind = "back"
	Forward  ActionKind = "forward"
	Reload   ActionKind = "reload"
	Click    ActionKind = "click" // Button, Clicks, Modifiers, Position
	Hover    ActionKind = "hover"
	Input    ActionKind = "input" // Value is the whole content once typing stopped; Keystrokes, Secret
	Press    ActionKind = "press" // Value is a key as Playwright spells it, such as Control+Enter
	Select   ActionKind = "select"
	Check    ActionKind = "check"
	Uncheck  ActionKind = "uncheck"
	Upload   ActionKind = "upload" // Files, Chooser
	Drag     ActionKind = "drag"   // Position, To, ToPosition
	CloseTab ActionKind = "close"
)

const actionPrefix = "user:"

// Type is the type of an event that holds such an action.
func (k ActionKind) Type() Type { return Type(actionPrefix + k) }

// IsAction reports whether events of this type have an Action.
func (t Type) IsAction() bool { return strings.HasPrefix(string(t), actionPrefix) }

// Action is the detail of an action. Typing is one event, whose duration reaches to the last key.
type Action struct {
	Kind ActionKind `json:"kind"`
	// Target is nil for what concerns the whole page. A traced test's action has only Event.Name.
	Target *element.Target `json:"target,omitempty"`
	Value  string          `json:"value,omitempty"`
	// Secret asks for Value to be redacted, and suggests its name: a password field's label, say.
	Secret string `json:"secret,omitempty"`
	// Keystrokes means that the page rewrites what is typed, as a mask does, and Value is the keys.
	Keystrokes bool            `json:"keystrokes,omitempty"`
	Options    []Option        `json:"options,omitempty"` // what a Select chose
	Button     string          `json:"button,omitempty"`  // right or middle; empty is left
	Clicks     int             `json:"clicks,omitempty"`  // 2 for a double click
	Modifiers  []string        `json:"modifiers,omitempty"`
	Position   *Point          `json:"position,omitempty"` // only where the place in the target matters
	To         *element.Target `json:"to,omitempty"`
	ToPosition *Point          `json:"to_position,omitempty"`
	Files      []File          `json:"files,omitempty"`
	// Chooser means that Target opened the file dialog, and is not the input itself.
	Chooser bool `json:"chooser,omitempty"`
}

// Option is an entry of a select.
type Option struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// Point is a place in an element, in CSS pixels from its top left corner.
type Point struct {
	X int `json:"x"`
	Y int `json:"y"`
}

// File is an uploaded file. Its content is the user's own, and is never stored.
type File struct {
	Name      string `json:"name"`
	MediaType string `json:"media_type,omitempty"`
	Size      int    `json:"size"`
}
