# shellcheck shell=bash disable=SC2154
# What checks the GitHub Actions workflow in docs/ci.md.

actionlint_version=1.7.12

make_actionlint() {
	if have micromamba && from_conda_forge micromamba "$1" "actionlint=$actionlint_version" >/dev/null 2>&1; then
		return
	fi
	rm -rf "$1"
	GOBIN=$1/bin go install "github.com/rhysd/actionlint/cmd/actionlint@v$actionlint_version"
}
once "$tools/actionlint" "$actionlint_version" make_actionlint "$tools/actionlint"
