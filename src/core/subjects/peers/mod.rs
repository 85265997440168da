//! Other people's implementations, linked in from crates.

#[cfg(feature = "peers")]
mod aws_lc;
#[cfg(feature = "peers")]
mod dalek;

use serde::{Deserialize, Serialize};

use super::Implementation;
use crate::ops::{Level, Op};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::IntoStaticStr,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Peer {
    AwsLc,
    AwsLcC,
    Dalek,
}

impl Peer {
    pub const ALL: [Peer; 3] = [Peer::AwsLc, Peer::AwsLcC, Peer::Dalek];

    pub fn description(self) -> &'static str {
        match self {
            Peer::AwsLc => "AWS-LC's assembly (aws-lc-sys 0.48)",
            Peer::AwsLcC => "AWS-LC's earlier C (aws-lc-sys 0.48)",
            Peer::Dalek => "x25519-dalek and ed25519-dalek 3",
        }
    }

    pub(super) fn has(self, op: Op) -> bool {
        let is_x25519_batch = matches!(op, Op::X25519BaseBatch | Op::X25519SharedBatch);
        op.level() == Level::Top || (self == Peer::Dalek && !is_x25519_batch)
    }

    /// `None` in a build without the peers.
    pub(super) fn load(self) -> Option<Box<dyn Implementation>> {
        #[cfg(feature = "peers")]
        return Some(match self {
            Peer::AwsLc => Box::new(aws_lc::assembly()),
            Peer::AwsLcC => Box::new(aws_lc::EarlierC),
            Peer::Dalek => Box::new(dalek::Dalek),
        });
        #[cfg(not(feature = "peers"))]
        None
    }
}
