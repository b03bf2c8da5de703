package main

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

// A version is one number as npm and as pip spell it.
type version struct{ semver, pep440 string }

// Only what both can spell.
var versionPattern = regexp.MustCompile(`^v?((?:0|[1-9]\d*)(?:\.(?:0|[1-9]\d*)){2})(?:-(alpha|beta|rc|dev)\.(0|[1-9]\d*))?$`)

func parseVersion(text string) (version, error) {
	m := versionPattern.FindStringSubmatch(text)
	if m == nil {
		return version{}, fmt.Errorf("the version %q is neither like 1.2.3 nor like 1.2.3-rc.1 (or alpha, beta, dev)", text)
	}
	stage := map[string]string{"alpha": "a", "beta": "b", "rc": "rc", "dev": ".dev"}[m[2]]
	return version{strings.TrimPrefix(text, "v"), m[1] + stage + m[3]}, nil
}

// chooseVersion counts the commits of an untagged build, so that installing a later one is an upgrade.
func chooseVersion(given string) (version, error) {
	git := func(args ...string) string {
		out, _ := output(nil, "git", args...) // there may be no tag, and no repository
		return strings.TrimSpace(out)
	}
	if given == "" {
		given = git("describe", "--tags", "--exact-match", "--match", "v[0-9]*")
	}
	if given == "" {
		given = "0.0.0-dev." + cmp.Or(git("rev-list", "--count", "HEAD"), "0")
	}
	return parseVersion(given)
}
