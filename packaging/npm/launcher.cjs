#!/usr/bin/env node
// Runs the program from the package for this platform, and ends as it does.
const { spawn } = require("node:child_process");
const { constants } = require("node:os");

const isWindows = process.platform === "win32";
const platformPackage = `testwright-${process.platform}-${process.arch}`;

/** @type {(problem: string, hint: string) => never} */
const fail = (problem, hint) => {
  console.error(`error: ${problem}\nhint: ${hint}`);
  process.exit(2);
};

function findProgram() {
  try {
    return require.resolve(`${platformPackage}/bin/testwright${isWindows ? ".exe" : ""}`);
  } catch {
    return fail(
      `the package ${platformPackage}, which holds the program, is not installed`,
      "install it beside testwright, without --omit=optional; there is one for Linux, macOS and Windows on x64 and arm64",
    );
  }
}

const child = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit" });

// A terminal's signal reaches both processes, and the program takes the two for one. On Windows, kill would
// end it before it has saved its work.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  process.on(signal, () => isWindows || child.kill(signal));
}
child.on("error", (error) => fail(`cannot run the program: ${error.message}`, "install testwright again"));
child.on("exit", (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
