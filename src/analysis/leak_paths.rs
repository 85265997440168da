//! Whether the secret operations execute the same instructions, on the same addresses, whatever
//! the secret.

use crate::ops::Op;
use crate::record::leaks::{CONTROL, Finding, PathVerdict, Place};

pub struct PathLeaks {
    pub machine: String,
    pub rows: Vec<PathRow>,
}

pub struct PathRow {
    pub op: Op,
    pub subject: String,
    /// Or why there is none: a crash, a hang, a wrong answer, or code that can't be followed.
    pub finding: Result<Finding, String>,
}

impl PathLeaks {
    /// Every row but the control's.
    pub fn tested(&self) -> impl Iterator<Item = &PathRow> {
        self.rows.iter().filter(|row| row.subject != CONTROL)
    }

    /// Unless it is, finding nothing means nothing.
    pub fn control_is_flagged(&self) -> bool {
        self.rows
            .iter()
            .any(|row| row.subject == CONTROL && row.differs())
    }
}

impl PathRow {
    pub fn verdict(&self) -> Option<&PathVerdict> {
        Some(&self.finding.as_ref().ok()?.verdict)
    }

    pub fn differs(&self) -> bool {
        matches!(self.verdict(), Some(PathVerdict::Differs(..)))
    }

    pub fn varies(&self) -> bool {
        matches!(self.verdict(), Some(PathVerdict::Varies(_)))
    }

    pub fn place(&self) -> Option<&Place> {
        match self.verdict()? {
            PathVerdict::Same => None,
            PathVerdict::Differs(place, _) | PathVerdict::Varies(place) => Some(place),
        }
    }
}
