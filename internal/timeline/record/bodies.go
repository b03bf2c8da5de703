package record

import (
	"bytes"
	"context"
	"encoding/base64"
	"io"
	"mime"
	"mime/multipart"
	"strings"
	"unicode/utf8"

	"github.com/testwright/testwright/internal/timeline"
)

// fetchBodies asks for the bodies that did not come with the events. It changes nothing, so that it can
// run in the background. What cannot be had is nil.
func (r *Recorder) fetchBodies(ctx context.Context, q *request, response bool) (sent, received []byte) {
	ask := func(method string) []byte {
		var result struct {
			Body, PostData string
			Base64Encoded  bool
		}
		if r.client.call(ctx, q.target.session, method, params{"requestId": q.id}, &result) != nil {
			return nil
		}
		text := result.Body + result.PostData
		if result.Base64Encoded {
			decoded, _ := base64.StdEncoding.DecodeString(text) // what could be read will do
			return decoded
		}
		return append([]byte{}, text...)
	}
	// Any other body that is held back is a file or a blob, whose content is the user's own.
	if q.unsentBody && isFormOrJSON(q.event.HTTP.RequestBody.MediaType) {
		sent = ask("Network.getRequestPostData")
	}
	if response {
		received = ask("Network.getResponseBody")
	}
	return sent, received
}

func (r *Recorder) keepBodies(q *request, sent, received []byte, responseWanted bool) {

	detail := q.event.HTTP
	if sent != nil {
		detail.RequestBody = r.requestBody(sent, detail.RequestHeaders["content-type"])
	} else if q.unsentBody {
		detail.RequestBody.Binary = true
	}
	if received != nil {
		detail.ResponseBody = r.body(received, q.mediaType, maxBody, "a body")
	} else if responseWanted {
		detail.ResponseBody = nil
	}
}

func (r *Recorder) requestBody(data []byte, contentType string) *timeline.Body {
	mediaType, parameters, _ := mime.ParseMediaType(contentType) // without a type, the content decides
	size := len(data)
	if mediaType == "multipart/form-data" {
		data = withoutFiles(data, parameters["boundary"])
	}
	body := r.body(data, mediaType, maxBody, "a body")
	body.Size = size
	return body
}

// withoutFiles keeps a form's fields, and of its files only their headers.
func withoutFiles(form []byte, boundary string) []byte {
	var out bytes.Buffer
	writer := multipart.NewWriter(&out)
	if len(form) == 0 || writer.SetBoundary(boundary) != nil {
		return nil
	}
	reader := multipart.NewReader(bytes.NewReader(form), boundary)
	for part, err := reader.NextRawPart(); err == nil; part, err = reader.NextRawPart() {
		content, _ := writer.CreatePart(part.Header) // a buffer takes everything
		if part.FileName() == "" {
			_, _ = io.Copy(content, part) // a form that was cut short keeps what it has
		}
	}
	_ = writer.Close()
	return out.Bytes()
}

// body keeps text up to a limit, and of anything else the size.
func (r *Recorder) body(data []byte, mediaType string, limit int, what string) *timeline.Body {
	body := &timeline.Body{MediaType: mediaType, Size: len(data)}
	if isBinaryType(mediaType) || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		body.Binary = true
		return body
	}
	if len(data) > limit {
		data, body.Truncated = data[:limit], true
		r.out.note("%s was cut at %d KB", what, limit>>10)
	}
	body.Text = strings.ToValidUTF8(string(data), "")
	return body
}

// line cuts a console line or a title.
func (r *Recorder) line(text string) string {
	if len(text) <= maxLine {
		return text
	}
	r.out.note("a console line, message or address was cut at %d KB", maxLine>>10)
	return strings.ToValidUTF8(strings.Clone(text[:maxLine]), "")
}

// address leaves out the content of a data: address, which is a file.
func (r *Recorder) address(text string) string {
	if strings.HasPrefix(text, "data:") {
		text, _, _ = strings.Cut(text, ",")
	}
	return r.line(text)
}

func isFormOrJSON(mediaType string) bool {
	return strings.HasSuffix(mediaType, "json") || strings.Contains(mediaType, "form")
}

func isBinaryType(mediaType string) bool {
	kind, subtype, _ := strings.Cut(mediaType, "/")
	switch kind {
	case "image", "audio", "video", "font":
		return true
	}
	return subtype == "pdf" || subtype == "zip" || subtype == "wasm" || subtype == "octet-stream"
}
