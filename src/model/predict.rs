//! The cost of one subject's one operation.

use std::path::Path;

use super::guest::{Request, Untraced};
use super::llvm::Llvm;
use super::route::Route;
use super::{Error, arm, stretches, x86};
use crate::hardware::Arch;
use crate::machine::ModelSettings;
use crate::ops::Op;
use crate::record::{Case, Mode};
use crate::{io, parallel, trace};

/// Per call, or per item of a batch.
#[derive(Clone, Copy, Debug)]
pub struct Prediction {
    pub cycles: f64,
    pub instructions: f64,
}

pub struct Predictor<'a> {
    pub llvm: Llvm,
    pub arch: Arch,
    pub settings: &'a ModelSettings,
    pub keep: Option<&'a Path>,
}

impl Predictor<'_> {
    /// A whole call is traced on the fixed inputs from index `input`.
    pub fn predict(&self, route: &Route, case: Case, input: usize) -> Result<Prediction, Error> {
        match case.mode {
            None => self.call(route, case, input),
            Some(mode) => self.steady_state(route, case.op, mode),
        }
    }

    fn call(&self, route: &Route, case: Case, input: usize) -> Result<Prediction, Error> {
        let Case { op, batch, .. } = case;
        let spec = route.runnable.spec.clone();
        let name = format!("{}-{op}", spec.name());
        let request = Request::Call {
            spec,
            op,
            input,
            batch,
        };
        let [(call, items)] = self.simulate(route, op, &request, &name)?;
        Ok(Prediction {
            cycles: call.cycles / items,
            instructions: call.instructions / items,
        })
    }

    /// The difference between a longer loop and a shorter one, in which entry and exit cancel.
    fn steady_state(&self, route: &Route, op: Op, mode: Mode) -> Result<Prediction, Error> {
        let (spec, rounds) = (
            route.runnable.spec.clone(),
            op.as_part().expect("only parts loop").steady_rounds,
        );
        let name = format!("{}-{op}-{mode:?}", spec.name()).to_lowercase();
        let [(short, few), (long, many)] = self.simulate(
            route,
            op,
            &Request::Loop {
                spec,
                op,
                mode,
                rounds,
            },
            &name,
        )?;
        Ok(Prediction {
            cycles: (long.cycles - short.cycles) / (many - few),
            instructions: (long.instructions - short.instructions) / (many - few),
        })
    }

    /// The cost of each path that `request` asks for, and its calls. The last one's listing is kept
    /// under `name`, if any is.
    fn simulate<const N: usize>(
        &self,
        route: &Route,
        op: Op,
        request: &Request,
        name: &str,
    ) -> Result<[(Prediction, f64); N], Error> {
        let paths = route.host.trace(request)?.map_err(|why| match why {
            Untraced::WrongAnswer => Error::WrongAnswer(op),
            Untraced::Because(why) => Error::Refused(format!(
                "cannot trace {op} of {}: {why}",
                route.runnable.spec.name()
            )),
        })?;
        let simulate = |(path, calls): &(trace::Path, u64)| {
            let texts = self.llvm.disassemble(&path.code)?;
            let write = |path: &trace::Path| listing(self.arch, self.settings, &texts, path);
            let stretches = op.is_batch().then(|| stretches::distinct(path));
            let listings = match &stretches {
                Some(stretches) => parallel::map(stretches, |(it, times)| (write(it), *times)),
                None => vec![(write(path), 1)],
            };
            if let Some(folder) = self.keep {
                let mut text = format!("// {}\n", self.llvm.command_line(self.settings));
                for (listing, times) in &listings {
                    text.extend((listings.len() > 1).then(|| format!("// Runs {times} times:\n")));
                    text.push_str(listing);
                }
                io::write(
                    &folder.join(format!("{}.s", name.replace('/', "-"))),
                    text.as_bytes(),
                )?;
            }
            let cycles = parallel::map(&listings, |(listing, times)| {
                Ok(self.llvm.simulate(self.settings, listing)? * times)
            });
            let cost = Prediction {
                cycles: cycles.into_iter().sum::<Result<u64, Error>>()? as f64,
                instructions: path.steps.len() as f64,
            };
            Ok((cost, *calls as f64))
        };
        let costs: Vec<_> = paths.iter().map(simulate).collect::<Result<_, Error>>()?;
        costs.try_into().map_err(|_| Error::WrongAnswer(op))
    }
}

/// What llvm-mca reads: the path with its dependencies restored, and the profile's corrections.
/// `texts` has the text of each instruction of the path's code.
pub fn listing(
    arch: Arch,
    settings: &ModelSettings,
    texts: &[String],
    path: &trace::Path,
) -> String {
    let listing = match arch {
        Arch::Aarch64 => arm::listing(texts, path),
        Arch::X86_64 => x86::listing(texts, path),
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
