# shellcheck shell=bash disable=SC2154
# What the tests of `testwright trace` run it on: pytest's plugins, and the real OpenTelemetry SDKs.

trace_tools=$root/internal/timeline/runners/testdata/tools
once "$tools/trace" "$(<"$trace_tools/requirements.txt")" make_venv "$tools/trace" any "$trace_tools/requirements.txt"

make_trace_node() {
	mkdir -p "$1"
	cp "$trace_tools/package.json" "$trace_tools/package-lock.json" "$1"
	npm ci --prefix "$1" --ignore-scripts --no-audit --no-fund --loglevel error
}
once "$tools/trace-node" "$(<"$trace_tools/package-lock.json")" make_trace_node "$tools/trace-node"
