// A client in another language, written from docs/protocol.md: node client.cjs PORT TOKEN
const { connect } = require("node:net");
const { encode, decode, decodeMultiStream } = require("@msgpack/msgpack");

const socket = connect(Number(process.argv[2]), "127.0.0.1");
const waiting = new Map();
const events = [];
let lastId = 0;

function call(method, ...params) {
  socket.write(encode([0, ++lastId, method, params]));
  return new Promise((resolve, reject) => waiting.set(lastId, { resolve, reject }));
}

async function listen() {
  for await (const message of decodeMultiStream(socket)) {
    if (message[0] === 1) {
      const [, id, error, result] = message;
      error ? waiting.get(id).reject(error) : waiting.get(id).resolve(result);
    } else if (message[1] === "events") {
      events.push(...message[2][0]);
    }
  }
}

async function main() {
  const hello = await call("hello", 1, process.argv[3]);
  await call("subscribe", 0);
  const learned = await call("learn", ["ç", "a ç 😀", "a a ç 😀 😀"], "node", 0);
  const resent = await call("learn", ["ç"], "node", 0);
  const checked = await call("check", ["a a a ç 😀 😀 😀", "a ç"]);
  const status = await call("status");
  const { version, tokens } = decode((await call("snapshot")).data);
  const error = await call("learn", "no array").catch((error) => error);
  socket.end();
  console.log(JSON.stringify({ hello, learned, resent, checked, status, version, tokens, error, events }));
}

listen();
main();
