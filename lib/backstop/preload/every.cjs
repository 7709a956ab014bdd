// Loaded into every Node.js process of a call, so it only looks for lua-cli.
'use strict';
const Module = require('module');
const entry = /[\\/]lua-cli[\\/]dist[\\/]index\.js\b/;

if (process.argv[1] && entry.test(Module._findPath(process.argv[1], null, true))) {
  require('./guard.cjs');
} else {
  // A program may also import lua-cli, which then names its parser "lua". Neither
  // wrapper is on the stack while other code runs, so no trace changes.
  const searchPaths = Module._nodeModulePaths;
  Module._nodeModulePaths = function (folder) {
    if (/[\\/]node_modules[\\/]commander$/.test(folder)) watchParser(folder);
    return searchPaths.call(this, folder);
  };
}

function watchParser(folder) {
  const file = folder + '/lib/command.js';
  if (!require('fs').existsSync(file)) return;
  const parser = require(file).Command.prototype;
  const name = parser.name;
  parser.name = function (...args) {
    if (args[0] === 'lua' && entry.test(new Error().stack)) require('./guard.cjs');
    return name.apply(this, args);
  };
}
