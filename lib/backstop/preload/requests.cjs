// Applies a table of rules to fetch, node:http and node:https. The first rule that
// matches "METHOD URL" decides: with a status it is the reply, and nothing is sent.
'use strict';
const { AsyncLocalStorage } = require('async_hooks');
const http = require('http');
const net = require('net');
const { Duplex } = require('stream');

// While its store is open, a socket belongs to a request that has passed.
const passed = new AsyncLocalStorage();

exports.intercept = (rules, report) => {
  const replyTo = (method, url, body) => {
    const line = `${method} ${url.origin}${url.pathname}${url.search}`;
    const at = rules.findIndex((rule) => new RegExp(rule.match).test(line) && hasFields(body, rule.fields));
    if (at < 0 || !rules[at].status) return;
    report({ method, url: url.origin + url.pathname }, at);
    return rules[at];
  };

  const send = globalThis.fetch;
  globalThis.fetch = async function fetch(input, init) {
    const method = String(init?.method ?? input.method ?? 'GET').toUpperCase();
    const reply = replyTo(method, new URL(input.url ?? input), init?.body);
    if (!reply) return passed.run({ open: true }, send, input, init);
    return new Response(reply.body || null, { status: reply.status, headers: { 'content-type': reply.type } });
  };

  // Every request of node:http and node:https comes here for its socket.
  const addRequest = http.Agent.prototype.addRequest;
  http.Agent.prototype.addRequest = function (request, ...rest) {
    const origin = `${request.protocol}//${request.getHeader('host') ?? request.host}`;
    const url = new URL(request.path.startsWith('/') ? origin + request.path : request.path, origin);
    const reply = replyTo(request.getHeader('upgrade') ? 'CONNECT' : request.method, url);
    if (reply) return request.onSocket(socketThatReplies(request, reply));
    const store = { open: true };
    request.prependOnceListener('socket', () => (store.open = false));
    return passed.run(store, () => addRequest.call(this, request, ...rest));
  };
};

function hasFields(body, fields) {
  try {
    return Object.entries(fields ?? {}).every(([name, value]) => JSON.parse(body)[name] === value);
  } catch {
    return false;
  }
}

function socketThatReplies(request, reply) {
  const socket = new Duplex({ read() {}, write: (chunk, encoding, done) => done() });
  for (const name of ['setTimeout', 'setNoDelay', 'setKeepAlive', 'ref', 'unref']) socket[name] = () => socket;
  const head = [
    `HTTP/1.1 ${reply.status} ${http.STATUS_CODES[reply.status] ?? ''}`, `Content-Type: ${reply.type}`,
    `Content-Length: ${Buffer.byteLength(reply.body)}`, 'Connection: close',
  ];
  request.once('finish', () => socket.push(`${head.join('\r\n')}\r\n\r\n${reply.body}`));
  return socket;
}

// refuseSockets fails every connection that no request has passed for, such as a database's.
exports.refuseSockets = (report) => {
  const connect = net.Socket.prototype.connect;
  net.Socket.prototype.connect = function (...args) {
    if (passed.getStore()?.open) return connect.apply(this, args);
    const [to, host] = args.flat();
    const url = typeof to === 'object' ? (to.path ?? `${to.host ?? 'localhost'}:${to.port}`)
      : `${typeof host === 'string' ? host : 'localhost'}:${to}`;
    report({ method: 'CONNECT', url });
    this.connecting = true; // so that a write waits for the error
    process.nextTick(() => this.destroy(new Error(`a test with stubs opens no socket of its own (${url})`)));
    return this;
  };
};
