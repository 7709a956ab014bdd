// Runs the real lua-cli once for each { dir, env, args } of the JSON list on standard input, and prints the list of
// { stdout, stderr, exit }. Nine tenths of a run go to loading lua-cli's packages, so the runs share those. Each
// gets a fresh copy of lua-cli's own module, which holds all of its state.
import { readFileSync, realpathSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

const program = realpathSync(process.argv[2]);
const calls = JSON.parse(readFileSync(0, 'utf8'));
const print = process.stdout.write.bind(process.stdout);
const exit = process.exit.bind(process);
const plainConsole = { ...console };

async function run({ dir, env, args }, index) {
  const result = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr']) {
    process[stream].write = (text, ...rest) => {
      result[stream] += text;
      rest.find((argument) => typeof argument === 'function')?.();
      return true;
    };
  }
  Object.assign(console, plainConsole);
  Object.assign(process, { argv: [process.execPath, program, ...args], env, exitCode: undefined });
  process.chdir(dir);
  const ended = new Promise((resolve) => {
    process.exit = (code = process.exitCode ?? 0) => resolve({ ...result, exit: code });
    process.removeAllListeners('beforeExit').once('beforeExit', process.exit);
  });
  await import(`${pathToFileURL(program)}?${index}`);
  return ended;
}

const results = [];
for (const [index, call] of calls.entries()) results.push(await run(call, index));
print(JSON.stringify(results), () => exit(0));
