package har

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/testwright/testwright/internal/diag"
)

// A candidate is a request that a test could send. There may be a million, so it is small.
type candidate struct {
	index   int
	started int64 // in microseconds
	host    *host
}

type host struct{ name, site string }

// A survey is what the first reading learns.
type survey struct {
	Options
	entries    int
	candidates []candidate
	hosts      map[string]*host
	votes      map[string]int // for the site that is the application's
	// untimed means that some entry does not say when it began.
	untimed        bool
	hasCredentials bool
	hasSockets     bool
}

func newSurvey(o Options) *survey {
	return &survey{Options: o, hosts: map[string]*host{}, votes: map[string]int{}}
}

func (s *survey) add(e *entry) error {
	s.entries++
	event := e.event()
	sent := event.HTTP.RequestHeaders
	s.hasCredentials = s.hasCredentials || sent["cookie"]+sent["authorization"]+event.HTTP.ResponseHeaders["set-cookie"] != ""
	s.hasSockets = s.hasSockets || event.HTTP.Resource == "websocket"
	// Whatever a page asks for, and from whom, speaks for that page's site.
	if from := hostOf(cmp.Or(sent["origin"], sent["referer"])); from != "" {
		s.votes[siteOf(from)] += 2
	}
	if !e.isHTTP() || e.method == "CONNECT" || s.Ignored(&event) || s.Wanted != nil && !s.Wanted(e.url) {
		return nil
	}
	name := hostOf(e.url)
	if s.hosts[name] == nil {
		name = strings.Clone(name)
		s.hosts[name] = &host{name, siteOf(name)}
	}
	if s.votes[s.hosts[name].site]++; event.HTTP.Resource == "document" && !event.HTTP.Subframe {
		s.votes[s.hosts[name].site] += 2
	}
	s.candidates, s.untimed = append(s.candidates, candidate{e.index, e.started.UnixMicro(), s.hosts[name]}), s.untimed || e.started.IsZero()
	return nil
}

// siteOf is what the hosts of one owner have in common: example.com for api.example.com. All that are on this
// machine or a private network are one site.
func siteOf(name string) string {
	switch ip, err := netip.ParseAddr(name); {
	case err != nil && !strings.Contains(name, "."), strings.HasSuffix(name, ".localhost"), ip.IsLoopback(), ip.IsPrivate(), ip.IsUnspecified():
		return "localhost"
	case err == nil:
		return name
	}
	site, _ := publicsuffix.EffectiveTLDPlusOne(name) // a public suffix is a site of its own
	return cmp.Or(site, name)
}

// choose returns the requests of the test, in the order in which they began.
func (s *survey) choose(creator string) (chosen []candidate, notes []string, err error) {
	if chosen = s.candidates; len(chosen) == 0 {
		return nil, nil, s.nothingToSend()
	}
	if !s.untimed {
		slices.SortStableFunc(chosen, func(a, b candidate) int { return cmp.Compare(a.started, b.started) })
	}
	if s.Wanted == nil {
		own := slices.MaxFunc(chosen, func(a, b candidate) int { return s.votes[a.host.site] - s.votes[b.host.site] }).host.site
		chosen = slices.DeleteFunc(chosen, func(c candidate) bool { return c.host.site != own })
		if maps.DeleteFunc(s.hosts, func(_ string, h *host) bool { return h.site == own }); len(s.hosts) > 0 {
			notes = append(notes, fmt.Sprintf("Left out as third parties: %s. --url-filter chooses other requests.", listed(slices.Collect(maps.Keys(s.hosts)))))
		}
	}
	if s.LastN > 0 {
		chosen = chosen[max(0, len(chosen)-s.LastN):]
	}
	if len(chosen) > maxRequests {
		notes = append(notes, fmt.Sprintf("Only the first %d of %d requests are taken. %s", maxRequests, len(chosen), chooseOthers))
		chosen = chosen[:maxRequests]
	}
	if s.hasSockets {
		notes = append(notes, "WebSockets are not checked.")
	}
	if creator == "WebInspector" && !s.hasCredentials {
		notes = append(notes, "The archive has no cookie or Authorization header. If the application needs them, export it from Chrome with sensitive data.")
	}
	return chosen, notes, nil
}

func (s *survey) nothingToSend() error {
	at := diag.Pos{File: s.Name}
	switch {
	case s.entries == 0:
		return diag.At(at, "the archive has no entries").Hint("start recording the network before you use the application")
	case s.Wanted != nil:
		return diag.At(at, "of its %d entries, no request for a page or to an API has an address that matches the filter", s.entries).
			Hint("--url-filter takes a part of an address, in which * is any text")
	}
	return diag.At(at, "of its %d entries, none is a request for a page or to an API", s.entries).
		Hint("static assets, preflights and analytics are left out")
}
