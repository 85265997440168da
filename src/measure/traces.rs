//! Traces subjects in several fresh processes, and adds the results to their record.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use crate::machine::Placer;
use crate::record::{Case, Frame, Record, Trace};
use crate::subjects::Spec;
use crate::trace::{Event, MOST_TURNS, Tracing, host_extensions};
use crate::worker::{Ending, Supervisor, WorkerError};

/// Counts are called exact if this many processes agree on every input. Where they don't, the
/// rest of [`MOST_TURNS`] give the range.
const PROCESSES: usize = 3;

/// What to trace.
#[derive(Clone, Copy)]
pub struct TraceRequest {
    pub case: Case,
    /// How long to sample all its subjects for. Counting takes what it needs besides.
    pub time: Duration,
}

/// Traces those of `subjects` that the record has timed. One that can't be traced gets a warning
/// there, and then the answer is `false`. `progress` is called after each request.
pub fn add_traces(
    record: &mut Record,
    subjects: &[Spec],
    requests: &[TraceRequest],
    supervisor: &Supervisor,
    progress: impl Fn(),
) -> Result<bool, WorkerError> {
    record.host_extensions = Some(host_extensions().into_iter().map(String::from).collect());
    let mut tracer = Tracer {
        supervisor,
        placer: Placer::new(),
        failures: Vec::new(),
    };
    for &request in requests {
        let is_timed = |spec: &&Spec| {
            let mut series = record.series.iter();
            series.any(|it| it.case == request.case && it.subject == spec.name())
        };
        let timed = subjects.iter().filter(is_timed).cloned().collect();
        record.traces.extend(tracer.trace(timed, request)?);
        progress();
    }
    let is_whole = tracer.failures.is_empty();
    record.warnings.extend(tracer.failures);
    Ok(is_whole)
}

struct Tracer<'a> {
    supervisor: &'a Supervisor,
    placer: Placer,
    failures: Vec<String>,
}

impl Tracer<'_> {
    /// Gives nothing if it is interrupted.
    fn trace(
        &mut self,
        subjects: Vec<Spec>,
        request: TraceRequest,
    ) -> Result<Vec<Trace>, WorkerError> {
        let mut task = Tracing {
            subjects,
            case: request.case,
            turn: 0,
            time: request.time / PROCESSES as u32,
            cpu: None,
        };
        let order: Vec<String> = task
            .subjects
            .iter()
            .map(|it| it.name().to_owned())
            .collect();
        let mut traces: BTreeMap<String, Trace> = BTreeMap::new();
        while !task.subjects.is_empty() && task.turn < MOST_TURNS {
            let (cpus, began) = (self.placer.place(1), Instant::now());
            task.cpu = cpus.first().copied();
            let (mut found, mut failure) = (Vec::new(), None);
            let ending = self.supervisor.run(&task, |event| match event {
                Event::Traced(trace) => found.push(trace),
                Event::Unfollowable(index, why) => failure = Some((index, why)),
            })?;
            self.placer.used(&cpus, began.elapsed());
            match ending {
                Ending::Finished => {}
                Ending::Interrupted => return Ok(Vec::new()),
                Ending::Failed(it) => {
                    failure = Some((it.subject, format!("under the tracer, {it}")))
                }
            }
            if let Some((index, why)) = failure {
                let spec = task.subjects.remove(index);
                traces.remove(spec.name());
                let (op, name) = (request.case.op, spec.name());
                self.failures
                    .push(format!("{op} of {name} was not traced: {why}."));
                continue;
            }
            for trace in found {
                let sum = traces.entry(trace.subject.clone());
                add(sum.or_insert_with(|| trace.emptied()), trace);
            }
            task.turn += 1;
            if task.turn == PROCESSES {
                task.subjects.retain(|spec| !traces[spec.name()].is_exact());
                task.time = Duration::ZERO;
            }
        }
        Ok(order
            .iter()
            .filter_map(|name| traces.remove(name))
            .collect())
    }
}

/// Adds one process's trace, leaving out the functions that had no part in it.
fn add(sum: &mut Trace, trace: Trace) {
    sum.counts.extend(trace.counts);
    sum.extensions.extend(trace.extensions);
    sum.sampled_calls += trace.sampled_calls;
    let mut places = Vec::new();
    for (index, function) in trace.functions.into_iter().enumerate() {
        let has_part = function.samples > 0 || trace.frames.iter().any(|it| it.function == index);
        let known = sum.functions.iter().position(|it| it.name == function.name);
        places.push(known.unwrap_or(sum.functions.len()));
        match known {
            Some(known) => sum.functions[known].samples += function.samples,
            None if has_part => sum.functions.push(function),
            None => {}
        }
    }
    let mut frames: Vec<usize> = Vec::new();
    for frame in trace.frames {
        let (caller, function) = (frame.caller.map(|it| frames[it]), places[frame.function]);
        let known = sum
            .frames
            .iter()
            .position(|it| (it.caller, it.function) == (caller, function));
        frames.push(known.unwrap_or(sum.frames.len()));
        match known {
            Some(known) => sum.frames[known].instructions += frame.instructions,
            None => sum.frames.push(Frame {
                caller,
                function,
                ..frame
            }),
        }
    }
}
