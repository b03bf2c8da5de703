package derive

import (
	"strings"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/redact"
	"github.com/testwright/testwright/internal/timeline"
)

// Addresses spells the addresses of an imported flow as those of a recording are spelled. They must be redacted.
type Addresses struct{ resolver }

// AddressesOf adds to the flow each origin that is met.
func AddressesOf(f *flow.Flow) Addresses {
	return Addresses{resolver{deriver: &deriver{flow: f, values: newLedger(nil, nil, nil)}, user: &moment{Event: &timeline.Event{}}}}
}

// URL is an address to open.
func (a Addresses) URL(address string) flow.URL { return a.url(parseAddress(address)) }

// Title is that of a step that opens the address.
func (a Addresses) Title(address string) string { return a.openTitle(parseAddress(address)) }

// Check expects the page to be at the address, but for its query and the ids in its path.
func (a Addresses) Check(address string) flow.Check {
	return a.addressCheck(parseAddress(address), false)
}

// FromEnvironment spells a redacted text whose secrets the test is given.
func FromEnvironment(redacted string) (text flow.Text) {
	for _, part := range redact.Split(strings.ToValidUTF8(redacted, "\ufffd")) {
		if part.Secret {
			text += flow.Ref(flow.Env, part.Text)
		} else {
			text += flow.Text(part.Text)
		}
	}
	return text
}
