# shellcheck shell=bash
# Installs the pinned tools into .tools/. Sourced by scripts/test, which sets $root.
# Stdout is left alone, because `scripts/test --env` is read by eval.

tools=$root/.tools
golangci_version=2.12.2
other_pythons=(3.9 3.13)
mcp_client=$root/internal/mcpserver/testdata/client

say() { printf '==> %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null 2>&1; }
die() {
	printf 'scripts/test: %s\n' "$*" >&2
	exit 2
}

# once DIR PINS COMMAND... runs COMMAND to fill DIR, unless it was filled for the same PINS.
# The stamp is written last, so an interrupted installation starts again. It includes the
# folder's own path, because a virtual environment does not survive a move.
once() {
	local dir=$1 stamp
	stamp=$(printf '%s\n' "$1" "$2" | cksum)
	shift 2
	if [[ -f $dir/.stamp && $(<"$dir/.stamp") == "$stamp" ]]; then
		return
	fi
	say "installing ${dir#"$root"/}"
	rm -rf "$dir"
	"$@" >&2
	printf '%s\n' "$stamp" >"$dir/.stamp"
}

# is_python EXE LOW HIGH: does EXE run, with a minor version in that range, and make venvs?
# It is run because a pyenv shim exists on PATH even for a version that it refuses to start.
is_python() {
	"$1" -c "import ensurepip, sys; sys.exit(not (3, $2) <= sys.version_info[:2] <= (3, $3))" >/dev/null 2>&1
}

# find_python VERSION sets $python, and fetches that version if the machine lacks it.
find_python() {
	local version=$1 minor=${1#3.} manager
	for python in "python$version" python3 \
		"${PYENV_ROOT:-$HOME/.pyenv}/versions/$version".*/bin/python \
		"$tools/base/$version/bin/python" "$tools/base/uv/cpython-$version".*/bin/python3; do
		if is_python "$python" "$minor" "$minor"; then return; fi
	done
	if have uv && UV_PYTHON_BIN_DIR=$tools/base/uv-bin uv python install --install-dir "$tools/base/uv" "$version"; then
		for python in "$tools/base/uv/cpython-$version".*/bin/python3; do
			if is_python "$python" "$minor" "$minor"; then return; fi
		done
	fi
	python=$tools/base/$version/bin/python
	for manager in micromamba conda; do
		if have "$manager" && from_conda_forge "$manager" "$tools/base/$version" "python=$version"; then return; fi
	done
	die "the tests need Python $version, and it is neither on PATH nor among pyenv's versions.
Install it with its venv module, or install uv, micromamba or conda, which can fetch it."
}

from_conda_forge() {
	rm -rf "$2"
	"$1" create --yes --quiet --prefix "$2" --override-channels --channel conda-forge "$3"
}

# make_venv DIR VERSION REQUIREMENTS. The version "any" takes the machine's own python3 where
# the pins allow, so that a third version is tested at no cost.
make_venv() {
	local python=python3
	if [[ $2 != any ]]; then
		find_python "$2"
	elif ! is_python python3 10 13; then
		find_python 3.13
	fi
	"$python" -m venv "$1"
	"$1/bin/python" -m pip install --quiet --disable-pip-version-check --requirement "$3"
}

# together COMMAND... runs the commands side by side, and fails if any of them does.
together() {
	local command job jobs=() status=0
	for command; do
		"$command" &
		jobs+=($!)
	done
	for job in "${jobs[@]}"; do wait "$job" || status=$?; done
	return $status
}

install_test_tools() {
	local version python
	have go || die "Go is not on PATH"
	have npm || die "Node and npm are not on PATH"
	# A missing Python is fetched here, once, and not by each of the installations that need it.
	for version in "${other_pythons[@]}"; do
		[[ -f $tools/python$version/.stamp ]] || find_python "$version"
	done
	together install_pythons install_node_packages install_servers install_parts "$@"
}

install_pythons() {
	local version requirements=$root/scripts/requirements.txt
	once "$tools/venv" "$(<"$requirements")" make_venv "$tools/venv" any "$requirements"
	requirements=$root/scripts/requirements-pythons.txt
	for version in "${other_pythons[@]}"; do
		once "$tools/python$version" "$(<"$requirements")" \
			make_venv "$tools/python$version" "$version" "$requirements"
	done
}

install_node_packages() {
	npm_ci "$root"
	npm_ci "$mcp_client"
}

install_servers() {
	find_browser || from_debian chromium
	# The tests are quicker with the shell, which not every distribution has. Without it they use the whole browser.
	if ((EUID == 0)) && ! have chromium-headless-shell && apt-cache show chromium-headless-shell >/dev/null 2>&1; then
		from_debian chromium-headless-shell || true
	fi
	find_postgres || from_debian postgresql
}

install_parts() {
	local part
	for part in "$root"/scripts/tools.d/*.sh; do
		# shellcheck source=/dev/null
		source "$part"
	done
}

# npm_ci DIR installs what DIR's lock file pins.
npm_ci() {
	once "$1/node_modules" "$(<"$1/package-lock.json")" \
		npm ci --prefix "$1" --ignore-scripts --no-audit --no-fund --loglevel error
}

find_browser() {
	[[ -n ${TESTWRIGHT_BROWSER:-} || -d "/Applications/Google Chrome.app" ]] ||
		have chromium || have chromium-browser || have google-chrome
}

find_postgres() {
	have initdb || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null
}

from_debian() {
	local as_root=(env)
	have apt-get || die "the tests need $1; install it and put it on PATH"
	if ((EUID != 0)); then as_root=(sudo); fi
	say "installing Debian's $1"
	"${as_root[@]}" apt-get update --quiet=2 >&2
	"${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install --yes --quiet=2 --no-install-recommends "$1" >&2
}

# A ready build saves minutes of compiling, but only the pinned version will do.
make_golangci() {
	if have micromamba && from_conda_forge micromamba "$1" "golangci-lint=$golangci_version" >/dev/null 2>&1; then
		return
	fi
	rm -rf "$1"
	say "compiling golangci-lint $golangci_version, which takes a few minutes"
	GOBIN=$1/bin nice go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$golangci_version"
}

install_golangci() {
	once "$tools/golangci" "$golangci_version" make_golangci "$tools/golangci"
}

print_env() {
	local version pythons=
	for version in "${other_pythons[@]}"; do
		pythons+=${pythons:+:}$tools/python$version/bin/python
	done
	# shellcheck disable=SC2016 # $PATH is for the shell that reads the line.
	printf 'export PATH=%q:"$PATH"\n' "$tools/venv/bin"
	printf 'export TESTWRIGHT_TEST_TOOLS=%q\n' "$tools"
	printf 'export TESTWRIGHT_TEST_PYTHONS=%q\n' "$pythons"
}
