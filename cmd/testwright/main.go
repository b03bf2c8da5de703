// Command testwright writes tests from evidence. It is both a command line and an MCP server.
package main

import (
	"os"

	"github.com/testwright/testwright/internal/cli"
	"github.com/testwright/testwright/internal/sandbox"
)

func main() {
	sandbox.Main()
	os.Exit(cli.Main())
}
