// What the language's own functions say about the values that they are used with.

function table<T>(rows: [T, string][]): Map<string, T> {
  return new Map(rows.flatMap(([value, names]) => names.split(/\s+/).map((name) => [name, value] as const)));
}

/** The kind of value that has each method. */
export const METHOD_OWNERS = table([
  [
    "string",
    `charAt charCodeAt codePointAt startsWith endsWith toLowerCase toUpperCase toLocaleLowerCase toLocaleUpperCase trim
    trimStart trimEnd split replace replaceAll match matchAll search padStart padEnd repeat substring substr normalize localeCompare`,
  ],
  [
    "array",
    `push pop shift unshift splice map filter reduce reduceRight forEach some every find findIndex findLast flat flatMap
    join sort reverse fill toSorted toReversed`,
  ],
  ["sequence", "length slice indexOf lastIndexOf includes concat at"],
  ["number", "toFixed toPrecision toExponential"],
  [
    "date",
    `getTime getFullYear getMonth getDate getDay getHours getMinutes getSeconds getMilliseconds getTimezoneOffset toISOString
    getUTCFullYear getUTCMonth getUTCDate getUTCDay getUTCHours setDate setMonth setFullYear setHours toDateString toUTCString`,
  ],
  ["regexp", "test exec"],
  ["function", "call apply bind"],
  ["promise", "then catch finally"],
  ["object", "hasOwnProperty"],
  ["", "toString valueOf toLocaleString"],
]);

/** The kinds of each function's arguments; the last repeats. One with a "?" is only likely. */
export const FUNCTION_ARGUMENTS = table([
  [["number"], "Math Array String.fromCharCode String.fromCodePoint Date.UTC"],
  [["number"], "Number.isInteger Number.isSafeInteger Number.isFinite Number.isNaN"],
  [["boolean?"], "Boolean"],
  [["number?"], "isNaN isFinite Number BigInt"],
  [["string?", "number"], "parseInt parseFloat Number.parseInt Number.parseFloat"],
  [["string"], "JSON.parse RegExp URL decodeURI decodeURIComponent encodeURI atob btoa fetch"],
  [["string?"], "String encodeURIComponent Error Buffer.from Buffer.byteLength"],
  [
    ["object", "string"],
    "Object.keys Object.values Object.entries Object.hasOwn Object.getOwnPropertyNames Object.prototype.hasOwnProperty.call",
  ],
  [["object?"], "JSON.stringify Object.getPrototypeOf structuredClone"],
  [["sequence"], "Array.from Set Promise.all"],
  [["date?", "number"], "Date"],
  [["function", "number"], "setTimeout setInterval"],
]);

export const METHOD_ARGUMENTS = table([
  [["string", "number"], "test exec startsWith endsWith split join localeCompare"],
  [
    ["number"],
    "slice substring substr charAt charCodeAt codePointAt repeat toFixed toString splice at setDate setMonth",
  ],
  [["number", "string"], "padStart padEnd"],
  [["string?"], "replace replaceAll has get"],
  [["function", ""], "map filter forEach some every find findIndex reduce sort flatMap then"],
]);

/** What people commonly mean by a name. It decides only where the code does not. */
export const KINDS_BY_NAME: [RegExp, string][] = [
  [/^(is|has|should|can|use|allow|with|enable)[A-Z]|^(flag|strict|force|loose)$/, "boolean"],
  [/^(fn|cb|f)$|(callback|handler|listener|predicate|comparator|iteratee|func|Fn)$/i, "function"],
  [/^(opts|obj|o)$|(options|config|settings|object|params|props)$/i, "object"],
  [/^(arr|xs|args)$|(array|list|items|values|numbers)$/i, "array"],
  [
    /^(s|str|id|ch)$|(string|text|name|key|path|url|label|title|word|message|prefix|suffix|input|email|char|Id|Str)$/,
    "string",
  ],
  [/^date$|Date$/, "date"],
];
