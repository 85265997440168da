//! The shapes of call that the bulk operations share, whoever implements them.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Call, each, put};
use crate::ops::{Input, Output, REFUSED};

/// Verification under keys that were prepared beforehand, each once however many inputs have it.
pub fn under_prepared_keys<'a, K: 'a>(
    inputs: &'a [Input],
    prepare: impl Fn(&[u8; 32]) -> Option<K>,
    verify: impl Fn(&K, &Input) -> bool + 'a,
) -> Option<Call<'a>> {
    let mut keys = BTreeMap::new();
    let keyed = Vec::from_iter(inputs.iter().map(|input| {
        let key = keys.entry(input.public());
        let key = key.or_insert_with(|| prepare(input.public()).map(Rc::new));
        (input, key.clone())
    }));
    each(keyed, move |(input, key), _| {
        key.as_ref().is_some_and(|key| verify(key, input))
    })
}

/// One part of every input, side by side as a batch API wants it. That is done beforehand.
pub fn column<'a, T>(inputs: &'a [Input], part: impl Fn(&'a Input) -> T) -> Vec<T> {
    inputs.iter().map(part).collect()
}

/// What a batch gives for one item.
pub trait ItemResult: Copy + Default {
    /// Stores it, and says whether the item was accepted.
    fn store(&self, output: &mut Output) -> bool;
}

impl ItemResult for bool {
    fn store(&self, _: &mut Output) -> bool {
        *self
    }
}

/// A C function's verdict.
impl ItemResult for u8 {
    fn store(&self, _: &mut Output) -> bool {
        *self == 1
    }
}

/// A public key or a shared secret, which is all zero for a refusal.
impl ItemResult for [u8; 32] {
    fn store(&self, output: &mut Output) -> bool {
        put(output, self);
        // `leak` follows this too, and must find no branch that the subject doesn't have.
        self.iter().fold(0, |any, byte| any | byte) != 0
    }
}

/// The call of an API that takes a whole range of `count` items at once. `call` fills in a result
/// for each, and gives the API's own word on whether all were accepted, if it has one. Where that
/// disagrees with the results, every item counts as refused, or none does.
pub fn at_once<'a, R: ItemResult + 'a>(
    count: usize,
    mut call: impl FnMut(std::ops::Range<usize>, &mut [R]) -> Option<bool> + 'a,
) -> Option<Call<'a>> {
    let mut results = vec![R::default(); count];
    Some(Box::new(move |range, outputs| {
        let (results, outputs) = (&mut results[range.clone()], &mut outputs[range.clone()]);
        let claim = call(range, results);
        let pairs = results.iter().zip(&mut *outputs);
        let all = pairs.fold(true, |all, (result, output)| result.store(output) & all);
        if claim.unwrap_or(all) {
            return true;
        }
        for (result, output) in results.iter().zip(outputs) {
            if !result.store(output) || all {
                *output = REFUSED;
            }
        }
        false
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ops::UNWRITTEN;

    fn refused(verdicts: [bool; 2], claim: Option<bool>) -> (bool, [bool; 2]) {
        let answer = |_, results: &mut [bool]| {
            results.copy_from_slice(&verdicts);
            claim
        };
        let mut outputs = [UNWRITTEN; 2];
        let all = at_once(2, answer).unwrap()(0..2, &mut outputs);
        (all, outputs.map(|it| it == REFUSED))
    }

    #[test]
    fn a_return_value_at_odds_with_the_items_shows_as_wrong_verdicts() {
        assert_eq!(refused([true, false], None), (false, [false, true]));
        assert_eq!(refused([true, false], Some(false)), (false, [false, true]));
        assert_eq!(refused([true, false], Some(true)), (true, [false; 2]));
        assert_eq!(refused([true, true], Some(false)), (false, [true; 2]));
    }
}
