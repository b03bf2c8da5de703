// Vitest 4 maps a stack to the source only in its main process. A worker's lines are those of the compiled code.

import { SourceMap } from "node:module";

interface Worker {
  evaluatedModules?: { getModuleById(id: string): { meta?: { code?: string } } | undefined };
}

function mapOf(file: string): SourceMap | undefined {
  const worker: Worker | undefined = Reflect.get(globalThis, "__vitest_worker__");
  const code = worker?.evaluatedModules?.getModuleById(file)?.meta?.code ?? "";
  const marker = "sourceMappingURL=data:application/json;base64,";
  const at = code.lastIndexOf(marker);
  if (at < 0) return undefined;
  const encoded = code.slice(at + marker.length).split("\n", 1)[0] ?? "";
  return new SourceMap(JSON.parse(Buffer.from(encoded, "base64").toString()));
}

export function originalFrames(stack: string): string {
  return stack.replace(/(?<=\(|at (?:async )?)((?:[A-Z]:)?\/[^\n]*?):(\d+):(\d+)/g, (frame, file, line, column) => {
    const entry = mapOf(file)?.findEntry(line - 1, column - 1);
    return entry && "originalLine" in entry ? `${file}:${entry.originalLine + 1}:${entry.originalColumn + 1}` : frame;
  });
}
