module.exports = require("./adapters.cjs").PlaywrightReporter;
