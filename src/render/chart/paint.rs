//! Paints a scene with plotters.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::font::{FAMILY, Font};
use super::palette::PAPER;
use super::scene::{Align, Position, Scene, Shape};
use crate::pixels::Canvas;

/// A PNG has this many pixels each way for each of the scene's, to stay sharp on dense screens.
const PNG_ZOOM: u32 = 2;

/// Beyond this, viewers give up and the pixels alone take 150 MB.
const TALLEST_PNG: u32 = 32_000;

/// plotters divides a font's size by this when it writes SVG.
const SVG_FONT_FACTOR: f64 = 1.24;

type Area<B> = DrawingArea<B, Shift>;
type Painted<B> = Result<(), DrawingAreaErrorKind<<B as DrawingBackend>::ErrorType>>;

/// Text, in the backend's own pixels.
struct Label<'a> {
    text: &'a str,
    at: (i32, i32),
    align: Align,
    font: Font,
}

pub fn svg(scene: &Scene) -> Result<String, String> {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (scene.width, scene.height())).into_drawing_area();
    let painted = area
        .fill(&PAPER)
        .and_then(|()| paint(&area, scene, 1, |label| write_as_text(&area, label)));
    painted.map_err(|error| error.to_string())?;
    drop(area);
    Ok(svg)
}

pub fn png(scene: &Scene) -> Result<Vec<u8>, String> {
    let (width, height) = (scene.width * PNG_ZOOM, scene.height() * PNG_ZOOM);
    if height > TALLEST_PNG {
        return Err(format!(
            "it would be {height} pixels tall; use --format svg"
        ));
    }
    let mut canvas = Canvas::new(width, height, PAPER.rgb().into());
    let area = BitMapBackend::with_buffer(&mut canvas.pixels, (width, height)).into_drawing_area();
    let mut labels = Vec::new();
    let keep = |label| {
        labels.push(label);
        Ok(())
    };
    paint(&area, scene, PNG_ZOOM, keep).map_err(|error| error.to_string())?;
    drop(area);
    for label in labels {
        write_as_pixels(&mut canvas, label);
    }
    canvas.to_png().map_err(|error| error.to_string())
}

/// Draws the shapes, and hands their text to `write`.
fn paint<'a, B: DrawingBackend>(
    area: &Area<B>,
    scene: &'a Scene,
    zoom: u32,
    mut write: impl FnMut(Label<'a>) -> Painted<B>,
) -> Painted<B> {
    for shape in &scene.shapes {
        paint_shape(area, shape, zoom, &mut write)?;
    }
    area.present()
}

fn paint_shape<'a, B: DrawingBackend>(
    area: &Area<B>,
    shape: &'a Shape,
    zoom: u32,
    write: impl FnOnce(Label<'a>) -> Painted<B>,
) -> Painted<B> {
    let scale = |length: f64| (length * f64::from(zoom)).round() as i32;
    let pixel = |&(x, y): &Position| (scale(x), scale(y));
    let pixels = |points: &[Position]| points.iter().map(pixel).collect::<Vec<_>>();
    match shape {
        Shape::Box(corners, colour, opacity) => area.draw(&Rectangle::new(
            corners.each_ref().map(pixel),
            colour.mix(*opacity).filled(),
        )),
        Shape::Path(points, colour, thickness) => area.draw(&PathElement::new(
            pixels(points),
            colour.stroke_width(thickness * zoom),
        )),
        Shape::Polygon(corners, colour) => {
            area.draw(&Polygon::new(pixels(corners), colour.filled()))
        }
        Shape::Circle {
            centre,
            radius,
            colour,
            filled,
        } => {
            let style = if *filled {
                colour.filled()
            } else {
                colour.stroke_width(zoom)
            };
            area.draw(&Circle::new(pixel(centre), scale(*radius), style))
        }
        Shape::Text {
            text,
            at,
            align,
            font,
        } => {
            let font = Font {
                size: font.size * zoom as f32,
                ..*font
            };
            write(Label {
                text,
                at: pixel(at),
                align: *align,
                font,
            })
        }
    }
}

fn write_as_text<B: DrawingBackend>(area: &Area<B>, label: Label) -> Painted<B> {
    let Label {
        text,
        at,
        align,
        font,
    } = label;
    let weight = if font.bold {
        FontStyle::Bold
    } else {
        FontStyle::Normal
    };
    let face = FontDesc::new(
        FontFamily::Name(FAMILY),
        f64::from(font.size) * SVG_FONT_FACTOR,
        weight,
    );
    let anchor = match align {
        Align::Left => HPos::Left,
        Align::Centre => HPos::Center,
        Align::Right => HPos::Right,
    };
    area.draw_text(
        text,
        &face.color(&font.colour).pos(Pos::new(anchor, VPos::Center)),
        at,
    )
}

/// plotters' own bitmap text drops each glyph's side bearing and fraction, which spaces it unevenly.
fn write_as_pixels(canvas: &mut Canvas, label: Label) {
    let Label {
        text,
        at,
        align,
        font,
    } = label;
    let share = match align {
        Align::Left => 0.0,
        Align::Centre => 0.5,
        Align::Right => 1.0,
    };
    let baseline = at.1 + (0.32 * font.size).round() as i32;
    font.write(canvas, text, (at.0, baseline), share);
}
