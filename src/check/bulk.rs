//! The cases of the bulk operations are those of the single calls, since the answers must be.

use crate::answers::{Latitude, Vector};
use crate::ops::{Level, Op};

/// Whether `op` is `wanted`, or has a bulk form that is.
pub fn is_needed(op: Op, wanted: impl Fn(Op) -> bool) -> bool {
    wanted(op) || Op::of_level(Level::Bulk).any(|bulk| bulk.single() == Some(op) && wanted(bulk))
}

/// Keeps the `wanted` operations' vectors, and asks each again of any wanted bulk form.
pub fn with_bulk(mut vectors: Vec<Vector>, wanted: impl Fn(Op) -> bool) -> Vec<Vector> {
    for op in Op::of_level(Level::Bulk).filter(|&op| wanted(op)) {
        let singles = vectors.iter().filter(|it| Some(it.op) == op.single());
        let mut again = Vec::from_iter(singles.map(|single| Vector {
            op,
            // A subject's rules are told from its single calls.
            topic: None,
            latitude: match single.latitude {
                Latitude::Premise | Latitude::FollowsFromPremise => Latitude::Contested,
                other => other,
            },
            ..single.clone()
        }));
        // So that bad items fall in every lane, among good ones.
        if op.is_batch() {
            fastrand::Rng::with_seed(0).shuffle(&mut again);
        }
        vectors.extend(again);
    }
    vectors.retain(|vector| wanted(vector.op));
    vectors
}
