package testkit

import (
	"strings"
	"time"

	"github.com/testwright/testwright/internal/flow"
)

func trafficGroups(note flow.Text, other string) []group {
	return []group{responseGroup(), socketGroup(), requestGroup(note, other), databaseGroup()}
}

func answered(method string, path flow.Text, r flow.ResponseCheck) flow.Check {
	r.Match = &flow.RequestMatch{Method: method, Path: path}
	return latestAnswer(r)
}

func latestAnswer(r flow.ResponseCheck) flow.Check {
	return flow.Check{Kind: flow.Response, Response: &r}
}

// fields takes a path with slashes, and what is expected there, any number of times.
func fields(pairs ...any) []flow.FieldCheck {
	var all []flow.FieldCheck
	for i := 0; i < len(pairs); i += 2 {
		all = append(all, flow.FieldCheck{Path: strings.Split(pairs[i].(string), "/"), Expect: pairs[i+1].(flow.Expect)})
	}
	return all
}

func record(keys ...flow.ShapeKey) *flow.Shape { return &flow.Shape{Type: flow.Record, Keys: keys} }

func typed(name string, t flow.JSONType) flow.ShapeKey {
	return flow.ShapeKey{Name: name, Shape: flow.Shape{Type: t}}
}

func listOf(name string, item *flow.Shape) flow.ShapeKey {
	return flow.ShapeKey{Name: name, Shape: flow.Shape{Type: flow.Array, Item: item}}
}

func responseGroup() group {
	created := func(r flow.ResponseCheck) flow.Check { return answered("POST", "/api/items", r) }
	status := func(code int) flow.Check {
		return answered("GET", "/api/status/{code}", flow.ResponseCheck{Status: code})
	}
	operation := func(name string) flow.Check {
		c := answered("POST", "/graphql", flow.ResponseCheck{NoGraphQLErrors: true})
		c.Response.Match.Operation = name
		return c
	}
	page := func(number flow.Text) flow.Check {
		c := created(flow.ResponseCheck{})
		c.Response.Match.Query = []flow.Pair{{Name: "page", Value: number}}
		return c
	}
	shape := record(typed("id", flow.Numeric), typed("owner", flow.Null), typed("a.b", flow.Boolean), typed("title", flow.AnyType),
		listOf("tags", &flow.Shape{Type: flow.String}), listOf("parts", record()))
	create, match := press("Create"), created(flow.ResponseCheck{}).Response.Match
	return group{
		name: "responses",
		steps: []flow.Step{
			capturing(step(create, page("2"), page("{n}"), latestAnswer(flow.ResponseCheck{Status: 201}), created(flow.ResponseCheck{
				Status: 201, Shape: shape, Within: time.Minute, Body: new(is(flow.Contains, `"Tea"`)),
				Fields:        fields("id", is(flow.Equals, flow.Number("42")), "a.b", is(flow.Equals, true), "tags", is(flow.Contains, "hot"), "parts/1/n", is(flow.Equals, "2")),
				Headers:       []flow.HeaderCheck{{Name: "Content-Type", Expect: is(flow.Contains, "json")}},
				RequestFields: fields("page", is(flow.Equals, flow.Number("2")), "title", is(flow.Equals, "Tea")),
			}), keyed(flow.Cookie, "session", flow.Equals, "s1")),
				flow.Capture{Variable: "id", From: flow.FromField, Response: match, Field: flow.FieldPath{"id"}},
				flow.Capture{Variable: "place", From: flow.FromHeader, Response: match, Key: "Location"}),
			capturing(step(press("Twice"), status(200), status(404)),
				flow.Capture{Variable: "title", From: flow.FromBody, Response: match, Earlier: true, Pattern: `"title": "(\w+)"`}),
			checks(earlier(status(404)), earlier(created(flow.ResponseCheck{Fields: fields("id", is(flow.Equals, variable("id")))})),
				compare(variable("place")+" "+variable("title"), flow.Equals, "/items/"+variable("id")+" Tea")),
			step(press("Query"), operation("Add")),
			step(press("Send file"), answered("POST", "/api/echo", flow.ResponseCheck{Fields: fields("body", is(flow.Contains, "\r\n\r\nblob\r\n"))})),
			step(press("Create and leave"), created(flow.ResponseCheck{Shape: shape}), has(flow.PageURL, nil, flow.Equals, "/items/1")),
		},
		broken: []brokenCase{
			fails("wrong status", "the status of the answer to POST /api/items", step(create, created(flow.ResponseCheck{Status: 200}))),
			fails("not sent again", "Expected the request POST /api/items", step(create, page("2")), step(press("Save"), briefly(page("2")))),
			fails("a shorter path", "Expected the request POST /api/item\nSent:\n  POST http", step(create, page("2"), briefly(answered("POST", "/api/item", flow.ResponseCheck{})))),
			fails("another query", "POST /api/items?page=3", step(create, page("2"), briefly(page("3")))),
			fails("wrong shape", "body.owner is null, not string\nbody.a is missing\nbody.parts[1].n is string, not number", step(create, created(flow.ResponseCheck{
				Shape: record(typed("owner", flow.String), typed("a", flow.AnyType), listOf("parts", record(typed("n", flow.Numeric)))),
			}))),
			fails("GraphQL errors", "no such field", step(press("Query"), operation("broken"))),
			fails("too slow", "is at most 100", step(press("Slow"), answered("GET", "/api/slow", flow.ResponseCheck{Within: 100 * time.Millisecond}))),
		},
	}
}

func socketGroup() group {
	socket := func(kind flow.CheckKind, s flow.SocketCheck) flow.Check {
		if s.Path == "" {
			s.Path = "/ws/{room}"
		}
		return flow.Check{Kind: kind, Socket: &s}
	}
	hello := func(users flow.JSONType) flow.Check {
		return socket(flow.SocketFrame, flow.SocketCheck{Fields: fields("type", is(flow.Equals, "hello")), Shape: record(typed("users", users))})
	}
	mail := func(id flow.JSONType) flow.Check {
		return socket(flow.SocketFrame, flow.SocketCheck{Prefix: "42", Fields: fields("0", is(flow.Equals, "mail")),
			Shape: &flow.Shape{Type: flow.Array, Keys: []flow.ShapeKey{{Name: "1", Shape: *record(typed("id", id))}}}})
	}
	connect, closed := press("Connect"), socket(flow.SocketClosed, flow.SocketCheck{})
	return group{
		name: "sockets",
		steps: []flow.Step{
			step(connect, socket(flow.SocketOpened, flow.SocketCheck{}), hello(flow.Numeric), mail(flow.Numeric),
				socket(flow.SocketFrame, flow.SocketCheck{Sent: true, Payload: new(is(flow.Equals, "ping"))})),
			step(press("Disconnect"), closed, earlier(hello(flow.Numeric))),
		},
		broken: []brokenCase{
			fails("refused", "/refused to be opened", step(press("Knock"), logged("refused"), briefly(socket(flow.SocketOpened, flow.SocketCheck{Path: "/refused"})))),
			fails("still open", "to be closed", step(connect, hello(flow.Numeric), briefly(closed))),
			fails("changed frame", "body.1.id is number, not string", step(connect, mail(flow.Numeric), briefly(mail(flow.String)))),
		},
	}
}

func requestGroup(note flow.Text, other string) group {
	sends := func(r flow.Request, echoed ...any) flow.Step {
		if r.URL.Path == "" {
			r.Method, r.URL.Path = "POST", "/api/echo"
		}
		return step(flow.Action{Kind: flow.Send, Request: &r}, latestAnswer(flow.ResponseCheck{Fields: fields(echoed...)}))
	}
	equals := func(text string) flow.Expect { return is(flow.Equals, text) }
	json := func(value flow.Value) flow.Request { return flow.Request{JSON: &value} }
	create := sends(flow.Request{Method: "POST", URL: flow.URL{Path: "/api/items"}})
	then := func(r flow.ResponseCheck) []flow.Step { return []flow.Step{create, checks(latestAnswer(r))} }
	submit := sends(flow.Request{Method: "POST", URL: flow.URL{Path: "/submit"}, NoRedirect: true})
	submit.Checks[0].Response.Status = 303
	pair, secret := flow.Pair{Name: "a", Value: "1 &"}, flow.Ref(flow.Env, "SITE_SECRET")
	files := []flow.FilePart{{Field: "f", File: flow.File{Path: note}}, {Field: "f", File: flow.File{Name: "made.txt"}}}
	fromDisk := has(flow.FileContent, nil, flow.Equals, "from disk")
	fromDisk.Subject = note
	return group{
		name: "requests", noPage: true,
		steps: []flow.Step{
			capturing(create, flow.Capture{Variable: "id", From: flow.FromField, Field: flow.FieldPath{"id"}}),
			checks(latestAnswer(flow.ResponseCheck{Status: 201}), earlier(answered("POST", "/api/items", flow.ResponseCheck{Status: 201})),
				keyed(flow.Cookie, "session", flow.Equals, "s1"), fromDisk),
			sends(json(flow.Object{{Name: "id", Value: variable("id")}, {Name: "__proto__", Value: []flow.Value{nil, true, "#" + variable("id")}}}),
				"body", is(flow.Matches, `^\{"id":42,`), "type", equals("application/json"), "cookie", equals("session=s1")),
			sends(json(flow.Object{{Name: "n", Value: flow.Number("9007199254740993")}, {Name: "id", Value: variable("id")}}), "body", equals(`{"n":9007199254740993,"id":42}`)),
			sends(json(flow.Text("`${a}`")), "body", equals("\"`${a}`\"")),
			sends(flow.Request{Form: []flow.Pair{pair}}, "body", equals("a=1+%26")),
			sends(flow.Request{Form: []flow.Pair{pair, pair}}, "body", equals("a=1+%26&a=1+%26"), "type", is(flow.Contains, "urlencoded")),
			sends(flow.Request{Multipart: true, Form: []flow.Pair{pair}, Files: files[:1]}, "body", is(flow.Matches, `1 &[^]*note\.txt[^]*from disk`)),
			sends(flow.Request{Multipart: true, Files: files}, "body", is(flow.Matches, `from disk[^]*made\.txt`)),
			sends(flow.Request{Raw: "{oops" + secret, Headers: []flow.Pair{{Name: "content-type", Value: "application/json"}, {Name: "X-Token", Value: "t" + variable("id")}}},
				"body", equals("{oops"+AwkwardText), "token", equals("t42")),
			sends(flow.Request{Method: "DELETE", URL: flow.URL{Origin: 1, Path: "/api/echo/" + secret}},
				"method", equals("DELETE"), "host", equals(strings.TrimPrefix(other, "http://")), "target", is(flow.Contains, "%20*%2F%20")),
			sends(flow.Request{Method: "GET", URL: flow.URL{Path: flow.Ref(flow.Env, "OTHER_URL") + "/api/echo"}}, "host", equals(strings.TrimPrefix(other, "http://"))),
			submit,
		},
		broken: []brokenCase{
			{"retyped field", "Check id in the answer to POST /api/items\nExpected: equals \"42\"\nReceived: 42", then(flow.ResponseCheck{Fields: fields("id", equals("42"))})},
			{"missing field", "Received: nothing", then(flow.ResponseCheck{Fields: fields("constructor", is(flow.Differs, "x"))})},
			{"wrong header", "the header location", then(flow.ResponseCheck{Headers: []flow.HeaderCheck{{Name: "Location", Expect: equals("/items")}}})},
			{"wrong body", `contains "Coffee"`, then(flow.ResponseCheck{Body: new(is(flow.Contains, "Coffee"))})},
			{"field not sent", "title as sent by POST /api/items", then(flow.ResponseCheck{RequestFields: fields("title", is(flow.IsPresent, nil))})},
			fails("wrong comparison", "is more than", checks(compare("9 left", flow.Greater, "10 left"))),
			fails("no number", "is at most", checks(compare("none", flow.AtMost, flow.Number("1")))),
		},
	}
}

func databaseGroup() group {
	rows := func(key string, op flow.Op, value flow.Value, name flow.Text) flow.Check {
		c := keyed(flow.Rows, key, op, value)
		c.Query = &flow.Query{SQL: `SELECT * FROM "items" WHERE name = $1`, Params: []flow.Value{name}}
		return c
	}
	mustFail := func(c flow.Check) flow.Step {
		c.Timeout = 10 * soon
		return checks(c)
	}
	insert := &flow.Query{SQL: "INSERT INTO items (name, price) VALUES ($1, $2)", Params: []flow.Value{flow.Text(AwkwardText), flow.Number("2")}}
	return group{
		name: "database", noPage: true,
		steps: []flow.Step{
			checks(rows("", flow.Equals, flow.Number("1"), "tea"), rows("price", flow.Equals, flow.Number("10.5"), "tea"), rows("sold", flow.Equals, true, "tea"),
				rows("note", flow.Equals, nil, "tea"), rows("*", flow.Equals, "007", "007"), rows("", flow.Equals, flow.Number("0"), "' OR ''='")),
			step(flow.Action{Kind: flow.RunQuery, Query: insert}, rows("price", flow.AtLeast, flow.Number("2"), flow.Ref(flow.Env, "SITE_SECRET"))),
		},
		broken: []brokenCase{
			fails("no row", "the number of rows", mustFail(rows("", flow.IsPresent, nil, "coffee"))),
			fails("wrong column", `Received: "007"`, mustFail(rows("name", flow.Equals, flow.Number("7"), "007"))),
		},
	}
}
