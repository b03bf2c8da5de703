package printer

import (
	"math"
	"strings"

	"github.com/testwright/testwright/internal/unit"
)

var (
	all      = unit.Consume{How: unit.ConsumeAll}
	entered  = unit.Consume{How: unit.ConsumeEnter}
	longText = strings.Repeat("All work and no play. ", 5) + "\nSecond line\n"
)

func echoes(label string, value any, parts ...any) *unit.Test {
	return test(label, fn("echo", "value", value), parts...)
}

func fails(label, class string, message any, parts ...any) *unit.Test {
	return test(label, fn("fail", "error", named(class), "message", message), parts...)
}

func functionsSuite() *unit.Suite {
	cost := func(args ...any) *unit.Call { return fn("shipping_cost", args...) }
	item := object("Item", "name", "pen", "price", 2)
	order := pairs(unit.Dict, "lines", list(item, item, item, item, item), "note", longText)
	is := func(op unit.Op, value any, path ...unit.Access) unit.Check {
		return that(unit.OfResult, op, value, path...)
	}
	return suite("sample",
		group("shipping_cost",
			test("when_express", cost("weight", 21, "express=", true), gives(36.75), doc("weight >= 0 and express")),
			test("when_größe_0", cost("weight", 0, "express=", false), gives(0.0), doc("weight >= 0 and not express")),
			test("by_default", cost("weight", 1), gives(1.0), doc(`name == "a\b" or """ is in`+"\n the text, \u202e"+longText)),
			test("when_negative", cost("weight", -1), raises("builtins:ValueError", "negative weight: -1")),
			test("when_far_below", cost("weight", -2.5), raises("builtins:ValueError", "negative weight: -2.5")),
			test("as_in_the_log", cost("weight", -3), raises("builtins:ValueError", "negative weight: -3"),
				func(t *unit.Test) { t.Reproduces = true })),
		group("echo",
			echoes("none", nil, gives(nil)),
			echoes("member", named("Speed.FAST"), gives(named("Speed.FAST"))),
			echoes("near", 0.30000000000000004, is(unit.Near, 0.3)),
			echoes("near_one", 1.0000000000000002, is(unit.Near, 1.0)),
			echoes("near_tiny", 1e-20, is(unit.Near, 1e-20)),
			echoes("near_list", list(1.5, math.NaN()), is(unit.Near, list(1.5, math.NaN()))),
			echoes("nan", math.NaN(), is(unit.IsNaN, math.NaN())),
			echoes("decimal_nan", unit.Scalar(unit.Decimal, "NaN"), is(unit.IsNaN, unit.Scalar(unit.Decimal, "NaN"))),
			echoes("object", item, is(unit.InstanceOf, named("Item")), is(unit.ClassNamed, "Item"),
				is(unit.StartsWith, "p", attr("name")), is(unit.EndsWith, "n", attr("name")), gives(true, view("bool")),
				gives("PEN", attr("name"), unit.Access{By: unit.ByMethod, Name: "upper"})),
			echoes("empty", list(), gives(false, view("bool"))),
			echoes("sortable", list(10, 9), is(unit.SameItems, list(10, 9))),
			echoes("hashable", list(1, "a"), is(unit.SameItems, list("a", 1))),
			echoes("unhashable", list(list(1), list(), list()), is(unit.SameItems, list(list(), list(1), list()))),
			echoes("keys", pairs(unit.Dict, "a", 1), is(unit.HasKeys, of(unit.Set, "a")), gives("a", view("list"), key(0))),
			echoes("record", pairs(unit.Record, "a", 1, "not valid", 2), gives(2, attr("not valid"))),
			echoes("long", order, gives(order)),
			echoes("long_text", longText, gives(longText)),
			echoes("function", &unit.Value{Kind: unit.Func, Text: "1"}, is(unit.IsInput, 0), is(unit.Callables, nil)),
			test("odd_keywords", fn("echo", "class=", 1, "a=", 2), gives(pairs(unit.Dict, "class", 1, "a", 2)))),
		group("apply",
			test("identity", fn("apply", "function", &unit.Value{Kind: unit.Func}, "args", 3), gives(3)),
			test("constant", fn("apply", "function", &unit.Value{Kind: unit.Func, Text: "2", Items: list("x").Items},
				"args", 3, "args", 4), gives("x"))),
		group("push",
			test("to_empty", fn("push", "list", list(), "item", 1), is(unit.IsInput, 0), shows(unit.OfArgument, list(1))),
			test("to_one", fn("push", "list", list(0), "item", 1), is(unit.IsInput, 0), shows(unit.OfArgument, list(0, 1)))),
		group("fail",
			fails("broad", "builtins:Exception", "no", raises("builtins:Exception", nil)),
			fails("symbols", "builtins:TypeError", "f(x) [1.0]\n", raises("builtins:TypeError", "f(x) [1.0]\n")),
			fails("varying", "builtins:TypeError", "at 0x1\n2.", raises("builtins:TypeError", of(unit.Varies, "at ", "."))),
			fails("exit", "builtins:SystemExit", 2, raises("builtins:SystemExit", nil), shows(unit.OfError, 2, attr("code")))),
		group("make_adder", test("", fn("make_adder", "n", 1), method(nil, "__call__", "x", 2), shows(unit.OfAfter, 3))),
		group("count",
			test("all", fn("count", "limit", 2), all, gives(list(0, 1))),
			test("first", fn("count", "limit", 99), unit.Consume{How: unit.ConsumeFirst, Count: 2}, gives(list(0, 1)))),
		group("double", test("", async(fn("double", "n", 2)), gives(4))),
		group("ticks",
			test("all", fn("ticks", "limit", 2), unit.Consume{How: unit.ConsumeAll, Async: true}, gives(list(0, 1))),
			test("none", fn("ticks", "limit", 0), unit.Consume{How: unit.ConsumeAll, Async: true}, gives(list())),
			test("first", fn("ticks", "limit", 9), unit.Consume{How: unit.ConsumeFirst, Count: 1, Async: true}, gives(list(0)))),
		group("opened",
			test("a_name", fn("opened", "name", "a"), entered, gives("A")),
			test("no_name", fn("opened", "name", ""), entered, raises("builtins:ValueError", "no name"))),
		group("shout", test("", fn("shout", "text", "a"), gives(nil), shows(unit.OfStdout, "A\n"), shows(unit.OfStderr, "raw\n"),
			func(t *unit.Test) { t.RawOutput = true })),
		group("old",
			test("once", fn("old", "category", named("builtins:FutureWarning")), ref("builtins:FutureWarning"), gives(1)),
			test("twice", fn("old", "category", named("builtins:FutureWarning"), "category", named("builtins:UserWarning")),
				ref("builtins:FutureWarning"), ref("builtins:UserWarning"), gives(1))),
	)
}

func objectsSuite() *unit.Suite {
	holds := func(items ...any) unit.Check { return shows(unit.OfReceiver, list(items...), attr("items")) }
	loaded := cart()
	loaded.Then = []*unit.Call{async(method(nil, "Cart.load", "item", "a"))}
	return suite("sample",
		group("cart", test("", object("Cart", "owner", "Ann").Call, gives("Ann", attr("owner")), gives(0, view("len")),
			method(nil, "Cart.add", "item", 1), method(nil, "Cart.__len__"),
			unit.Check{Of: unit.OfAfter, Index: 1, Op: unit.Equals, Value: val(1)})),
		group("cart_add",
			test("after_a", method(cart("a"), "Cart.add", "item", "b"), that(unit.OfResult, unit.IsInput, -1), holds("a", "b")),
			test("after_b", method(cart("b"), "Cart.add", "item", "c"), that(unit.OfResult, unit.IsInput, -1), holds("b", "c")),
			test("a_cart", method(cart(), "Cart.add", "item", list(cart(1))), gives(1, view("len"))),
			test("when_full", method(cart(1, 2), "Cart.add", "item", object("Item", "name", "pen", "price", 2)),
				raises("Cart.Full", "the cart is full"), method(nil, "Cart.__len__"), shows(unit.OfAfter, 2))),
		group("cart_show", test("", method(cart(), "Cart.show"), shows(unit.OfStdout, "nobody\n"))),
		group("cart_load", test("", async(method(loaded, "Cart.load", "item", "b")), gives(2))),
		group("cart_owner",
			test("read", member(unit.Getter, cart(), "Cart.owner"), gives("nobody")),
			test("written", member(unit.Setter, cart(), "Cart.owner", "value", "Bo"), shows(unit.OfReceiver, "Bo", attr("owner")))),
		group("cart_syntax",
			test("iter", method(cart(1), "Cart.__iter__"), all, gives(list(1))),
			test("in", method(cart(1), "Cart.__contains__", "item", 1), gives(true)),
			test("not_in", method(cart(), "Cart.__contains__", "item", 1), gives(false)),
			test("slice", method(cart(1, 2), "Cart.__getitem__", "key", object("builtins:slice", "start", 1, "stop", nil)), gives(list(2))),
			test("bad_index", method(cart(), "Cart.__getitem__", "key", 0), raises("builtins:IndexError", nil)),
			test("set", method(cart(1), "Cart.__setitem__", "key", 0, "item", 2), holds(2)),
			test("del", method(cart(1), "Cart.__delitem__", "key", 0), holds()),
			test("in_place", method(cart(), "Cart.__iadd__", "item", 1), that(unit.OfResult, unit.IsInput, -1), holds(1)),
			test("with", method(cart(), "Cart.__enter__"), entered, gives("nobody"), holds("left")),
			test("async_with", async(method(cart(), "Cart.__aenter__")), unit.Consume{How: unit.ConsumeEnter, Async: true}, gives("nobody")),
			test("async_for", method(cart(), "Cart.__aiter__"), unit.Consume{How: unit.ConsumeAll, Async: true}, gives(list(0, 1)))),
		group("speed_label", test("", method(named("Speed.FAST"), "Speed.label"), gives("fast"))),
	)
}

func operatorsSuite() *unit.Suite {
	g := group("spy")
	add := func(name string, result any, args ...any) {
		g.Tests = append(g.Tests, test(name, method(object("Spy"), "Spy.__"+name+"__", args...), gives(result)))
	}
	for name := range strings.FieldsSeq("add sub mul matmul truediv floordiv mod pow lshift rshift and or xor") {
		for _, prefix := range []string{"", "r", "i"} {
			add(prefix+name, prefix+name, "other", -2)
		}
	}
	for name := range strings.FieldsSeq("eq ne lt le gt ge divmod rdivmod call round") {
		add(name, name, "other", nil)
	}
	for name := range strings.FieldsSeq("neg pos invert abs str repr format next copy") {
		add(name, name)
	}
	for name := range strings.FieldsSeq("index int hash") {
		add(name, 7)
	}
	return suite("sample", g)
}

func worldSuite() *unit.Suite {
	noon := unit.Scalar(unit.DateTime, "2024-01-15T12:00:00")
	fresh := func(t *unit.Test) {
		t.Case.World = append(t.Case.World, pinAt(unit.PinState, "", "calls", 0), pin(unit.PinEnv, "SAMPLE_UNSET", nil))
	}
	limit := func(n int) unit.Pin { return pinAt(unit.PinState, "", "Cart.limit", n) }
	file := func(name string, content any) unit.Check {
		return unit.Check{Of: unit.OfFile, Name: name, Op: unit.Equals, Value: val(content)}
	}
	moves := func(label string, content any) *unit.Test {
		return test(label, fn("move", "source", "in/a", "target", "b"), pin(unit.PinFolder, "", nil),
			pin(unit.PinFile, "in/a", content), file("in/a", nil), file("b", content))
	}
	const url = "http://shop.invalid/a"
	return suite("sample",
		group("tick",
			test("unset", fn("tick"), fresh, limit(5), pin(unit.PinEnv, "SAMPLE_MODE", nil), gives(list(1, 5, nil))),
			test("set", fn("tick"), fresh, limit(6), pin(unit.PinEnv, "SAMPLE_MODE", "on"), gives(list(1, 6, "on"))),
			test("again", fn("tick"), fresh, limit(6), pin(unit.PinEnv, "SAMPLE_MODE", "on"), gives(list(1, 6, "on")))),
		group("stamp", test("", fn("stamp"),
			pinAt(unit.PinClock, "time.time", "time:time", noon), pinAt(unit.PinClock, "time.time_ns", "time:time_ns", noon),
			pinAt(unit.PinClock, "time.sleep", "time:sleep", noon), pinAt(unit.PinClock, "asyncio.sleep", "asyncio:sleep", noon),
			pinAt(unit.PinClock, "datetime.date", "date", noon), pinAt(unit.PinClock, "datetime.datetime", "datetime", noon),
			gives(list(1705320000.0, 1705320000000000000, unit.Scalar(unit.Date, "2024-01-15"), noon,
				unit.Scalar(unit.DateTime, noon.Text+"+00:00"), true)))),
		group("draw", test("", fn("draw"), pin(unit.PinRandom, "", 42), pinAt(unit.PinUUID, "", "uuid:uuid4", nil),
			pin(unit.PinStdin, "", "yes\n"),
			gives(list(81, "00000000-0000-4000-8000-000000000001", "00000000-0000-4000-8000-000000000002", "yes\n")))),
		group("move", moves("text", "é\n"), moves("crlf", "é\r\n"), moves("bytes", unit.Scalar(unit.Bytes, "\x00ÿ"))),
		group("fetch",
			test("found", fn("fetch", "url", url), pin(unit.PinHTTP, "urllib", of(unit.Tuple, 200, pairs(unit.Dict, "id", 1))),
				gives(pairs(unit.Dict, "id", 1)), shows(unit.OfRequests, list(of(unit.Tuple, "GET", url)))),
			test("missing", fn("fetch", "url", url), pin(unit.PinHTTP, "urllib", of(unit.Tuple, 404, "gone")),
				raises("urllib.error:HTTPError", "HTTP Error 404: Not Found"))),
	)
}

func clientsSuite() *unit.Suite {
	const url = "http://shop.invalid/a"
	answer := func(library string, status int, body any) unit.Pin {
		return pin(unit.PinHTTP, library, of(unit.Tuple, status, body))
	}
	sent := func(verb string) unit.Check { return shows(unit.OfRequests, list(of(unit.Tuple, verb, url))) }
	return suite("clients", group("client",
		test("requests", fn("clients:with_requests", "url", url), answer("requests", 200, list(1)), gives(list(1)), sent("GET")),
		test("requests_error", fn("clients:with_requests", "url", url), answer("requests", 500, ""),
			raises("requests.exceptions:HTTPError", "500 Server Error: Internal Server Error for url: "+url)),
		test("httpx", fn("clients:with_httpx", "url", url), answer("httpx", 200, "é"), gives("é")),
		test("async_httpx", async(fn("clients:with_async_httpx", "url", url)), answer("httpx", 200, list(1)), gives(list(1)), sent("POST")),
	))
}

func clashSuite() *unit.Suite {
	g := group("name")
	for name := range strings.FieldsSeq("clash format list Path date pytest test_connection result größe setup_module") {
		value := list(unit.Scalar(unit.Path, "a"), unit.Scalar(unit.Date, "2024-01-15"))
		g.Tests = append(g.Tests, test(strings.ToLower(name), fn("shop.clash:"+name, "value", value), gives(value), gives(2, view("len"))))
	}
	return suite("shop.clash", g,
		group("card", test("", object("shop.clash:TestCard", "value", 1).Call, pinAt(unit.PinState, "", "shop.clash:total", 0), gives(1, attr("value")))),
		group("setting",
			test("quoted", fn("shop.clash:setting", "name", "PRINTER_QUOTED"), gives("a # b")),
			test("plain", fn("shop.clash:setting", "name", "PRINTER_PLAIN"), gives("c")),
			test("last_wins", fn("shop.clash:setting", "name", "PRINTER_LAST"), gives(`C:\new c`)),
			test("two_lines", fn("shop.clash:setting", "name", "PRINTER_LINES"), gives("one\tx\"\nPRINTER_PLAIN=two")),
			test("literal", fn("shop.clash:setting", "name", "PRINTER_LITERAL"), gives(`${PRINTER_PLAIN}\n`)),
			test("from_setup", fn("shop.clash:setting", "name", "PRINTER_SETUP"), gives("done"))))
}
