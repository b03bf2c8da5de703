"""A small task board to record, test, trace and break. See README.md."""

from __future__ import annotations

import argparse
import contextlib

import switchboard


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=3000, help="0 takes a free one (default: 3000)")
    switchboard.add_options(parser)
    options = parser.parse_args()
    try:
        read_file = switchboard.install(options)
    except LookupError as error:
        parser.error(str(error))

    # Switches edit the application's source as it is loaded, so it must not be imported before them.
    import web

    try:
        server = web.Server(options.port, read_file)
    except (OSError, OverflowError) as error:
        parser.error(f"cannot listen on port {options.port}: {error}")
    print(f"The board is at http://127.0.0.1:{server.server_address[1]}", flush=True)
    with server, contextlib.suppress(KeyboardInterrupt):
        server.serve_forever()


if __name__ == "__main__":
    main()
