it("passes first", () => {});
it("is killed", () => {
  globalThis.testwright?.event("last words");
  process.kill(process.pid, "SIGKILL");
});
