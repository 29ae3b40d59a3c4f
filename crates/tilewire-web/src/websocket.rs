//! The link over a WebSocket. Its binary messages, joined, are the stream.

use std::future::pending;
use std::time::Duration;

use js_sys::{ArrayBuffer, Function, Promise, Uint8Array};
use tilewire_channel::{Disconnect, Protocol};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::link::{Link, WRITE_BYTES};
use crate::page::{property, sleep};

/// No event says that a WebSocket has room again.
const ROOM_CHECK_INTERVAL: Duration = Duration::from_millis(4);
const MAX_BUFFERED_BYTES: usize = 4 * WRITE_BYTES;

#[wasm_bindgen]
extern "C" {
    type WebSocket;

    #[wasm_bindgen(catch, constructor)]
    fn new(url: &str) -> Result<WebSocket, JsValue>;
    #[wasm_bindgen(method, setter = binaryType)]
    fn set_binary_type(this: &WebSocket, kind: &str);
    #[wasm_bindgen(method, setter = onopen)]
    fn set_on_open(this: &WebSocket, callback: Option<&Function>);
    #[wasm_bindgen(method, setter = onmessage)]
    fn set_on_message(this: &WebSocket, callback: Option<&Function>);
    #[wasm_bindgen(method, setter = onclose)]
    fn set_on_close(this: &WebSocket, callback: Option<&Function>);
    #[wasm_bindgen(method, getter = bufferedAmount)]
    fn buffered_bytes(this: &WebSocket) -> f64;
    #[wasm_bindgen(method)]
    fn send(this: &WebSocket, bytes: &Uint8Array);
    #[wasm_bindgen(method)]
    fn close(this: &WebSocket);
}

/// Dropping it closes the socket.
pub(crate) struct Socket {
    socket: WebSocket,
    /// They must live for as long as the browser may call them.
    listeners: Vec<Closure<dyn FnMut(JsValue)>>,
}

impl Socket {
    pub(crate) async fn open(url: &str) -> Result<Self, JsValue> {
        let this = Self {
            socket: WebSocket::new(url)?,
            listeners: Vec::new(),
        };
        this.socket.set_binary_type("arraybuffer");
        let opened = Promise::new(&mut |resolve, reject| {
            this.socket.set_on_open(Some(&resolve));
            this.socket.set_on_close(Some(&reject));
        });
        JsFuture::from(opened).await?;
        Ok(this)
    }

    /// Moves bytes both ways, until it is dropped.
    pub(crate) async fn carry(mut self, link: &Link) {
        self.listen(link, WebSocket::set_on_message, feed_message);
        self.listen(link, WebSocket::set_on_close, |protocol, _| {
            protocol.abort(Disconnect::ConnectionLost("the WebSocket closed".into()));
        });
        while let Some(bytes) = link.next_bytes().await {
            self.socket.send(&bytes);
            while self.socket.buffered_bytes() > MAX_BUFFERED_BYTES as f64 {
                sleep(ROOM_CHECK_INTERVAL).await;
            }
        }
        // What is buffered goes first.
        self.socket.close();
        pending().await
    }

    fn listen(
        &mut self,
        link: &Link,
        set_listener: fn(&WebSocket, Option<&Function>),
        handle: fn(&mut Protocol, &JsValue),
    ) {
        let link = link.clone();
        let listener = Closure::<dyn FnMut(JsValue)>::new(move |event: JsValue| {
            link.report(|protocol| handle(protocol, &event));
        });
        set_listener(&self.socket, Some(listener.as_ref().unchecked_ref()));
        self.listeners.push(listener);
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.socket.set_on_message(None);
        self.socket.set_on_close(None);
        self.socket.close();
    }
}

fn feed_message(protocol: &mut Protocol, event: &JsValue) {
    match property(event, "data").dyn_ref::<ArrayBuffer>() {
        Some(bytes) => protocol.feed(&Uint8Array::new(bytes).to_vec()),
        None => protocol.close(Disconnect::ProtocolError("a text message came".into())),
    }
}
