//! The cost of one subject's one operation.

use std::path::Path;

use super::guest::{self, Request, Runnable};
use super::llvm::Llvm;
use super::log::Log;
use super::qemu::Qemu;
use super::trace::Trace;
use super::{Error, arm, x86};
use crate::io;
use crate::machine::{Arch, ModelSettings, Profile};
use crate::ops::{self, Op};
use crate::record::{Case, Mode};

/// Per call.
#[derive(Clone, Copy, Debug)]
pub struct Prediction {
    pub cycles: f64,
    pub instructions: f64,
}

pub struct Predictor<'a> {
    pub qemu: Qemu,
    pub llvm: Llvm,
    arch: Arch,
    settings: &'a ModelSettings,
    keep: Option<&'a Path>,
}

impl<'a> Predictor<'a> {
    pub fn new(profile: &'a Profile, binary: &Path, keep: Option<&'a Path>) -> Result<Self, Error> {
        let settings = (profile.model.as_ref()).ok_or(Error::NoModel(profile.name.clone()))?;
        Ok(Predictor {
            qemu: Qemu::find(profile.arch, &settings.qemu_cpu, binary)?,
            llvm: Llvm::find(profile.arch)?,
            arch: profile.arch,
            settings,
            keep,
        })
    }

    pub fn predict(&self, runnable: &Runnable, case: Case) -> Result<Prediction, Error> {
        match case.mode {
            None => self.call(runnable, case.op),
            Some(mode) => self.steady_state(runnable, case.op, mode),
        }
    }

    fn call(&self, runnable: &Runnable, op: Op) -> Result<Prediction, Error> {
        let input = &guest::inputs(op)[runnable.typical_input];
        let log = self.qemu.trace(&Request::Call {
            spec: runnable.spec.clone(),
            op,
            input: guest::pack(input),
        })?;
        let answer = hex::encode(op.answer(ops::reference(), input));
        let is_right = |output: &String| !output.is_empty() && output.starts_with(&answer);
        if !log.results.first().is_some_and(is_right) {
            return Err(Error::WrongAnswer(op));
        }
        Ok(self.simulate(&log, &format!("{}-{op}", runnable.spec.name()))?[0])
    }

    /// The difference between a longer loop and a shorter one, in which entry and exit cancel.
    fn steady_state(&self, runnable: &Runnable, op: Op, mode: Mode) -> Result<Prediction, Error> {
        let rounds = op.as_part().expect("only parts loop").steady_rounds;
        let log = self.qemu.trace(&Request::Loop {
            spec: runnable.spec.clone(),
            op,
            mode,
            rounds,
        })?;
        let name = format!("{}-{op}-{mode:?}", runnable.spec.name()).to_lowercase();
        let calls: Vec<f64> = log.results.iter().flat_map(|it| it.parse()).collect();
        let ([short, long], [few, many]) = (&self.simulate(&log, &name)?[..], &calls[..]) else {
            return Err(Error::WrongAnswer(op));
        };
        Ok(Prediction {
            cycles: (long.cycles - short.cycles) / (many - few),
            instructions: (long.instructions - short.instructions) / (many - few),
        })
    }

    /// The cost of each region. The last one's listing is kept under `name`, if any is.
    fn simulate(&self, log: &Log, name: &str) -> Result<Vec<Prediction>, Error> {
        let code = self.llvm.disassemble(&log.code)?;
        let simulate = |region: &Trace| {
            let listing = listing(self.arch, self.settings, &code, region);
            if let Some(folder) = self.keep {
                let text = format!("// {}\n{listing}", self.llvm.command_line(self.settings));
                io::write(&folder.join(format!("{name}.s")), text.as_bytes())?;
            }
            Ok(Prediction {
                cycles: self.llvm.simulate(self.settings, &listing)? as f64,
                instructions: region.instructions() as f64,
            })
        };
        log.regions.iter().map(simulate).collect()
    }
}

/// What llvm-mca reads: the trace with its dependencies restored, and the profile's corrections.
pub fn listing(arch: Arch, settings: &ModelSettings, code: &[String], trace: &Trace) -> String {
    let listing = match arch {
        Arch::Aarch64 => arm::listing(code, trace),
        Arch::X86_64 => x86::listing(code, trace),
    };
    let mut corrected = String::with_capacity(listing.len());
    for line in listing.lines() {
        let (mnemonic, operands) = line.split_once(' ').unwrap_or((line, ""));
        match settings.respell.get(mnemonic) {
            Some(spelling) => corrected.push_str(&spelling.replace("{}", operands)),
            None => corrected.push_str(line),
        }
        corrected.push('\n');
    }
    corrected
}
