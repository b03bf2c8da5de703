package har

import (
	"cmp"
	"net/url"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/diag"
	"github.com/testwright/testwright/internal/jsonstream"
)

// An entry is a request and its answer, as the file has them.
type entry struct {
	index             int
	pos               diag.Pos
	started           time.Time // zero if the file does not say
	method, url       string
	status            int
	resource          string // the browser's own name for its kind, if the file has one
	request, response message
}

type message struct {
	headers map[string]string // by their names in lower case
	size    int               // of the headers
	cookies []pair
	body    body
}

type body struct {
	text, mediaType, encoding string
	file                      string
	params                    []pair
	cut                       bool
}

// A pair is a header, a cookie or a field of a form.
type pair struct{ name, value, fileName, mediaType string }

// fields say how to read the members of an object. The others are skipped.
type fields map[string]func()

func members(r *jsonstream.Reader, known fields) {
	r.Object(func(key string) {
		if read := known[key]; read != nil {
			read()
		} else {
			r.Skip()
		}
	})
}

func text(r *jsonstream.Reader, into *string, limit int) func() {
	return func() { *into, _ = r.String(limit) }
}

// pairs reads a list of pairs up to a total size, and reports whether that was all of it.
func pairs(r *jsonstream.Reader, limit int) (list []pair, whole bool) {
	const overhead = 64 // of a pair in memory
	whole = true
	r.Array(func() {
		var p pair
		places := func(key string) *string {
			switch key {
			case "name":
				return &p.name
			case "value":
				return &p.value
			case "fileName":
				return &p.fileName
			case "contentType":
				return &p.mediaType
			}
			return nil
		}
		r.Object(func(key string) {
			place, cut := places(key), false
			if place == nil {
				r.Skip()
				return
			}
			*place, cut = r.String(max(limit, 0))
			whole, limit = whole && !cut, limit-len(*place)
		})
		if limit -= overhead; whole && limit >= 0 {
			list = append(list, p)
		} else {
			whole = false
		}
	})
	return list, whole
}

func readEntry(r *jsonstream.Reader, index int, withBodies bool) *entry {
	e := &entry{index: index, pos: r.Pos()}
	var started string
	members(r, fields{
		"startedDateTime": text(r, &started, maxHeaders),
		"_resourceType":   text(r, &e.resource, maxHeaders),
		"request": func() {
			known := e.request.fields(r, "postData", withBodies)
			known["method"], known["url"] = text(r, &e.method, maxHeaders), text(r, &e.url, maxAddress)
			members(r, known)
		},
		"response": func() {
			known := e.response.fields(r, "content", withBodies)
			known["status"] = func() { e.status = max(int(r.Number()), 0) }
			members(r, known)
		},
	})
	e.method = strings.ToUpper(e.method)
	e.started, _ = time.Parse(time.RFC3339, started) // without it, the order of the file counts
	switch scheme, _, _ := strings.Cut(e.url, ":"); {
	case e.url == "" || e.method == "":
		r.Fail(diag.At(e.pos, "entry %d has no request with a method and a url", index+1))
	case strings.Trim(e.method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ-_") != "":
		r.Fail(diag.At(e.pos, "the method of entry %d is not one of HTTP", index+1))
	case e.method != "CONNECT" && (scheme == e.url || strings.ContainsAny(scheme, "/?") || e.isHTTP() && hostOf(e.url) == ""):
		r.Fail(diag.At(e.pos, "the url of entry %d is not a whole address", index+1))
	}
	return e
}

func (e *entry) isHTTP() bool {
	return strings.HasPrefix(e.url, "http://") || strings.HasPrefix(e.url, "https://")
}

// hostOf returns the host of an address without its port, or "". The rest of the address may be malformed.
func hostOf(address string) string {
	_, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		rest = rest[:end]
	}
	parsed, err := url.Parse("//" + rest[strings.LastIndexByte(rest, '@')+1:])
	if err != nil {
		return ""
	}
	return strings.ToLower(parsed.Hostname())
}

func (m *message) fields(r *jsonstream.Reader, bodyKey string, withBody bool) fields {
	m.headers = map[string]string{}
	limit := 0
	if withBody {
		limit = 2 * maxBody // as it is written, in base64 or with escapes
	}
	b := &m.body
	return fields{
		"headers": func() {
			list, _ := pairs(r, maxHeaders) // no server takes more
			for _, p := range list {
				m.addHeader(strings.ToLower(p.name), p.value)
			}
		},
		"cookies": func() { m.cookies, _ = pairs(r, maxHeaders) },
		bodyKey: func() {
			paramsAreWhole := true
			members(r, fields{
				"mimeType": text(r, &b.mediaType, maxHeaders),
				"encoding": text(r, &b.encoding, maxHeaders),
				"_file":    text(r, &b.file, maxHeaders),
				"text":     func() { b.text, b.cut = r.String(limit) },
				"params":   func() { b.params, paramsAreWhole = pairs(r, limit) },
			})
			b.cut = b.cut || b.text == "" && !paramsAreWhole
		},
	}
}

var separators = map[string]string{"cookie": "; ", "set-cookie": "\n"}

func (m *message) addHeader(name, value string) {
	m.size += len(name) + len(value)
	if earlier, repeated := m.headers[name]; repeated && earlier != value {
		value = earlier + cmp.Or(separators[name], ", ") + value
	}
	m.headers[name] = value
}
