// each-call.mjs ENTRY CALLS runs lua-cli once for each list of arguments in the JSON
// text CALLS. One process serves them all, because loading lua-cli's dependencies
// takes twenty times as long as a call. lua-cli itself is evaluated anew each time.
// Before each call the platform gets GET /call/INDEX, which parts their requests.
import { readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

const [node, , entry, calls] = process.argv;
const config = readFileSync('lua.skill.yaml');
const leave = process.exit;

// What catches this can only send more than a real run would.
process.exit = () => { throw new Error('exit'); };
process.on('uncaughtException', () => {});
process.setMaxListeners(0);

for (const [index, args] of JSON.parse(calls).entries()) {
  await (await fetch(`${process.env.LUA_API_URL}/call/${index}`)).text();
  writeFileSync('lua.skill.yaml', config); // a compile drops what the source lacks
  process.argv = [node, entry, ...args];
  const idle = new Promise((resolve) => process.once('beforeExit', resolve));
  import(`${pathToFileURL(entry)}?${index}`).catch(() => {});
  await idle;
}
leave(0);
