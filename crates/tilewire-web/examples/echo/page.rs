#![expect(unreachable_pub, reason = "wasm-bindgen exports only `pub` methods")]

use js_sys::{Array, Reflect, Uint8Array};
use tilewire_channel::{Channel, Disconnect, Frame, Limits, PacketId, SendOptions};
use tilewire_web::{ConnectOptions, WebChannel};
use wasm_bindgen::prelude::*;

/// A channel, for JavaScript.
#[wasm_bindgen]
struct Link(WebChannel);

#[wasm_bindgen]
impl Link {
    pub fn send(&mut self, payload: &[u8], is_reliable: bool) -> Result<(), JsError> {
        let message = Frame::new(PacketId::new(300), payload);
        match is_reliable {
            true => self.0.send(message)?,
            false => self.0.send_unreliable(message)?,
        }
        self.0.flush();
        Ok(())
    }

    /// `[id, payload, isDatagram]`, or nothing. It throws the reason why the link has ended.
    pub fn receive(&mut self) -> Result<Option<Array>, JsError> {
        Ok(self.0.receive_with()?.map(|(message, options)| {
            let payload = Uint8Array::from(message.payload);
            let is_datagram = options == SendOptions::UNRELIABLE;
            let id = message.id.get();
            Array::of3(&id.into(), &payload, &is_datagram.into())
        }))
    }

    pub fn kind(&self) -> String {
        self.0.stats().link.to_string()
    }

    pub fn is_private(&self) -> bool {
        self.0.privacy().is_private()
    }

    pub fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    pub fn quit(&mut self) {
        self.0.close(Disconnect::Quit);
    }
}

/// `backlog` is the most that may wait, in bytes.
fn connect(address: String, backlog: Option<usize>) -> Link {
    let limits = Limits::client();
    let limits = backlog.map_or(limits, |bytes| limits.max_queued_bytes(bytes));
    let options = ConnectOptions::new().limits(limits);
    Link(WebChannel::connect_with(address, options))
}

pub(crate) fn main() {
    let connect = Closure::<dyn Fn(_, _) -> _>::new(connect).into_js_value();
    Reflect::set(&js_sys::global(), &"connect".into(), &connect).ok();
}
