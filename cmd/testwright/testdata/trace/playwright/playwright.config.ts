const args = ["--host-resolver-rules=MAP elsewhere.test 127.0.0.1", "--disable-background-networking"];

export default {
  use: { baseURL: process.env.BASE_URL, launchOptions: { executablePath: process.env.BROWSER, args } },
  workers: 2,
  timeout: 240_000,
  expect: { timeout: 60_000 },
};
