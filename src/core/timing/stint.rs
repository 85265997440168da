//! A stint is a few rounds on one set of inputs, which are made before it and checked after it.

use speed25519_kernels::Backend;

use super::job::Sampling;
use super::runner::{Calls, LapShape, Runner, Work};
use crate::answers::{self, OtherSignature};
use crate::ops::{self, Input, Op, Output, Source};
use crate::record::Case;
use crate::subjects::Subject;
use crate::worker::Fault;

/// Where all the subjects agree, one answer in this many is computed again.
const SPOT_CHECKS: usize = 16;

/// Told the subject whose code is about to run, and on which operation.
pub type OnTurn<'a> = &'a mut dyn FnMut(usize, Op);

/// The job's subjects, loaded for as long as the process lives.
pub struct Entrants {
    pub job: &'static Sampling,
    pub subjects: Vec<Subject>,
}

/// One stint's inputs, by case.
pub struct Inputs(Vec<Vec<Input>>);

/// The runners of one case.
pub struct Heat<'a> {
    pub case: Case,
    pub runners: Vec<Runner<'a>>,
    inputs: &'a [Input],
    entrants: &'a Entrants,
}

impl Entrants {
    /// Enough inputs for `rounds` rounds. `shapes` is by case.
    pub fn inputs(&self, source: &mut Source, shapes: &[LapShape], rounds: usize) -> Inputs {
        let of_case = |(case, shape): (&Case, &LapShape)| {
            // Brief calls are worth keeping each subject on inputs of its own within a round.
            let is_brief = shape.warm_up && case.threads.is_none();
            let turns = rounds.max(if is_brief { self.subjects.len() } else { 1 });
            source.take(case.op, case.message_bytes, turns * shape.inputs(*case))
        };
        Inputs(self.job.cases.iter().zip(shapes).map(of_case).collect())
    }

    /// Runners for this thread, with a heat for each case. Every call numbers them alike.
    pub fn heats<'a>(
        &'a self,
        inputs: &'a Inputs,
        shapes: &[LapShape],
        on_turn: OnTurn,
    ) -> Vec<Heat<'a>> {
        let mut heats = Vec::new();
        let mut index = 0;
        for ((&case, inputs), &shape) in self.job.cases.iter().zip(&inputs.0).zip(shapes) {
            let mut runners = Vec::new();
            for subject in 0..self.subjects.len() {
                on_turn(subject, case.op);
                if let Some(work) = self.work(subject, case, inputs) {
                    runners.push(Runner {
                        index,
                        case,
                        subject,
                        shape,
                        work,
                    });
                    index += 1;
                }
            }
            heats.push(Heat {
                case,
                runners,
                inputs,
                entrants: self,
            });
        }
        heats
    }

    fn work<'a>(&'a self, subject: usize, case: Case, inputs: &'a [Input]) -> Option<Work<'a>> {
        Some(match case.mode {
            Some(mode) => {
                let mut looped = self.subjects[subject].looped(case.op, mode)?;
                let calls_a_round = looped(1);
                Work::Loop(looped, calls_a_round)
            }
            None => Work::Calls(Calls::new(
                self.subjects[subject].bind(case.op, inputs)?,
                inputs,
                case,
            )),
        })
    }
}

impl Heat<'_> {
    /// Catches a subject that passed its checks and goes wrong later, or among threads: gives the
    /// first with a wrong answer. Every answer is compared with the other subjects'. A randomised
    /// signer's agree with none, so they are verified on the spots alone, as a lone subject's are.
    fn find_wrong(&self, on_turn: OnTurn) -> Option<usize> {
        let spot = fastrand::usize(..SPOT_CHECKS.min(self.inputs.len()).max(1));
        let mut randomised = Vec::new();
        for (index, input) in self.inputs.iter().enumerate() {
            let is_spot = index % SPOT_CHECKS == spot;
            let mut answers = self.answers(index);
            answers.retain(|(subject, _)| is_spot || !randomised.contains(subject));
            if answers.is_empty() || !is_spot && answers.iter().all(|it| it.1 == answers[0].1) {
                continue;
            }
            let usual = self.case.op.answer(Backend::auto(), input);
            answers.retain(|(_, answer)| !answer.starts_with(&usual));
            let mut is_in_doubt = false;
            for (subject, answer) in answers {
                if randomised.contains(&subject) {
                    if !answers::is_valid_signature(input, answer) {
                        return Some(subject);
                    }
                } else if self.is_randomised(subject, input, answer, on_turn) {
                    randomised.push(subject);
                } else {
                    is_in_doubt = true;
                }
            }
            if is_in_doubt {
                let right = self.case.op.answer(ops::reference(), input);
                let mut answers = self.answers(index).into_iter();
                let wrong = answers.find(|(subject, answer)| {
                    !randomised.contains(subject) && !answer.starts_with(&right)
                });
                if let Some((subject, _)) = wrong {
                    return Some(subject);
                }
            }
        }
        None
    }

    /// The subjects that were given the input of this index, and their outputs.
    fn answers(&self, index: usize) -> Vec<(usize, &Output)> {
        let answers = self.runners.iter().filter_map(|runner| match &runner.work {
            Work::Calls(calls) => Some((runner.subject, calls.answer(index)?)),
            Work::Loop(..) => None,
        });
        answers.collect()
    }

    /// Whether randomness explains an answer that is not the usual one. It may call the subject.
    fn is_randomised(
        &self,
        subject: usize,
        input: &Input,
        answer: &Output,
        on_turn: OnTurn,
    ) -> bool {
        let Entrants { job, subjects, .. } = self.entrants;
        answers::may_randomise(&job.subjects[subject], self.case.op) && {
            on_turn(subject, self.case.op);
            OtherSignature::judge(&subjects[subject], input, answer) == OtherSignature::Randomised
        }
    }
}

/// Checks a stint's answers, and frees what each subject prepared for it.
pub fn finish(heats: Vec<Heat>, on_turn: OnTurn) -> Result<(), Fault> {
    for heat in heats {
        if let Some(subject) = heat.find_wrong(on_turn) {
            on_turn(subject, heat.case.op);
            return Err(Fault::WrongAnswer);
        }
        for runner in heat.runners {
            on_turn(runner.subject, heat.case.op);
            runner.check_accepted()?;
        }
    }
    Ok(())
}
