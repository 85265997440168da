//! The worker that follows one operation on many secrets, and compares the paths.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::Target;
use super::clones::Clones;
use super::parting::Parting;
use super::secrets::Secret;
use crate::answers;
use crate::ops::{Input, UNWRITTEN};
use crate::record::SubjectKind;
use crate::record::leaks::{Finding, PathVerdict};
use crate::subjects::Subject;
use crate::trace::{Follower, Path};
use crate::worker::{Fault, Link, Task};

/// The random secrets that are tried however short the time.
const FEWEST_RANDOM: u64 = 8;

/// A difference is the secret's doing only if both secrets keep to their paths this many times more.
/// A coin toss in the library would do that one time in 65,000.
const CONFIRMATIONS: usize = 8;

#[derive(Serialize, Deserialize)]
pub struct PathCheck {
    pub target: Target,
    pub edges: Vec<Secret>,
    /// Random secrets are tried until this has passed.
    pub time: Duration,
}

impl Task for PathCheck {
    const NAME: &str = "leak-paths";
    /// Or why the calls could not be followed.
    type Event = Result<Finding, String>;

    fn perform(&'static self, link: &mut Link<Self::Event>) -> Result<(), Fault> {
        let began = Instant::now();
        link.turn(0, "its start-up code");
        let subject = self.target.subject.load()?;
        link.turn(0, self.target.op);
        let template = self.target.template();
        let answer = subject.answer(self.target.op, &template);
        if !answer.is_some_and(|it| {
            answers::is_right(&self.target.subject, self.target.op, &template, &it)
        }) {
            return Err(Fault::WrongAnswer);
        }
        // Following one call here saves each clone from copying the code again.
        let mut follower = Follower::with_addresses()?;
        let finding = match self.follow(&subject, &template, *template.secret(), &mut follower) {
            Err(why) => Err(why),
            Ok(_) => {
                let clones = Clones::new(|secret| {
                    let path = self.follow(&subject, &template, secret, &mut follower);
                    postcard::to_stdvec(&path).expect("a path is plain data")
                })?;
                let mut calls = Calls {
                    clones,
                    link,
                    task: self,
                };
                calls.examine(began)
            }
        };
        link.send(finding);
        Ok(())
    }
}

impl PathCheck {
    /// A first call, on the template's own secret, does whatever a library does once after a fork.
    fn follow<'a>(
        &self,
        subject: &Subject,
        template: &Input,
        secret: [u8; 32],
        follower: &'a mut Follower,
    ) -> Result<&'a Path, String> {
        let items = self.target.items;
        subject.answers(self.target.op, &vec![template.clone(); items]);
        let (mut inputs, mut outputs) = (vec![template.clone(); items], vec![UNWRITTEN; items]);
        inputs.iter_mut().for_each(|it| *it.secret_mut() = secret);
        // It is never dropped, since that would call into a subject that may be half way through.
        let call = Box::leak(self.target.bind(subject, &inputs));
        let mut is_accepted = false;
        let path = follower.follow(|| is_accepted = call(0..items, &mut outputs));
        let path = path.map_err(|why| why.to_string())?;
        is_accepted
            .then_some(path)
            .ok_or(format!("it refused the secret {}", hex::encode(secret)))
    }
}

struct Calls<'a> {
    clones: Clones,
    link: &'a mut Link<Result<Finding, String>>,
    task: &'a PathCheck,
}

impl Calls<'_> {
    fn examine(&mut self, began: Instant) -> Result<Finding, String> {
        let (task, first) = (self.task, Secret::random(0));
        let usual = self.path(&first)?;
        // The earliest place at which the path differed although the secret didn't.
        let mut noise = Parting::of(&usual, &self.path(&first)?);
        let random = (1..).take_while(|&it| it < FEWEST_RANDOM || began.elapsed() < task.time);
        let (mut secrets, mut leak) = (1, None);
        for secret in task.edges.iter().cloned().chain(random.map(Secret::random)) {
            secrets += 1;
            let parting = Parting::of(&usual, &self.path(&secret)?);
            let Some(parting) = parting.filter(|it| noise.is_none_or(|noise| *it < noise)) else {
                continue;
            };
            match self.doubt(&usual, [&first, &secret], parting)? {
                Some(earlier) => noise = Some(earlier),
                None => {
                    leak = Some((parting, secret));
                    break;
                }
            }
        }
        self.link.rest();
        let place =
            |at: Parting| at.place(&usual, task.target.subject.kind() == SubjectKind::Library);
        let named = |it: Secret| (it.name, hex::encode(it.bytes));
        Ok(Finding {
            secrets,
            instructions: usual.steps.len(),
            addresses: usual.addresses.len(),
            verdict: match (leak, noise) {
                (Some((at, secret)), _) => {
                    PathVerdict::Differs(place(at), [first, secret].map(named))
                }
                (None, Some(at)) => PathVerdict::Varies(place(at)),
                (None, None) => PathVerdict::Same,
            },
        })
    }

    /// Tries both secrets again. Gives the place, no later than `parting`, at which one of them
    /// disagreed with itself, if one did.
    fn doubt(
        &mut self,
        usual: &Path,
        [first, other]: [&Secret; 2],
        parting: Parting,
    ) -> Result<Option<Parting>, String> {
        for _ in 0..CONFIRMATIONS {
            let own = Parting::of(usual, &self.path(first)?).filter(|&it| it <= parting);
            if own.is_some() {
                return Ok(own);
            }
            match Parting::of(usual, &self.path(other)?) {
                Some(again) if again == parting => {}
                again => return Ok(Some(again.map_or(parting, |it| it.min(parting)))),
            }
        }
        Ok(None)
    }

    fn path(&mut self, secret: &Secret) -> Result<Path, String> {
        self.link.turn(0, self.task.target.op);
        let ended = self
            .clones
            .call(secret.bytes)
            .map_err(|error| format!("cannot fork: {error}"))?;
        let bytes = ended.map_err(|status| format!("it died on {} ({status})", secret.name))?;
        postcard::from_bytes(&bytes).map_err(|_| format!("it exited on {}", secret.name))?
    }
}
