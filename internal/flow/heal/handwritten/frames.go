package handwritten

import (
	"fmt"

	"github.com/testwright/testwright/internal/flow/heal/choose"
	"github.com/testwright/testwright/internal/timeline/runners"
)

const frameLocator = "frameLocator"

// asSelectors makes each frameLocator(selector) what page.click(selector) is: a finder that must stay a string.
func asSelectors(links []runners.Link) {
	for i, link := range links {
		if link.Method == frameLocator {
			links[i].Method, links[i].Action = "locator", frameLocator
		}
	}
}

func entersFrame(link runners.Link) bool {
	return link.Action == frameLocator || link.Method == "contentFrame"
}

// frame returns a use of the iframe that the element is in, or nil. Its links are the first of this one's, so
// one plan serves both.
func (u *use) frame() *use {
	conversation := *u.Conversation
	links := u.Links[:u.segments[0].from]
	if last := len(links) - 1; last >= 0 && links[last].Method == "contentFrame" {
		links = links[:last]
	}
	conversation.Links, conversation.Strict = links, true
	if !isRepairable(links) {
		return nil
	}
	frame := &use{
		Healer: u.Healer, page: page{Conversation: &conversation}, attempt: u.attempt, record: u.record,
		segments: segmentsOf(links), purpose: choose.Inspect, isFrame: true,
	}
	frame.enter(nil)
	frame.recall()
	return frame
}

// enter points the use at the document that its links lead to, with some repairs.
func (u *use) enter(repairs plan) { u.frames = repairs.steps(u.segments[0].from) }

// mendFrame adds the repairs without which the element's document is not found.
func (u *use) mendFrame(repairs plan) (_ plan, err error) {
	if frame := u.frame(); frame != nil && !frame.fits(frame.glimpse(frame.whole(repairs)).Count) {
		if repairs, err = frame.mendFrom(repairs, false); err != nil {
			u.failure.Candidates = frame.failure.Candidates
			return nil, fmt.Errorf("its frame is not there: %w", err)
		}
	}
	u.enter(repairs)
	return repairs, nil
}
