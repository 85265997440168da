"""The code to measure: the cryptography package. Put your own here, and drop what it lacks.

An operation prepares for one input, untimed, and returns the call that is timed. That gives bytes,
or None for a valid signature. The arguments are the secret or seed, the peer's or the signer's
public key, the signature and the message.

To be fair to other subjects, leave to the timed call what they all do in it:
  x25519-base      Everything: from the secret's bytes to the public key's.
  x25519-shared    The agreement. Importing the secret often derives its public key: prepare it.
  ed25519-keygen   Everything: from the seed's bytes to the public key's.
  ed25519-sign     Hashing the seed, and signing. Deriving the public key is no part of it.
  ed25519-verify   Decoding the public key, and verifying.
"""

from collections.abc import Callable
from functools import partial

import cryptography
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey

Call = Callable[[], "bytes | None"]

VERSION = f"cryptography {cryptography.__version__}"

# The exceptions with which the library refuses an input.
REFUSALS = (InvalidSignature, ValueError)


def base(secret: bytes, public: bytes, signature: bytes, message: bytes) -> Call:
    return lambda: X25519PrivateKey.from_private_bytes(secret).public_key().public_bytes_raw()


def shared(secret: bytes, public: bytes, signature: bytes, message: bytes) -> Call:
    own = X25519PrivateKey.from_private_bytes(secret)
    return partial(own.exchange, X25519PublicKey.from_public_bytes(public))


def keygen(secret: bytes, public: bytes, signature: bytes, message: bytes) -> Call:
    return lambda: Ed25519PrivateKey.from_private_bytes(secret).public_key().public_bytes_raw()


def sign(secret: bytes, public: bytes, signature: bytes, message: bytes) -> Call:
    return partial(Ed25519PrivateKey.from_private_bytes(secret).sign, message)


def verify(secret: bytes, public: bytes, signature: bytes, message: bytes) -> Call:
    # This key holds only the bytes: each verification decodes them.
    return partial(Ed25519PublicKey.from_public_bytes(public).verify, signature, message)


OPERATIONS: dict[str, Callable[[bytes, bytes, bytes, bytes], Call]] = {
    "x25519-base": base,
    "x25519-shared": shared,
    "ed25519-keygen": keygen,
    "ed25519-sign": sign,
    "ed25519-verify": verify,
}
