package scenario

import "testing"

func TestActions(t *testing.T) {
	checkOutlines(t, "", nil, []spelling{
		{`{action: navigate, params: {path: loans}}`, `navigate path: /loans`},
		{`{goto: /a}, back, {action: waitForLoad, params: {timeout: 2000}}`, "navigate path: /a\nback\nwait_for_load state: load, timeout: 2000"},
		{`{action: click, params: {element: "#a"}, wait: 1s, description: Go}`, `click, description: Go selector: "#a", wait: 1000`},
		{`{click: "#a"}`, `click selector: "#a"`},
		{`{title: Go, click: "#a"}`, `click, description: Go selector: "#a"`},
		{`{click: {role: button, text: Save}}`, `click target: { role: button, name: Save`},
		{`{name: Send, action: click, role: button, params: {name: Save}}`, `click, description: Send target: { role: button, name: Save`},
		{`{action: click, params: {selector: {text: Save, exact: true}}}`, `click target: { text: Save, exact: true`},
		{`{action: click, params: {selector: li, text: Milk, nth: last}}`, `click target: { css: li, has_text: Milk, nth: -1`},
		{`{action: double_click, params: {selector: ["#a", label=B], frame: iframe}}`, `click target: { css: "#a", frame: iframe, or: [{ label: B, clicks: 2`},
		{`{action: select_item, params: {selector: tr}}`, `click target: { css: tr, visible: true, nth: 0`},
		{`{action: input, params: {selector: a, value: 007}}, {fill: {label: B, text: off}}`, "input selector: a, value: \"007\"\ninput target: { label: B, value: \"off\""},
		{`{action: select, params: {label: Size, value: 1.10}}`, `select target: { label: Size, value: "1.10"`},
		{`{action: select, params: {selector: a, label: Large}}`, `select selector: a, value: Large`},
		{`{action: check, params: {label: Agree}}, {press: Enter}`, "check target: { label: Agree\npress key: Enter"},
		{`{action: upload_file, params: {selector: input, file: s.yaml}}`, `upload_file selector: input, file: s.yaml`},
		{`{action: wait, params: {duration: 500}}, {wait: 2s}, {wait: {seconds: 1.5}}`, "wait duration: 500\nwait duration: 2000\nwait duration: 1500"},
		{`{action: wait_for_element, params: {selector: a, state: hidden}}`, `wait_for_element selector: a, state: hidden`},
		{`wait_for_modal`, `wait_for_element, description: Wait for a dialog target: { css: '[role="dialog"], [role="alertdialog"], dialog, .modal', visible: true, nth: 0, state: visible`},
		{`{action: fill_form, params: {prefix: "rows[0]", fields: {qty: 0}}}`,
			`set, description: Set qty selector: '[name="rows[0].qty"], [id="rows_0_qty"], [name="rows.0.qty"], [name="rows[0][qty]"]', value: "0", group: Fill in the form`},
		{`{action: send_api_request, params: {method: post, url: /a, body: {a: 1, b: 007, c: no, d: true, e: 1.10, f: "{{x}}"}}}`,
			`send_api_request method: POST, url: /a, body: { a: 1, b: "007", c: "no", d: true, e: "1.10", f: "{{x}}"`},
		{`{request: "DELETE /a"}, {get: {url: /a, query: {q: "a&b ${KEY}"}}}`, "send_api_request method: DELETE, url: /a\nsend_api_request method: GET, url: \"/a?q=a%26b+${KEY}\""},
		{`{post: {url: /a, body: '{"a": 1}'}}`, `send_api_request method: POST, url: /a, headers: { Content-Type: application/json, raw: '{"a": 1}'`},
		{`{get: /a, expect: {status: 200, json: {a.b: 1}}}`, `send_api_request method: GET, url: /a, checks: [response status: 200, response fields: { a.b: 1`},
		{`{action: query_database, params: {query: "DELETE FROM t WHERE a = '${KEY}!' AND b = ${B}"}}`,
			`query_database query: "DELETE FROM t WHERE a = $1 AND b = $2", values: ["${KEY}!", "${B}"]`},
	})
}

func TestCaptures(t *testing.T) {
	checkOutlines(t, "", nil, []spelling{
		{`{action: store, params: {selector: a, variable: x}}, {input: {selector: b, value: "${x} $${x}"}}`, "{ capture: { x: { selector: a\ninput selector: b, value: \"${x} $${x}\""},
		{`{get: /a, capture: {id: "$.items[0].id", name: user.name, at: headers.Location}}`,
			`send_api_request method: GET, url: /a, capture: { id: { field: items.0.id, name: { field: user.name, at: { header: Location`},
		{`{click: a, capture: [{name: id, from: response, endpoint: /a, field: id}, {as: at, from: url, regex: "/(.+)"}]}`,
			`click selector: a, capture: { id: { field: id, endpoint: /a, at: { from: url, pattern: /(.+)`},
		{`{action: store, params: {variable: id, field: id}}`, `{ capture: { id: { field: id`},
		{`{capture: {a: .a, b: {selector: .b, attribute: href}}}, {action: assert, params: {type: compare, left: a, operator: "<=", right: b}}`,
			"{ capture: { a: { selector: .a, b: { selector: .b, attribute: href\ncompare subject: \"${a}\", at_most: \"${b}\""},
	})
}

func TestChecks(t *testing.T) {
	checkOutlines(t, "", nil, []spelling{
		{`{action: check_element_not_visible, params: {selector: a}}`, `element_hidden selector: a`},
		{`{action: check_text, params: {selector: a, expected: 1}, timeout: 9}`, `element_has_text selector: a, expected: "1", timeout: 9`},
		{`{action: check_element_count, params: {selector: a, expected: "2"}}`, `element_has_count selector: a, expected: 2`},
		{`{action: check_url, params: {expected: /a}}`, `url_equals expected: /a`},
		{`{action: assert, params: {type: element_contains_text, selector: a, text: b}}`, `element_contains_text selector: a, expected: b`},
		{`{check: element_visible, params: {selector: a, text: b}}`, `element_visible target: { css: a, has_text: b`},
		{`{check: element_visible, params: {text: b}}`, `element_visible target: { text: b`},
		{`{checks: [{type: element_enabled, selector: a}, {disabled: b}, {type: ui, check: element_readonly, params: {selector: c}}]}`,
			`element_enabled selector: a, element_disabled selector: b, element_readonly selector: c`},
		{`{check: element_text_equals, params: {role: heading, matches: "^a"}}`, `element_has_text target: { role: heading, matches: "^a"`},
		{`{check: text, params: {expected: Hello}}`, `element_contains_text selector: body, expected: Hello`},
		{`{check: element_has_value, params: {selector: a, value: no}}`, `element_has_value selector: a, expected: "no"`},
		{`{check: element_count_greater_than, params: {selector: a, min_count: 0}}`, `element_has_count selector: a, greater_than: 0`},
		{`{check: element_count, params: {selector: a, operator: gte, expected: 2}}`, `element_has_count selector: a, at_least: 2`},
		{`{check: toast_message_shown, params: {message: Done}}`,
			`element_contains_text target: { css: '[role="status"], [role="alert"], output, .toast', has_text: Done, visible: true, nth: 0, expected: Done`},
		{`{check: page_title_is, params: {title: A}}, {check: page_url_contains, params: {text: b}}`, "page_title_is expected: A\npage_url_contains expected: b"},
		{`{check: response_status_is, params: {expected: 200, method: get, endpoint: "/书/:id?a=b"}}`, `response method: GET, endpoint: "/%E4%B9%A6/{id}", query: { a: b, status: 200`},
		{`{check: response_body_contains, params: {expected_field: a.b, expected_value: 1}}`, `response fields: { a.b: 1`},
		{`{check: response_body_contains, params: {text: 1}}`, `response body: { contains: "1"`},
		{`{check: response_field_contains, params: {field: "a[0]", expected: b}}`, `response fields: { a.0: { contains: b`},
		{`{check: response_header_contains, params: {header: A, expected: b}}`, `response headers: { A: { contains: b`},
		{`{check: response_time_less_than, params: {expected: 500}}`, `response within: 500`},
		{`{check: request_params, params: {endpoint: /a, expected_param: "b=1&c"}}`, `response endpoint: /a, request_fields: { b: "1", c: { exists: true`},
		{`{click: a, checks: [{status: {endpoint: /a, expected: 201}}, {response_field_equals: {endpoint: /a, field: b, expected: c}}]}`,
			`click selector: a, checks: [response endpoint: /a, status: 201, fields: { b: c`},
		{`{check: local_storage_contains, params: {key: a, value: b}}, {session_storage_contains: a}, {cookie_exists: {name: a}}`,
			"local_storage_contains key: a, expected: b\nsession_storage_contains key: a, exists: true\ncookie_exists key: a, exists: true"},
		{`{file_downloaded: {filename: a.csv}}, {file_content_contains: {text: b}}`, "file_downloaded expected: a.csv\nfile_content_contains expected: b"},
		{`{custom_condition: "document.title === 'a'"}`,
			`code name: custom_condition, playwright: "await expect.poll(async () => page.evaluate(() => document.title === 'a')).toBeTruthy();"`},
	})
}

func TestDatabaseChecks(t *testing.T) {
	checkOutlines(t, "testdata: {loan: {id: 7, state: open}, evil: \"' OR ''='\"}\n", nil, []spelling{
		{`{database_record_exists: {table: t, condition: "a = '${evil}' AND b = ${evil}"}}`,
			`database_query query: 'SELECT 1 FROM "t" WHERE "a" = $1 AND "b" = $2', values: ["' OR ''='", "' OR ''='"], rows: { at_least: 1`},
		{`{query_database: "DELETE FROM \"${loan.state}\" WHERE a = '${evil}'"}`, `query_database query: 'DELETE FROM "open" WHERE a = $1', values: ["' OR ''='"]`},
		{`{database_field_equals: {table: app.loans, field: 'a"b', expected: 1, condition: {id: 2, gone: null}, sku: x}}`,
			`database_query query: 'SELECT "a""b" FROM "app"."loans" WHERE "id" = $1 AND "gone" IS NULL AND "sku" = $2', values: [2, x], field: 'a"b', expected: 1`},
		{`{database_field_equals: {table: t, field: state, testdata_ref: testdata.loan}}`, `database_query query: 'SELECT "state" FROM "t" WHERE "id" = $1', values: [7], field: state, expected: open`},
		{`{database_field_equals: {table: t, field: a, condition: "b = 'it''s'", not_null: true}}`, `database_query query: 'SELECT "a" FROM "t" WHERE "b" = $1', values: ["it's"], field: a, exists: true`},
		{`{database_record_exists: {table: t, condition: "Name like '${KEY}%' or (n in (1, -2) and gone is not null)"}}`,
			`database_query query: 'SELECT 1 FROM "t" WHERE ("name" LIKE $1 OR ("n" IN ($2, $3) AND "gone" IS NOT NULL))', values: ["${KEY}%", 1, -2], rows: { at_least: 1`},
		{`{database_record_exists: {table: t, field: a, expected: b}}`, `database_query query: 'SELECT 1 FROM "t" WHERE "a" = $1', values: [b], rows: { at_least: 1`},
		{`{database_count_equals: {table: t, expected: 0}}`, `database_query query: 'SELECT 1 FROM "t"', rows: 0`},
		{`{database_count_equals: {query: "SELECT count(*) FROM t", expected: 2}}`, `database_query query: "SELECT count(*) FROM t", expected: 2`},
		{`{action: verify_database, params: {test_query: SELECT a FROM t, expected_value: 1}}`, `database_query query: SELECT a FROM t, expected: 1`},
	})
}

func TestWhatCannotBeCarriedOutFailsByName(t *testing.T) {
	for written, reason := range map[string]string{
		`{database_record_exists: {table: t, condition: the newest row}}`:         `"newest" is not expected there`,
		`{database_record_exists: {table: t, condition: 最新的记录}}`:                  `is not understood`,
		`{database_record_exists: {table: t, condition: "a = 1; DROP TABLE t"}}`:  `";" is not expected there`,
		`{database_record_exists: {table: t, condition: "a = pg_sleep(1) -- x"}}`: `is not understood`,
		`{custom_condition: the cart looks right}`:                                `is not a JavaScript expression`,
		`{compare: {left: totl, right: 3}}`:                                       `"totl" is not a stored variable`,
		`{action: clik, params: {selector: a}}`:                                   `the nearest is "click"`,
		`{checks: [{check: element_visble}]}`:                                     `the nearest is "element_visible"`,
	} {
		r := read(t, "steps: ["+written+"]", nil)
		if r.err != nil || len(r.flow.Unmapped()) != 1 {
			t.Fatalf("%s: %v", written, r.err)
		}
		mustContain(t, r.warnings, "s.yaml:1:", reason)
	}
}
