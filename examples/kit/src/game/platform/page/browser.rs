//! The little that the shell asks of the browser itself.

use js_sys::{Array, Object, Reflect};
use tilewire::channel::Privacy;
use tilewire::{Client, Game};
use wasm_bindgen::prelude::*;

use crate::game::menu::Memory;

#[wasm_bindgen(module = "/src/game/platform/page/browser.js")]
extern "C" {
    #[wasm_bindgen(js_name = isHidden)]
    pub(super) fn is_hidden() -> bool;

    /// The names and values in the address, in turn: the query's, then the fragment's.
    pub(in crate::game) fn parameters() -> Vec<String>;

    /// A name that is unlikely to be taken, and the same at the next visit.
    #[wasm_bindgen(js_name = defaultName)]
    pub(in crate::game) fn default_name() -> String;

    fn recall(key: &str) -> Option<String>;

    fn remember(key: &str, text: &str);

    /// Opens the browser's own dialog, which it allows only just after a key or a click.
    #[wasm_bindgen(js_name = pickFile)]
    pub(in crate::game) fn pick_file();

    #[wasm_bindgen(js_name = takePasted)]
    pub(in crate::game) fn take_pasted() -> Option<String>;

    #[wasm_bindgen(js_name = takePickedFile)]
    pub(in crate::game) fn take_picked_file() -> Option<Vec<u8>>;

    #[wasm_bindgen(js_name = publish)]
    fn set_status(status: &Object);

    fn warn(text: &str);

    fn error(text: &str);
}

/// The menu's memory, in the browser's storage.
pub(in crate::game) struct Notes;

impl Memory for Notes {
    fn recall(&self, key: &str) -> Option<String> {
        recall(key)
    }

    fn remember(&self, key: &str, text: &str) {
        remember(key, text);
    }
}

/// A page cannot close itself.
pub(in crate::game) struct Exit;

impl Exit {
    pub(in crate::game) fn request(&self) {}

    pub(in crate::game) fn is_wanted(&self) -> bool {
        false
    }
}

/// Puts what the canvas shows where scripts can read it, as `window.tilewire.status`.
pub(in crate::game) fn publish<G: Game>(
    client: Option<&Client<G>>,
    notice: &[String],
    is_typing: bool,
) {
    let status = Object::new();
    let set = |key: &str, value: JsValue| Reflect::set(&status, &key.into(), &value).ok();
    set("notice", notice.join("\n").into());
    // The page's loader then leaves a pasted link to the line of text.
    set("typing", is_typing.into());
    if let Some(client) = client {
        let stats = client.stats();
        let own = client
            .players()
            .iter()
            .find(|it| Some(it.id) == client.player());
        let center = client.me().map(|me| me.center().map(JsValue::from));
        set("player", client.player().map(|it| it.to_string()).into());
        set("name", own.map(|it| it.name.as_str()).into());
        set("link", stats.link.link.to_string().into());
        set("guest", (client.privacy() == Privacy::Open).into());
        set("corrections", (stats.corrections as f64).into());
        set("position", center.map(Array::from_iter).into());
        set("tick", client.clock().map(|it| it.tick() as f64).into());
    }
    set_status(&status);
}

/// Sends warnings and panics to the browser's console.
pub(in crate::game) fn report_to_console() {
    std::panic::set_hook(Box::new(|panic| error(&panic.to_string())));
    log::set_max_level(log::LevelFilter::Warn);
    log::set_logger(&Console).ok();
}

struct Console;

impl log::Log for Console {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        warn(&record.args().to_string());
    }

    fn flush(&self) {}
}
