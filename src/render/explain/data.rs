//! The explanation for scripts. All costs are in cycles.

use serde_json::{Value, json};

use crate::analysis::Pair;
use crate::analysis::explain::{Attribution, Breakdown, Effect, Explanation};
use crate::analysis::{MachineResults, percent};
use crate::render::fields::{joined, mark_names};

pub fn explanations(machines: &[(&MachineResults, Explanation)], pair: Option<&Pair>) -> Value {
    let all = |items: &dyn Fn(&Explanation) -> Vec<Value>| -> Value {
        let of_machine = |(machine, explanation): &(&MachineResults, Explanation)| {
            let source = explanation
                .breakdowns
                .first()
                .map(|breakdown| breakdown.source);
            let context = json!({"machine": machine.name, "cycle_source": source, "marks": mark_names(&machine.marks)});
            items(explanation)
                .into_iter()
                .map(move |item| joined([context.clone(), item]))
        };
        machines.iter().flat_map(of_machine).collect()
    };
    json!({
        "rows": all(&|found| found.breakdowns.iter().map(breakdown).collect()),
        "attributions": all(&|found| found.attributions.iter().map(|causes| attribution(causes, pair)).collect()),
        "choices": all(&|found| found.effects.iter().map(effect).collect()),
    })
}

fn breakdown(breakdown: &Breakdown) -> Value {
    let parts = breakdown.parts.iter().map(|part| {
        json!({"op": part.op, "mode": part.mode, "count": part.count, "each": part.each, "cycles": part.cycles()})
    });
    json!({
        "op": breakdown.case.op,
        "backend": breakdown.subject,
        "runs": breakdown.backend,
        "cycles": breakdown.total,
        "remainder": breakdown.remainder(),
        "remainder_percent": 100.0 * breakdown.remainder() / breakdown.total,
        "floor": breakdown.floor,
    "vectorised": breakdown.vectorised,
        "parts": parts.collect::<Value>(),
    })
}

fn attribution(causes: &Attribution, pair: Option<&Pair>) -> Value {
    json!({
        "op": causes.case.op,
        "before": pair.map(|pair| &pair.before),
        "after": pair.map(|pair| &pair.after),
        "saved": causes.before - causes.after,
        "multiplication": causes.multiplication,
        "inversion": causes.inversion,
        "fewer_operations": causes.fewer_operations,
        "rest": causes.rest,
    })
}

fn effect(effect: &Effect) -> Value {
    json!({
        "choice": effect.choice,
        "op": effect.case.op,
        "without": effect.without,
        "with": effect.with,
        "gain_percent": percent(effect.speedup.ratio),
        "computed": effect.computed,
    })
}
