//! Measures and rasterises text with an embedded font, so that no machine needs one installed.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use ab_glyph::{Font as _, FontRef, PxScaleFont, ScaleFont};
use plotters::style::{Color, RGBColor};
use unicode_width::UnicodeWidthChar;

use super::palette::{FAINT, INK};
use crate::io::printable;
use crate::pixels::{Canvas, Mask};

/// What an SVG asks its viewer for. The fallbacks are no wider than the font that is measured.
pub const FAMILY: &str = "DejaVu Sans,Helvetica,Arial,sans-serif";

/// Room for a viewer's rounding and hinting.
const SLACK: f32 = 1.03;

static FACES: LazyLock<[FontRef; 2]> = LazyLock::new(|| {
    [dejavu::sans::regular(), dejavu::sans::bold()]
        .map(|bytes| FontRef::try_from_slice(bytes).expect("the embedded font is valid"))
});

/// Looking a character up in the font is slow, and a page measures each many times.
static LATIN_ADVANCES: LazyLock<[Vec<f32>; 2]> = LazyLock::new(|| {
    let of_face = |face| ('\0'..='ÿ').map(|c| advance_in_ems(face, c)).collect();
    FACES.each_ref().map(of_face)
});

/// A glyph is rasterised once for each of this many places within a pixel.
const PHASES: i32 = 4;

fn advance_in_ems(face: &FontRef, c: char) -> f32 {
    let em = face.units_per_em().expect("the embedded font is valid");
    face.h_advance_unscaled(face.glyph_id(c)) / em
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Font {
    /// The em, in pixels.
    pub size: f32,
    pub bold: bool,
    pub colour: RGBColor,
}

impl Font {
    pub const TITLE: Self = Self {
        size: 16.0,
        bold: true,
        colour: INK,
    };
    pub const HEADING: Self = Self {
        size: 12.0,
        bold: true,
        colour: INK,
    };
    pub const LABEL: Self = Self {
        size: 12.0,
        bold: false,
        colour: INK,
    };
    pub const SMALL: Self = Self {
        size: 11.0,
        bold: false,
        colour: FAINT,
    };

    pub fn line_height(self) -> f64 {
        (f64::from(self.size) * 1.4).round()
    }

    pub fn width(self, text: &str) -> f64 {
        printable(text).chars().map(|c| self.advance(c)).sum()
    }

    /// `text` if it fits `width`, or else its two ends around an ellipsis.
    pub fn shorten(self, text: &str, width: f64) -> String {
        if self.width(text) <= width {
            return text.to_owned();
        }
        let text = printable(text);
        let half = (width - self.advance('…')) / 2.0;
        let head = self.fitting(text.chars(), half);
        let tail = self.fitting(text.chars().rev(), half);
        head.into_iter()
            .chain(['…'])
            .chain(tail.into_iter().rev())
            .collect()
    }

    /// Breaks `text` between words into lines that fit `width`.
    pub fn wrap(self, text: &str, width: f64) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split(' ').filter(|word| !word.is_empty()) {
            match lines.last_mut() {
                Some(line) if self.width(&format!("{line} {word}")) <= width => {
                    *line += &format!(" {word}")
                }
                _ => lines.push(self.shorten(word, width)),
            }
        }
        lines
    }

    /// `origin` is on the baseline, with `share` of the text's width to its left.
    pub fn write(self, canvas: &mut Canvas, text: &str, origin: (i32, i32), share: f32) {
        thread_local! {
            static MASKS: RefCell<HashMap<(char, bool, u32, i32), Mask>> = RefCell::default();
        }
        let width: f32 = text.chars().map(|c| self.own_advance(c)).sum();
        let mut x = origin.0 as f32 - share * width;
        for c in text.chars() {
            let place = (x * PHASES as f32).round() as i32;
            let (pixel, phase) = (place.div_euclid(PHASES), place.rem_euclid(PHASES));
            MASKS.with_borrow_mut(|masks| {
                let mask = masks.entry((c, self.bold, self.size.to_bits(), phase));
                let mask = mask.or_insert_with(|| self.rasterise(c, phase));
                canvas.stamp(mask, (pixel, origin.1), self.colour.rgb().into());
            });
            x += self.own_advance(c);
        }
    }

    fn rasterise(self, c: char, phase: i32) -> Mask {
        let face = self.face();
        let position = (phase as f32 / PHASES as f32, 0.0);
        let glyph = face
            .glyph_id(c)
            .with_scale_and_position(face.scale, position);
        let Some(outline) = face.outline_glyph(glyph) else {
            return Mask::default();
        };
        let (bounds, mut coverage) = (outline.px_bounds(), Vec::new());
        outline.draw(|_, _, share| coverage.push(share.min(1.0)));
        Mask {
            offset: (bounds.min.x as i32, bounds.min.y as i32),
            width: bounds.width() as usize,
            coverage,
        }
    }

    fn face(self) -> PxScaleFont<&'static FontRef<'static>> {
        let face = &FACES[usize::from(self.bold)];
        // ab_glyph scales by the height of a line, not of an em.
        let ems_per_line = face
            .units_per_em()
            .map_or(1.0, |em| face.height_unscaled() / em);
        face.as_scaled(self.size * ems_per_line)
    }

    /// In the embedded font.
    fn own_advance(self, c: char) -> f32 {
        let known = LATIN_ADVANCES[usize::from(self.bold)].get(c as usize);
        self.size
            * known.map_or_else(
                || advance_in_ems(&FACES[usize::from(self.bold)], c),
                |&it| it,
            )
    }

    /// The room to leave. A viewer will draw a wide character from some other font.
    fn advance(self, c: char) -> f64 {
        let least = if c.width() == Some(2) {
            1.25 * self.size
        } else {
            0.0
        };
        f64::from(SLACK * self.own_advance(c).max(least))
    }

    fn fitting(self, chars: impl Iterator<Item = char>, mut room: f64) -> Vec<char> {
        let fits = |&c: &char| {
            room -= self.advance(c);
            room >= 0.0
        };
        chars.take_while(fits).collect()
    }
}
