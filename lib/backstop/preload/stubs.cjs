// Loaded into a local run that has stubs. Each request that is not sent becomes a line of the log.
'use strict';
const fs = require('fs');
const path = require('path');
const { intercept, refuseSockets } = require('./requests.cjs');

const log = path.join(__dirname, 'requests.jsonl');
const note = (request, rule) => fs.appendFileSync(log, JSON.stringify({ ...request, rule }) + '\n');

fs.appendFileSync(log, ''); // the proof that this file was loaded
intercept(require('./rules.json'), note);
refuseSockets((request) => note(request, -1));
