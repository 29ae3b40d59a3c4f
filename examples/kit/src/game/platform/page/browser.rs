//! The little that the shell asks of the browser itself.

use js_sys::{Array, Object, Reflect};
use tilewire::channel::Privacy;
use tilewire::{Client, Game};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(module = "/src/game/platform/page/browser.js")]
extern "C" {
    #[wasm_bindgen(js_name = isHidden)]
    pub(super) fn is_hidden() -> bool;

    fn reload();

    /// The names and values in the address, in turn: the query's, then the fragment's.
    pub(in crate::game) fn parameters() -> Vec<String>;

    /// A name that is unlikely to be taken, and the same at the next visit.
    #[wasm_bindgen(js_name = rememberedName)]
    pub(in crate::game) fn remembered_name() -> String;

    #[wasm_bindgen(js_name = publish)]
    fn set_status(status: &Object);

    fn warn(text: &str);

    fn error(text: &str);
}

/// A page cannot close itself, so it starts again.
pub(in crate::game) struct Exit;

impl Exit {
    pub(in crate::game) const HINT: &str = "Esc tries again";

    pub(in crate::game) fn request(&self) {
        reload();
    }

    pub(in crate::game) fn is_wanted(&self) -> bool {
        false
    }
}

/// Puts what the canvas shows where scripts can read it, as `window.tilewire.status`.
pub(in crate::game) fn publish<G: Game>(client: Option<&Client<G>>, notice: &[&str]) {
    let status = Object::new();
    let set = |key: &str, value: JsValue| Reflect::set(&status, &key.into(), &value).ok();
    set("notice", notice.join("\n").into());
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
