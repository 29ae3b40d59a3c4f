//! The encodings of a tile layer.

use std::borrow::Cow;
use std::io::{self, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::{GzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

use super::schema::Data;
use crate::error::{Error, Result};

/// The global ids of a rectangle whose size has been checked. No more than that is unpacked.
pub(super) fn decode<'a>(
    data: &'a Data,
    compression: &str,
    [width, height]: [i32; 2],
) -> Result<Cow<'a, [u32]>> {
    let count = (width * height) as usize;
    let gids: Cow<'_, [u32]> = match data {
        Data::Gids(gids) => gids.into(),
        Data::Csv(text) => {
            let parse = |gid: &str| {
                let shown = || String::from_iter(gid.trim().chars().take(20));
                (gid.trim().parse())
                    .map_err(|_| Error::invalid(format_args!("{:?} is not a tile id", shown())))
            };
            text.trim()
                .split_terminator(',')
                .take(count + 1)
                .map(parse)
                .collect::<Result<_>>()?
        }
        Data::Base64(text) => {
            let packed = (STANDARD.decode(text.split_whitespace().collect::<String>()))
                .map_err(|error| Error::invalid(format_args!("its data is not base64: {error}")))?;
            let bytes = unpack(&packed, compression, 4 * (count as u64 + 1)).map_err(|error| {
                Error::invalid(format_args!("its data cannot be unpacked: {error}"))
            })?;
            let (gids, []) = bytes.as_chunks() else {
                return Err(Error::invalid("its data ends within a tile id"));
            };
            gids.iter().map(|&gid| u32::from_le_bytes(gid)).collect()
        }
    };
    if gids.len() != count {
        let found = if gids.len() > count {
            "too many".into()
        } else {
            gids.len().to_string()
        };
        return Err(Error::invalid(format_args!(
            "it has {found} tiles for {width} by {height} cells"
        )));
    }
    Ok(gids)
}

fn unpack(packed: &[u8], compression: &str, max_bytes: u64) -> io::Result<Vec<u8>> {
    // The decoder keeps a window of output before it gives any. Encoders that do not know the
    // length choose one of up to 8 MiB.
    let max_window = (2 * max_bytes).max(8 << 20);
    let decoder: Box<dyn Read> = match compression {
        "" => Box::new(packed),
        "zlib" => Box::new(ZlibDecoder::new(packed)),
        "gzip" => Box::new(GzDecoder::new(packed)),
        "zstd" => Box::new(
            StreamingDecoder::new_with_max_window_size(packed, max_window)
                .map_err(io::Error::other)?,
        ),
        _ => {
            return Err(io::Error::other(format!(
                "{compression:?} is not a compression of Tiled"
            )));
        }
    };
    let mut bytes = Vec::new();
    decoder.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}
