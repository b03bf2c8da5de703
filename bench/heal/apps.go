package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/testwright/testwright/bench/internal/apps"
	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/testkit"
)

// apps plays, on a newer release of each application, a test that was written for an older one. Each test
// leaves the application as it found it, so a rerun needs no reset.
func (b bench) apps() error {
	fmt.Println("| Written on | Run on | Verdict | Repairs, or why none |\n|---|---|---|---|")
	for _, pair := range [][2]*apps.App{
		{apps.Django("3.2.25"), apps.Django("4.2.30")},
		{apps.MailDev("2.2.1"), apps.MailDev("3.0.0")},
		{apps.TiddlyWiki("5.1.23"), apps.TiddlyWiki("5.4.1")},
	} {
		name, _, _ := strings.Cut(pair[0].Name, "-")
		if !wanted(name) {
			continue
		}
		p, err := b.newProject(name, testkit.Path("bench/heal/apps/"+name+".ox.test"))
		var test app.PlayTest
		if err = errors.Join(err, against(pair[0], p.learn)); err == nil {
			err = against(pair[1], func(url string) (err error) {
				test, err = p.play(url, "--self-healing")
				return err
			})
		}
		if err != nil {
			return err
		}
		var notes []string
		for _, repair := range test.Heals {
			notes = append(notes, fmt.Sprintf("`%s` to `%s`", repair.From, repair.To))
		}
		if test.Failure != nil {
			notes = append(notes, test.Failure.NotHealed)
		}
		fmt.Printf("| %s | %s | %s | %s |\n", pair[0].Name, pair[1].Name, verdict(test), strings.Join(notes, "; "))
	}
	fmt.Println()
	return nil
}

func against(a *apps.App, use func(url string) error) error {
	if err := a.Install(*tools); err != nil {
		return err
	}
	instance, err := a.Start(apps.NoWrite)
	if err != nil {
		return err
	}
	defer instance.Stop()
	return use(instance.URL)
}
