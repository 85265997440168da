//! One page that needs no network. The template escapes all text.

use minijinja::{Environment, Value, context};

use crate::io::printable;
use crate::render::RenderError;
use crate::render::chart::{NARROW, WIDE};
use crate::render::document::{Block, Document};
use crate::render::table::{Cell, Table};

pub fn write(document: &Document) -> Result<String, RenderError> {
    let mut environment = Environment::new();
    environment.add_template("page.html", include_str!("page.html"))?;
    let page = context! {
        title => printable(&document.title),
        blocks => blocks(&document.blocks)?,
        style => Value::from_safe_string(include_str!("page.css").to_owned()),
        script => Value::from_safe_string(include_str!("page.js").to_owned()),
    };
    Ok(environment.get_template("page.html")?.render(page)? + "\n")
}

fn blocks(blocks: &[Block]) -> Result<Vec<Value>, RenderError> {
    crate::parallel::map(blocks, block).into_iter().collect()
}

fn block(block: &Block) -> Result<Value, RenderError> {
    let texts = |texts: &[String]| texts.iter().map(|text| printable(text)).collect::<Value>();
    Ok(match block {
        Block::Finding(text) => context! { kind => "finding", text => printable(text) },
        Block::Paragraph(text) => context! { kind => "paragraph", text => printable(text) },
        Block::Warnings(warnings) => context! { kind => "warnings", lines => texts(warnings) },
        Block::Commands(commands) => context! { kind => "commands", lines => texts(commands) },
        Block::Facts(facts) => {
            let fact = |(name, value): &(String, String)| context! { name => printable(name), value => printable(value) };
            context! { kind => "facts", facts => facts.iter().map(fact).collect::<Value>() }
        }
        Block::Table(content) => table(content),
        Block::Chart(chart) => context! {
            kind => "chart",
            title => printable(&chart.title),
            wide => Value::from_safe_string(chart.svg(WIDE)?),
            narrow => Value::from_safe_string(chart.svg(NARROW)?),
        },
        Block::Section(section) => context! {
            kind => "section",
            title => printable(&section.title),
            blocks => blocks(&section.blocks)?,
        },
    })
}

fn table(table: &Table) -> Value {
    let row = |cells: &Vec<Cell>| -> Value {
        let cells = cells.iter().zip(&table.columns);
        let cells = cells.map(|(cell, column)| {
            context! {
                text => printable(&cell.text),
                numeric => column.numeric,
                value => cell.value.map(|value| format!("{value:.6e}")),
                tone => cell.tone.map(|tone| tone.to_string()),
            }
        });
        cells.collect()
    };
    let columns = table
        .columns
        .iter()
        .map(|column| context! { title => printable(&column.title), numeric => column.numeric });
    context! {
        kind => "table",
        columns => columns.collect::<Value>(),
        rows => table.rows.iter().map(row).collect::<Value>(),
        footer => table.footer.iter().map(row).collect::<Value>(),
    }
}
