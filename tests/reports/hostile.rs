//! Names and labels stay text in every format.

use serde_json::{Value, json};

use crate::folder::{RecordFolder, assert_has};
use crate::simulate::{Noise, Simulation, with};

pub const NAME: &str =
    "=../x|</text><script>document.title='run'</script>\x1b[2J\n![i](//h)\u{9b}\"&`";

pub fn record() -> Value {
    let run = Simulation {
        machine: NAME.to_owned(),
        noise: Noise::QUIET,
        ..Simulation::of(&[(NAME, 1.0), ("@new", 0.5)])
    };
    let fields = [
        ("/labels", json!({"commit": NAME, NAME: NAME})),
        ("/warnings", json!([NAME])),
        ("/machine/cpu", json!(NAME)),
        ("/subjects/0/description", json!(NAME)),
        (
            "/settings/arguments",
            json!(["run", "--machine", "a b'; $(c)\n```"]),
        ),
    ];
    with(run.record(), fields)
}

fn outputs(folder: &RecordFolder, format: &str) -> [String; 3] {
    ["report", "compare", "trend"]
        .map(|command| folder.text(&format!("{command} 0.json --format {format}")))
}

#[test]
fn no_output_or_message_can_steer_a_terminal() {
    let folder = RecordFolder::with([record()]);
    let mut texts: Vec<String> = ["text", "markdown", "json", "csv", "html"]
        .iter()
        .flat_map(|format| outputs(&folder, format))
        .collect();
    texts.extend(
        ["go", "bencher", "github-benchmark"]
            .map(|format| folder.text(&format!("report 0.json -f {format}"))),
    );
    texts.extend(
        [
            "report 0.json --before zzzzzz",
            "report 0.json -f json",
            "report \x1b[2J",
        ]
        .map(|line| folder.run(line).stderr),
    );
    for text in texts {
        assert!(
            !text.is_empty() && !text.contains(|c: char| c.is_control() && c != '\n' && c != '\t'),
            "{text}"
        );
    }
    assert_eq!(folder.data("report 0.json")["rows"][0]["machine"], NAME);
}

#[test]
fn names_become_no_markup_formula_or_command() {
    let folder = RecordFolder::with([record()]);
    for page in outputs(&folder, "html") {
        assert_eq!(page.matches("<script").count(), 1);
    }
    for markdown in outputs(&folder, "markdown") {
        let prose = markdown
            .lines()
            .filter(|line| !line.starts_with("<details>"));
        assert!(
            !markdown.contains("<script") && !markdown.contains("@new"),
            "{markdown}"
        );
        assert!(
            prose
                .into_iter()
                .all(|line| !line.contains("![i]") && !line.contains("x|")),
            "{markdown}"
        );
    }
    for sheet in outputs(&folder, "csv") {
        for row in csv::Reader::from_reader(sheet.as_bytes()).records() {
            let row = row.unwrap();
            assert!(
                row[0].starts_with("'=") && row.iter().all(|cell| !cell.starts_with(['=', '@']))
            );
        }
    }
    assert_has(
        &folder.text("report 0.json -f markdown"),
        r"speed25519 run --machine 'a b'\''; $(c)\n```'",
    );
}

#[test]
fn charts_stay_well_formed_and_in_their_folder() {
    let folder = RecordFolder::with([record()]);
    folder.text("report 0.json --format svg -o out/charts");
    folder.text("trend 0.json --format svg -o out/charts");
    assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), 1);
    for (name, svg) in folder.files("out/charts") {
        assert!(
            name.chars()
                .all(|c| c.is_ascii_alphanumeric() || "-.".contains(c))
        );
        let svg = String::from_utf8(svg).unwrap();
        let document = roxmltree::Document::parse(&svg).unwrap();
        assert!(
            !document
                .descendants()
                .any(|node| node.has_tag_name("script"))
        );
        assert!(
            document
                .descendants()
                .any(|node| node.text().is_some_and(|text| text.contains("<script>"))),
            "{name}"
        );
    }
}
