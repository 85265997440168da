// Speaks speed25519's protocol, version 1, for subject.mjs. It should need no changes.

import fs from "node:fs";
import { isRefusal, operations, version } from "./subject.mjs";

// It never returns to the event loop, where garbage would be collected off the clock.
function* lines() {
  const buffer = Buffer.alloc(1 << 16);
  let line = "";
  for (let length; (length = fs.readSync(0, buffer)) > 0; ) {
    line += buffer.toString("latin1", 0, length);
    if (buffer[length - 1] === 10) {
      yield line.trimEnd();
      line = "";
    }
  }
}

const answer = (line) => fs.writeFileSync(1, `${line}\n`);

function unlessRefused(work) {
  try {
    return work();
  } catch (error) {
    if (isRefusal(error)) return null;
    throw error;
  }
}

function exchange(input) {
  const [base, shared] = ["x25519-base", "x25519-shared"].map((name) => operations[name](input));
  return () => {
    const [publicKey, secret] = [base(), shared()];
    return publicKey && secret && Buffer.concat([secret, publicKey]);
  };
}

function prepare(name, word) {
  const part = (start, end) => Buffer.from(word.slice(start, end), "hex");
  // The secret may be a seed. The public key is the peer's, or the signer's.
  const [secret, publicKey] = [part(0, 64), part(64, 128)];
  const input = { secret, publicKey, signature: part(128, 256), message: part(256) };
  return { call: unlessRefused(() => operations[name](input)) ?? (() => null), result: null };
}

/** Returns the nanoseconds that the calls took. */
function run(items) {
  const start = process.hrtime.bigint();
  for (const item of items) item.result = unlessRefused(item.call);
  return process.hrtime.bigint() - start;
}

const show = ({ result }) => (result ? `+${Buffer.from(result).toString("hex")}` : "-");

if (operations["x25519-base"] && operations["x25519-shared"]) {
  operations["x25519-exchange"] = exchange;
}
answer(`speed25519 1 jit ${Object.keys(operations)} ${version}`);

let items = [];
for (const line of lines()) {
  const [request, ...words] = line.split(" ");
  if (request === "load") {
    items = words.slice(1).map((word) => prepare(words[0], word));
    answer("ok");
  } else if (request === "run") {
    const [first, start, end] = words.map(Number);
    run(items.slice(first, start));
    answer(run(items.slice(start, end)));
  } else {
    answer(items.map(show).join(" "));
  }
}
