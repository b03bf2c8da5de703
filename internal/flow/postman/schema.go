package postman

// What is printed of the collection format v2.1.

const schemaURL = "https://schema.getpostman.com/json/collection/v2.1.0/collection.json"

type collection struct {
	Info     info    `json:"info"`
	Item     []item  `json:"item"`
	Event    []event `json:"event,omitempty"`
	Variable []pair  `json:"variable,omitempty"`
}

type info struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Schema      string `json:"schema"`
}

// item is a request, or a folder of them.
type item struct {
	Name     string          `json:"name"`
	Item     []item          `json:"item,omitempty"`
	Request  *request        `json:"request,omitempty"`
	Event    []event         `json:"event,omitempty"`
	Behavior map[string]bool `json:"protocolProfileBehavior,omitempty"`
}

type request struct {
	Method      string  `json:"method"`
	Header      []pair  `json:"header"`
	URL         address `json:"url"`
	Body        *body   `json:"body,omitempty"`
	Description string  `json:"description,omitempty"`
}

type address struct {
	Raw   string      `json:"raw"`
	Host  []string    `json:"host"`
	Path  []string    `json:"path,omitempty"`
	Query []parameter `json:"query,omitempty"`
}

// parameter has a nil Value if it has no equals sign.
type parameter struct {
	Key   string  `json:"key"`
	Value *string `json:"value"`
}

type pair struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

type body struct {
	Mode       string      `json:"mode"`
	Raw        string      `json:"raw,omitempty"`
	URLEncoded []pair      `json:"urlencoded,omitempty"`
	FormData   []formField `json:"formdata,omitempty"`
	Options    any         `json:"options,omitempty"`
}

type formField struct {
	Key         string  `json:"key"`
	Type        string  `json:"type"`
	Value       *string `json:"value,omitempty"`
	Src         string  `json:"src,omitempty"`
	ContentType string  `json:"contentType,omitempty"`
}

type event struct {
	Listen string `json:"listen"`
	Script script `json:"script"`
}

type script struct {
	Type string   `json:"type"`
	Exec []string `json:"exec"`
}
