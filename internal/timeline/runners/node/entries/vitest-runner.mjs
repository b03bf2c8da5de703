import { createRequire } from "node:module";

// An import would have each worker compile Node's CommonJS lexer, and run it over the bundle.
const adapters = createRequire(import.meta.url)("./adapters.cjs");

// The import is made here so that it happens in the tests' own context, which the vm pools replace.
export default await adapters.vitestRunner((url) => import(url));
