// The code to measure: Node's crypto module. Put your own here, and drop what it lacks.
//
// An operation prepares for one input, untimed, and returns the call that is timed. That gives
// bytes, which are none for a valid signature, or null to refuse the input.
// To be fair to other subjects, leave to the timed call what they all do in it:
//   x25519-base      Everything: from the secret's bytes to the public key's.
//   x25519-shared    The agreement. Importing the secret often derives its public key: prepare it.
//   ed25519-keygen   Everything: from the seed's bytes to the public key's.
//   ed25519-sign     Hashing the seed, and signing. Deriving the public key is no part of it.
//   ed25519-verify   Decoding the public key, and verifying.

import crypto from "node:crypto";

export const version = `Node ${process.versions.node} on OpenSSL ${process.versions.openssl}`;

/** Whether an error is the library's way of refusing an input. */
export const isRefusal = (error) => /^ERR_(OSSL|CRYPTO)_/.test(error.code);

// Node imports a JWK many times as fast as DER. It asks for the public half, but derives its own.
const jwk = (crv, fields) => ({ format: "jwk", key: { kty: "OKP", crv, ...fields } });
const ownKey = (curve, secret) =>
  crypto.createPrivateKey(jwk(curve, { d: secret.toString("base64url"), x: "" }));
const othersKey = (curve, key) =>
  crypto.createPublicKey(jwk(curve, { x: key.toString("base64url") }));
const publicKeyOf = (curve, secret) =>
  Buffer.from(ownKey(curve, secret).export({ format: "jwk" }).x, "base64url");

const VALID = new Uint8Array();

export const operations = {
  "x25519-base": (input) => () => publicKeyOf("X25519", input.secret),
  "x25519-shared": (input) => {
    const privateKey = ownKey("X25519", input.secret);
    const publicKey = othersKey("X25519", input.publicKey);
    return () => crypto.diffieHellman({ privateKey, publicKey });
  },
  "ed25519-keygen": (input) => () => publicKeyOf("Ed25519", input.secret),
  "ed25519-sign": (input) => {
    const key = ownKey("Ed25519", input.secret);
    return () => crypto.sign(null, input.message, key);
  },
  "ed25519-verify": (input) => {
    // This key holds only the bytes: each verification decodes them.
    const key = othersKey("Ed25519", input.publicKey);
    return () => (crypto.verify(null, input.message, key, input.signature) ? VALID : null);
  },
};
