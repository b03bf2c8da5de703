package redact

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/timeline"
)

// expectModels takes examples in JSON, and gives them to one redactor in turn.
func expectModels[T any](t *testing.T, redact func(T) T, examples ...string) {
	t.Helper()
	for _, example := range examples {
		var given, untouched, want T
		testkit.Must(t, json.Unmarshal([]byte(marked.ReplaceAllString(example, "$2")), &given))
		testkit.Must(t, json.Unmarshal([]byte(marked.ReplaceAllString(example, "$2")), &untouched))
		testkit.Must(t, json.Unmarshal([]byte(marked.ReplaceAllString(example, "[secret:$1]")), &want))
		got := redact(given)
		if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(redact(got), want) {
			encoded, _ := json.Marshal(got)
			t.Errorf("got  %s\nwant %s", encoded, example)
		}
		if !reflect.DeepEqual(given, untouched) {
			t.Errorf("the caller's value was changed: %s", example)
		}
	}
}

func TestLoginAsAdminAdmin(t *testing.T) {
	const masked, session = "m4sk3dC5rfV4lu3Xy9Zq", "s3ss10nV4lu3Ab7Cd8Ef"
	expectModels(t, newRedactor(t).Event,
		`{"url":"http://a/admin/login/?next=/admin/","http":{
			"response_headers":{"set-cookie":"csrftoken=‹CSRF_TOKEN|`+aToken+`›; Path=/admin/\nuser=‹USER_COOKIE|admin›"},
			"response_body":{"media_type":"text/html","text":"<input name=\"csrfmiddlewaretoken\" value=\"‹CSRF_TOKEN_2|`+masked+`›\"> Password: <b>x</b>"}}}`,
		`{"action":{"kind":"input","value":"admin","target":{"locators":[{"by":"label","value":"Username:"}],
			"fingerprint":{"tag":"input","field_name":"username","near":"Username: Password: Log in"}}}}`,
		`{"action":{"kind":"input","value":"‹PASSWORD|admin›","secret":"Password:","target":{"locators":[{"by":"label","value":"Password:"}]}}}`,
		`{"url":"http://a/admin/login/","http":{
			"request_headers":{"cookie":"csrftoken=‹CSRF_TOKEN|`+aToken+`›","x-csrftoken":"‹CSRF_TOKEN|`+aToken+`›","access-control-allow-credentials":"true"},
			"request_body":{"media_type":"application/x-www-form-urlencoded","text":"csrfmiddlewaretoken=‹CSRF_TOKEN_2|`+masked+`›&username=admin&password=‹PASSWORD|admin›&next=%2Fadmin%2F"},
			"response_headers":{"location":"/admin/","set-cookie":"sessionid=‹SESSIONID_COOKIE|`+session+`›; HttpOnly\nold=; Max-Age=0"}}}`,
		`{"changes":[{"kind":"appeared","text":"Welcome, admin. Change password: now","target":{"locators":[{"by":"text","value":"admin"}]}}]}`,
		`{"message":"session ‹SESSIONID_COOKIE|`+session+`› belongs to admin"}`,
	)
}

func TestEvents(t *testing.T) {
	for _, examples := range [][]string{
		{
			`{"http":{"response_body":{"text":"{\"access_token\":\"‹ACCESS_TOKEN|` + aToken + `›\"}"}}}`,
			`{"http":{"request_headers":{"authorization":"Bearer ‹ACCESS_TOKEN|` + aToken + `›"}}}`,
			`{"url":"ws://a/s/‹ACCESS_TOKEN|` + aToken + `›?t=‹ACCESS_TOKEN|` + aToken + `›"}`,
			`{"payload":{"truncated":true,"text":"{\"echo\":\"‹ACCESS_TOKEN|` + aToken[:8] + `›"}}`,
		},
		{
			`{"http":{"response_headers":{"set-cookie":"XSRF-TOKEN=‹CSRF_TOKEN|` + aToken + `%3D›"}}}`,
			`{"http":{"request_headers":{"x-xsrf-token":"‹CSRF_TOKEN|` + aToken + `=›"}}}`,
		},
		{
			`{"http":{"request_headers":{"authorization":"Basic ‹BASIC_AUTH|YWRtaW46aHVudGVyMg==›"}}}`,
			`{"message":"wrong: ‹PASSWORD|hunter2›"}`,
		},
		{`{"url":"https://u:‹PASSWORD|p›@a/?q=a+b%21&next=%2Fx%3Ftoken%3D‹TOKEN|b›#/in?id_token=‹TOKEN_2|c›"}`},
		{`{"type":"websocket:sent","payload":{"text":"{\"password\":\"‹PASSWORD|is it me›\"}"}}`},
		{`{"name":"Fill \"‹PASSWORD|x›\" locator('#p')","action":{"kind":"input","value":"‹PASSWORD|x›","secret":"Contraseña"}}`},
		{`{"action":{"kind":"input","value":"‹API_KEY|x›","target":{"locators":[],"fingerprint":{"tag":"input","type":"text","name":"API key"}}}}`},
		{`{"action":{"kind":"input","value":"‹NEW_PASSWORD|x›","secret":"Enter a new password again"}}`},
		{`{"changes":[{"kind":"value","before":"‹PASSWORD|x›","target":{"locators":[],"fingerprint":{"tag":"input","type":"password"}}}]}`},
		{`{"type":"page:dialog","message":"Password, please","answer":"‹PASSWORD|x›"}`},
		{`{"assertion":"expect(getByLabel('Password')).toHaveValue()","expected":"\"‹PASSWORD|a›\"","actual":"\"\"","message":"Expected: \"‹PASSWORD|a›\""}`},
		{`{"assertion":"expect(getByLabel('Password')).toBeVisible()","expected":"visible","actual":"hidden"}`},
		{`{"assertion":"assert user.token == 5","expected":"5","actual":"'‹USER_TOKEN|` + aToken + `›'"}`},
		{`{"data":{"otp":"‹OTP|123456›","n":1}}`},
	} {
		expectModels(t, newRedactor(t).Event, examples...)
	}
	expectModels(t, newRedactor(t).Run,
		`{"command":["env","API_TOKEN=‹API_TOKEN|a b›","pytest","-k","password","x","--password","‹PASSWORD|c d›","--secret=‹SECRET|e›","tests"]}`)
	expectModels(t, newRedactor(t).Attempt, `{"test_name":"wrong password: shows an error"}`)
}

// notText names the fields that only testwright fills, or that the user must be able to ask for.
var notText = set(`Event.ID Event.Parent Event.Category Event.Level Event.Source Event.Method Event.TraceID HTTP.Resource HTTP.Timer
	HTTP.RedirectedFrom Action.Button Action.Modifiers Locator.Attribute Fingerprint.Tag Fingerprint.Type Fingerprint.Role
	Attempt.TraceID Attempt.ParentTraceID Attempt.RunID Attempt.Runner Attempt.Worker Failure.Screenshot Run.ID Run.Name Run.Shard`)

func fill(value reflect.Value, text string, depth int) {
	switch value.Interface().(type) {
	case string:
		value.SetString(text)
	case json.RawMessage:
		value.SetBytes([]byte(`["` + text + `"]`))
	case map[string]string:
		value.Set(reflect.ValueOf(map[string]string{"a": text}))
	}
	switch kind := value.Kind(); {
	case depth == 0 || !value.IsZero():
	case kind == reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem(), text, depth-1)
	case kind == reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 1, 1))
		fill(value.Index(0), text, depth-1)
	case kind == reflect.Struct:
		for field, member := range value.Fields() {
			if name := value.Type().Name() + "." + field.Name; field.IsExported() && !notText[name] {
				fill(member, strings.Fields(text)[0]+" "+name, depth-1)
			}
		}
	}
}

// A field that is added to a model fails here until it is redacted.
func TestEveryFieldIsRedacted(t *testing.T) {
	r := newRedactor(t)
	r.argument("--token", aToken)
	var models struct {
		Event   timeline.Event
		Attempt timeline.Attempt
		Run     timeline.Run
	}
	fill(reflect.ValueOf(&models).Elem(), aToken, 12)
	models.Event.Action.Secret = ""
	encoded, err := json.Marshal([]any{r.Event(models.Event), r.Attempt(models.Attempt), r.Run(models.Run)})
	testkit.Must(t, err)
	for _, rest := range strings.Split(string(encoded), aToken)[1:] {
		t.Errorf("not redacted:%.30s", rest)
	}
	if count := strings.Count(string(encoded), "[secret:TOKEN]"); count < 100 {
		t.Errorf("only %d fields were filled", count)
	}
}
