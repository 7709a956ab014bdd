// Loaded into every Node.js process of a call, so it does next to nothing at once.
'use strict';
const Module = require('module');
const entry = /[\\/]lua-cli[\\/]dist[\\/]index\.js\b/;

if (startsLuaCLI()) {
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

// Without the output filter, stdout and stderr would be a file, to which Node.js
// writes at once. On a pipe it queues what does not fit, and drops that at an exit.
for (const name of ['stdout', 'stderr']) {
  const { get: open } = Object.getOwnPropertyDescriptor(process, name);
  let stream;
  const get = () => {
    if (stream) return open();
    stream = open();
    const pipes = process.env.LUA_BUILDER_PIPES?.split(',');
    if (stream._handle && pipes?.includes(`${require('fs').fstatSync(stream.fd, { bigint: true }).ino}`)) {
      stream._handle.setBlocking?.(true);
    }
    return stream;
  };
  if (open) Object.defineProperty(process, name, { get });
}

function startsLuaCLI() {
  try {
    return process.argv[1] && entry.test(Module._findPath(process.argv[1], null, true));
  } catch {
    return false; // after -e it is any argument, such as the folder of a package that is not built
  }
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
