package main

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/testwright/testwright/internal/app"
	"github.com/testwright/testwright/internal/flow/heal"
	"github.com/testwright/testwright/internal/testkit"
)

// styles are three tests of one session, each with another kind of selector.
var styles = []string{"names", "words", "places"}

func resetCommand(url string) string {
	return fmt.Sprintf(`python3 -S -c "import urllib.request as u; u.urlopen('%s/api/reset', b'')"`, url)
}

// learnBoard gives each style a project whose test has passed on the healthy application.
func (b bench) learnBoard() ([]project, error) {
	projects := make([]project, len(styles))
	var group errgroup.Group
	for i, style := range styles {
		group.Go(func() (err error) {
			if projects[i], err = b.newProject("healthy-"+style, testkit.Path("bench/heal/board/"+style+".ox.test")); err != nil {
				return err
			}
			example, err := testkit.RunExample()
			if err != nil {
				return err
			}
			defer example.Stop()
			return projects[i].learn(example.URL)
		})
	}
	return projects, group.Wait()
}

// onEach plays every style against every switch, prints the table, and returns each switch's statuses.
func (b bench) onEach(title string, switches []testkit.Switch) ([][]string, error) {
	healthy, err := b.learnBoard()
	if err != nil {
		return nil, err
	}
	fmt.Printf("| %s | %s |\n|---|---|---|---|\n", title, strings.Join(styles, " | "))
	var statuses [][]string
	for _, s := range slices.DeleteFunc(switches, func(s testkit.Switch) bool { return !wanted(s.Name) }) {
		cells, row := make([]string, len(styles)), make([]string, len(styles))
		var group errgroup.Group
		group.SetLimit(*jobs)
		for i, style := range styles {
			group.Go(func() error {
				test, err := b.playSwitch(s, style, healthy[i])
				cells[i], row[i] = verdict(test), test.Status
				return err
			})
		}
		if err := group.Wait(); err != nil {
			return nil, err
		}
		fmt.Printf("| %s | %s |\n", s.Name, strings.Join(cells, " | "))
		statuses = append(statuses, row)
	}
	return statuses, nil
}

func (b bench) playSwitch(s testkit.Switch, style string, healthy project) (app.PlayTest, error) {
	p, err := b.newProject(s.Name+"-"+style, healthy.test())
	if err != nil {
		return app.PlayTest{}, err
	}
	example, err := testkit.RunExample(s.Flags...)
	if err != nil {
		return app.PlayTest{}, err
	}
	defer example.Stop()
	return p.play(example.URL, "--self-healing", "--timeout", *timeout, "--reset", resetCommand(example.URL))
}

// changes counts a change as healed only if every test that it broke was.
func (b bench) changes() error {
	statuses, err := b.onEach("Harmless change", testkit.ExampleChanges())
	var broke, healed int
	for _, row := range statuses {
		if slices.ContainsFunc(row, func(status string) bool { return status != heal.Passed }) {
			if broke++; !slices.Contains(row, heal.Failed) {
				healed++
			}
		}
	}
	fmt.Printf("\nOf %d changes, %d broke a test, and %d of those were healed in every test that they broke.\n\n", len(statuses), broke, healed)
	return err
}

func (b bench) breaks() error {
	statuses, err := b.onEach("Real break", testkit.ExampleBreaks())
	hidden := slices.DeleteFunc(slices.Clone(statuses), func(row []string) bool { return !slices.Contains(row, heal.Healed) })
	fmt.Printf("\nOf %d breaks, %d were healed in any test.\n\n", len(statuses), len(hidden))
	return err
}
