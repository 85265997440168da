//! The loops over a PNG chart's pixels, which would be slow in the unoptimised half of the tool.

pub type Rgb = [u8; 3];

pub struct Canvas {
    width: u32,
    height: u32,
    /// Row by row.
    pub pixels: Vec<u8>,
}

/// How much of each pixel of a small rectangle a shape covers, from 0 to 1.
#[derive(Default)]
pub struct Mask {
    /// Where its top left corner is, from the place that it is stamped at.
    pub offset: (i32, i32),
    pub width: usize,
    /// Row by row.
    pub coverage: Vec<f32>,
}

impl Canvas {
    pub fn new(width: u32, height: u32, colour: Rgb) -> Canvas {
        let pixels = colour.repeat(width as usize * height as usize);
        Canvas {
            width,
            height,
            pixels,
        }
    }

    /// Blends `colour` in through `mask`. What falls outside the canvas is left out.
    pub fn stamp(&mut self, mask: &Mask, at: (i32, i32), colour: Rgb) {
        let (left, top) = (at.0 + mask.offset.0, at.1 + mask.offset.1);
        let pixels = self.pixels.as_chunks_mut::<3>().0;
        for (y, row) in (top..).zip(mask.coverage.chunks(mask.width.max(1))) {
            for (x, &share) in (left..).zip(row) {
                if (0..self.width as i32).contains(&x) && (0..self.height as i32).contains(&y) {
                    let pixel = &mut pixels[y as usize * self.width as usize + x as usize];
                    for channel in 0..3 {
                        let (old, new) = (f32::from(pixel[channel]), f32::from(colour[channel]));
                        pixel[channel] = (old + share * (new - old) + 0.5) as u8;
                    }
                }
            }
        }
    }

    pub fn to_png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, self.width, self.height);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_compression(png::Compression::Fastest);
        encoder.write_header()?.write_image_data(&self.pixels)?;
        Ok(file)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stamp_blends_by_coverage_and_stops_at_the_edges() {
        let mut canvas = Canvas::new(2, 2, [200, 100, 0]);
        let mask = Mask {
            offset: (-1, 0),
            width: 2,
            coverage: vec![1.0, 0.5, 1.0, 1.0],
        };
        canvas.stamp(&mask, (0, 1), [0, 0, 100]);
        canvas.stamp(&mask, (2, -1), [1, 2, 3]);
        let expected = [[200, 100, 0], [1, 2, 3], [100, 50, 50], [200, 100, 0]];
        assert_eq!(canvas.pixels, expected.as_flattened());
    }
}
