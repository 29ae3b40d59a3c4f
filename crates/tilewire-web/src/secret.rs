//! The player's secret, in the browser's storage.

use std::io;

use wasm_bindgen::prelude::*;

use crate::page::{describe, random_bytes};

const KEY: &str = "tilewire.secret";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = localStorage, js_name = getItem)]
    fn get_item(key: &str) -> Result<Option<String>, JsValue>;

    #[wasm_bindgen(catch, js_namespace = localStorage, js_name = setItem)]
    fn set_item(key: &str, value: &str) -> Result<(), JsValue>;
}

/// 32 random bytes that last for this browser and this page's origin. They are made on first use,
/// and kept in `localStorage` as `tilewire.secret`.
///
/// It fails if that storage is full or forbidden, or holds something else there.
pub fn load_or_create_secret() -> io::Result<[u8; 32]> {
    let failed = |error| {
        io::Error::other(format!(
            "the browser's storage is full or forbidden; let this site keep data ({})",
            describe(&error)
        ))
    };
    if let Some(text) = get_item(KEY).map_err(failed)? {
        let damaged = format!("{KEY} in the browser's storage is not 64 hexadecimal digits");
        return from_hex(&text).ok_or(io::Error::other(damaged));
    }
    let secret = random_bytes();
    let text: String = secret.iter().map(|byte| format!("{byte:02x}")).collect();
    set_item(KEY, &text).map_err(failed)?;
    Ok(secret)
}

fn from_hex(text: &str) -> Option<[u8; 32]> {
    let byte_at = |index| u8::from_str_radix(text.get(index..index + 2)?, 16).ok();
    let bytes: Option<Vec<_>> = (0..text.len()).step_by(2).map(byte_at).collect();
    bytes?.try_into().ok()
}
