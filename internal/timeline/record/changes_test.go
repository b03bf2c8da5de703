package record

import (
	"testing"

	"github.com/testwright/testwright/internal/timeline"
)

var changeScenes = []scene{
	{
		name: "outcomes",
		html: `<h1>Basket</h1><p id=total>2 items</p><ul><li>Milk <button onclick="parentNode.remove(); total.innerText = '1 item'">Drop</button><li>Eggs</ul>
			<input aria-label=Coupon value=old><dialog aria-label=Receipt><p>Thank you</p></dialog>
			<button id=pay onclick="document.querySelector('input').value = ''; disabled = true; document.querySelector('dialog').show()">Pay</button>`,
		script:  `await $("text=Drop").click(); await $("#pay").click();`,
		actions: []string{"click role=listitem has Milk > role=button[Drop]", "click role=button[Pay]"},
		events: []string{
			"appeared role=heading[Basket] 'Basket'", "text css=#total '1 item'", "vanished text=Milk Drop 'Milk Drop'", "count role=list > role=listitem 1",
			"appeared role=dialog[Receipt] ''", "value role=textbox[Coupon] ''", "state role=button[Pay] 'disabled'", "!'Eggs",
		},
		check: func(t *testing.T, events []timeline.Event) {
			parents := map[string]string{}
			for _, event := range events {
				if event.Action != nil {
					parents[event.ID] = event.Action.Target.Fingerprint.Name
				}
				for _, change := range event.Changes {
					if want := map[string]string{"1 item": "Drop", "disabled": "Pay"}[change.Text]; want != "" && parents[event.Parent] != want {
						t.Errorf("%q followed %q, want %q", change.Text, parents[event.Parent], want)
					}
				}
			}
		},
	},
	{
		name: "a toast, a redraw and a clock",
		html: `<p id=clock>10:00:00</p><div id=view><p>Same as ever</p></div><button onclick="save()">Save</button><script>
			let n = 10; setInterval(() => clock.innerText = "10:00:" + n++, 200);
			function save() {
				view.innerHTML = "<p>Same as ever</p><p>Loading…</p>";
				const toast = document.body.appendChild(Object.assign(document.createElement("div"), {className: "toast", innerText: "Saved"}));
				setTimeout(() => { toast.remove(); log(1) }, 900);
			}</script>`,
		script:  `await $("button").click(); await logged(1);`,
		actions: []string{"click role=button[Save]"},
		events:  []string{"appeared text=Saved 'Saved' live", "!vanished", "!'Loading"},
		check: func(t *testing.T, events []timeline.Event) {
			ticks := 0
			for _, event := range events {
				for _, change := range event.Changes {
					if change.Kind == timeline.TextChanged {
						if ticks++; !change.Restless {
							t.Errorf("%s is not restless", jsonText(change))
						}
					}
				}
			}
			if ticks != 1 {
				t.Errorf("the clock was reported %d times, want once", ticks)
			}
		},
	},
	{
		name:    "a new document in a frame",
		html:    `<a href="/html?is=<h2>Sent</h2><p role=alert>Check your mail</p><p>Small print</p>" target=view>Send</a><iframe name=view></iframe>`,
		script:  `await $("a").click(); await page.frameLocator("iframe").getByText("Sent").click();`,
		actions: []string{"click role=link[Send]", `click css=iframe[name="view"] / role=heading[Sent]`},
		events: []string{
			`appeared css=iframe[name="view"] / role=heading[Sent] 'Sent'`,
			`appeared css=iframe[name="view"] / text=Check your mail 'Check your mail' live`, "!'Small print'",
		},
	},
	{
		name: "a tooltip that is read",
		html: `<button onmouseenter="tip.hidden = false">Help</button><span id=tip role=tooltip hidden>Ask us</span>`,
		// The rest of the pointer is the action here, and only the page's own clock can time it.
		script:  `await $("button").hover(); await page.evaluate(() => new Promise((done) => setTimeout(done, 900)));`,
		actions: []string{"hover role=button[Help]"},
		events:  []string{"appeared role=tooltip[Ask us] 'Ask us'"},
	},
}
