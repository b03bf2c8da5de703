# shellcheck shell=bash disable=SC2154
# The published JSON Schema of CTRF, from the package of its reference implementation.

make_ctrf() {
	mkdir -p "$1"
	tar -xzf "$1/$(npm pack "$2" --pack-destination "$1" --loglevel error)" -C "$1" package/dist/ctrf-schema-0.0.json
}
once "$tools/ctrf" ctrf@0.3.0 make_ctrf "$tools/ctrf" ctrf@0.3.0
