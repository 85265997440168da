//! Notes and warnings on stderr, and text that is safe to show.

use std::io::{self, Write};
use std::sync::LazyLock;

use regex_lite::Regex;

/// Writes one line to stderr.
pub fn note(message: impl ToString) {
    // With stderr closed there is nobody left to tell.
    let line = without_ci_commands(&printable(&message.to_string()));
    let _ = writeln!(io::stderr(), "{line}");
}

/// GitHub obeys a line of a log that starts with `::` or has `##[` in it, and Azure one with
/// `##vso[`. Names are the user's text, so one character of each is spelled as in JSON, which
/// leaves JSON with the same meaning.
pub fn without_ci_commands(text: &str) -> String {
    static LINE_START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^([^!-~\n]*):(:)").unwrap());
    let text = text
        .replace("##[", r"#\u0023[")
        .replace("##vso[", r"#\u0023vso[");
    match text.contains("::") {
        true => LINE_START.replace_all(&text, r"$1\u003a$2").into_owned(),
        false => text,
    }
}

/// Writes one warning to stderr.
pub fn warn(message: impl ToString) {
    note(format!("warning: {}", message.to_string()));
}

/// Whether `c` could steer a terminal, reorder a line or break an XML file.
pub fn is_dangerous(c: char) -> bool {
    let reorders = matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    c.is_control() || reorders || matches!(c, '\u{fffe}' | '\u{ffff}')
}

/// Spells out the dangerous characters.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if is_dangerous(c) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_printed_is_a_command_to_a_ci_runner() {
        let text = "::error::a\n \u{a0}::stop-commands::b\nc::d ##[error]e ###[f] ##vso[g]";
        let safe = "\\u003a:error::a\n \u{a0}\\u003a:stop-commands::b\nc::d #\\u0023[error]e \
                    ##\\u0023[f] #\\u0023vso[g]";
        assert_eq!(without_ci_commands(text), safe);
        let json = without_ci_commands(r###""##[error]""###);
        assert_eq!(serde_json::from_str::<String>(&json).unwrap(), "##[error]");
    }

    #[test]
    fn only_dangerous_characters_are_spelled_out() {
        assert_eq!(printable("c7g <é> \"东\""), "c7g <é> \"东\"");
        assert_eq!(
            printable("\x1b[2J\n\u{9b}\u{202e}"),
            r"\u{1b}[2J\n\u{9b}\u{202e}"
        );
    }
}
