// Preloaded into lua-cli. It sends the session refresh, whose host is fixed, to
// the fake platform, and refuses every other request that would leave loopback.
const realFetch = globalThis.fetch;

globalThis.fetch = async (input, init) => {
  const url = new URL(input.url ?? input);
  if (url.hostname === 'securetoken.googleapis.com') {
    return realFetch(process.env.LUA_AUTH_URL + url.pathname + url.search, init);
  }
  if (url.hostname !== '127.0.0.1' && url.hostname !== 'localhost') {
    throw new TypeError(`fetch failed: ${url.hostname} is outside the test rig`);
  }
  return realFetch(input, init);
};
