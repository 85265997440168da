//! The kernels crate's backends as subjects.

use std::collections::BTreeMap;

use speed25519_kernels::Backend;
use speed25519_kernels::ed25519::{Signature, VerifyingKey};
use speed25519_kernels::probe::{self, Probe};
use strum::IntoEnumIterator;

use super::bulk::{at_once, column, under_prepared_keys};
use super::{Call, Implementation, Looped, each, each_prepared, put};
use crate::gather::gather;
use crate::ops::{Input, Op};
use crate::record::{self, Mode};

impl Implementation for Backend {
    fn bind<'a>(&'a self, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
        match op {
            Op::X25519Base => each(inputs, |it, out| put(out, &self.x25519_base(it.secret()))),
            Op::X25519Shared => each(inputs, |it, out| {
                let shared = self.x25519_shared(it.secret(), it.public());
                shared.is_ok_and(|shared| put(out, &shared))
            }),
            Op::Ed25519Keygen => each(inputs, |it, out| {
                put(out, &self.ed25519_keygen(it.secret()))
            }),
            Op::Ed25519Sign => each(inputs, |it, out| {
                put(
                    out,
                    &self.ed25519_sign(it.secret(), it.public(), &it.message),
                )
            }),
            Op::Ed25519Verify => each(inputs, |it, _| {
                self.ed25519_verify(it.public(), &it.message, &it.signature)
                    .is_ok()
            }),
            _ => bind_bulk(self, op, inputs),
        }
    }

    fn looped(&self, op: Op, mode: Mode) -> Option<Looped<'_>> {
        let mut probe = probe(*self, op, mode)?;
        Some(Box::new(move |rounds| probe.run(rounds)))
    }
}

fn bind_bulk<'a>(backend: &'a Backend, op: Op, inputs: &'a [Input]) -> Option<Call<'a>> {
    let verifier = |key: &[u8; 32]| {
        backend
            .ed25519_verifier(&VerifyingKey::from_bytes(*key))
            .ok()
    };
    match op {
        Op::Ed25519Prepare => each(inputs, move |it, _| {
            std::hint::black_box(verifier(it.public())).is_some()
        }),
        Op::Ed25519VerifyPrepared => under_prepared_keys(inputs, verifier, |key, it| {
            let signature = Signature::from_bytes(it.signature);
            key.verify(&it.message, &signature).is_ok()
        }),
        Op::Ed25519SignPrepared => each_prepared(
            backend,
            inputs,
            |backend, it| Some(backend.ed25519_signer(it.secret())),
            |_, key, it, out| put(out, key.sign(&it.message).as_bytes()),
        ),
        Op::X25519BaseBatch => {
            let secrets = column(inputs, Input::secret);
            at_once(inputs.len(), move |range, publics| {
                backend.x25519_base_batch(&secrets[range], publics);
                Some(true)
            })
        }
        Op::X25519SharedBatch => {
            let items = column(inputs, |it| (it.secret(), it.public()));
            at_once(inputs.len(), move |range, shared| {
                Some(backend.x25519_shared_batch(&items[range], shared).is_ok())
            })
        }
        Op::Ed25519VerifyBatch => {
            let items = column(inputs, |it| (it.public(), &*it.message, &it.signature));
            at_once(inputs.len(), move |range, valid| {
                backend.ed25519_verify_batch(&items[range], valid);
                None
            })
        }
        _ => None,
    }
}

pub fn probe(backend: Backend, op: Op, mode: Mode) -> Option<Probe> {
    let mode = match mode {
        Mode::Latency => probe::Mode::Latency,
        Mode::Throughput => probe::Mode::Throughput,
    };
    Probe::new(backend, op.as_part()?.primitive, mode)
}

/// The backend that `auto` runs each top operation on.
pub fn picks() -> BTreeMap<Op, String> {
    let picks = Backend::auto().picks();
    let mut exchange = vec![picks.base, picks.shared];
    exchange.dedup();
    gather([
        (Op::X25519Base, picks.base.to_owned()),
        (Op::X25519Shared, picks.shared.to_owned()),
        (Op::X25519Exchange, exchange.join(" + ")),
        (Op::Ed25519Keygen, picks.base.to_owned()),
        (Op::Ed25519Sign, picks.base.to_owned()),
        (Op::Ed25519Verify, picks.verify.to_owned()),
    ])
}

/// Notes in `subject` the lower operations and the products in one call of `op`, averaged over
/// `inputs`.
pub fn count(backend: Backend, op: Op, inputs: &[Input], subject: &mut record::Subject) {
    // Constant-time code takes the same path whatever the input.
    let inputs = if op.takes_secret() {
        &inputs[..1]
    } else {
        inputs
    };
    let mut totals = BTreeMap::new();
    let (mut products, mut vector_products) = (0, 0);
    for call in inputs.iter().flat_map(|input| calls(op, input)) {
        let counts = probe::count(backend, call);
        products += counts.products;
        vector_products += counts.vector_products;
        for lower in Op::iter() {
            if let Some(count) = lower
                .as_part()
                .and_then(|part| counts.primitives.get(&part.primitive))
            {
                *totals.entry(lower).or_default() += count;
            }
        }
    }
    let mean = |total: u64| total as f64 / inputs.len() as f64;
    let means = totals.into_iter().map(|(op, total)| (op, mean(total)));
    subject.counts.insert(op, gather(means));
    subject.products.insert(op, mean(products));
    if vector_products > 0 {
        subject.vector_products.insert(op, mean(vector_products));
    }
}

fn calls(op: Op, input: &Input) -> Vec<probe::Call<'_>> {
    use probe::Call::*;
    let (secret, public) = (input.secret(), input.public());
    let (seed, message, signature) = (secret, &*input.message, &input.signature);
    match op {
        Op::X25519Base => vec![X25519Base { secret }],
        Op::X25519Shared => vec![X25519Shared { secret, public }],
        Op::X25519Exchange => vec![X25519Base { secret }, X25519Shared { secret, public }],
        Op::Ed25519Keygen => vec![Ed25519Keygen { seed }],
        Op::Ed25519Sign => vec![Ed25519Sign {
            seed,
            public,
            message,
        }],
        Op::Ed25519Verify => vec![Ed25519Verify {
            public,
            message,
            signature,
        }],
        _ => unreachable!("{op} has no call that the kernels can count"),
    }
}
