// Tells on standard error of each request that got no usable answer, and of a retry that got one. Without
// that, a tool that fails because a service is down looks like one that refuses its input or finds nothing.
import { subscribe } from 'node:diagnostics_channel';
import { Socket } from 'node:net';

const isUnusable = (status) => status >= 500 || [401, 403, 429].includes(status);
const open = new Map(); // what was told of each request that is still unanswered
const replied = new WeakSet();

// why is undefined for a usable answer.
function note(request, why) {
  if (request.socket && !(request.socket instanceof Socket)) return; // a stub answered
  if (request.method === 'GET' && /^\/lua-cli\/[\w.-]+$/.test(request.path)) return; // lua-cli's look for updates
  const to = `${request.method} ${request.origin ?? `${request.protocol}//${request.getHeader('host')}`}`;
  const key = to + request.path;
  if (why !== undefined && !open.has(key)) {
    open.set(key, `${to} ${why}`);
    process.stderr.write(`\nunanswered: ${open.get(key)}\n`);
  } else if (why === undefined && open.has(key)) {
    process.stderr.write(`\nanswered: ${open.get(key)}\n`);
    open.delete(key);
  }
}

for (const name of ['undici:request:headers', 'http.client.response.finish']) {
  subscribe(name, ({ request, response }) => {
    replied.add(request);
    note(request, isUnusable(response.statusCode) ? response.statusCode : undefined);
  });
}
for (const name of ['undici:request:error', 'http.client.request.error']) {
  subscribe(name, ({ request, error }) => {
    const unwanted = replied.has(request) && error.name === 'AbortError'; // the code dropped the body
    if (!unwanted) note(request, error.code ?? error.name);
  });
}
