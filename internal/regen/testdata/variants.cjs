// Formats texts in several ways. Arguments: Prettier's folder, then sets of options as JSON.
// Reads {file name: text}, and prints {file name: [text, ...]}.
const [folder, ...optionSets] = process.argv.slice(2);
const prettier = require(folder);

async function main() {
  const variants = {};
  for (const [filepath, text] of Object.entries(JSON.parse(require("node:fs").readFileSync(0, "utf8")))) {
    const { inferredParser } = await prettier.getFileInfo(filepath);
    const formats = (inferredParser ? optionSets : []).map((set) => ({ ...JSON.parse(set), filepath }));
    variants[filepath] = await Promise.all(formats.map((options) => prettier.format(text, options)));
  }
  console.log(JSON.stringify(variants));
}

main();
