package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/testwright/testwright/internal/testkit"
)

const (
	aToken = "f3Kq9ZxT7bW2mVc8RyN4"
	aJWT   = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2lnbmF0dXJlLWJ5dGVz"
)

func newRedactor(t testing.TB, patterns ...string) *Redactor {
	t.Helper()
	r, err := New(patterns, nil)
	testkit.Must(t, err)
	return r
}

// marked has each secret as ‹NAME|value›.
var marked = regexp.MustCompile(`(?s)‹(\w+)\|(.*?)›`)

func expect(t *testing.T, redact func(string) string, example string) {
	t.Helper()
	given, want := marked.ReplaceAllString(example, "$2"), marked.ReplaceAllString(example, "[secret:$1]")
	if got := redact(given); got != want {
		t.Errorf("given %s\n got %s\nwant %s", given, got, want)
	} else if again := redact(got); again != got {
		t.Errorf("redacting %s again gave %s", got, again)
	}
}

func TestText(t *testing.T) {
	for _, example := range []string{
		`login failed user=admin password=‹PASSWORD|admin› ip=::1`,
		`password: ‹PASSWORD|swordfish›`,
		`Body { username: 'admin', password: '‹PASSWORD|it\'s me›', remember: true }`,
		`<QueryDict: {'csrfmiddlewaretoken': ['‹CSRF_TOKEN|` + aToken + `›'], 'password': ['‹PASSWORD|admin›']}>`,
		`Parameters: {"user"=>{"password"=>"‹PASSWORD|pw›"}}`,
		`sent "{\"api_key\":\"‹API_KEY|k\\\"1›\",\"n\":1}" to it`,
		`got {"accessToken": "‹ACCESS_TOKEN|abc›"} and (token=‹TOKEN|` + aToken + `›).`,
		`headers['X-Api-Key'] = '‹API_KEY|abc›'`,
		`Your API key: ‹API_KEY|` + aToken + `›`,
		`GET /cb?state=1&access_token=‹ACCESS_TOKEN|a%2Fb›&code=‹CODE|` + aToken + `› HTTP/1.1`,
		`GET /cart;jsessionid=‹JSESSIONID|0A1B2C3D4E5F6A7B8C9D› 200`,
		`Authorization: Bearer ‹TOKEN|abc›`,
		`{ authorization: 'Token ‹TOKEN|abc›', accept: '*/*' }`,
		`curl -H "Authorization: Basic ‹BASIC_AUTH|YWRtaW46YWRtaW4=›" -u admin:‹PASSWORD|admin› /admin/`,
		`rejected Bearer ‹TOKEN|` + aToken + `›.`,
		"Cookie: sid=‹SID_COOKIE|abc›; theme=‹THEME_COOKIE|dark›\nHost: a",
		`Set-Cookie: a=‹A_COOKIE|1›; Expires=Wed, 21 Oct 2026 07:28:00 GMT; Path=/, b="‹B_COOKIE|2›"; HttpOnly`,
		`cannot reach postgres://app:‹PASSWORD|p@ss›@db:5432/app`,
		`it was ‹TOKEN|` + aJWT + `›. Then next=%20‹TOKEN|` + aJWT + `›`,
		`using ‹API_KEY|sk_test_` + aToken + `› and ‹API_TOKEN|ghp_` + aToken + aToken + `›`,
		"key ‹PRIVATE_KEY|-----BEGIN RSA PRIVATE KEY-----\nMIIB\n-----END RSA PRIVATE KEY-----› loaded",
		`serve --db-password ‹DB_PASSWORD|admin› --port 80 --token "‹TOKEN|a b›"`,
		`<input value="‹CSRF_TOKEN|a&amp;b›" type="hidden" name="_csrf"><meta name=csrf-token content='‹CSRF_TOKEN_2|c›'>`,
		`<input type="hidden" name="authenticity_token" value="‹AUTHENTICITY_TOKEN|cut of›`,
		`<wsse:Password Type="text">‹PASSWORD|admin›</wsse:Password><user>admin</user>`,
		"--b\r\nContent-Disposition: form-data; name=\"user\"\r\n\r\nadmin\r\n--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\n‹PASSWORD|admin›\r\n--b--",
		`mutation { login(name: "admin", password: "‹PASSWORD|admin›") { token } }`,
		`Fill "‹PASSWORD|admin›" getByLabel('Password')`,
		"> 4 | await page.getByLabel('Password').fill('‹PASSWORD|admin›');\n  5 | await page.getByLabel('User').fill('admin');",
		`page.fill("#id_password", "‹PASSWORD|admin›")`,
		"  - waiting for getByLabel('Password')\n  - locator resolved\n    - fill(\"‹PASSWORD|admin›\")",
		"- textbox \"User\": admin\n- textbox \"Password\" [active]: ‹PASSWORD|admin›\n- button \"Go\"",
		"- textbox \"Password\":\n  - /placeholder: Secret\n  - text: \"‹PASSWORD|12345›\"",
		`X-Api-Key: ‹API_KEY|abcdefgh›`, `password=‹PASSWORD|pass(word)› password  = "‹PASSWORD_2|b›"`,
		`using token ‹TOKEN|` + aToken + `›. The password is '‹PASSWORD|hunter2›'`,
		`localStorage.setItem("token", "‹TOKEN|` + aToken + `›")`, `[["x-api-key","‹API_KEY|` + aToken + `›"],["password","address1"]]`,
		`<a data-user="{&quot;password&quot;:&quot;‹PASSWORD|a›&quot;}">`, `to next=%2Fa%3Fpassword%3D‹PASSWORD|admin›%26b`,
		"\x1b[32mpassword\x1b[39m: \x1b[32m'‹PASSWORD|admin›'\x1b[39m",
		`early ‹TOKEN|` + aToken + `›, recognised late: token=‹TOKEN|` + aToken + `›`,
		`a page that spells ‹SECRET|[secret:GITHUB_TOKEN]›, and github_token=‹APP_GITHUB_TOKEN|abc›`,
	} {
		expect(t, newRedactor(t).Text, example)
	}
}

func TestTextThatOnlyLooksSecret(t *testing.T) {
	for _, text := range []string{
		`token_count=12 author=admin passed=3 bypass=on compass: north tokenizer=fast keyboard=us`,
		`SyntaxError: Unexpected token: <`, `Invalid token: expired`, `password: must be longer`, `Password: required`,
		`--- PASS: TestLogin (0.01s)`, `pass=3 fail=0`, `tests/test_a.py::test_password::test_b2 failed`,
		`const token = await login(user); password = form.password`, `token = get_token()`, `password=None`,
		`POST /api/token: 500 Internal Server Error`, `GET /reset-password?next=/a&code=404&key=name`,
		`token = config.browser.launchOptions?.channel`, `the password field is empty`, `fields("password", "address1")`,
		`password=********`, `query($password: String!) { login(password: $password) }`,
		`WWW-Authenticate: Bearer realm="api"`, `Basic authentication failed`, `authorization: denied for this user`,
		`https://example.com:8080/a@b and admin@example.com`, `at login (auth/token.js:12:5)`, `the --password option is missing`,
		`Fill "admin" getByLabel('Username')`, `<input type="password" name="password" value="">`,
		`<input type="submit" id="change_password" value="Save">`, `task-management-dashboard-for-the-whole-team sk-folding-cube-of-the-loading-spinner-css`,
	} {
		expect(t, newRedactor(t).Text, text)
	}
}

func TestJSON(t *testing.T) {
	for _, example := range []string{
		"{\n  \"z\": 1.50,\t\"password\" : \"‹PASSWORD|a\\\"b›\", \"a\": [\"\\u00e9\"]\n}",
		`{"token_count":7,"author":"a","passed":true,"has_password":false,"token":null,"token_type":"Bearer","key":"` + aToken + `"}`,
		`{"errors":{"password":["This field is required."]},"password":"Password","reset_password":"/accounts/reset/"}`,
		`{"tokens":["the","‹TOKENS|` + aToken + `›"],"next_page_token":"abc","credentials":"include"}`,
		`{"password":{"old":"‹PASSWORD|a›","new":"‹PASSWORD_2|b›","min":"8"}}`,
		`[{"value":"‹PASSWORD|a›","name":"password"},{"name":"user","value":"a"}]`,
		`{"pass\u0077ord":"‹PASSWORD|a›","url":"https://a/?token=‹TOKEN|b›","log":"{\"secret\":\"‹SECRET|c›\"}"}`,
		`42["login",{"password":"‹PASSWORD|a›"}]`,
		`{"a":1}` + "\n" + `{"refresh":"‹TOKEN|` + aJWT + `›"}`,
		`{"user":"admin","password":"‹PASSWORD|cut of›`,
		`{"headers":{"Cookie":"a=‹A_COOKIE|b›","Authorization":"Bearer ‹TOKEN|` + aToken + `›"},"‹TOKEN|` + aToken + `›":1}`,
	} {
		expect(t, newRedactor(t).Text, example)
	}
	if got := newRedactor(t).Text(`{"pin":4821,"password":123456,"pass":100,"token":42}`); got != `{"pin":0,"password":0,"pass":100,"token":42}` {
		t.Errorf("numbers must stay numbers: %s", got)
	}
}

func TestRepeatsAreFoundInAnyEncoding(t *testing.T) {
	const value = `Tr0ub&dor "é" <3+/%41😀`
	r := newRedactor(t)
	r.argument("--password", value)
	quoted, _ := json.Marshal(value)
	twice, _ := json.Marshal(string(quoted))
	for _, encoded := range []string{
		value, url.QueryEscape(value), url.PathEscape(value), url.QueryEscape(url.QueryEscape(value)),
		strings.ReplaceAll(url.QueryEscape(value), "%2F", "%2f"), html.EscapeString(value),
		string(quoted[1 : len(quoted)-1]), string(twice[3 : len(twice)-3]), url.QueryEscape(string(quoted[1 : len(quoted)-1])),
		`Tr0ub&dor \"\u00e9\" <3+\/%41\ud83d\ude00`, `Tr0ub&amp;dor &quot;é&quot; &#x3C;3+/%41😀`,
	} {
		expect(t, r.Text, `a%20b\n ‹PASSWORD|`+encoded+`› &lt; c`)
	}
	for _, before := range []string{"", "a", "ab", "admin:"} {
		for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
			got := r.Text("blob " + encoding.EncodeToString([]byte(before+value+"!")) + " end")
			if !regexp.MustCompile(`^blob \[secret:PASSWORD_BASE64[_\d]*\] end$`).MatchString(got) {
				t.Errorf("base64 after %q: %s", before, got)
			}
		}
	}
	expect(t, r.Text, `assert '‹PASSWORD|Tr0ub&dor "›...' == 1`)
}

func TestOnlyUnusualSecretsSpread(t *testing.T) {
	for value, spreads := range map[string]bool{
		"admin": false, "password": false, "postgres": false, "administrator": false, "Password": false, "1234": false, "12345678": false,
		"hunter2": true, "s3cret": true, "correct horse": true, "letMeInNow": true, "xkqzjwpt": true, "top-secret": true,
	} {
		r := newRedactor(t)
		r.argument("--password", value)
		if got := r.Text("GET /" + value + "/"); Contains(got) != spreads {
			t.Errorf("with the password %q: %s", value, got)
		}
	}
	r := newRedactor(t)
	r.argument("--password", "hunter2")
	expect(t, r.Text, "hunter22 and bounty-‹PASSWORD|hunter2›")
}

func TestEnvironment(t *testing.T) {
	r, err := New(nil, []string{
		"STRIPE_KEY=" + aToken, "PGPASSWORD=hunter22", "DB_PASSWORD=postgres", "DATABASE_URL=postgres://app:s3cr%40t-pw@db/app",
		"PWD=/srv/app1/x", "OLDPWD=/srv/app2", "TOKEN_FILE=/run/token1", "GITHUB_TOKEN=abcdef123456", "AUTHOR=somebody123", "USE_TOKEN=true",
	})
	testkit.Must(t, err)
	expect(t, r.Text, "‹STRIPE_KEY|"+aToken+"› ‹PGPASSWORD|hunter22› ‹DATABASE_URL_PASSWORD|s3cr@t-pw› ‹APP_GITHUB_TOKEN|abcdef123456›")
	expect(t, r.Text, "postgres /srv/app1/x /srv/app2 /run/token1 somebody123 true")
}

func TestUserPatterns(t *testing.T) {
	r := newRedactor(t, `ACME-\d+`, `"badge": ?"(?P<badge>\w+)"`, `room (?P<path>\d+)`, `\b4\d{15}\b`, `[A-Z]{6}`)
	expect(t, r.Text, `‹SECRET|ACME-1› in room ‹APP_PATH|12›`)
	expect(t, r.Text, `{"badge":"‹BADGE|b›","note":"see ‹SECRET|ACME-1›"}`)
	if got := r.Text(`{"n":4111111111111111}`); got != `{"n":0}` {
		t.Errorf("got %s", got)
	}
	for _, bad := range []string{`(`, `a*`, `(?<=a)b`} {
		if _, err := New([]string{bad}, nil); err == nil || !strings.Contains(err.Error(), bad) {
			t.Errorf("the pattern %s gave %v", bad, err)
		}
	}
}

func TestSplit(t *testing.T) {
	got := Split("a[secret:A_2][secret:b] [secret:[secret:B]")
	if want := []Part{{"a", false}, {"A_2", true}, {"[secret:b] [secret:", false}, {"B", true}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestMemoryIsBoundedAndPasswordsLast(t *testing.T) {
	r := newRedactor(t)
	r.argument("--password", "hunter2")
	last := ""
	for i := range 3 * maxVault / 2 / 4000 {
		last = fmt.Sprint(i, strings.Repeat(aToken, 200))
		r.vault.name(secret{value: last, name: "TOKEN", spreads: true})
	}
	if got := r.Text("hunter2 " + last); r.vault.size > maxVault+5000 || len(Split(got)) != 3 {
		t.Errorf("the vault has %d bytes, and gave %.80s", r.vault.size, got)
	}
}

// fragments are what the scanners look for, so that random texts reach their corners.
var fragments = rapid.SampledFrom([]string{
	"password", "token", "Cookie", "set-cookie", "Authorization", "pin", "name", "value", "Bearer ", "Basic ", "://", "@", "?", "&", "#", "=", ":", " ", "\n",
	`"`, `'`, `\`, `\"`, "%", "%41", "+", "&amp;", ";", ",", "{", "}", "[", "]", "<", ">", "</", "<input ", "--", "-u ", "Fill ", "fill(", "- ", `textbox "`,
	"form-data; name=", "-----BEGIN PRIVATE KEY-----", "eyJ", ".", "...", "1234", "é", "\xff", "\x1b[1m", "&quot;", "%3D", "is ", "sk-", "a", aToken, aJWT, "[secret:TOKEN]",
})

func randomText(t *rapid.T) string {
	return strings.Join(rapid.SliceOfN(fragments, 0, 14).Draw(t, "text"), "")
}

func TestNoTextHidesARememberedSecret(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		r := newRedactor(t)
		r.argument("--password", "c0rrect-horse-battery")
		text := randomText(rt) + "c0rrect-horse-battery" + randomText(rt)
		for _, got := range []string{r.Text(text), r.url(text), r.known(r.form(text, true), true), r.argument("-u", text), string(r.JSON([]byte(text)))} {
			if strings.Contains(got, "c0rrect-horse-battery") {
				rt.Fatalf("%q became %q", text, got)
			}
		}
	})
}

func TestJSONKeepsItsShape(t *testing.T) {
	var shape func(any) any
	shape = func(value any) any {
		if object, ok := value.(map[string]any); ok {
			shapes := map[string]any{}
			for name, member := range object {
				shapes[name] = shape(member)
			}
			return shapes
		}
		return reflect.TypeOf(value)
	}
	names := rapid.SampledFrom([]string{"password", "pin", "cookie", "authorization", "name", "value", "a"})
	var object func(*rapid.T, int) any
	object = func(t *rapid.T, depth int) any {
		members := map[string]any{}
		for _, name := range rapid.SliceOfN(names, 0, 4).Draw(t, "names") {
			switch choice := rapid.IntRange(0, 3).Draw(t, "choice"); {
			case choice == 0 && depth > 0:
				members[name] = object(t, depth-1)
			case choice == 1:
				members[name] = 12345.0
			default:
				members[name] = randomText(t)
			}
		}
		return members
	}
	rapid.Check(t, func(rt *rapid.T) {
		value := object(rt, 2)
		encoded, _ := json.Marshal(value)
		redacted := newRedactor(t, `a:\S+`).JSON(encoded)
		var got any
		if err := json.Unmarshal(redacted, &got); err != nil || !reflect.DeepEqual(shape(got), shape(value)) {
			rt.Fatalf("%s became %s: %v", encoded, redacted, err)
		}
	})
}
