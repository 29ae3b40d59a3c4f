//! Pixels, and PNG files of them.

use std::error::Error;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::Path;

const MAX_PIXELS: u64 = 1 << 28;

/// Row by row from the top, and not premultiplied.
pub(crate) struct Bitmap {
    pub(crate) size: [u32; 2],
    pub(crate) pixels: Vec<[u8; 4]>,
}

impl Bitmap {
    pub(crate) fn new([width, height]: [u32; 2], color: [u8; 4]) -> Result<Self, Box<dyn Error>> {
        let count = u64::from(width) * u64::from(height);
        if count > MAX_PIXELS {
            return Err(
                format!("{width} by {height} pixels is past the limit of {MAX_PIXELS}").into(),
            );
        }
        Ok(Self {
            size: [width, height],
            pixels: vec![color; count as usize],
        })
    }

    pub(crate) fn open(path: &Path) -> Result<Self, Box<dyn Error>> {
        let mut decoder = png::Decoder::new(BufReader::new(File::open(path)?));
        decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
        let mut reader = decoder.read_info()?;
        let mut bitmap = Self::new(reader.info().size().into(), [0; 4])?;
        let mut bytes = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
        let channels = reader.next_frame(&mut bytes)?.color_type.samples();
        for (pixel, samples) in bitmap.pixels.iter_mut().zip(bytes.chunks(channels)) {
            *pixel = match *samples {
                [grey, alpha] => [grey, grey, grey, alpha],
                _ => samples.try_into()?,
            };
        }
        Ok(bitmap)
    }

    pub(crate) fn save(&self, path: &Path) -> Result<(), Box<dyn Error>> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.size[0], self.size[1]);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        encoder
            .write_header()?
            .write_image_data(self.pixels.as_flattened())?;
        Ok(fs::write(path, bytes)?)
    }

    pub(crate) fn get(&self, [x, y]: [f64; 2]) -> Option<[u8; 4]> {
        let [width, height] = self.size.map(f64::from);
        let inside = (0.0..width).contains(&x) && (0.0..height).contains(&y);
        inside.then(|| self.pixels[y as usize * self.size[0] as usize + x as usize])
    }

    /// Lays a colour over a pixel, after multiplying its channels by `tint`.
    pub(crate) fn blend(&mut self, [x, y]: [u32; 2], color: [u8; 4], tint: [f32; 4]) {
        let pixel = &mut self.pixels[(y * self.size[0] + x) as usize];
        let over = f32::from(color[3]) / 255.0 * tint[3];
        if over > 0.0 {
            let under = f32::from(pixel[3]) / 255.0 * (1.0 - over);
            for channel in 0..3 {
                let sum = f32::from(color[channel]) * tint[channel] * over
                    + f32::from(pixel[channel]) * under;
                pixel[channel] = (sum / (over + under)).round() as u8;
            }
            pixel[3] = ((over + under) * 255.0).round() as u8;
        }
    }
}
