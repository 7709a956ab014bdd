// Loaded before lua-cli's entry file, this reads a JSON list of argument lists,
// and prints how lua-cli's own parser reads each: null if no action would run.
// Every action is replaced by a recorder first.
'use strict';
const fs = require('node:fs');
const { createRequire } = require('node:module');
const { json } = require('node:stream/consumers');

const { Command } = createRequire(fs.realpathSync(process.argv[1]))('commander');

let reading, options;

function instrument(command, words) {
  command.exitOverride().configureOutput({ writeOut() {}, writeErr() {} });
  command.outputHelp = () => {};
  for (const option of command.options) {
    command.on(`option:${option.name()}`, (value) => options.push(value == null ? option.long : `${option.long}=${value}`));
  }
  if (command._actionHandler) {
    command.action(() => {
      reading = { command: words.join(' '), operands: command.args, options };
    });
  }
  for (const child of command.commands) instrument(child, [...words, child.name()]);
}

Command.prototype.parseAsync = async function () {
  instrument(this, []);
  const readings = (await json(process.stdin)).map((args) => {
    [reading, options] = [null, []];
    try {
      this.parse(args, { from: 'user' });
    } catch (error) {
      if (!error.code?.startsWith('commander.')) throw error;
    }
    return reading;
  });
  console.log(JSON.stringify(readings));
};
