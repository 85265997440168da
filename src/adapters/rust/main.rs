//! Speaks speed25519's protocol, version 1, for subject.rs. It should need no changes.

mod subject;

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

#[derive(Clone)]
#[allow(dead_code, reason = "a subject may lack operations")]
struct Input {
    /// Or the seed.
    secret: [u8; 32],
    /// The peer's key, or the signer's.
    public: [u8; 32],
    signature: [u8; 64],
    message: Vec<u8>,
}

/// Writes its result, and returns false to refuse the input.
type Call = Box<dyn FnMut(&mut [u8]) -> bool>;
type Operation = fn(Input) -> Call;

/// Stores a result.
#[allow(dead_code, reason = "verifying has no result")]
fn put(out: &mut [u8], result: &[u8]) -> bool {
    out.copy_from_slice(result);
    true
}

struct Item {
    call: Call,
    out: Vec<u8>,
    is_accepted: bool,
}

fn find(name: &str) -> Option<Operation> {
    let found = subject::OPERATIONS.iter().find(|it| it.0 == name);
    found.map(|it| it.1)
}

fn prepare(name: &str, word: &str) -> Option<Item> {
    let bytes = hex::decode(word).ok()?;
    let input = Input {
        secret: *bytes.first_chunk()?,
        public: *bytes.get(32..)?.first_chunk()?,
        signature: *bytes.get(64..)?.first_chunk()?,
        message: bytes[128..].to_vec(),
    };
    let (call, length): (Call, _) = match name {
        "x25519-exchange" => {
            let mut base = find("x25519-base")?(input.clone());
            let mut shared = find("x25519-shared")?(input);
            let both = move |out: &mut [u8]| base(&mut out[32..]) && shared(&mut out[..32]);
            (Box::new(both), 64)
        }
        "ed25519-sign" => (find(name)?(input), 64),
        "ed25519-verify" => (find(name)?(input), 0),
        _ => (find(name)?(input), 32),
    };
    Some(Item {
        call,
        out: vec![0; length],
        is_accepted: false,
    })
}

/// Returns the nanoseconds that the calls took.
fn run(items: &mut [Item]) -> u128 {
    let start = Instant::now();
    for item in black_box(items) {
        item.is_accepted = (item.call)(&mut item.out);
    }
    start.elapsed().as_nanos()
}

fn show(item: &Item) -> String {
    match item.is_accepted {
        true => format!("+{} ", hex::encode(&item.out)),
        false => "- ".to_owned(),
    }
}

fn version() -> Option<&'static str> {
    let entry = format!("name = \"{}\"\nversion = \"", subject::CRATE);
    let (_, rest) = include_str!("Cargo.lock").split_once(&entry)?;
    rest.split('"').next()
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut names: Vec<_> = subject::OPERATIONS.iter().map(|it| it.0).collect();
    if find("x25519-base").and(find("x25519-shared")).is_some() {
        names.push("x25519-exchange");
    }
    let version = version().map(|number| format!("{} {number}", subject::CRATE));
    let (names, version) = (names.join(","), version.unwrap_or_default());
    println!("speed25519 1 native {names} {version}");

    let mut items = Vec::new();
    for line in std::io::stdin().lines() {
        match line?.split(' ').collect::<Vec<_>>()[..] {
            ["load", name, ref inputs @ ..] => {
                let loaded = inputs.iter().map(|word| prepare(name, word));
                items = loaded.collect::<Option<_>>().ok_or("bad input")?;
                println!("ok");
            }
            ["run", from, start, end] => {
                let (from, start, end) = (from.parse()?, start.parse()?, end.parse()?);
                run(&mut items[from..start]);
                println!("{}", run(&mut items[start..end]));
            }
            _ => println!("{}", items.iter().map(show).collect::<String>()),
        }
    }
    Ok(())
}
