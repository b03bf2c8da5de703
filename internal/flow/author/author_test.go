package author_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/testwright/testwright/internal/flow/author"
	"github.com/testwright/testwright/internal/flow/author/suite"
	"github.com/testwright/testwright/internal/flow/play"
	"github.com/testwright/testwright/internal/testkit"
	"github.com/testwright/testwright/internal/toolchain"
)

const secretUser = "member@shop.test"

func lookupEnv(name string) (string, bool) {
	value, found := map[string]string{"USER": secretUser}[name]
	return value, found
}

// A trial is a prompt, what a model replies to it if there is one, and a part of the commands or else of the failure.
type trial struct {
	prompt   string
	replies  []string
	commands []string
	failure  string
}

var trials = map[string]trial{
	"forms": {prompt: `Sign in as ${USER} with password "open sesame". Verify that Welcome, ${USER} is shown
		Enter "a@b.c" in the email field and x into Password, then press Tab
		The email field should have the value "a@b.c". Clear the password field. Password is empty
		Choose Large; the Size dropdown shows Large. Select Express and tick the gift wrap checkbox
		Check that Gift wrap is checked and the Pay button is disabled. Search for salt and iron`,
		commands: []string{"value=${USER}", `text="Welcome, ${USER}"`, "key=Tab", "value=Large", "check role=radio name=Express", `value="salt and iron"`}},
	"places": {prompt: `The table has 2 rows. The Milk row contains $15
		Click Remove in the row Milk and accept the dialog. Wait for "$15" to disappear. There is one row
		Click the Add to cart button for Jam. I should see "Jam added" and "Products".`,
		commands: []string{"dialog=accept", "assert_hidden", "value=1", "text=Products"}},
	"free words": {prompt: "Buy two things", failure: "Buy two things: this is not a sentence"},
	"pages": {prompt: `The logo is visible. The cart badge shows 2 items. The total shows 15. The title is Corner Shop
		Mark Eggs as done. The last item is checked. 2 todos are listed. Click Print and close
		Go to the cart page. The URL ends with /cart. You are on the products page and see no errors. Go back`,
		commands: []string{"assert_text css=#total", `name="Print and close"`, "assert_count role=listitem", "go_back"}},
	"a look-alike":     {prompt: "Click Save", failure: `button "Save draft"`},
	"no clear winner":  {prompt: "Click Add to cart", failure: "2 elements fit equally"},
	"part of a number": {prompt: "The total shows 5", failure: "15 euros"},
	"never there":      {prompt: "The spinner is gone", failure: "could never fail"},

	"a model refines": {
		prompt:   "Log in as ${USER} with password x\nBuy some jam\nVerify that the shop confirms \"Jam added\" politely",
		replies:  []string{"Sure!", "```\nclick css=.card:nth-of-type(2) button\n```", `assert_text css=[role=status] contains="Jam added"`},
		commands: []string{"# Written by a model:\nclick", `contains="Jam added"`},
	},
	"a model keeps to the rules": {
		prompt:  "Buy some jam",
		replies: []string{"navigate url=http://127.0.0.1:1/", "fill css=input value=${HOME}", "screenshot path=x.png"},
		failure: "attempt 3 of 3",
	},
	"a model skips nothing": {prompt: "Buy some jam", replies: []string{"assert_visible text=jam", "# cannot: none is left"}, failure: "none is left"},
	"a model keeps the expected value": {
		prompt:  `Verify that it all adds up to "16 euros"`,
		replies: []string{`assert_text css=#total value="15 euros"`, `assert_visible text=euros`, `assert_text css=#total value="16 euros"`},
		failure: "Received: \"15 euros\"",
	},
}

func TestAuthoring(t *testing.T) {
	if testing.Short() {
		t.Skip("needs a browser")
	}
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, "testdata/shop.html") }))
	t.Cleanup(site.Close)
	root, tools := testkit.NodeProject(t), &toolchain.Tools{Cache: t.TempDir(), Offline: true}
	node, err := tools.Node(t.Context(), "", root)
	testkit.Must(t, err)
	browser, err := play.Launch(t.Context(), play.Options{Tools: tools, Node: node, Root: root, Browser: testkit.ReplayBrowser(t)})
	testkit.Must(t, err)
	t.Cleanup(func() { _ = browser.Close() })
	for name, c := range trials {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.run(t, browser, site.URL)
		})
	}
}

func (c trial) run(t *testing.T, browser *play.Browser, url string) {
	test := &suite.Test{Stem: "t", URL: suite.Line{Text: url}, Jobs: []suite.Job{{Name: "job"}}}
	for line := range strings.Lines(c.prompt) {
		test.Jobs[0].Prompt = append(test.Jobs[0].Prompt, suite.Line{Text: line})
	}
	o := author.Options{
		Browser: browser, Redact: func(text string) string { return text }, Reset: func(context.Context) error { return nil }, Attempts: 3,
		Run: play.Run{Timeout: 6 * time.Second, LookupEnv: lookupEnv},
	}
	var questions []string
	if c.replies != nil {
		o.Model = func(_ context.Context, _, question string) (string, error) {
			questions = append(questions, question)
			return c.replies[min(len(questions), len(c.replies))-1], nil
		}
	}
	result, err := author.Write(t.Context(), test, o)
	testkit.Must(t, err)
	failure := ""
	if f := result.Failure; f != nil {
		failure = f.Step + ": " + f.Message
	}
	if (failure == "") != (c.failure == "") || !strings.Contains(failure, c.failure) {
		t.Fatalf("the failure is %q, want %q", failure, c.failure)
	}
	for _, want := range c.commands {
		if !strings.Contains(result.Text, want) {
			t.Errorf("no command has %s:\n%s", want, result.Text)
		}
	}
	if len(questions) != len(c.replies) || len(questions) > 1 && !strings.Contains(questions[1], c.replies[0]) {
		t.Errorf("each reply must be asked for, with the attempts before it: %q", questions)
	}
	if strings.Contains(fmt.Sprint(questions, result.Text, failure), secretUser) {
		t.Error("a variable's value got out")
	}
}
