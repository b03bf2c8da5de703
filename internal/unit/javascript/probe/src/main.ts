// The probe: it loads one JavaScript or TypeScript module, and runs the cases that Go sends.

import { BROWSER, messageOf } from "./attempt";
import { describeModule } from "./describe/describe";
import { guards } from "./describe/guards";
import { outline } from "./describe/outline";
import { localTexts } from "./encode";
import { setRoot, styles } from "./exports";
import { filesRead, sourceAt } from "./loader";
import { run } from "./runtime";
import { loadCopy, type Request, Session, type Subject } from "./session";
import { Problem, receive, send, sendFailure } from "./wire";
import { flush } from "./world/clock";
import { takeViolations, unwatched } from "./world/guard";
import { installWorld } from "./world/outside";

interface Load extends Subject {
  root: string;
  /** Files that may show how the module is called. */
  evidence: string[];
  local_texts: string[];
}

type Message = Load &
  Request & { op: "load" | "outline" | "guards" | "end" | keyof Session; session: number; marks: number[] };

let subject: Subject;
const sessions = new Map<number, Session>();

function importProblem(error: unknown, file: string): Problem {
  if (error instanceof Problem) return error;
  const [refusal] = takeViolations().refused;
  const message = messageOf(error).split("\n")[0];
  if (run.stopped) return new Problem("the import does not finish", { file });
  if (refusal)
    return new Problem(`the import ${refusal}, which confinement forbids`, {
      file,
      hint: "do that in a function, and not at the top of a module",
    });
  if (BROWSER.test(message))
    return new Problem(`the module needs a browser: ${message}`, {
      file,
      hint: "--setup can define what the import lacks",
    });
  const hint = /^Cannot find (module|package)/.test(message)
    ? "install the project's dependencies"
    : undefined;
  return new Problem(`the import fails: ${error instanceof Error ? `${error.name}: ` : ""}${message}`, {
    file,
    hint,
  });
}

async function load(request: Load): Promise<object> {
  subject = request;
  setRoot(request.root);
  localTexts.push(...request.local_texts);
  installWorld();
  // An import that awaits what never comes leaves Node nothing to do.
  const stalled = new Promise<never>((_, reject) => {
    process.once("beforeExit", () =>
      reject(new Problem("the import does not finish", { file: request.path })),
    );
  });
  const copy = await Promise.race([loadCopy(request), stalled]).catch((error) => {
    throw importProblem(error, request.path);
  });
  await flush();
  const { refused, reads } = takeViolations();
  const program = unwatched(() => describeModule(copy, run.hits, request.evidence));
  const warnings = [...new Set(refused)].map((act) => `the import ${act}, which was refused; it carried on`);
  return { program, styles, warnings, reads, files: filesRead() };
}

async function answer(request: Message): Promise<object> {
  if (request.op === "load") return load(request);
  if (request.op === "outline") return { results: outline(sourceAt(request.path)) };
  if (request.op === "guards") return { results: guards(sourceAt(subject.path), request.marks) };
  if (request.op === "end") return { results: [sessions.delete(request.session)] };
  const session = sessions.get(request.session) ?? new Session(subject);
  sessions.set(request.session, session);
  return { results: await session[request.op](request) };
}

async function serve(): Promise<void> {
  const { exit } = process;
  Error.stackTraceLimit = 0;
  for (let request = receive<Message>(); request; request = receive()) {
    await answer(request).then(send, sendFailure);
  }
  exit(0);
}

void serve();
