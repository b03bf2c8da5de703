package oxtest

import (
	"flag"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/testwright/testwright/internal/element"
	"github.com/testwright/testwright/internal/flow"
)

func read(t rapid.TB, text string) *File {
	t.Helper()
	file, err := Read("/p/a.ox.test", "a.ox.test", text)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return file
}

// Each line is read and printed again, which shows what it was taken to mean.
func TestReadsWhatTheAuthorMeant(t *testing.T) {
	for written, meant := range map[string]string{
		`type css=.new value=Buy milk`:                                 `type css=.new value="Buy milk"`,
		`click css=.shelf .buy`:                                        `click css=".shelf .buy"`,
		`click css=.a #b # the second`:                                 `click css=".a #b"`,
		`click css=.list >> text=Milk`:                                 `click css=".list >> text=Milk"`,
		`click xpath=//a[@id='x' and @rel='y']`:                        `click xpath="//a[@id='x' and @rel='y']"`,
		`fill css=input[name="user name"] value=it's`:                  `fill css='input[name="user name"]' value="it's"`,
		`assertText css=.count text=3 items left`:                      `assert_text css=.count value="3 items left"`,
		`assert_text text=Saved`:                                       `assert_visible text=Saved`,
		`assertUrl pattern=/o/\d+`:                                     `assert_url pattern="/o/\d+"`,
		`assertURL pattern="/o/\\d+"`:                                  `assert_url pattern="/o/\d+"`,
		`press key=Enter`:                                              `press key=Enter`,
		`keypress css=#q`:                                              `press css=#q key=Enter`,
		`type css=a value=v fallback=css=b`:                            `type css=a fallback css=b value=v`,
		`click text="Go" fallback=css=b:contains("Go") fallback css=c`: `click text=Go fallback css='b:has-text("Go")' fallback css=c`,
		`fill label=Note value=go to fallback mode`:                    `fill label=Note value="go to fallback mode"`,
		"\tfill\t\"label=Full name\"  'value=a\\'b'":                   `fill label="Full name" value="a'b"`,
		`click role=button[name="Save"] within role=row has_text=Tea`:  `click role=button name=Save within role=row has_text=Tea`,
		`selectOption label=Size label=Large value=xl`:                 `select_option label=Size value=Large value=xl`,
		`click testid=x dialog=accept answer=yes dialog=dismiss`:       `click testid=x dialog=accept answer=yes dialog=dismiss`,
		`fill css=#p value=${PASSWORD}$${x}`:                           `fill css=#p value=${PASSWORD}$${x}`,
		`navigate url=${BASE_URL}/a?b=c`:                               `navigate url=/a?b=c`,
		`navigate url=http://localhost:80`:                             `navigate url=http://localhost:80/`,
		`waitForSelector css=.a timeout=2s`:                            `wait_for css=.a timeout=2000`,
		`wait`:                                                         `wait timeout=1000`,
		`setViewport width=400 height=800`:                             `set_viewport width=400 height=800`,
		`assert_not_exists css=.a`:                                     `assert_hidden css=.a`,
		`assert_count css=li min=2`:                                    `assert_count css=li min=2`,
		`assertTitle title=Home`:                                       `assert_title value=Home`,
		`drag text=A frame css=iframe to text=B to_position=1,2`:       `drag text=A frame css=iframe to text=B to_position=1,2`,
		`store css=.id attribute=href pattern=(\d+) as=id`:             `store css=.id attribute=href pattern="(\d+)" as=id`,
	} {
		f := read(t, written).Flow
		if got := strings.TrimSpace(Commands(f, f.Steps...)); got != meant {
			t.Errorf("%s\n   read as %s\n      want %s", written, got, meant)
		}
	}
}

func TestRefusesByLine(t *testing.T) {
	for line, want := range map[string]string{
		`clik css=a`:                    `:2:1: unknown command "clik"`,
		`click css="a`:                  `:2:11: this quote is never closed`,
		`click css=a[b="c]`:             `:2:15: this quote is never closed`,
		`click css=a[b`:                 `a bracket in the selector is never closed`,
		`click`:                         `click needs a selector`,
		`click css=`:                    `the selector css= is empty`,
		`click .save`:                   `expected name=value, and found .save`,
		`click css=a timout=5`:          `:2:13: click takes no timout=`,
		`click css=a text=b`:            `no use for the selector text=`,
		`fill css=a`:                    `fill needs value=`,
		`fill css=a value=1 value=2`:    `value= is given twice`,
		`fill css=a value="x" y`:        `expected name=value, and found y`,
		`fill css=a value=Order # 5`:    `could be part of the value`,
		`fill css=a value=${A:-b}`:      `${A:-b} is not a variable`,
		`assert_url`:                    `assert_url needs value=`,
		`assert_text css=a`:             `assert_text needs value=`,
		`navigate url=localhost:3000`:   `is not an address`,
		`set_viewport width=a height=1`: `width must be a whole number`,
		"click text=caf\xe9":            `not UTF-8`,
	} {
		if _, err := Read("/p/a.ox.test", "a.ox.test", "reload\r\n"+line); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
}

func TestWarnsOfAFileWithNoCheck(t *testing.T) {
	if file := read(t, "reload\n"); len(file.Warnings) != 1 || !file.Flow.ActionsOnly {
		t.Errorf("got %q", file.Warnings)
	}
}

func TestRepairsLeaveEveryOtherByte(t *testing.T) {
	const before = "\ufeff# note\r\n  click   css=.a .b  fallback text='x'  # why\r\nfill value=v label=Old exact=true\r\n"
	const after = "\ufeff# note\r\n  click   role=link name=\"A b\"  fallback text='x'  # why\r\nreload\r\nfill value=v css=#new\r\n"
	got := read(t, before).Repaired([]Repair{
		{Line: 2, Locator: &element.Locator{By: element.Role, Value: "link", Name: "A b"}},
		{Line: 3, Locator: &element.Locator{By: element.CSS, Value: "#new"}, Before: "reload"},
	})
	if got != after {
		t.Errorf("got %q", got)
	}
}

func TestTextStaysText(t *testing.T) {
	piece := rapid.SampledFrom([]string{`"`, `'`, `\`, " ", "n", "$", "{", "}", "#", "=", "a", "é", "[", ">>", " to ", "css="})
	text := func(t *rapid.T, more ...string) string {
		pieces := piece
		if len(more) > 0 {
			pieces = rapid.OneOf(piece, rapid.SampledFrom(more))
		}
		return strings.Join(rapid.SliceOfN(pieces, 1, 6).Draw(t, "text"), "")
	}
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(t *rapid.T) {
		target := &flow.Target{Locators: []element.Locator{{By: element.CSS, Value: text(t), HasText: text(t, "\n")}}}
		want := flow.Action{Kind: flow.Fill, Target: target, Value: flow.Text(text(t, "\n", "\r", "\t"))}
		printed := Commands(&flow.Flow{}, flow.Step{Action: want})
		if got := read(t, printed).Flow.Steps[0].Action; !reflect.DeepEqual(got, want) {
			t.Fatalf("%s read as %q %+v", printed, got.Value, got.Target)
		}
	})
}

func FuzzRead(f *testing.F) {
	f.Add("click role=a[name='b'] within css=c nth=1 fallback=text=\"d\\\"\" frame css=e dialog=accept\nassert_visible css=a nth=2")
	f.Add("navigate url=http://a/${B}\r\ndrag css=a to css=b\rstore as=c\nassert_url value=${BASE_URL}")
	f.Fuzz(func(t *testing.T, text string) {
		if file, err := Read("/p/a.ox.test", "a.ox.test", text); err == nil {
			read(t, Commands(file.Flow, file.Flow.Steps...))
		}
	})
}
