package play

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"mime/multipart"
	"net/textproto"
	"net/url"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/mxschmitt/playwright-go"

	"github.com/testwright/testwright/internal/flow"
	"github.com/testwright/testwright/internal/flow/jstest"
)

func (a *act) send(r *flow.Request) *Failure {
	body, mediaType := a.body(r)
	x := &exchange{request: request{Method: cmp.Or(strings.ToUpper(r.Method), "GET"), URL: a.address(r.URL), Sent: body}}
	options := playwright.APIRequestContextFetchOptions{Method: &x.Method, Headers: map[string]string{}, Timeout: a.loadTimeout()}
	headers := r.Headers
	if mediaType != "" {
		options.Data, headers = []byte(body), jstest.WithContentType(headers, mediaType)
	}
	for _, header := range headers {
		options.Headers[header.Name] = strings.TrimPrefix(options.Headers[header.Name]+", "+a.text(header.Value), ", ")
	}
	if r.NoRedirect {
		options.MaxRedirects = new(0)
	}
	if x.began = time.Now(); a.failed != nil {
		return a.failed
	}
	response, err := a.context.Request().Fetch(x.URL, options)
	if err != nil {
		x.Failure = firstLine(err)
		a.log.report(a.page, x.event("fetch", 0), true)
		return fromError(err, Application)
	}
	x.Answer = &answer{request: x.request, Status: response.Status(), Headers: response.Headers(), MS: since(x.began)}
	if address, err := url.Parse(x.URL); err == nil {
		x.Answer.Name = "the answer to " + x.Method + " " + address.EscapedPath()
	}
	x.Answer.Body, err = response.Text()
	a.sent = x
	a.log.change(func() { a.log.exchanges = append(a.log.exchanges, x) })
	a.log.report(a.page, x.event("fetch", response.Status()), response.Status() >= 400)
	return fromError(err, Application)
}

// body returns no type for a request without one.
func (a *act) body(r *flow.Request) (body, mediaType string) {
	switch {
	case r.JSON != nil:
		return a.spelled(func(f *jstest.File) string { return f.JSONText(*r.JSON) }), "application/json"
	case r.Multipart || len(r.Files) > 0:
		return a.multipart(r)
	case len(r.Form) > 0:
		return a.spelled(func(f *jstest.File) string { return f.EncodedForm(r.Form) }), "application/x-www-form-urlencoded"
	case r.Raw != "":
		return a.text(r.Raw), "text/plain"
	}
	return "", ""
}

// multipart ignores errors, since a buffer gives none.
func (a *act) multipart(r *flow.Request) (body, mediaType string) {
	var buffer bytes.Buffer
	form := multipart.NewWriter(&buffer)
	for _, pair := range r.Form {
		_ = form.WriteField(pair.Name, a.text(pair.Value))
	}
	for _, each := range r.Files {
		file := a.file(each.File)
		part, _ := form.CreatePart(textproto.MIMEHeader{
			"Content-Disposition": {multipart.FileContentDisposition(each.Field, file.Name)}, "Content-Type": {file.MimeType},
		})
		_, _ = part.Write(file.Buffer)
	}
	_ = form.Close()
	return buffer.String(), form.FormDataContentType()
}

// query returns rows whose columns are as PostgreSQL prints them, but for true and false.
func (s *Session) query(ctx context.Context, q *flow.Query, limit time.Duration) (*pgconn.Result, *Failure) {
	address, failed := s.env("DATABASE_URL")
	var values []json.RawMessage
	if failed == nil && len(q.Params) > 0 {
		failed = s.evaluate(&values, func(f *jstest.File) string { return f.Value(jstest.BoundValues(q)) })
	}
	if failed != nil {
		return nil, failed
	}
	params := make([][]byte, len(values))
	for i, value := range values {
		params[i] = boundText(value)
	}
	ctx, cancel := context.WithTimeout(ctx, max(limit, defaultTimeout))
	defer cancel()
	connection, err := pgconn.Connect(ctx, address)
	if err != nil {
		return nil, failure(Setup, "Cannot connect to the database that DATABASE_URL names: %s", firstLine(err))
	}
	defer func() { _ = connection.Close(ctx) }() // the rows are read by then
	result := connection.ExecParams(ctx, q.SQL, params, nil, nil, nil).Read()
	const boolean = 16
	for _, row := range result.Rows {
		for i, column := range result.FieldDescriptions {
			if column.DataTypeOID == boolean && row[i] != nil {
				row[i] = []byte(cmp.Or(jstest.When(string(row[i]) == "t", "true"), "false"))
			}
		}
	}
	return result, fromError(result.Err, Assertion)
}

// boundText spells a parameter as the package pg does: a list as an array, and a record as JSON.
func boundText(value json.RawMessage) []byte {
	var text *string
	var items []json.RawMessage
	switch {
	case json.Unmarshal(value, &text) == nil && text == nil:
		return nil
	case value[0] == '"':
		return []byte(*text)
	case json.Unmarshal(value, &items) != nil:
		return value
	}
	spelled := make([]string, len(items))
	for i, item := range items {
		spelled[i] = cmp.Or(jstest.When(boundText(item) == nil, "NULL"), quoteAttribute(string(boundText(item))))
	}
	return []byte("{" + strings.Join(spelled, ",") + "}")
}
