package apps

import (
	"time"

	"github.com/testwright/testwright/internal/testkit/rig"
)

func tourDjango(p *rig.Person) {
	p.Write("#id_username", "admin")
	p.Write("#id_password", Password)
	p.Click("[type=submit]")
	p.Click(".model-group .addlink")
	p.Write("#id_name", "Editors")
	p.Click("#id_permissions_add_all_link")
	p.Click("[name=_save]")
	p.Click("#result_list a:text-is('Editors')")
	p.Write("#id_name", "Reviewers")
	p.Click("[name=_continue]")
	p.Click(".model-user th a")
	p.Write("#searchbar", "adm")
	p.Key("Enter")
	p.Click("#result_list a:text-is('admin')")
	p.Write("#id_first_name", "Site")
	p.Click("[name=_save]")
	p.Click(".model-group th a")
	p.Click(".action-select")
	p.Choose("[name=action]", "D")
	p.Click("[name=index]")
	p.Click("#content [type=submit]")
	p.Click("#user-tools >> text=Log out")
	p.See("text=Logged out")
}

func tourMailDev(p *rig.Person) {
	p.Click(".email-item-link:has-text('Welcome aboard')")
	p.Click(".email-item-link:has-text('Your invoice')")
	p.Write(".search-input", "Weekly")
	p.Click(".email-item-link:has-text('Weekly report')")
	p.Click(".email-toolbar >> text=Delete")
	p.Write(".search-input", "")
	p.Click("[title*='as read' i]")
	p.Click(".email-item-link:has-text('Shipping update')")
	p.Click(".email-toolbar >> text=Delete")
	p.Click("[title*='Refresh' i]")
}

func tourTiddlyWiki(p *rig.Person) {
	const editor = ".tc-tiddler-edit-frame iframe.tc-edit-texteditor >> internal:control=enter-frame >> textarea"
	const shopping = "[data-tiddler-title='Shopping'] "
	p.Click("[aria-label='new tiddler' i], [title='Create a new tiddler']")
	p.Write("input.tc-titlebar", "Shopping")
	p.Write(editor, "Bread and milk")
	p.Click("[title='Confirm changes to this tiddler']")
	p.Click(shopping + "[title='Edit this tiddler']")
	p.Write(editor, "Bread, milk and eggs")
	p.Click("[title='Confirm changes to this tiddler']")
	p.Click(".tc-sidebar-lists button:text-is('Recent')")
	p.Click(shopping + "[title='Edit this tiddler']")
	p.Click("[title='Delete this tiddler']")
	p.Rest(2 * time.Second)
}
