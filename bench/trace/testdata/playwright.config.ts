const port = 47820;

export default {
  use: {
    baseURL: `http://127.0.0.1:${port}`,
    launchOptions: {
      executablePath: process.env.TESTWRIGHT_BROWSER,
      args: ["--disable-background-networking"],
    },
  },
  webServer: {
    command: `python3 -B "$REPOSITORY/examples/board/server.py" --port ${port} 2> board.log`,
    port,
  },
  fullyParallel: true,
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 30_000 },
};
