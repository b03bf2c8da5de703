// Package element says how an element of a page is found again: by locators while the page stays
// as it was, and by a fingerprint once it has changed. The JSON is also what the in-page script sends.
package element

// Strategy is a way to find elements. Each has the meaning of the Playwright call of its name.
type Strategy string

// The strategies.
const (
	TestID      Strategy = "testid"
	Role        Strategy = "role"
	Label       Strategy = "label"
	Placeholder Strategy = "placeholder"
	Text        Strategy = "text"
	Alt         Strategy = "alt"
	Title       Strategy = "title"
	// CSS is whatever page.locator takes. Recorded ones are plain CSS; written ones may use :has-text() or >>.
	CSS   Strategy = "css"
	XPath Strategy = "xpath"
)

// Locator finds elements.
type Locator struct {
	By    Strategy `json:"by"`
	Value string   `json:"value"`          // for Role, the role
	Name  string   `json:"name,omitempty"` // for Role, the accessible name
	// Attribute is the attribute of a TestID, when that is not data-testid.
	Attribute string `json:"attribute,omitempty"`
	// Exact asks for the whole text in the same case. Otherwise a part in any case will do.
	Exact bool `json:"exact,omitempty"`
	// Pattern makes the text (Name for Role, else Value) a JavaScript regular expression.
	Pattern bool `json:"pattern,omitempty"`
	// HasText keeps only the matches that contain this text.
	HasText string `json:"has_text,omitempty"`
	// Visible keeps only the matches that are shown.
	Visible bool `json:"visible,omitempty"`
	// Nth takes one match, counted from 0; -1 is the last.
	Nth *int `json:"nth,omitempty"`
	// Within, if set, finds the element to search inside.
	Within *Locator `json:"within,omitempty"`
}

// Target is one element, or for a count a set of them.
type Target struct {
	// Frames finds the iframes that lead to it, outermost first.
	Frames []Locator `json:"frames,omitempty"`
	// Locators has at least one entry, and the best is first.
	Locators []Locator `json:"locators"`
	// Fallback means that a person wrote the later locators, to be tried in turn when the earlier
	// ones find nothing. Otherwise a test uses the first alone.
	Fallback    bool         `json:"fallback,omitempty"`
	Fingerprint *Fingerprint `json:"fingerprint,omitempty"`
}

// By makes a target of one locator.
func By(strategy Strategy, value string) *Target {
	return &Target{Locators: []Locator{{By: strategy, Value: value}}}
}

// Fingerprint is what an element looked like. It never holds what was typed into it.
type Fingerprint struct {
	Tag         string   `json:"tag"`
	Type        string   `json:"type,omitempty"` // of an input or a button
	Role        string   `json:"role,omitempty"`
	Name        string   `json:"name,omitempty"` // the accessible name
	ID          string   `json:"id,omitempty"`
	FieldName   string   `json:"field_name,omitempty"` // the name attribute
	TestID      string   `json:"test_id,omitempty"`
	Classes     []string `json:"classes,omitempty"`
	Href        string   `json:"href,omitempty"`
	Alt         string   `json:"alt,omitempty"`
	Title       string   `json:"title,omitempty"`
	Placeholder string   `json:"placeholder,omitempty"`
	Text        string   `json:"text,omitempty"`    // its visible text, cut short
	Near        string   `json:"near,omitempty"`    // the visible text around it, cut short
	Context     string   `json:"context,omitempty"` // the name of the row, item, form or dialog that it is in
	XPath       string   `json:"xpath,omitempty"`
	IDXPath     string   `json:"id_xpath,omitempty"` // from the nearest ancestor with an id
	Box         Box      `json:"box,omitzero"`
}

// Box is a place in the document, in CSS pixels.
type Box struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}
