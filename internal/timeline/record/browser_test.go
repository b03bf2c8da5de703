package record

import (
	"slices"
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/timeline"
)

var browserScenes = []scene{
	{
		name: "who navigated",
		html: `<a href=/page/linked>Link</a><button onclick="history.pushState(0, '', '/page/pushed')">Push</button>
			<button onclick="history.back()">Return</button><button onclick="location.reload()">Refresh</button>`,
		script: `const here = page.url();
			await $("a").click(); await page.waitForURL("**/linked"); await page.goBack(); await page.goForward(); await page.reload();
			await page.goto(here + "?again"); await $("text=Push").click(); await page.goBack(); await page.goForward();
			await $("text=Return").click(); await page.waitForURL("**again");
			await Promise.all([page.waitForEvent("load"), $("text=Refresh").click()]); await page.goto("" + new URL("/login", here));`,
		actions: []string{
			"click role=link[Link]", "back", "forward", "reload", "navigate 'HERE?again'", "click role=button[Push]", "back", "forward",
			"click role=button[Return]", "click role=button[Refresh]", "navigate '/login'",
		},
		events: []string{"page:navigated /page/linked", "page:navigated /page/pushed same", "page:load /page/linked", "GET /login 303", "GET /page/home 200 got <h1>home</h1>"},
		check: func(t *testing.T, events []timeline.Event) {
			hop := func(path string) timeline.Event {
				return events[slices.IndexFunc(events, func(e timeline.Event) bool { return e.HTTP != nil && strings.HasSuffix(e.URL, path) })]
			}
			login, home := hop("/login"), hop("/home")
			if home.HTTP.RedirectedFrom != login.ID || !strings.HasPrefix(login.HTTP.ResponseHeaders["set-cookie"], "visit=one") || home.HTTP.RequestHeaders["cookie"] != "visit=one" {
				t.Errorf("the hops are\n%s\n%s", jsonText(login), jsonText(home))
			}
		},
	},
	{
		name: "dialogs with their answers",
		html: `<button onclick="log(confirm('Sure?'))">Erase</button><button onclick="log(prompt('Name?'))">Ask</button>`,
		script: `page.once("dialog", (dialog) => dialog.dismiss()); await $("text=Erase").click();
			page.once("dialog", (dialog) => dialog.accept("Rex")); await $("text=Ask").click(); await logged("Rex");`,
		actions: []string{"click role=button[Erase]", "click role=button[Ask]"},
		events:  []string{"page:dialog confirm Sure?", "page:dialog prompt Name? accepted Rex"},
	},
	{
		name: "tabs and popups",
		html: `<a href="/html?is=<button onclick=window.close()>Done</button>" target=_blank>Open</a><a href=/page/aside>Aside</a>`,
		script: `const opened = async (act) => (await Promise.all([context.waitForEvent("page"), act()]))[0];
			const popup = await opened(() => $("text=Open").click());
			await Promise.all([popup.waitForEvent("close"), popup.getByText("Done").click().catch(() => {})]);
			const aside = await opened(() => $("text=Aside").click({modifiers: ["Control"]})); await aside.getByText("aside").click(); await aside.close();
			const own = await context.newPage(); await own.goto(site + "/page/own"); await own.close();`,
		actions: []string{
			"click role=link[Open]", "(new tab) click role=button[Done]", "click role=link[Aside] [Control]", "(new tab) click role=heading[aside]", "(new tab) close",
			"(new tab) navigate '/page/own'", "(new tab) close",
		},
		events: []string{"tab:opened /page/aside by a page", "GET /page/own 200 got <h1>own</h1>", "tab:opened /page/own", "tab:closed"},
	},
	{
		name: "the first action in each new process",
		script: `for (const host of ["a", "b", "c"]) {
				await page.evaluate((host) => { location = "http://" + host + ".localhost:" + location.port + "/page/" + host }, host);
				await page.waitForURL("**/page/" + host); await $("h1").click();
			}
			await page.evaluate((site) => { location = site + "/page/back" }, site); await page.waitForURL("**/back");`,
		actions: []string{"click role=heading[a]", "click role=heading[b]", "click role=heading[c]"},
	},
	{
		name: "requests",
		html: `<input type=file><iframe src="OTHER/html?is=<script>fetch('/api/framed').then(r => r.text()).then(() => log(1))</script>"></iframe><script>
			new Worker(URL.createObjectURL(new Blob(["fetch('" + origin + "/api/worked').then(r => r.text()).then(() => { console.warn('from a worker'); postMessage(2) })"]))).onmessage = () => log(2);
			const get = (path, options) => fetch(path, options).then((r) => r.text(), () => {});
			const poll = setInterval(() => get("/api/poll").then(() => clearInterval(poll)).then(() => log(3)));
			async function send() {
				const form = new FormData(); form.set("title", "T"); form.set("file", document.querySelector("input").files[0]); form.set("made", new Blob(["private words"]));
				await get("/api/form", {method: "POST", body: form}); await get("/api/file", {method: "PUT", body: form.get("file")});
				await get("/bytes/9?type=image/png"); await get("/bytes/1100000?type=text/plain"); await get("/bytes/4200000?type=text/plain");
				await get("/missing"); await get("http://127.0.0.1:1/"); await fetch("/api/unread");
				await fetch("/api/json", {method: "POST", body: '{"a":"é"}'}).then((r) => r.json()); location = "/page/next";
			}</script><button onclick=send()>Send</button>`,
		script:  `for (const n of [1, 2, 3]) await logged(n); await $("input").setInputFiles(file); await $("button").click(); await page.waitForURL("**/next");`,
		actions: []string{"upload role=button[Choose File] [{notes.txt text/plain 13}]", "click role=button[Send]"},
		events: []string{
			`POST /api/json 200 sent {"a":"é"} got {"ok":true}`, `GET /api/poll 200 interval got {"ok":true}`, `GET /api/worked 200 worker got {"ok":true}`,
			`GET OTHER/api/framed 200 subframe got {"ok":true}`, "GET /bytes/9?type=image/png 200 got binary 9",
			"GET /bytes/1100000?type=text/plain 200 got 1048576 of 1100000", "GET /bytes/4200000?type=text/plain 200 got 0 of 4200000",
			"GET http://127.0.0.1:1/ 0 net::ERR_UNSAFE_PORT", "console worker WARN from a worker",
			"console network ERROR Failed to load resource: the server responded with a status of 404 (Not Found)",
		},
		check: func(t *testing.T, events []timeline.Event) {
			var sent, paths string
			for _, event := range events {
				if event.HTTP != nil && event.Status == 200 {
					sent, paths = sent+spellBody(event.HTTP.RequestBody), paths+event.URL
				}
			}
			if !strings.Contains(sent, `filename="notes.txt"`) || !strings.Contains(sent, "\r\n\r\nT\r\n") || strings.Contains(sent, "private") {
				t.Errorf("want the form's fields and no file's content in %q", sent)
			}
			if !strings.Contains(paths, "/api/unread") {
				t.Error("the request whose answer was left unread is missing")
			}
		},
	},
	{
		name:    "the console, errors and a download",
		html:    `<button onclick="console.error('bad', 7, {a: 1}, [2]); Promise.reject('refused'); null.x">Fail</button><a href=/api/report download=r.json>Get</a>`,
		script:  `await $("button").click(); await Promise.all([page.waitForEvent("download"), $("a").click()]);`,
		actions: []string{"click role=button[Fail]", "click role=link[Get]"},
		events: []string{
			"console page ERROR bad 7 {a: 1} [2]", "page:error TypeError: Cannot read properties of null (reading 'x')", "page:error refused",
			"page:download /api/report r.json",
		},
	},
	{
		name: "WebSockets",
		html: `<script>const socket = new WebSocket("/echo"); let left = 1003;
			socket.onopen = () => ["hello", new Uint8Array(3), "x".repeat(70000)].forEach((frame) => socket.send(frame));
			socket.onmessage = () => { if (--left === 1000) for (let i = 0; i < 1000; i++) socket.send("flood"); if (!left) socket.close() };
			socket.onclose = () => log(1)</script>`,
		script: `await logged(1);`,
		events: []string{
			"websocket:opened /echo", "websocket:sent /echo hello", "websocket:received /echo hello", "websocket:received /echo binary 3",
			"websocket:received /echo 65536 of 70000", "websocket:closed /echo",
		},
	},
	{
		name:    "the page cannot tell",
		html:    `<button>Look</button>`,
		script:  `await $("button").click(); expect(await page.evaluate(() => Object.keys(window).filter((name) => /testwright/i.test(name)))).toEqual([]);`,
		actions: []string{"click role=button[Look]"},
	},
}
