// Runs collections in one process. Arguments: newman's folder, the variables as JSON, then the files.
// Prints the failures of each file as JSON.
const [folder, variables, ...files] = process.argv.slice(2);
const newman = require(folder);
const envVar = Object.entries(JSON.parse(variables)).map(([key, value]) => ({
  key,
  value,
}));

async function main() {
  const failures = {};
  for (const file of files) {
    const summary = await new Promise((resolve, reject) =>
      newman.run({ collection: file, envVar }, (error, result) =>
        error ? reject(error) : resolve(result),
      ),
    );
    failures[file] = summary.run.failures.map(
      ({ error }) => `${error.test}: ${error.message}`,
    );
  }
  console.log(JSON.stringify(failures));
}

main();
