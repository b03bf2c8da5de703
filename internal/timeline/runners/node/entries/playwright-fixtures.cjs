module.exports = require("./adapters.cjs").withFixtures;
