// Package apps installs and runs real applications, on loopback, for the benchmarks.
package apps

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

// Password is that of Django's admin user.
const Password = "admin"

// An App is a published application at one version, as its package installs it.
type App struct {
	Name string
	Path string // of its first page
	// Tour is a piece of ordinary work in it, from that page. It is nil for a version that has none.
	Tour func(*rig.Person)

	fill  func(home string) error // installs it
	start func(home string, in *Instance) error
	home  string
}

// Django is the admin site of a new project, with the user admin.
func Django(version string) *App {
	return &App{Name: "django-" + version, Path: "/admin/", Tour: tourDjango, fill: django(version), start: startDjango}
}

// MailDev has four mails in its inbox.
func MailDev(version string) *App {
	a := &App{Name: "maildev-" + version, Path: "/", fill: npm("maildev@" + version), start: startMailDev}
	if strings.HasPrefix(version, "2.") {
		a.Tour = tourMailDev
	}
	return a
}

// TiddlyWiki is an empty wiki with its server.
func TiddlyWiki(version string) *App {
	return &App{Name: "tiddlywiki-" + version, Path: "/", Tour: tourTiddlyWiki, fill: npm("tiddlywiki@" + version), start: startTiddlyWiki}
}

// Install puts the application under a folder, once. The stamp is written last, so an interrupted
// installation starts again.
func (a *App) Install(tools string) (err error) {
	if a.home, err = filepath.Abs(filepath.Join(tools, a.Name)); err != nil {
		return err
	}
	stamp := filepath.Join(a.home, ".stamp")
	if _, err := os.Stat(stamp); err == nil {
		return nil
	}
	if err := os.MkdirAll(a.home, 0o755); err != nil {
		return err
	}
	if err := a.fill(a.home); err != nil {
		return err
	}
	return os.WriteFile(stamp, nil, 0o644)
}

// runAll runs commands in a folder, one after another.
func runAll(dir string, commands ...[]string) error {
	for _, argv := range commands {
		command := exec.Command(argv[0], argv[1:]...)
		command.Dir, command.Env = dir, append(os.Environ(), "DJANGO_SUPERUSER_PASSWORD="+Password)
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

func startDjango(home string, in *Instance) error {
	if err := os.CopyFS(in.dir, os.DirFS(filepath.Join(home, "shop"))); err != nil {
		return err
	}
	return in.serve(exec.Command(filepath.Join(home, "bin", "python"), "manage.py", "runserver", "--noreload", "127.0.0.1:"+in.port))
}

func startMailDev(home string, in *Instance) error {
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

func startTiddlyWiki(home string, in *Instance) error {
	program := filepath.Join(home, "node_modules", ".bin", "tiddlywiki")
	if err := runAll(in.dir, []string{program, "wiki", "--init", "server"}); err != nil {
		return err
	}
	return in.serve(exec.Command(program, "wiki", "--listen", "host=127.0.0.1", "port="+in.port))
}
