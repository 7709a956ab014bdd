// Runs inside lua-cli before it acts. lua-builder makes every decision.
'use strict';
const { spawnSync } = require('child_process');
const fs = require('fs');
const path = require('path');

const refused = 77;
const judgeTime = 60000;
// How long code may go on after a request was held, to show what else it would send.
const heldTime = 3000;

const input = fs.fstatSync(0);
const run = {
  folder: path.join(__dirname, '..', '..'),
  ticket: (/[\\/]call-([\w-]+)[\\/]\.\.[\\/]every\.cjs/.exec(process.env.NODE_OPTIONS) || [])[1],
  args: process.argv.slice(2),
  fed: !input.isCharacterDevice() || require('tty').isatty(0),
};
const options = { cwd: process.cwd(), env: { ...process.env }, stdio: ['pipe', 'pipe', 'inherit'], timeout: judgeTime };

// ask returns the rules for lua-cli's requests, or nothing once a refusal is printed.
function ask(held) {
  const program = require('./judge.json');
  const answer = spawnSync(program, ['hook', 'backstop'], { ...options, input: JSON.stringify({ ...run, held }) });
  if (answer.status === 0) return JSON.parse(answer.stdout);
  if (answer.status === refused) return void fs.writeSync(1, answer.stdout);
  if (!held && !fs.existsSync(program)) {
    fs.writeSync(2, 'lua-agent-builder was updated or removed, so this run of lua-cli is not checked.\n');
    return [];
  }
  fs.writeSync(2, 'GATE_FAILED: lua-agent-builder could not check this run of lua-cli, and stopped it. ' +
    '`lua-builder doctor` says what is wrong.\n');
}

const rules = ask() || process.exit(refused);
const held = [];

function hold(request) {
  if (held.push(request) > 1) return;
  // What the code prints from here on comes of our refusal, and would read as its own result.
  for (const stream of [process.stdout, process.stderr]) {
    stream._write = (chunk, encoding, done) => done();
    stream._writev = null;
  }
  setTimeout(() => process.exit(), heldTime).unref();
  process.on('exit', () => {
    ask(held);
    process.exitCode = refused;
  });
}

if (rules.length > 0) require('./requests.cjs').intercept(rules, hold);
