//! The link over WebTransport: one stream, and datagrams that hold a packet's id and its payload.

use std::future::pending;

use futures_lite::FutureExt;
use js_sys::{Array, Object, Promise, Reflect, Uint8Array};
use tilewire_channel::{Disconnect, Fingerprint, Frame, MAX_UNRELIABLE_BYTES, PacketId, Protocol};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::link::Link;
use crate::page::{describe, is_hidden, property};

const ID_BYTES: usize = 2;
/// How many datagrams the browser holds in each direction while the page is busy with a frame.
const BUFFERED_DATAGRAMS: u32 = 256;
/// One that has waited so many milliseconds for room is dropped in favour of newer ones.
const OUTGOING_MAX_AGE: u32 = 100;

// web-sys has these only behind a compiler flag, which every game would have to set.
#[wasm_bindgen]
extern "C" {
    type WebTransport;
    #[wasm_bindgen(catch, constructor)]
    fn new(url: &str, options: &Object) -> Result<WebTransport, JsValue>;
    #[wasm_bindgen(method, getter)]
    fn ready(this: &WebTransport) -> Promise;
    #[wasm_bindgen(method, getter)]
    fn closed(this: &WebTransport) -> Promise;
    #[wasm_bindgen(method, getter)]
    fn datagrams(this: &WebTransport) -> Duplex;
    #[wasm_bindgen(method, js_name = createBidirectionalStream)]
    fn open_stream(this: &WebTransport) -> Promise;
    #[wasm_bindgen(catch, method)]
    fn close(this: &WebTransport) -> Result<(), JsValue>;

    /// A bidirectional stream, or the datagrams.
    type Duplex;
    #[wasm_bindgen(method, getter)]
    fn readable(this: &Duplex) -> Stream;
    #[wasm_bindgen(method, getter)]
    fn writable(this: &Duplex) -> Option<Stream>;
    #[wasm_bindgen(catch, method, js_name = createWritable)]
    fn create_writable(this: &Duplex) -> Result<Stream, JsValue>;
    #[wasm_bindgen(method, getter = maxDatagramSize)]
    fn max_datagram_bytes(this: &Duplex) -> Option<u32>;

    type Stream;
    #[wasm_bindgen(catch, method, js_name = getReader)]
    fn reader(this: &Stream) -> Result<Reader, JsValue>;
    #[wasm_bindgen(catch, method, js_name = getWriter)]
    fn writer(this: &Stream) -> Result<Writer, JsValue>;

    type Reader;
    #[wasm_bindgen(method)]
    fn read(this: &Reader) -> Promise;

    type Writer;
    #[wasm_bindgen(method)]
    fn write(this: &Writer, bytes: &Uint8Array) -> Promise;
    #[wasm_bindgen(method, js_name = close)]
    fn end(this: &Writer) -> Promise;
}

/// Dropping it closes the session.
pub(crate) struct Session {
    transport: Closing,
    stream: Ends,
    datagrams: Ends,
}

struct Closing(WebTransport);

struct Ends {
    reader: Reader,
    writer: Writer,
}

impl Session {
    /// With no `hashes`, the certificate must be from an authority.
    pub(crate) async fn open(url: &str, hashes: &[Fingerprint]) -> Result<Self, JsValue> {
        let transport = Closing(WebTransport::new(url, &options(hashes))?);
        // The stream reports the end. This only keeps it out of the console, as an unhandled error.
        drop(JsFuture::from(transport.0.closed()));
        JsFuture::from(transport.0.ready()).await?;
        let stream = JsFuture::from(transport.0.open_stream()).await?;
        let datagrams = transport.0.datagrams();
        for way in ["incoming", "outgoing"] {
            // The standard has renamed the first of these to the second.
            for name in ["HighWaterMark", "MaxBufferedDatagrams"] {
                set(&datagrams, &format!("{way}{name}"), BUFFERED_DATAGRAMS);
            }
        }
        set(&datagrams, "outgoingMaxAge", OUTGOING_MAX_AGE);
        Ok(Self {
            stream: Ends::of(stream.unchecked_ref())?,
            datagrams: Ends::of(&datagrams)?,
            transport,
        })
    }

    /// Moves bytes and datagrams both ways, until it is dropped.
    pub(crate) async fn carry(self, link: &Link) {
        let most = self.transport.0.datagrams().max_datagram_bytes();
        let most = most.and_then(|bytes| (bytes as usize).checked_sub(ID_BYTES));
        let most = most.map(|bytes| bytes.min(MAX_UNRELIABLE_BYTES));
        link.lock().protocol.set_max_unreliable_bytes(most);
        (self.read_stream(link))
            .or(self.read_datagrams(link))
            .or(self.write_stream(link))
            .or(self.write_datagrams(link))
            .await;
    }

    /// The one part that says why the link has ended, since the server's reason comes here.
    async fn read_stream(&self, link: &Link) {
        loop {
            // A hidden tab takes no messages, and must still see the pings that are behind them.
            link.until(|protocol| (protocol.wants_input() || is_hidden()).then_some(()))
                .await;
            match self.stream.read().await {
                Ok(Some(bytes)) => link.report(|protocol| protocol.feed(&bytes)),
                Ok(None) => break link.report(Protocol::feed_end),
                Err(error) => {
                    let reason = Disconnect::ConnectionLost(describe(&error));
                    break link.report(|protocol| protocol.abort(reason));
                }
            }
        }
        pending().await
    }

    async fn read_datagrams(&self, link: &Link) {
        while let Ok(Some(bytes)) = self.datagrams.read().await {
            if let Some((&id, payload)) = bytes.split_first_chunk() {
                let message = Frame::new(PacketId::new(u16::from_be_bytes(id)), payload);
                link.report(|protocol| protocol.feed_datagram(message));
            }
        }
        pending().await
    }

    async fn write_stream(&self, link: &Link) {
        while let Some(bytes) = link.next_bytes().await {
            self.stream.write(&bytes).await;
        }
        JsFuture::from(self.stream.writer.end()).await.ok();
        pending().await
    }

    async fn write_datagrams(&self, link: &Link) {
        let take = |protocol: &mut Protocol| {
            let message = protocol.take_datagram()?;
            Some([&message.id.get().to_be_bytes(), message.payload].concat())
        };
        loop {
            let bytes = link.until(take).await;
            self.datagrams.write(&Uint8Array::from(&bytes[..])).await;
        }
    }
}

impl Drop for Closing {
    fn drop(&mut self) {
        self.0.close().ok();
    }
}

impl Ends {
    fn of(duplex: &Duplex) -> Result<Self, JsValue> {
        // Safari's datagrams have only the method.
        let writable = (duplex.writable()).map_or_else(|| duplex.create_writable(), Ok)?;
        Ok(Self {
            reader: duplex.readable().reader()?,
            writer: writable.writer()?,
        })
    }

    /// `None` at the end.
    async fn read(&self) -> Result<Option<Vec<u8>>, JsValue> {
        let result = JsFuture::from(self.reader.read()).await?;
        let bytes = property(&result, "value");
        Ok(bytes.dyn_ref().map(Uint8Array::to_vec))
    }

    /// Waits until the browser has room. If it fails, the stream's reader learns why.
    async fn write(&self, bytes: &Uint8Array) {
        JsFuture::from(self.writer.write(bytes)).await.ok();
    }
}

fn options(hashes: &[Fingerprint]) -> Object {
    let entry = |hash: &Fingerprint| {
        let entry = Object::new();
        set(&entry, "algorithm", "sha-256");
        set(&entry, "value", Uint8Array::from(&hash.as_bytes()[..]));
        entry
    };
    let options = Object::new();
    set(&options, "congestionControl", "low-latency");
    if !hashes.is_empty() {
        let entries: Array = hashes.iter().map(entry).collect();
        set(&options, "serverCertificateHashes", entries);
    }
    options
}

/// A browser that lacks a setting does without it.
fn set(object: &JsValue, name: &str, value: impl Into<JsValue>) {
    Reflect::set(object, &name.into(), &value.into()).ok();
}
