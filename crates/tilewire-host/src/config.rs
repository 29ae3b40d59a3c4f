//! The TOML file of a server's settings.

use std::fs::File;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, de};

const MAX_BYTES: u64 = 1 << 20;

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ConfigFile {
    pub(crate) bind: Option<String>,
    #[serde(alias = "max-players")]
    pub(crate) max_players: Option<NonZeroUsize>,
    #[serde(alias = "max-spectators")]
    pub(crate) max_spectators: Option<usize>,
    #[serde(alias = "max-per-address")]
    pub(crate) max_per_address: Option<NonZeroUsize>,
    #[serde(default, deserialize_with = "password")]
    pub(crate) password: Option<String>,
    pub(crate) record: Option<PathBuf>,
    pub(crate) key: Option<PathBuf>,
    #[serde(default, deserialize_with = "address")]
    pub(crate) metrics: Option<String>,
    #[cfg(feature = "lan")]
    pub(crate) announce: Option<String>,
    pub(crate) workers: Option<NonZeroUsize>,
    #[cfg(feature = "browsers")]
    #[serde(default)]
    pub(crate) web: crate::web::WebFlags,
}

impl ConfigFile {
    pub(crate) fn read(path: &Path) -> Result<Self, String> {
        let mut bytes = Vec::new();
        let read =
            File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
        if read.map_err(|error| error.to_string())? as u64 > MAX_BYTES {
            return Err(format!("the limit is {MAX_BYTES} bytes"));
        }
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
        if is_malformed {
            return Err("it is neither UTF-8 nor UTF-16 text; save it as UTF-8".into());
        }
        // The error's own text quotes the line, which may be the password's.
        toml::from_str(&text).map_err(|error| {
            let before = text.bytes().take(error.span().map_or(0, |span| span.start));
            let line = 1 + before.filter(|&byte| byte == b'\n').count();
            format!("line {line}: {}", error.message())
        })
    }
}

/// A port alone needs no quotes.
fn address<'de, D: Deserializer<'de>>(value: D) -> Result<Option<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a port, or HOST:PORT in quotes")]
    enum Address {
        Port(u16),
        Whole(String),
    }
    Ok(Some(match Address::deserialize(value)? {
        Address::Port(port) => port.to_string(),
        Address::Whole(address) => address,
    }))
}

/// The usual error for a wrong type would quote the value.
fn password<'de, D: Deserializer<'de>>(value: D) -> Result<Option<String>, D::Error> {
    let unquoted = |_| de::Error::custom("the password must be in quotes");
    String::deserialize(value).map(Some).map_err(unquoted)
}
