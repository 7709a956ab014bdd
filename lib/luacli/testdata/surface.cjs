// Loaded before lua-cli's entry file, this prints its commands, options and
// action words as JSON. It takes the parser's place, so no command runs.
'use strict';
const fs = require('node:fs');
const vm = require('node:vm');
const { createRequire } = require('node:module');

const entry = fs.realpathSync(process.argv[1]);
const { Command } = createRequire(entry)('commander');

function arity(option) {
  if (option.variadic) return '*';
  if (option.required) return '=';
  return option.optional ? '?' : '';
}

function* flatten(command, words) {
  yield {
    verb: words.join(' '),
    aliases: command.aliases().join(' '),
    operands: command.registeredArguments.length,
    options: command.options.map((o) => [o.short, o.long].filter(Boolean).join(',') + arity(o)).join(' '),
    // Any of these changes how a line is read.
    modes: ['_enablePositionalOptions', '_passThroughOptions', '_allowUnknownOption', '_defaultCommandName']
      .filter((mode) => command[mode]).join(' '),
  };
  for (const child of command.commands) yield* flatten(child, [...words, child.name()]);
}

// commander does not know the action words. They are object literals in one
// module of the bundle, which a comment with its path starts and the next one ends.
function actionWords() {
  const modules = fs.readFileSync(entry, 'utf8').split(/^(?=\/\/ src\/)/m);
  const source = modules.find((text) => text.includes('var ALIAS_MAP = '));
  if (!source) throw new Error('the bundle has no ALIAS_MAP');
  return vm.runInNewContext(`${source.slice(source.indexOf('function '))}; ALIAS_MAP`, { __name: () => {} });
}

Command.prototype.parseAsync = async function () {
  console.log(JSON.stringify({ version: this.version(), commands: [...flatten(this, [])], groups: actionWords() }));
};
