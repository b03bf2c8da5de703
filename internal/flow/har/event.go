package har

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/textproto"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/testwright/testwright/internal/timeline"
)

// wireHeaders concern the connection or the tool that made the archive, and not the application.
var wireHeaders = strings.Fields(`keep-alive transfer-encoding content-encoding expect upgrade via forwarded alt-used postman-token
	x-client-data x-real-ip if-range`)

func (e *entry) event() timeline.Event {
	sent, received := e.request.headers, e.response.headers
	maps.DeleteFunc(sent, func(name, _ string) bool {
		return slices.Contains(wireHeaders, name) || strings.HasPrefix(name, "proxy-") || strings.HasPrefix(name, "x-forwarded-")
	})
	e.request.addCookies("cookie")
	e.response.addCookies("set-cookie")
	detail := &timeline.HTTP{Resource: e.kind(), RequestHeaders: sent, ResponseHeaders: received}
	detail.Subframe = strings.HasSuffix(sent["sec-fetch-dest"], "frame")
	detail.RequestBody, detail.ResponseBody = e.request.sentBody(), e.response.content()
	if e.status == 307 && received["non-authoritative-reason"] != "" {
		detail.Resource = "preflight" // the browser's own turn to https, which no server saw
	}
	address, _, _ := strings.Cut(e.url, "#")
	return timeline.Event{
		Type: timeline.Request, ID: strconv.Itoa(e.index), File: e.pos.File, Line: e.pos.Line,
		Method: e.method, URL: address, Status: e.status, HTTP: detail,
	}
}

// addCookies writes the header for a tool that lists cookies only apart.
func (m *message) addCookies(header string) {
	if _, has := m.headers[header]; has {
		return
	}
	for _, cookie := range m.cookies {
		m.addHeader(header, cookie.name+"="+cookie.value)
	}
}

// kind is the browser's name for what was asked for. Only some browsers write it down.
func (e *entry) kind() string {
	destination, mediaType := e.request.headers["sec-fetch-dest"], e.response.mediaType()
	switch {
	case e.status == 101 || strings.HasPrefix(e.url, "ws"):
		return "websocket"
	case mediaType == "text/event-stream" && e.method == "GET":
		return "eventsource"
	case e.resource != "" && !strings.EqualFold(e.resource, "other"):
		return strings.ToLower(e.resource)
	case destination == "document" || strings.HasSuffix(destination, "frame"):
		return "document"
	case destination == "empty":
		return "fetch"
	case destination != "":
		return destination
	case e.method == "GET" && isAssetType(mediaType):
		return "image"
	case strings.HasPrefix(e.request.headers["accept"], "text/html"), mediaType == "text/html" && e.request.headers["x-requested-with"] == "":
		return "document"
	}
	return "fetch"
}

func isAssetType(mediaType string) bool {
	kind, subtype, _ := strings.Cut(mediaType, "/")
	return slices.Contains([]string{"image", "font", "audio", "video"}, kind) || subtype == "css" || subtype == "wasm" ||
		strings.HasSuffix(subtype, "javascript") || strings.Contains(subtype, "font-")
}

func (m *message) contentType() string { return cmp.Or(m.headers["content-type"], m.body.mediaType) }

func (m *message) mediaType() string {
	mediaType, _, _ := strings.Cut(m.contentType(), ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

// sentBody has only a size if the file lacks what was sent.
func (m *message) sentBody() *timeline.Body {
	if m.headers["content-type"] == "" && m.body.mediaType != "" {
		m.headers["content-type"] = m.body.mediaType
	}
	// Firefox and some proxies give a multipart body as its fields, with a text that is empty or not the whole.
	isMultipart := m.mediaType() == "multipart/form-data"
	if len(m.body.params) > 0 && (m.body.text == "" || isMultipart && m.body.cut) {
		m.body.cut = m.body.cut && m.body.text == ""
		if m.body.text = form(m.body.params); isMultipart {
			m.body.text, m.headers["content-type"] = multipartForm(m.body.params)
		}
	}
	body := m.content()
	if size, _ := strconv.Atoi(m.headers["content-length"]); body == nil && size > 0 {
		return &timeline.Body{MediaType: m.mediaType(), Size: size, Binary: true}
	}
	return body
}

func form(params []pair) string {
	fields := make([]string, len(params))
	for i, p := range params {
		fields[i] = url.QueryEscape(p.name) + "=" + url.QueryEscape(p.value)
	}
	return strings.Join(fields, "&")
}

// multipartForm leaves out the content of files, which is the user's own.
func multipartForm(params []pair) (text, contentType string) {
	var out strings.Builder
	writer := multipart.NewWriter(&out)
	for _, p := range params {
		header, disposition := textproto.MIMEHeader{}, map[string]string{"name": p.name}
		if p.fileName != "" {
			disposition["filename"], p.value = p.fileName, ""
			header.Set("Content-Type", cmp.Or(p.mediaType, "application/octet-stream"))
		}
		header.Set("Content-Disposition", mime.FormatMediaType("form-data", disposition))
		part, _ := writer.CreatePart(header) // a builder takes everything
		_, _ = io.WriteString(part, p.value)
	}
	_ = writer.Close()
	return out.String(), writer.FormDataContentType()
}

// content returns nil for a body that is empty or was not saved.
func (m *message) content() *timeline.Body {
	b := m.body
	if b.text == "" && !b.cut {
		return nil
	}
	data := []byte(b.text)
	var err error
	if strings.EqualFold(b.encoding, "base64") {
		data, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(b.text, "=\r\n"))
	}
	// The format asks for bodies without their compression, and not every proxy obeys.
	if unzipper, notZipped := gzip.NewReader(bytes.NewReader(data)); err == nil && notZipped == nil {
		data, err = io.ReadAll(io.LimitReader(unzipper, maxBody+1))
	}
	body := &timeline.Body{MediaType: m.mediaType(), Size: max(len(data), 1)}
	switch {
	case b.cut || len(data) > maxBody:
		body.Truncated = true
	case err != nil || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 && body.MediaType != "multipart/form-data":
		body.Binary = true
	default:
		body.Text = string(data)
	}
	return body
}
