import adapters from "./adapters.cjs";

// The import is made here so that it happens in the tests' own context, which the vm pools replace.
export default await adapters.vitestRunner((url) => import(url));
