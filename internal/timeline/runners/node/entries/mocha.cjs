require("./adapters.cjs").injectMocha();
