// Formats files with the project's Prettier, whose folder is the argument. Each line of input is a
// request, and gets one line of output. It ends with its input.
import { createInterface } from "node:readline";

interface Prettier {
  getFileInfo(path: string, options: object): Promise<{ ignored: boolean }>;
  resolveConfig(path: string, options: object): Promise<object | null>;
  format(text: string, options: object): Promise<string>;
}

// Plugins and configuration files may print, and must not be taken for an answer.
const answer = process.stdout.write.bind(process.stdout);
process.stdout.write = process.stderr.write.bind(process.stderr);

async function format(path: string, text: string): Promise<string> {
  const prettier: Prettier = require(process.argv[1] as string);
  if ((await prettier.getFileInfo(path, { ignorePath: ".prettierignore" })).ignored) return text;
  const options = await prettier.resolveConfig(path, { editorconfig: true });
  return prettier.format(text, { ...options, filepath: path });
}

async function serve(): Promise<void> {
  for await (const line of createInterface({ input: process.stdin })) {
    const { path, text } = JSON.parse(line);
    const result = await format(path, text).then(
      (formatted) => ({ text: formatted }),
      (error) => ({ error: String(error) }),
    );
    answer(`${JSON.stringify(result)}\n`);
  }
  process.exit();
}

serve();
