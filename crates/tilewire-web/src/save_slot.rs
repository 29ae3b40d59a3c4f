//! Saves in the browser's storage.

use js_sys::{Array, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::page::{describe, property};

#[wasm_bindgen(module = "/src/save_slot.js")]
extern "C" {
    #[wasm_bindgen(catch)]
    async fn open(name: &str) -> Result<JsValue, JsValue>;

    fn save(slot: u32, bytes: &[u8]);

    fn failure(slot: u32) -> JsValue;

    #[wasm_bindgen(js_name = onLeave)]
    fn on_leave(slot: u32, callback: JsValue);

    fn close(slot: u32);

    #[wasm_bindgen(js_name = download)]
    fn start_download(name: &str, bytes: &[u8]);
}

/// Why a [`SaveSlot`] did not open, or did not save. The previous save is as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SlotError {
    /// Another tab has the slot. Opening it works once that tab is closed.
    #[error("the world is open in another tab")]
    InUse,
    /// A later save works if the player makes room.
    #[error("the browser's storage is full")]
    Full,
    /// The player's settings or an iframe's sandbox deny it. Another try does not help.
    #[error("the browser forbids this page to store anything")]
    Forbidden,
    /// Anything else, in the browser's words.
    #[error("the browser's storage failed: {0}")]
    Other(String),
}

impl SlotError {
    fn of(error: &JsValue) -> Self {
        match property(error, "name").as_string().as_deref() {
            // The wait for the lock, and the fence of a page that has no locks.
            Some("TimeoutError" | "ConstraintError") => Self::InUse,
            Some("QuotaExceededError") => Self::Full,
            Some("SecurityError" | "NotAllowedError") => Self::Forbidden,
            _ => Self::Other(describe(error).trim_end_matches('.').into()),
        }
    }
}

/// A named place for one save in the browser's IndexedDB, which only one tab at a time can write.
///
/// The first tab keeps it until it is dropped or the tab closes. A plain-http page has no locks, so
/// there the newest tab takes it, and the saves of the others fail as [`InUse`](SlotError::InUse).
#[derive(Debug)]
pub struct SaveSlot {
    index: u32,
    saved: Option<Vec<u8>>,
}

impl SaveSlot {
    /// Takes the slot and reads it, once the tab is visible. All pages of an origin share the names,
    /// so put the game's in.
    pub async fn open(name: &str) -> Result<Self, SlotError> {
        let opened = open(name).await.map_err(|error| SlotError::of(&error))?;
        let opened = Array::from(&opened);
        let saved = opened.get(1).dyn_into::<Uint8Array>().ok();
        Ok(Self {
            index: opened.get(0).as_f64().unwrap_or_default() as u32,
            saved: saved.map(|bytes| bytes.to_vec()),
        })
    }

    /// What the slot held when it was opened.
    pub fn saved(&self) -> Option<&[u8]> {
        self.saved.as_deref()
    }

    /// Starts to replace the save, whole or not at all. [`failure`](Self::failure) has the outcome.
    pub fn save(&self, bytes: &[u8]) {
        save(self.index, bytes);
    }

    /// Why the latest save that has ended failed, if it did.
    pub fn failure(&self) -> Option<SlotError> {
        let error = failure(self.index);
        error.is_truthy().then(|| SlotError::of(&error))
    }

    /// Calls `save` at each moment that may be the page's last: when it loses the focus, is hidden,
    /// reloaded or closed. After a [failure](Self::failure), the browser also asks before it leaves.
    pub fn on_leave(&self, save: impl FnMut() + 'static) {
        on_leave(
            self.index,
            Closure::<dyn FnMut()>::new(save).into_js_value(),
        );
    }
}

impl Drop for SaveSlot {
    fn drop(&mut self) {
        close(self.index);
    }
}

/// Hands the player a file. A browser may refuse unless a key or a button was just pressed.
pub fn download(file_name: &str, bytes: &[u8]) {
    start_download(file_name, bytes);
}
