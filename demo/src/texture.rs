//! TGA images, as paint programs save them.

use tinytga::{Bpp, DataType, RawPixel, RawTga};

const MAX_SIDE: usize = 4096;

pub struct Texture {
    width: usize,
    height: usize,
    pixels: Vec<[u8; 3]>,
}

impl Texture {
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        let image = RawTga::from_slice(bytes)
            .map_err(|cause| format!("it is not a TGA image ({cause:?})"))?;
        let (width, height) = (image.size().width as usize, image.size().height as usize);
        if width.min(height) == 0 || width.max(height) > MAX_SIDE {
            return Err(format!("its sides must be 1 to {MAX_SIDE} pixels"));
        }
        let is_grey = image.data_type() == DataType::BlackAndWhite;
        if !is_grey && !matches!(image.color_bpp(), Bpp::Bits24 | Bpp::Bits32) {
            return Err("save it with 24 or 32 bits for each colour".to_owned());
        }
        let mut pixels = vec![[0; 3]; width * height];
        for RawPixel { position, color } in image.pixels() {
            let colour =
                image.color_map().map_or(Some(color), |palette| palette.get_raw(color as usize));
            let [b, g, r, _] =
                colour.ok_or("it uses a colour that its palette lacks")?.to_le_bytes();
            pixels[position.y as usize * width + position.x as usize] =
                if is_grey { [b; 3] } else { [r, g, b] };
        }
        Ok(Self { width, height, pixels })
    }

    /// The colour at a point of the endlessly repeated image, with `v` going up.
    pub fn sample(&self, u: f32, v: f32) -> [u8; 3] {
        let texel = |at: f32, side: usize| (at.rem_euclid(1.) * side as f32) as usize % side;
        self.pixels[texel(-v, self.height) * self.width + texel(u, self.width)]
    }
}
