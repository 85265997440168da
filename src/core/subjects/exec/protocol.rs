//! The lines that pass between the tool and another process.

use crate::ops::{Input, Level, Op, Output};
use crate::subjects::{Facts, without_folders};

pub const VERSION: u32 = 1;

/// These may come before the greeting, around a wait of any length.
pub const BUILDING: &str = "building";
pub const BUILT: &str = "built";

/// A greeting's description is cut off after this many characters.
const LONGEST_VERSION: usize = 100;

/// What is wrong with a line.
#[derive(Debug, PartialEq)]
pub enum Objection {
    /// It is not what was due, which is described.
    Rubbish(&'static str),
    /// It is a greeting, in this other version of the protocol.
    OtherVersion(u32),
}

/// `speed25519 VERSION native|jit OP,OP... DESCRIPTION`
pub fn greeting(line: &str) -> Result<Facts, Objection> {
    let rubbish = || Objection::Rubbish("its greeting");
    let words: Vec<_> = line.split_whitespace().collect();
    let ["speed25519", version, rest @ ..] = &words[..] else {
        return Err(rubbish());
    };
    match version.parse().map_err(|_| rubbish())? {
        VERSION => {}
        other => return Err(Objection::OtherVersion(other)),
    }
    let [code @ ("native" | "jit"), ops, description @ ..] = rest else {
        return Err(rubbish());
    };
    // A later release may know more operations.
    let ops = ops.split(',').filter_map(|name| name.parse().ok());
    let ops: Vec<Op> = ops.filter(|op: &Op| op.level() == Level::Top).collect();
    if ops.is_empty() {
        return Err(Objection::Rubbish("a greeting with an operation"));
    }
    let description = description.iter().map(|word| match word.starts_with('/') {
        true => without_folders(word),
        false => word.to_string(),
    });
    let description = description.collect::<Vec<_>>().join(" ");
    let version: String = description.chars().take(LONGEST_VERSION).collect();
    Ok(Facts {
        ops,
        version: (!version.is_empty()).then_some(version),
        has_jit: *code == "jit",
        ..Facts::default()
    })
}

/// `load OP INPUT...`
pub fn load(op: Op, inputs: &[Input]) -> String {
    let mut line = format!("load {op}");
    for input in inputs {
        line.push(' ');
        line += &hex::encode([input.key_pair(), &input.signature, &input.message].concat());
    }
    line
}

pub fn loaded(line: &str) -> Result<(), Objection> {
    (line == "ok")
        .then_some(())
        .ok_or(Objection::Rubbish("`ok`"))
}

pub fn nanoseconds(line: &str) -> Result<u64, Objection> {
    let rubbish = Objection::Rubbish("a whole number of nanoseconds");
    line.parse().or(Err(rubbish))
}

/// Stores the first of the `loaded` results, and says whether none of those is a refusal.
pub fn results(line: &str, loaded: usize, outputs: &mut [Output]) -> Result<bool, Objection> {
    let rubbish = || Objection::Rubbish("a result for each input");
    let words: Vec<_> = line.split_whitespace().collect();
    if words.len() != loaded {
        return Err(rubbish());
    }
    let mut all_accepted = true;
    for (word, output) in words.into_iter().zip(outputs) {
        if word == "-" {
            all_accepted = false;
            continue;
        }
        let digits = word.strip_prefix('+').ok_or_else(rubbish)?;
        let room = output.get_mut(..digits.len() / 2).ok_or_else(rubbish)?;
        hex::decode_to_slice(digits, room).map_err(|_| rubbish())?;
    }
    Ok(all_accepted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_greeting_gives_the_known_operations_and_a_version_without_paths() {
        let facts =
            greeting("speed25519 1 jit x448,ed25519-sign Go crypto/ecdh /home/me/x").unwrap();
        assert_eq!((facts.ops, facts.has_jit), (vec![Op::Ed25519Sign], true));
        assert_eq!(facts.version.unwrap(), "Go crypto/ecdh path/to/x");
        assert_eq!(greeting("speed25519 2"), Err(Objection::OtherVersion(2)));
        for line in ["", "hello", "speed25519 1", "speed25519 1 native field-mul"] {
            assert!(
                matches!(greeting(line), Err(Objection::Rubbish(_))),
                "{line}"
            );
        }
    }

    #[test]
    fn an_input_is_its_secret_public_key_signature_and_message() {
        let mut input = Input::new([1; 32], [2; 32]);
        (input.signature, input.message) = ([3; 64], [4].into());
        let word = "01".repeat(32) + &"02".repeat(32) + &"03".repeat(64) + "04";
        assert_eq!(
            load(Op::Ed25519Sign, &[input]),
            format!("load ed25519-sign {word}")
        );
    }

    #[test]
    fn results_are_counted_and_bounded() {
        let mut outputs = [[9; 64]; 2];
        assert_eq!(results("+0aFF + -", 3, &mut outputs), Ok(true));
        assert_eq!((&outputs[0][..3], outputs[1]), (&[10, 255, 9][..], [9; 64]));
        assert_eq!(results("+ -", 2, &mut outputs), Ok(false));
        let too_long = format!("+{} +", "00".repeat(65));
        for line in ["+", "+ + +", "+0 +", "+zz +", "00 +", "+é +", &too_long] {
            assert!(results(line, 2, &mut outputs).is_err(), "{line}");
        }
    }
}
