// One bundle holds every adapter, so that they share their state. The files in entries/ are the ways in.

export { enterDriver } from "./driver";
export { jestRunner } from "./jest";
export { injectMocha, MochaReporter } from "./mocha";
export { withFixtures } from "./playwright-fixtures";
export { PlaywrightReporter } from "./playwright-reporter";
export { vitestRunner } from "./vitest";
