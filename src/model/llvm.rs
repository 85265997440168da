//! LLVM's disassembler and its pipeline simulator.

use std::io::{Seek, Write};
use std::process::Command;

use super::Error;
use crate::hardware::Arch;
use crate::machine::ModelSettings;
use crate::trace::Instruction;

/// The first release with `--call-latency`, APX's registers and all the profiles' CPUs, and the one
/// whose errors the docs give.
const OLDEST: u32 = 19;

/// A listing is simulated in pieces this long, in parallel. Each cut adds the few dozen cycles that
/// fill and drain the pipeline.
const PIECE_LINES: usize = 100_000;

pub struct Llvm {
    /// What follows each program's name, such as `-19`.
    suffix: String,
    version: String,
    arch: Arch,
}

impl Llvm {
    pub fn find(arch: Arch) -> Result<Llvm, Error> {
        let numbered = (OLDEST..OLDEST + 12).map(|major| format!("-{major}"));
        let found = numbered.chain([String::new()]).find_map(|suffix| {
            let version = version(&format!("llvm-mca{suffix}"))?;
            let major: u32 = version.split('.').next()?.parse().ok()?;
            (major >= OLDEST).then_some((suffix, version))
        });
        let (suffix, version) = found.ok_or_else(|| Error::Missing {
            what: format!("llvm-mca {OLDEST} or later"),
            package: "llvm-19",
        })?;
        Ok(Llvm {
            suffix,
            version,
            arch,
        })
    }

    /// What a record names as its origin.
    pub fn tool(&self) -> String {
        format!("llvm-mca {}", self.version)
    }

    /// One line of text for each instruction's bytes, with single spaces and no comment.
    pub fn disassemble(&self, code: &[Instruction]) -> Result<Vec<String>, Error> {
        // Prefixes may get lines of their own, so a trap instruction ends each entry.
        let (dialect, trap, trap_text): (_, &[u8], _) = match self.arch {
            Arch::X86_64 => ("--output-asm-variant=1", &[0xcc], "int3"),
            Arch::Aarch64 => ("-mattr=+all", &[0, 0, 0x20, 0xd4], "brk #0"),
        };
        let block = |bytes: &[u8]| {
            let bytes: Vec<_> = bytes.iter().map(|byte| format!("{byte:#x}")).collect();
            format!("[{}]\n", bytes.join(" "))
        };
        let input: String = code
            .iter()
            .flat_map(|it| [block(&it.bytes), block(trap)])
            .collect();
        let triple = format!("-triple={}", self.arch);
        let output = self.run("llvm-mc", &["--disassemble", &triple, dialect], &input)?;

        let lines: Vec<_> = output.lines().map(without_comment).collect();
        let entries = lines.split(|line| line == trap_text).take(code.len());
        let last_line = |entry: &[String]| entry.last().cloned().unwrap_or_default();
        Ok(entries.map(last_line).collect())
    }

    /// The cycles that the CPU takes for a listing, once through.
    pub fn simulate(&self, settings: &ModelSettings, listing: &str) -> Result<u64, Error> {
        let lines: Vec<_> = listing.split_inclusive('\n').collect();
        let pieces: Vec<_> = lines.chunks(PIECE_LINES).collect();
        let cycles = crate::parallel::map(&pieces, |piece| {
            self.simulate_piece(settings, &piece.concat())
        });
        cycles.into_iter().sum()
    }

    fn simulate_piece(&self, settings: &ModelSettings, listing: &str) -> Result<u64, Error> {
        let arguments = self.simulation(settings);
        let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
        let output = self.run("llvm-mca", &arguments, listing)?;
        let total = |line: &str| line.strip_prefix("Total Cycles:")?.trim().parse().ok();
        output.lines().find_map(total).ok_or(Error::Tool {
            program: "llvm-mca".to_owned(),
            message: "it printed no cycle count".to_owned(),
        })
    }

    /// The shell command that simulates a listing on its standard input.
    pub fn command_line(&self, settings: &ModelSettings) -> String {
        let arguments = self.simulation(settings).join(" ");
        format!("llvm-mca{} {arguments}", self.suffix)
    }

    fn simulation(&self, settings: &ModelSettings) -> Vec<String> {
        let mut arguments = vec![
            format!("-mtriple={}", self.arch),
            format!("-mcpu={}", settings.llvm_cpu),
            format!("-dispatch={}", settings.dispatch_width.unwrap_or(0)),
        ];
        let dialect = match self.arch {
            Arch::X86_64 => "-x86-asm-syntax=intel",
            Arch::Aarch64 => "-mattr=+dit,+sha3",
        };
        let fixed = [
            dialect,
            "-iterations=1",
            "-all-views=false",
            "-summary-view",
        ];
        arguments.extend(fixed.map(str::to_owned));
        arguments
    }

    fn run(&self, name: &str, arguments: &[&str], input: &str) -> Result<String, Error> {
        let program = format!("{name}{}", self.suffix);
        let mut stdin = tempfile::tempfile()?;
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        let output = Command::new(&program).args(arguments).stdin(stdin).output();
        let output = output.map_err(|error| Error::starting(&program, "llvm-19", error))?;
        if !output.status.success() {
            return Err(Error::failed(&program, output.status, &output.stderr));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

fn version(program: &str) -> Option<String> {
    let output = Command::new(program).arg("--version").output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    let (_, rest) = text.split_once("LLVM version ")?;
    rest.split_whitespace().next().map(str::to_owned)
}

fn without_comment(line: &str) -> String {
    let words = line.split_whitespace();
    let code: Vec<_> = words.take_while(|&it| it != "#" && it != "//").collect();
    code.join(" ")
}
