//! What every page and worker has: clocks, timers, randomness and an address.

use std::time::Duration;

use js_sys::{Function, Promise, Reflect};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::address::field;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn performance_now() -> f64;

    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &Function, millis: f64);

    #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
    fn get_random_values(bytes: &mut [u8]);
}

/// The time since the page began to load. It stands in for `Instant::now`, which panics in a page.
pub fn now() -> Duration {
    Duration::from_secs_f64(performance_now() / 1000.0)
}

/// Bytes that nobody can guess.
pub fn random_bytes() -> [u8; 32] {
    let mut bytes = [0; 32];
    get_random_values(&mut bytes);
    bytes
}

/// The link that opened this page, if it names a server: `PAGE#join=HOST:PORT&..`. It is an address
/// for [`WebChannel::connect`](crate::WebChannel::connect).
pub fn page_address() -> Option<String> {
    page_field("join").map(|_| location("href"))
}

/// What the link that opened this page says after its `#`: `Zoë` for `name` in `#a=1&name=Zo%C3%AB`.
pub fn page_field(key: &str) -> Option<String> {
    let fragment = location("hash");
    let value = field(&fragment, key)?;
    Some(js_sys::decode_uri_component(value).map_or_else(|_| value.into(), String::from))
}

/// The time since 1970, by this computer's clock.
pub(crate) fn date() -> Duration {
    Duration::try_from_secs_f64(js_sys::Date::now() / 1000.0).unwrap_or_default()
}

pub(crate) fn location(part: &str) -> String {
    let text = property(&global("location"), part).as_string();
    text.unwrap_or_default()
}

pub(crate) fn is_hidden() -> bool {
    property(&global("document"), "hidden").is_truthy()
}

pub(crate) fn global(name: &str) -> JsValue {
    property(&js_sys::global(), name)
}

/// `undefined` where there is no such property, or no object.
pub(crate) fn property(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

/// The words of something that JavaScript has thrown.
pub(crate) fn describe(error: &JsValue) -> String {
    let message = property(error, "message").as_string();
    (message.or_else(|| error.as_string())).unwrap_or_else(|| "no cause is given".into())
}

/// Takes far longer in a hidden tab, where timers may fire only once a minute.
pub(crate) async fn sleep(duration: Duration) {
    let millis = duration.as_millis() as f64 + 1.0;
    let timer = Promise::new(&mut |resolve, _| set_timeout(&resolve, millis));
    JsFuture::from(timer).await.ok();
}
