// The preload puts this in the place of Playwright's own exports.
const playwright = require(process.env.TESTWRIGHT_SPOOL_PLAYWRIGHT);

module.exports = playwright;
try {
  // Only a worker runs tests, and the main process is spared the loading.
  if (process.env.TEST_WORKER_INDEX !== undefined) {
    module.exports = { ...playwright, test: require("./adapters.cjs").withFixtures(playwright.test) };
  }
} catch {
  // The tests run without the fixtures, and the reporter still records them.
}
