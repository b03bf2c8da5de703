package record

import (
	"strings"
	"testing"

	"github.com/testwright/testwright/internal/timeline"
)

const rows = `<table><thead><tr><th>Name<th></thead><tbody>
	<tr><td>Apples<td><button onclick="log(1)">Delete</button><tr><td>Pears<td><button onclick="log(2)">Delete</button></table>`

// actionScenes are also replayed, and must then leave their pages as the recording did.
var actionScenes = []scene{
	{
		name: "clicks",
		html: `<button onclick="log(1)"><svg width=9 height=9></svg><b>Save</b></button><button>Save draft</button>
			<p ondblclick="log(2)">Rename me</p><p oncontextmenu="log(3); return false">Options</p>
			<button onclick="log(event.shiftKey)">Pick</button><canvas onclick="log(event.offsetX >> 2)" style="display:block"></canvas>
			<button disabled>Never</button><button id=fake onclick="this.previousElementSibling.previousElementSibling.click()">Relay</button>`,
		script: `await $("svg").click(); await $("text=Rename").dblclick(); await $("text=Options").click({button: "right"});
			await $("text=Pick").click({modifiers: ["Shift"]}); await $("canvas").click({position: {x: 30, y: 40}});
			await $("text=Never").click({force: true}); await $("#fake").click();`,
		actions: []string{
			"click role=button[Save]", "click text=Rename me 2", "click text=Options right", "click role=button[Pick] [Shift]",
			"click css=canvas &{30 40}", "click role=button[Relay]",
		},
	},
	{
		name: "typing, without the clicks and keys that only serve it",
		html: `<form onsubmit="log(1); return false"><label for=u>User</label><input id=u><input placeholder=City value=Oslo>
			<label>Notes <textarea></textarea></label><button>Send</button></form>`,
		script: `await $("label[for]").click(); await keys.type("anm"); await keys.press("Backspace"); await keys.type("n");
			await keys.press("Tab"); await keys.type("Rome"); await $("textarea").click(); await keys.type("a\nb");
			await $("#u").press("Enter"); await $("button").press("Space"); await keys.press("Control+k");`,
		actions: []string{
			"input role=textbox[User] 'ann'", "input role=textbox[City] 'Rome'", "input role=textbox[Notes] 'a\nb'",
			"press role=textbox[User] 'Enter'", "press role=button[Send] 'Space'", "press role=button[Send] 'Control+k'",
		},
	},
	{
		name: "a password, shown or not",
		html: `<table><tr><td><label>Password <input type=password oninput="fetch('/api/strength?of=' + value)"></label>
			<button onclick="document.querySelector('input').type = 'text'">Show</button></table>`,
		script:   `await $("button").click(); await $("input").pressSequentially("hunter2"); await keys.press("Enter");`,
		actions:  []string{"click role=row has Password > role=button[Show]", "input role=textbox[Password] 'hunter2' secret:Password", "press role=textbox[Password] 'Enter'"},
		noReplay: true,
		check: func(t *testing.T, events []timeline.Event) {
			for _, event := range events {
				if event.Action != nil && strings.Contains(jsonText(event.Action.Target), "hunter") || strings.Contains(jsonText(event.Changes), "hunter") {
					t.Errorf("the password is in %s", jsonText(event))
				}
			}
		},
	},
	{
		name: "an input method and its Enter",
		html: `<input aria-label=Word onkeydown="if (event.key === 'Enter' && !event.isComposing) log(value)">`,
		script: `await $("input").click(); await cdp.send("Input.imeSetComposition", {text: "にほん", selectionStart: 3, selectionEnd: 3});
			await cdp.send("Input.dispatchKeyEvent", {type: "rawKeyDown", key: "Enter", windowsVirtualKeyCode: 229});
			await cdp.send("Input.insertText", {text: "日本"}); await keys.press("Enter");`,
		actions: []string{"input role=textbox[Word] '日本'", "press role=textbox[Word] 'Enter'"},
	},
	{
		name: "editable regions",
		html: `<div contenteditable aria-label=Body onblur="log(innerText)"><p>Old</p></div>
			<textarea placeholder=Chat onkeydown="if (event.key === 'Enter') { log(value); value = ''; return false }"></textarea>`,
		script:  `await $("p").click(); await keys.press("End"); await keys.type(" and new"); await $("textarea").click(); await keys.type("hi\n");`,
		actions: []string{"input label=Body 'Old and new'", "input role=textbox[Chat] 'hi'", "press role=textbox[Chat] 'Enter'"},
	},
	{
		name: "masks",
		html: `<input aria-label=Phone oninput="value = value.replace(/\D/g, '').replace(/^(\d{3})(\d)/, '($1) $2')">
			<input aria-label=Code onkeypress="value += event.key.toUpperCase() + '-'; return false">`,
		script: `await $("input").first().focus();
			for (const key of "55512") for (const type of ["rawKeyDown", "char", "keyUp"]) { // apart, as from a keyboard
				await cdp.send("Input.dispatchKeyEvent", {type, key, text: type === "char" ? key : ""});
			}
			 await $("input").last().pressSequentially("ab");`,
		actions: []string{"input role=textbox[Phone] '55512' keys", "input role=textbox[Code] 'ab' keys"},
	},
	{
		name: "selects and pickers",
		html: `<label>Size <select><option>Small<option value=m>Medium<option value=l>Large</select></label>
			<select multiple aria-label=Tags><option>a<option>b</select><input type=range aria-label=Volume><input type=date aria-label=Day>`,
		script: `await $("select").first().press("ArrowDown"); await keys.press("ArrowDown"); await $("[multiple]").selectOption(["a", "b"]);
			await $("[type=range]").press("ArrowRight"); await $("[type=date]").fill("2031-02-03");`,
		actions: []string{
			"select role=combobox[Size] [{Large l}]", "select role=listbox[Tags] [{a a} {b b}]",
			"input role=slider[Volume] '51'", "input label=Day '2031-02-03'",
		},
	},
	{
		name: "a custom select that closes on the press",
		html: `<div role=combobox aria-label=Fruit onmousedown="list.hidden = false">Choose</div>
			<ul id=list role=listbox hidden onmousedown="log(event.target.innerText); this.remove()"><li role=option>Fig<li role=option>Plum</ul>`,
		script:  `await $("div").click(); await $("text=Plum").click();`,
		actions: []string{"click role=combobox[Fruit]", "click role=option[Plum]"},
	},
	{
		name: "checkboxes and radios",
		html: `<label><input type=checkbox> Agree to all</label><label><input type=checkbox checked> News</label>
			<label><input type=radio name=r> Red</label><label><input type=radio name=r> Blue</label>
			<label><input type=checkbox hidden> Drawn</label><input type=checkbox aria-label=Gone onchange="log(1); this.remove()">`,
		script: `await $("text=Agree").click(); await $(":checked").last().press("Space"); await $("[type=radio]").first().click();
			await keys.press("ArrowDown"); await $("text=Drawn").click(); await $("[aria-label]").click();`,
		actions: []string{
			"check role=checkbox[Agree to all]", "uncheck role=checkbox[News]", "check role=radio[Red]", "check role=radio[Blue]",
			"click text=Drawn", "click role=checkbox[Gone]",
		},
	},
	{
		name: "uploads",
		html: `<label>Photo <input type=file onchange="log(files[0].name)"></label>
			<input id=unseen type=file hidden onchange="log(files[0].name)"><button onclick="unseen.click()">Attach</button>
			<button onclick="window.loose = Object.assign(document.createElement('input'), {type: 'file', onchange: () => log(3)}); loose.click()">Import</button>`,
		script: `for (const opener of ["label input", "text=Attach", "text=Import"]) {
				const [chooser] = await Promise.all([page.waitForEvent("filechooser"), $(opener).click()]);
				await chooser.setFiles(file);
			}
			await logged(3); await $("#unseen").setInputFiles({name: "b.png", mimeType: "image/png", buffer: Buffer.from("xy")});`,
		actions: []string{
			"upload label=Photo [{notes.txt text/plain 13}]", "upload role=button[Attach] [{notes.txt text/plain 13}] chooser",
			"upload role=button[Import] [{notes.txt text/plain 13}] chooser", "upload css=#unseen [{b.png image/png 2}]",
		},
	},
	{
		name: "hover menus",
		html: `<style>li ul { display: none } li:hover > ul { display: block } a:hover { color: red }</style>
			<p>Passed over</p><ul><li><span>Products</span><ul><li><span>Tools</span><ul><li><a href=# onclick="log(1); return false">Saws</a></ul></ul></ul>
			<div onmouseenter="menu.hidden = false" onmouseleave="menu.hidden = true" style="position: fixed; top: 300px">
			<button>Account</button><div id=menu hidden><button onclick="log(2)">Leave</button></div></div>`,
		script: `await $("p").hover(); await $("text=Products").hover(); await $("text=Tools").hover(); await $("text=Saws").click();
			await $("text=Account").hover(); await $("text=Leave").click();`,
		actions: []string{"hover text=Products", "hover text=Tools", "click role=link[Saws]", "hover role=button[Account]", "click role=button[Leave]"},
	},
	{
		name: "drags",
		html: `<p draggable=true>Card</p><div ondragover="return false" ondrop="log(1)">Done pile</div>
			<div id=knob style="position: absolute; top: 200px; left: 0; user-select: none" onpointerdown="setPointerCapture(event.pointerId)"
				onpointermove="if (event.buttons) style.left = event.x - 9 + 'px'" onpointerup="log(event.x > 300)">Knob</div>
			<div style="position: absolute; top: 190px; left: 300px; padding: 20px; z-index: -1">Slot</div><h2>Only words to select</h2>`,
		script: `await $("text=Card").dragTo($("text=Done pile"));
			await mouse.move(9, 209); await mouse.down(); await mouse.move(330, 220, {steps: 3}); await mouse.up();
			const box = await $("h2").boundingBox();
			await mouse.move(box.x + 2, box.y + 9); await mouse.down(); await mouse.move(box.x + 90, box.y + 9); await mouse.up();`,
		actions: []string{"drag text=Card to text=Done pile", "drag text=Knob to text=Slot"},
	},
	{
		name: "shadow roots",
		html: `<name-box><template shadowrootmode=open><label>Nickname <input onchange="log(value)"></label>
			<button onclick="log(1)"><slot></slot></button><i onclick="log(2)">+</i><i>+</i></template>Apply</name-box>`,
		script:  `await $("input").fill("x"); await $("button").click(); await $("i").first().click();`,
		actions: []string{"input role=textbox[Nickname] 'x'", "click role=button[Apply]", "click text=+ nth 0"},
	},
	{
		name:     "a closed shadow root keeps its keys",
		html:     `<closed-box><template shadowrootmode=closed><input type=password autofocus></template></closed-box>`,
		script:   `await page.waitForFunction(() => document.activeElement !== document.body); await keys.type("pw");`,
		noReplay: true,
	},
	{
		name: "frames",
		html: `<iframe title=Outer src="OTHER/html?is=<iframe name=inner src='/html?is=<button onclick=log(1)>Pay</button>'></iframe>"></iframe>
			<iframe id=written></iframe><script>written.contentDocument.write("<textarea oninput=parent.log(value)></textarea>"); written.contentDocument.close()</script>
			<iframe id=modal srcdoc="<button onclick='parent.log(2); frameElement.remove()'>Close</button>"></iframe>`,
		script: `await page.frameLocator("[title]").frameLocator("iframe").locator("button").click(); await logged(1);
			await page.frameLocator("#written").locator("textarea").fill("words"); await page.frameLocator("#modal").locator("button").click();`,
		actions: []string{
			`click title=Outer / css=iframe[name="inner"] / role=button[Pay]`, "input css=#written / role=textbox 'words'", "click css=#modal / role=button[Close]",
		},
	},
	{
		name: "generated ids and classes, counts and times",
		html: `<div id=ember417 class="css-1x2y3z toolbar"><i id=":r5:" class="sc-bdVaJa gear" onclick="log(1)" style="padding: 9px"></i></div>
			<button onclick="log(2)">Inbox (3)</button><a href=# onclick="log(3)">Order #48213 placed at 10:42</a>
			<button data-testid=menu onclick="log(4)"><svg width=9 height=9></svg></button>`,
		script:  `for (const each of ["i", "text=Inbox", "a", "svg"]) await $(each).click();`,
		actions: []string{"click css=i.gear", "click role=button[Inbox]", "click role=link[placed at]", "click testid=menu"},
	},
	{
		name:    "rows and dialogs are scopes",
		html:    rows + `<button>Cancel</button><dialog open aria-label=Confirm><button onclick="log(3)">Cancel</button></dialog>`,
		script:  `await $("tbody button").last().click(); await $("dialog button").click();`,
		actions: []string{"click role=row has Pears > role=button[Delete]", "click role=dialog[Confirm] > role=button[Cancel]"},
	},
	{
		name:    "a filtered list",
		html:    `<input aria-label=Filter oninput="document.querySelector('tbody tr').remove()">` + rows,
		script:  `await $("input").fill("Pe"); await $("button").click();`,
		actions: []string{"input role=textbox[Filter] 'Pe'", "click role=row has Pears > role=button[Delete]"},
	},
	{
		name: "a thousand rows",
		html: `<table><tbody id=t></table><script>for (let i = 1; i <= 1000; i++) t.insertRow().innerHTML =
			"<td><a href=# onclick='return log(" + -i + "), false'>Item " + i + "</a><td>open<td><button onclick=log(" + i + ")>Edit</button>"</script>`,
		script:  `await $("button").nth(699).click(); await $("a").nth(998).click(); await $("button").nth(9).click();`,
		actions: []string{"click role=row has Item 700 > role=button[Edit]", "click role=link[Item 999]", "click role=row has Item 10openEdit > role=button[Edit]"},
	},
}
