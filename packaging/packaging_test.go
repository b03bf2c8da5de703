package main

import (
	"strings"
	"testing"
)

// cmd/testwright's tests install the packages and run what they hold.

func TestVersions(t *testing.T) {
	for text, want := range map[string]version{
		"v1.20.3": {"1.20.3", "1.20.3"}, "1.0.0-rc.1": {"1.0.0-rc.1", "1.0.0rc1"}, "1.0.0-beta.0": {"1.0.0-beta.0", "1.0.0b0"},
		"0.0.0-dev.12": {"0.0.0-dev.12", "0.0.0.dev12"}, "1.2": {}, "01.2.3": {}, "1.2.3-nightly.1": {}, "1.2.3 -X a=b": {},
	} {
		if got, err := parseVersion(text); got != want || (err != nil) != (want == version{}) {
			t.Errorf("%q gave %v, %v", text, got, err)
		}
	}
}

func TestPlatforms(t *testing.T) {
	chosen, err := choosePlatforms("windows/amd64, darwin/arm64")
	if err != nil || len(chosen) != 2 || chosen[0].npmName() != "testwright-win32-x64" || chosen[0].executable() != "testwright.exe" {
		t.Errorf("got %v, %v", chosen, err)
	}
	if _, err := choosePlatforms("linux/386"); err == nil || !strings.Contains(err.Error(), "linux/arm64") {
		t.Errorf("got %v", err)
	}
}
