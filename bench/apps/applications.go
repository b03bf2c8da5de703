package main

import (
	"errors"
	"fmt"
	"net/smtp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/testwright/testwright/internal/testkit/rig"
)

// password is that of Django's admin user.
const password = "admin"

// An application is a published one, as its package installs it.
type application struct {
	name  string
	fill  func(home string) error // installs it
	start func(home string, in *instance) error
	path  string // where the tour begins
	tour  func(*rig.Person)
}

var applications = []application{
	{"django-4.2.30", django("4.2.30"), startDjango, "/admin/", tourDjango},
	{"maildev-2.2.1", npm("maildev@2.2.1"), startMailDev, "/", tourMailDev},
	{"tiddlywiki-5.4.1", npm("tiddlywiki@5.4.1"), startTiddlyWiki, "/", tourTiddlyWiki},
}

// install returns the application's folder. The stamp is written last, so an interrupted installation starts again.
func (a application) install(tools string) (string, error) {
	home, err := filepath.Abs(filepath.Join(tools, a.name))
	if err != nil {
		return "", err
	}
	stamp := filepath.Join(home, ".stamp")
	if _, err := os.Stat(stamp); err == nil {
		return home, nil
	}
	if err := os.MkdirAll(home, 0o755); err != nil {
		return "", err
	}
	if err := a.fill(home); err != nil {
		return "", err
	}
	return home, os.WriteFile(stamp, nil, 0o644)
}

// runAll runs commands in a folder, one after another.
func runAll(dir string, commands ...[]string) error {
	for _, argv := range commands {
		command := exec.Command(argv[0], argv[1:]...)
		command.Dir, command.Env = dir, append(os.Environ(), "DJANGO_SUPERUSER_PASSWORD="+password)
		if out, err := command.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", strings.Join(argv, " "), err, out)
		}
	}
	return nil
}

func npm(pin string) func(string) error {
	return func(home string) error {
		return runAll(home, []string{"npm", "install", "--prefix", home, "--save-exact", "--ignore-scripts", "--no-audit", "--no-fund", pin})
	}
}

// django also makes a project with one user, of which each instance gets a copy.
func django(version string) func(string) error {
	return func(home string) error {
		if err := os.RemoveAll(filepath.Join(home, "shop")); err != nil {
			return err
		}
		python := filepath.Join(home, "bin", "python")
		return runAll(home,
			[]string{"python3", "-m", "venv", home},
			[]string{python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "Django==" + version},
			[]string{python, "-m", "django", "startproject", "shop"},
			[]string{python, "shop/manage.py", "migrate"},
			[]string{python, "shop/manage.py", "createsuperuser", "--noinput", "--username", "admin", "--email", "admin@example.com"},
		)
	}
}

func startDjango(home string, in *instance) error {
	if err := os.CopyFS(in.dir, os.DirFS(filepath.Join(home, "shop"))); err != nil {
		return err
	}
	return in.serve(exec.Command(filepath.Join(home, "bin", "python"), "manage.py", "runserver", "--noreload", "127.0.0.1:"+in.port))
}

func tourDjango(p *rig.Person) {
	p.Write("#id_username", "admin")
	p.Write("#id_password", password)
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
	p.Click("#logout-form button")
	p.See("text=Logged out")
}

func startMailDev(home string, in *instance) error {
	mailPort, err := freePort()
	if err != nil {
		return err
	}
	program := filepath.Join(home, "node_modules", ".bin", "maildev")
	command := exec.Command(program, "--ip", "127.0.0.1", "--web-ip", "127.0.0.1", "-w", in.port, "-s", mailPort, "--mail-directory", in.dir)
	if err := in.serve(command, mailPort); err != nil {
		return err
	}
	for _, subject := range []string{"Welcome aboard", "Your invoice", "Weekly report", "Shipping update"} {
		message := fmt.Sprintf("From: shop@example.com\r\nTo: member@example.com\r\nSubject: %s\r\nDate: %s\r\nContent-Type: text/html\r\n\r\n<h1>%[1]s</h1><p>Thank you.</p>\r\n",
			subject, time.Now().Format(time.RFC1123Z))
		if err := sendMail("127.0.0.1:"+mailPort, message); err != nil {
			return err
		}
	}
	return nil
}

// sendMail does without STARTTLS, which MailDev offers with a certificate of its own making.
func sendMail(address, message string) error {
	client, err := smtp.Dial(address)
	if err != nil {
		return err
	}
	defer func() { _ = client.Close() }()
	if err := errors.Join(client.Mail("shop@example.com"), client.Rcpt("member@example.com")); err != nil {
		return err
	}
	body, err := client.Data()
	if err != nil {
		return err
	}
	_, err = body.Write([]byte(message))
	return errors.Join(err, body.Close())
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

func startTiddlyWiki(home string, in *instance) error {
	program := filepath.Join(home, "node_modules", ".bin", "tiddlywiki")
	if err := runAll(in.dir, []string{program, "wiki", "--init", "server"}); err != nil {
		return err
	}
	return in.serve(exec.Command(program, "wiki", "--listen", "host=127.0.0.1", "port="+in.port))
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
