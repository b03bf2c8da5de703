export default {
  test: {
    include: ["*.vitest.ts"],
    setupFiles: ["./setup.cjs"],
    reporters: ["tap-flat"],
    fileParallelism: false,
    testTimeout: 60000,
    cache: false,
    runner: process.env.BY_HAND && `${process.env.TESTWRIGHT_ADAPTERS}/vitest-runner.mjs`,
  },
};
