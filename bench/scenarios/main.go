//go:build unix

// Command scenarios measures `testwright e2e` on a folder of many scenarios, in a project without Prettier.
//
//	go run ./bench/scenarios [-count 1000] [-rounds 3] [-keep DIR]
package main

import (
	"cmp"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/testwright/testwright/internal/testkit"
)

// scenario has the size and the make-up of those that people publish: 8 steps and 4 assertions in block
// style, with a mapping, test data and a database check. NUMBER makes each different.
const scenario = `scenario_id: E2E-LOAN-NUMBER
spec_ref: L002
title: 会员借书 NUMBER
description: |
  A member borrows a book, and sees when it is due.
tags:
  module: [loan]
  channel: [web]
  deploy: [saas]
  priority: p1
preconditions:
  role: member
steps:
  - action: login
    description: Sign in
    params:
      testdata_ref: loanTestData.member
  - action: navigate
    description: Open the book
    params:
      path: /books/NUMBER
  - action: fill_form
    description: Say for how long
    params:
      fields:
        days: 14
        note: Loan NUMBER
  - action: click
    description: Take the book
    params:
      selector: "button:has-text('Borrow')"
  - action: wait_for_toast
    description: It is lent
  - action: store
    params:
      selector: .loan-id
      variable: loan
  - action: renew_loan
    params:
      days: 7
  - action: send_api_request
    params:
      method: GET
      url: /api/books/NUMBER/loans
assertions:
  - type: ui
    check: element_visible
    params:
      selector: .due-date
    timeout: 3000
  - type: ui
    check: element_text_equals
    params:
      selector: .status
      expected: On loan
  - type: api
    check: response_status_is
    params:
      expected: 200
  - type: api
    check: database_field_equals
    params:
      table: loans
      field: days
      condition: "book = NUMBER AND returned_at IS NULL"
      expected: 21
artifacts:
  trace: on-failure
`

func main() {
	count := flag.Int("count", 1000, "how many scenarios")
	rounds := flag.Int("rounds", 3, "how often to run each command")
	keep := flag.String("keep", "", "work in this folder, and leave it")
	flag.Parse()
	if err := measure(*count, *rounds, *keep); err != nil {
		log.Fatal(err)
	}
}

func measure(count, rounds int, root string) (err error) {
	if root == "" {
		if root, err = os.MkdirTemp("", "testwright-bench-"); err != nil {
			return err
		}
		defer func() { _ = os.RemoveAll(root) }()
	}
	if err := writeProject(root, count); err != nil {
		return err
	}
	binary := filepath.Join(root, "testwright")
	if err := testkit.Build(binary); err != nil {
		return err
	}
	fmt.Printf("%d scenarios on %d cores; the median of %d runs\n\n", count, runtime.GOMAXPROCS(0), rounds)
	fmt.Println("| Work | Wall time | CPU time | Peak memory |\n|---|---|---|---|")
	for _, row := range []struct {
		title, args string
		fresh       bool
	}{
		{"Playwright, into an empty folder", "e2e scenarios --out out", true},
		{"Playwright again, with nothing changed", "e2e scenarios --out out", false},
		{"`--check`", "e2e scenarios --out out --check", false},
		{"Postman, into an empty folder", "e2e scenarios --out out --framework postman", true},
		{"`validate`", "validate scenarios", false},
	} {
		var costs []cost
		for range rounds {
			if row.fresh {
				err = cmp.Or(os.RemoveAll(filepath.Join(root, "out")), os.RemoveAll(filepath.Join(root, ".testwright")))
			}
			spent, failure := run(root, binary, strings.Fields(row.args))
			if err = cmp.Or(err, failure); err != nil {
				return err
			}
			costs = append(costs, spent)
		}
		if written, _ := os.ReadDir(filepath.Join(root, "out")); len(written) != count {
			return fmt.Errorf("%s: %d files were written", row.title, len(written))
		}
		slices.SortFunc(costs, func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })
		median := costs[rounds/2]
		fmt.Printf("| %s | %.2f s | %.2f s | %d MB |\n", row.title, median.wall.Seconds(), median.cpu.Seconds(), median.peakBytes/1e6)
	}
	return nil
}

func writeProject(root string, count int) error {
	files := map[string]string{
		"testwright.yaml":                "",
		"scenarios/testdata/loan.json":   `{"member": {"username": "member", "password": "${MEMBER_PASSWORD}"}}`,
		"scenarios/action-mappings.yaml": `renew_loan: [{input: {label: Days, value: "{{days}}"}}, {click: {role: button, name: Renew}}]`,
	}
	for i := range count {
		files[fmt.Sprintf("scenarios/module%d/loan%d.yaml", i%20, i)] = strings.ReplaceAll(scenario, "NUMBER", fmt.Sprint(i))
	}
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			return err
		}
	}
	return nil
}

type cost struct {
	wall, cpu time.Duration
	peakBytes int64
}

func run(root, binary string, args []string) (cost, error) {
	command := exec.Command(binary, args...)
	command.Dir = root
	start := time.Now()
	if out, err := command.CombinedOutput(); err != nil {
		return cost{}, fmt.Errorf("%s: %w\n%.2000s", strings.Join(args, " "), err, out)
	}
	state := command.ProcessState
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	return cost{time.Since(start), state.UserTime() + state.SystemTime(), peak}, nil
}
