// comunica.js URL QUERIES: prints each query's answer as SPARQL JSON, in one JSON list.
const fs = require('fs');
const {text} = require('stream/consumers');
const {QueryEngine} = require('@comunica/query-sparql');

const [url, file] = process.argv.slice(2);

// The data names real hosts, and none may be asked.
function fetchOwn(address, options) {
  if (new URL(address).origin !== new URL(url).origin) {
    console.error(`refused to fetch ${address}`);
    process.exit(1);
  }
  return fetch(address, Object.assign({}, options, {redirect: 'error'}));
}

async function main() {
  const engine = new QueryEngine();
  const answers = [];
  for (const query of JSON.parse(fs.readFileSync(file, 'utf8'))) {
    const result = await engine.query(query, {sources: [url], fetch: fetchOwn});
    const {data} = await engine.resultToString(result, 'application/sparql-results+json');
    answers.push(JSON.parse(await text(data)));
  }
  console.log(JSON.stringify(answers));
}

main();
