// Tells on standard error of each request that got no usable answer. Without that, a
// tool that fails because a service is down looks like one that refuses its input.
import { subscribe } from 'node:diagnostics_channel';

const tell = (method, origin, why) => process.stderr.write(`\nunanswered: ${method} ${origin} ${why}\n`);
const isUnusable = (status) => status >= 500 || [401, 403, 429].includes(status);

for (const [replied, failed, originOf] of [
  ['undici:request:headers', 'undici:request:error', (request) => request.origin],
  ['http.client.response.finish', 'http.client.request.error', (request) => `${request.protocol}//${request.getHeader('host')}`],
]) {
  subscribe(replied, ({ request, response }) => {
    if (isUnusable(response.statusCode)) tell(request.method, originOf(request), response.statusCode);
  });
  subscribe(failed, ({ request, error }) => tell(request.method, originOf(request), error.code ?? error.name));
}
