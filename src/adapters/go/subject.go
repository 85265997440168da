// The code to measure: Go's standard library. Put your own here, and drop the operations that it lacks.
//
// An operation prepares for one input, untimed, and returns the call that is timed.
// To be fair to other subjects, leave to the timed call what they all do in it:
//   x25519-base      Everything: from the secret's bytes to the public key's.
//   x25519-shared    The agreement. Importing the secret often derives its public key: prepare it.
//   ed25519-keygen   Everything: from the seed's bytes to the public key's.
//   ed25519-sign     Hashing the seed, and signing. Deriving the public key is no part of it.
//   ed25519-verify   Decoding the public key, and verifying.

package main

import (
	"crypto/ecdh"
	"crypto/ed25519"
	"runtime"
)

var version = "Go " + runtime.Version()[len("go"):]

var operations = map[string]func(input) call{
	"x25519-base": func(in input) call {
		return func() ([]byte, bool) {
			return must(ecdh.X25519().NewPrivateKey(in.secret)).PublicKey().Bytes(), true
		}
	},
	"x25519-shared": func(in input) call {
		own := must(ecdh.X25519().NewPrivateKey(in.secret))
		peer := must(ecdh.X25519().NewPublicKey(in.public))
		return func() ([]byte, bool) {
			shared, err := own.ECDH(peer)
			return shared, err == nil
		}
	},
	"ed25519-keygen": func(in input) call {
		return func() ([]byte, bool) { return ed25519.NewKeyFromSeed(in.secret)[32:], true }
	},
	"ed25519-sign": func(in input) call {
		key := ed25519.NewKeyFromSeed(in.secret)
		return func() ([]byte, bool) { return ed25519.Sign(key, in.message), true }
	},
	"ed25519-verify": func(in input) call {
		return func() ([]byte, bool) { return nil, ed25519.Verify(in.public, in.message, in.signature) }
	},
}
