package derive

import (
	"path"
	"slices"
	"strings"
)

// A reason says why traffic gets no check. It heads a note.
type reason string

const (
	// Nobody expects a check of these two, so no note lists them.
	asset    reason = "static assets"
	plumbing reason = "preflights, prefetches and transports"

	analytics  reason = "analytics"
	excluded   reason = "excluded by exclude_urls"
	hotReload  reason = "hot reloading"
	polling    reason = "polling"
	background reason = "sent by a worker or a frame"
	unanswered reason = "never answered"
	unrelated  reason = "not caused by an action"
	surplus    reason = "further reads of a busy step"
)

var notedReasons = []reason{polling, unrelated, unanswered, background, surplus, analytics, excluded, hotReload}

var (
	assetExtensions = strings.Fields(`.js .mjs .cjs .jsx .ts .tsx .vue .svelte .css .scss .map .wasm .svg .png .jpg .jpeg .gif
		.webp .avif .ico .woff .woff2 .ttf .otf .mp3 .mp4 .webm .webmanifest .html`)
	// Parts of a path. Those of Vite, webpack, Next.js, Nuxt, Parcel, LiveReload, Browsersync, Django, Phoenix and .NET.
	hotReloadPaths = strings.Fields(`/@vite/ /@react-refresh /__vite /node_modules/ .hot-update. webpack-hmr /__webpack
		/sockjs-node /ng-cli-ws /__nextjs /_next/static/ /_nuxt/ /__nuxt /__parcel /livereload /browser-sync/ /__reload__/
		/__debug__/ /live_reload/ /_framework/aspnetcore-browser-refresh`)
	analyticsHosts = strings.Fields(`google-analytics.com analytics.google.com googletagmanager.com doubleclick.net
		googlesyndication.com googleadservices.com segment.io segment.com mixpanel.com amplitude.com heapanalytics.com
		hotjar.com hotjar.io fullstory.com posthog.com plausible.io usefathom.com clarity.ms bat.bing.com facebook.net
		sentry.io bugsnag.com rollbar.com nr-data.net datadoghq.com browser-intake-datadoghq.com logrocket.io intercom.io
		cloudflareinsights.com vercel-insights.com hubspot.com launchdarkly.com matomo.cloud applicationinsights.azure.com`)
	// Ends of a path at which an application collects such data itself.
	analyticsPaths = strings.Fields(`/collect /beacon /telemetry /rum /track /vitals /web-vitals /pageview /matomo.php
		/piwik.php /envelope /csp-report /v1/traces /v1/metrics /insights/view /insights/event`)
)

// noise says why the request is of no interest whatever caused it, or returns "".
func (r *request) noise(filters []urlFilter) reason {
	switch r.http.Resource {
	case "document", "fetch", "xhr", "":
	case "ping":
		return analytics
	case "preflight", "eventsource", "websocket", "prefetch":
		return plumbing
	default:
		return asset
	}
	switch {
	case !r.isPage(), r.Method == "OPTIONS", r.isPrefetch(), strings.Contains(r.query, "transport=polling"):
		return plumbing
	case !r.write && !r.isDocument() && slices.Contains(assetExtensions, strings.ToLower(path.Ext(r.path))):
		return asset
	}
	if why := addressNoise(r.URL, filters); why != "" {
		return why
	}
	if r.write && !r.isDocument() && hasSuffix(strings.TrimSuffix(r.path, "/"), analyticsPaths) && strings.Count(r.path, "/") <= 3 {
		return analytics
	}
	if r.http.Worker || r.http.Subframe && r.isDocument() && !r.write {
		return background
	}
	return ""
}

// addressNoise is the part of noise that holds for sockets too.
func addressNoise(raw string, filters []urlFilter) reason {
	a := parseAddress(raw)
	host, _, _ := strings.Cut(a.host(), ":")
	switch {
	case slices.ContainsFunc(hotReloadPaths, func(part string) bool { return strings.Contains(a.path, part) }):
		return hotReload
	case slices.ContainsFunc(analyticsHosts, func(domain string) bool { return host == domain || strings.HasSuffix(host, "."+domain) }):
		return analytics
	case slices.ContainsFunc(filters, func(f urlFilter) bool { return f.MatchString(raw) }):
		return excluded
	}
	return ""
}

func (r *request) isPrefetch() bool {
	headers := r.http.RequestHeaders
	return strings.Contains(headers["sec-purpose"]+headers["purpose"]+headers["x-sec-purpose"], "prefetch") || headers["next-router-prefetch"] != ""
}

func hasSuffix(text string, suffixes []string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}
