package jscode_test

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/jscode"
	"github.com/testwright/testwright/internal/testkit"
)

// TestTextStaysText has Node read back every spelling of every pair of awkward pieces.
func TestTextStaysText(t *testing.T) {
	pieces := []string{"", "'", `"`, "`", `\`, "$", "{x}", "${x}", "*/", "/", "[", "]", "(", ",", "\n", "\r", "\u2028", "\x00", "\u202e", "中", "😀", "\U000e0001", "__proto__", " "}
	var script strings.Builder
	script.WriteString("const same = (want, ...all) => all.forEach((it, i) => it === want || console.log(i, JSON.stringify([it, want])));\n")
	for _, a := range pieces {
		for _, b := range pieces {
			text := a + b
			want, err := json.Marshal(text)
			testkit.Must(t, err)
			literal := jscode.String(text)
			call := jscode.Call("same", string(want), literal, "`"+jscode.TemplateText(text)+"`", `"`+jscode.InQuotes(text, '"')+`"`,
				"`$"+jscode.InQuotes(text, '`')+"`.slice(1)", "Object.keys("+jscode.Object(jscode.Key(text)+": 1")+")[0]",
				jscode.Regexp("^"+jscode.QuoteRegexp(text)+"$")+".exec("+literal+")[0]")
			script.WriteString(jscode.Comment(text+"throw 1") + "\n/* " + jscode.CommentText(text) + " */\n")
			script.WriteString(jscode.Wrap(call+";", strings.Repeat(" ", 90)) + "\n{ let " + jscode.Identifier(text) + "; }\n")
		}
	}
	node := exec.Command("node", "-")
	node.Stdin = strings.NewReader(script.String())
	if out, err := node.CombinedOutput(); err != nil || len(out) > 0 {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestSpellings(t *testing.T) {
	long := jscode.String(strings.Repeat("x", 80))
	for got, want := range map[string]string{
		jscode.String("it's"):             `"it's"`,
		jscode.Regexp(`a/b[/]\/`):         `/a\/b[/]\//`,
		jscode.Regexp(`(unclosed`):        `new RegExp('(unclosed')`,
		jscode.Regexp(`(?i)a`):            `new RegExp('(?i)a')`,
		jscode.Comment("CUSTOM CODE END"): `// "CUSTOM CODE END"`,
		jscode.Identifier("B_END url"):    "bEndUrl",
		jscode.Identifier("class"):        "classValue",
		jscode.Identifier("7 up"):         "value7Up",
		jscode.Member("a", "b-c"):         "a['b-c']",

		jscode.Wrap("await page.getByText("+long+").click();", ""):    "await page\n  .getByText(" + long + ")\n  .click();",
		jscode.Wrap("await expect(a).toHaveText("+long+");", ""):      "await expect(a).toHaveText(\n  " + long + ",\n);",
		jscode.Wrap("await send(a, { b: [1, 2], c: "+long+" });", ""): "await send(a, {\n  b: [1, 2],\n  c: " + long + ",\n});",
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
