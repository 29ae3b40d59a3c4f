//! Any file of Tiled's may be XML or JSON.

use serde::de::DeserializeOwned;

use super::xml::{self, Root};
use crate::error::{Error, Result};

pub(crate) fn is_xml(text: &str) -> bool {
    text.trim_start().starts_with('<')
}

pub(super) fn parse<T: Root + DeserializeOwned>(text: &str) -> Result<T> {
    if is_xml(text) {
        xml::parse(text)
    } else {
        from_json(text)
    }
}

pub(super) fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    serde_json::from_str(text)
        .map_err(|error| Error::invalid(format_args!("not a valid Tiled file: {error}")))
}
