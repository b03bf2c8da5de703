package main

import (
	"fmt"
	"slices"
	"strings"
)

// A platform is one system, as Go, npm and pip spell it.
type platform struct {
	goos, goarch  string
	npmOS, npmCPU string
	wheelTags     []string
}

// The program is linked statically, so one build serves glibc and musl. macOS 12 is the oldest that Go runs on.
var platforms = []platform{
	{"linux", "amd64", "linux", "x64", []string{"manylinux2014_x86_64", "manylinux_2_17_x86_64", "musllinux_1_1_x86_64"}},
	{"linux", "arm64", "linux", "arm64", []string{"manylinux2014_aarch64", "manylinux_2_17_aarch64", "musllinux_1_1_aarch64"}},
	{"darwin", "amd64", "darwin", "x64", []string{"macosx_12_0_x86_64"}},
	{"darwin", "arm64", "darwin", "arm64", []string{"macosx_12_0_arm64"}},
	{"windows", "amd64", "win32", "x64", []string{"win_amd64"}},
	{"windows", "arm64", "win32", "arm64", []string{"win_arm64"}},
}

func (p platform) String() string { return p.goos + "/" + p.goarch }

func (p platform) executable() string {
	if p.goos == "windows" {
		return name + ".exe"
	}
	return name
}

func choosePlatforms(list string) ([]platform, error) {
	if list == "all" {
		return platforms, nil
	}
	var chosen []platform
	for wanted := range strings.SplitSeq(list, ",") {
		i := slices.IndexFunc(platforms, func(p platform) bool { return p.String() == strings.TrimSpace(wanted) })
		if i < 0 {
			return nil, fmt.Errorf("unknown platform %q; the platforms are %s", wanted, platforms)
		}
		chosen = append(chosen, platforms[i])
	}
	return chosen, nil
}
