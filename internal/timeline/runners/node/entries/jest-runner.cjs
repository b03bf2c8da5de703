module.exports = require("./adapters.cjs").jestRunner;
