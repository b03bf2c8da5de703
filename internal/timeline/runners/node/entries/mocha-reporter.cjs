module.exports = require("./adapters.cjs").MochaReporter;
