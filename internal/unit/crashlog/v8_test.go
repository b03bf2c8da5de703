package crashlog

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseV8(t *testing.T) {
	const plain = "TypeError: no total\n    at total (/srv/cart.js:7:3)\n    at Array.map (<anonymous>)\n    at async Cart.pay [as buy] (file:///srv/my%20shop.mjs:20:1)\n"
	const read = "TypeError: no total [Cart.pay /srv/my shop.mjs:20] [total /srv/cart.js:7]"
	for name, c := range map[string]struct{ log, want string }{
		"plain":           {plain, read},
		"CRLF":            {strings.ReplaceAll(plain, "\n", "\r\n"), read},
		"prefixed":        {"web | 10:00 " + strings.ReplaceAll(plain, "\n", "\nweb | 10:01 "), read},
		"after a logger":  {"[10:00] Error: " + plain, read},
		"in JSON":         {fmt.Sprintf(`{"err":{"stack":%q}}`, plain), read},
		"in logfmt":       {fmt.Sprintf(`level=error stack=%q`, plain), read},
		"with an excerpt": {"/srv/cart.js:7\n  throw new TypeError('no total');\n  ^\n\n" + plain + "\nNode.js v20.0.0", read},
		"the last first":  {"RangeError: old\n    at f (a.js:1:1)\n" + plain, read},
		"with a code":     {"RangeError [ERR_RANGE]: too far\n    at new Cart (C:\\shop\\cart.ts:3:9)", `RangeError: too far [Cart C:\shop\cart.ts:3]`},
		"any class":       {"Overdrawn: short by 1\n    at /srv/a.js:2:9", "Overdrawn: short by 1 [ /srv/a.js:2]"},
		"Vitest":          {"Error: no\n ❯ total src/cart.ts:7:3\n", "Error: no [total src/cart.ts:7]"},
		"Java":            {"java.lang.Error: no\n\tat a.B.c(B.java:1)", "app.log:2: this is a Java stack trace, which is not supported"},
		"Python":          {tracebackHeader + "\n  File \"a.py\", line 1\nKeyError: 1", "app.log:1: this is a Python stack trace, and the code under test is JavaScript"},
		"no frames":       {"TypeError: no total\n", "app.log: no JavaScript stack trace found in the log"},
	} {
		crashes, err := ParseV8("app.log", c.log)
		got := fmt.Sprint(err)
		if err == nil {
			got = crashes[0].Type + ": " + crashes[0].Message
			for _, frame := range crashes[0].Frames {
				got += fmt.Sprintf(" [%s %s:%d]", frame.Function, frame.File, frame.Line)
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
