//! What a timing test of the secret operations found.

use super::{Mark, Marks};
use crate::ops::Op;
use crate::record::Record;
use crate::record::leaks::CONTROL;
use crate::stats::leakage::Leakage;

pub struct Leaks {
    pub machine: String,
    /// Where, when and with which build. It has no samples.
    pub setting: Record,
    pub marks: Marks,
    pub rows: Vec<LeakRow>,
}

pub struct LeakRow {
    pub op: Op,
    pub subject: String,
    /// Or why there is none: a crash, a hang or a refusal.
    pub leakage: Result<Leakage, String>,
}

impl Leaks {
    /// `setting` says where and with which build the rows were measured.
    pub fn new(setting: &Record, rows: Vec<LeakRow>) -> Leaks {
        let mut marks = Mark::of(setting);
        marks.extend(
            rows.iter()
                .any(LeakRow::is_contended)
                .then_some(Mark::Contended),
        );
        Leaks {
            machine: setting.machine.name.clone(),
            setting: setting.clone(),
            marks,
            rows,
        }
    }

    /// Each row is contended or not by itself.
    pub fn marks_of(&self, row: &LeakRow) -> Marks {
        let applies = |mark: &Mark| *mark != Mark::Contended || row.is_contended();
        self.marks.iter().copied().filter(applies).collect()
    }

    /// Every row but the control's.
    pub fn tested(&self) -> impl Iterator<Item = &LeakRow> {
        self.rows.iter().filter(|row| row.subject != CONTROL)
    }

    /// Unless it is, finding nothing means nothing.
    pub fn control_is_flagged(&self) -> bool {
        self.rows
            .iter()
            .any(|row| row.subject == CONTROL && row.is_flagged())
    }
}

impl LeakRow {
    pub fn is_contended(&self) -> bool {
        self.leakage.as_ref().is_ok_and(Leakage::is_contended)
    }

    pub fn is_flagged(&self) -> bool {
        self.leakage.as_ref().is_ok_and(Leakage::is_flagged)
    }
}
