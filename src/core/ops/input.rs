//! The bytes that go into a top operation, and come out.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A key or shared secret in the first half, or a signature. An exchange gives the shared secret
/// and then its own public key. What an operation doesn't write stays as it was.
pub type Output = [u8; 64];

/// An output before the call. Not zeros, which are the right answer to some questions.
pub const UNWRITTEN: Output = [0x5a; 64];

/// The output of an item that a batch refused, whose other items may be fine.
pub const REFUSED: Output = [0xa5; 64];

/// The arguments of any top operation. Each takes the ones that it needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Packed", into = "Packed")]
pub struct Input {
    /// The secret and then the public key, side by side as most C APIs want a signing key.
    keys: [[u8; 32]; 2],
    pub signature: [u8; 64],
    pub message: Arc<[u8]>,
}

impl Input {
    /// `public` is the peer's key for X25519, and the signer's for Ed25519.
    pub fn new(secret: [u8; 32], public: [u8; 32]) -> Input {
        Input {
            keys: [secret, public],
            signature: [0; 64],
            message: Arc::default(),
        }
    }

    /// The arguments of a verification.
    pub fn signed(public: [u8; 32], message: Arc<[u8]>, signature: [u8; 64]) -> Input {
        let keys = [[0; 32], public];
        Input {
            keys,
            signature,
            message,
        }
    }

    pub fn secret(&self) -> &[u8; 32] {
        &self.keys[0]
    }

    pub fn secret_mut(&mut self) -> &mut [u8; 32] {
        &mut self.keys[0]
    }

    pub fn public(&self) -> &[u8; 32] {
        &self.keys[1]
    }

    pub fn key_pair(&self) -> &[u8] {
        self.keys.as_flattened()
    }
}

/// An input on its way to a worker.
#[derive(Serialize, Deserialize)]
struct Packed(
    #[serde(with = "hex")] [u8; 32],
    #[serde(with = "hex")] [u8; 32],
    #[serde(with = "hex")] [u8; 64],
    #[serde(with = "hex")] Vec<u8>,
);

impl From<Input> for Packed {
    fn from(input: Input) -> Packed {
        let [secret, public] = input.keys;
        Packed(secret, public, input.signature, input.message.to_vec())
    }
}

impl From<Packed> for Input {
    fn from(Packed(secret, public, signature, message): Packed) -> Input {
        let (keys, message) = ([secret, public], message.into());
        Input {
            keys,
            signature,
            message,
        }
    }
}
