package har

import (
	"fmt"
	"strings"

	"github.com/testwright/testwright/internal/timeline"
)

// What is kept, in bytes unless it is a count. docs/importing.md lists these.
const (
	maxRequests = 2000
	maxBody     = 1 << 20
	// Past looseBytes only a write's short answer is kept, since later requests need the ids and tokens in it.
	looseBytes  = 6 << 20
	shortAnswer = 4 << 10
	maxKept     = 12 << 20 // of addresses, headers and bodies together
	maxSent     = 4 << 20  // the weight of one request's body
	maxHeaders  = 64 << 10 // of one request or response
	maxAddress  = 64 << 10
)

// A budget counts what has been kept.
type budget struct {
	answers, all int
	unchecked    int // answers whose bodies were dropped
	isFull       bool
}

// Each value of a body takes memory once it is parsed, however short it is. Those of a request are printed too.
const perAnswerValue, perSentValue = 16, 80

// weight is a body's size, or more if it has many values.
func weight(body *timeline.Body, perValue int) int {
	if body == nil {
		return 0
	}
	values := 0
	for _, mark := range []string{",", "[", "{", "&"} {
		values += strings.Count(body.Text, mark)
	}
	return max(len(body.Text), perValue*values)
}

// admit reports whether there is room for a request, perhaps without its bodies.
func (b *budget) admit(event *timeline.Event, e *entry) bool {
	detail := event.HTTP
	sent, answer := weight(detail.RequestBody, perSentValue), weight(detail.ResponseBody, perAnswerValue)
	if sent > maxSent {
		detail.RequestBody.Text, detail.RequestBody.Truncated, sent = "", true, 0
	}
	isDropped := detail.ResponseBody != nil && detail.ResponseBody.Truncated || b.answers+answer > looseBytes && (e.method == "GET" || answer > shortAnswer)
	if isDropped {
		detail.ResponseBody, answer = nil, 0
	}
	b.answers += answer
	b.all += answer + sent + len(e.url) + e.request.size + e.response.size
	if b.isFull = b.all > maxKept; isDropped && !b.isFull {
		b.unchecked++
	}
	return !b.isFull
}

func (b *budget) notes(kept, chosen int) (notes []string) {
	if b.isFull {
		notes = append(notes, fmt.Sprintf("Only %d of %d requests are taken: one test may hold %d MB of them. %s", kept, chosen, maxKept>>20, chooseOthers))
	}
	if b.unchecked > 0 {
		notes = append(notes, fmt.Sprintf(
			"The bodies of %d of the answers are not checked: one may have %d MB, and all together %d MB.", b.unchecked, maxBody>>20, looseBytes>>20))
	}
	return notes
}

const chooseOthers = "--url-filter and --last-n-actions choose others."
