//! As much HTTP/3 as one WebTransport session needs, with no socket and no clock.
//!
//! ```text
//! browser                                          server
//!                                           <-     a control stream with SETTINGS
//! first stream: HEADERS (CONNECT)           ->
//!                                           <-     HEADERS (200); the session lasts as long as this stream
//! second stream: 0x41, session 0, frames    <->    frames
//! ```
//!
//! The server's settings leave QPACK without a dynamic table, so the browser's own control and QPACK
//! streams say nothing that matters.

use std::io;
use std::sync::Arc;

use qpack::HeaderField;
use quinn_proto::coding::Codec;
use quinn_proto::crypto::rustls::HandshakeData;
use quinn_proto::{Connection, Dir, ReadError, StreamId, VarInt};
use tilewire_channel::Privacy;

use super::site::{LinkRequest, Site};
use super::tls_config::HTTP3;

/// Every datagram starts with the number of its session, and there is only one.
pub(crate) const DATAGRAM_PREFIX: &[u8] = &[0];
pub(crate) const NO_ERROR: u32 = 0x100;
/// The request's and the frames'.
pub(crate) const BIDIRECTIONAL_STREAMS: u8 = 2;
/// Control, two for QPACK, and some that a browser may open only to keep servers tolerant.
pub(crate) const UNIDIRECTIONAL_STREAMS: u8 = 6;

const MAX_REQUEST_BYTES: usize = 4096;
const CONTROL_STREAM: u32 = 0x00;
const HEADERS_FRAME: u32 = 0x01;
const SETTINGS_FRAME: u32 = 0x04;
const WEBTRANSPORT_STREAM: u32 = 0x41;
/// Each is set to 1: extended CONNECT, datagrams, and WebTransport as drafts 2, 7 and 13 name it.
const SETTINGS: [u32; 5] = [0x08, 0x33, 0x2b60_3742, 0xc671_706a, 0x14e9_cd29];

#[derive(Debug)]
pub(crate) struct WebTransport {
    site: Arc<Site>,
    stage: Stage,
    /// What has come of the request, and then of the second stream's header.
    pending: Vec<u8>,
    /// The request's stream, and then the frames'.
    streams: Vec<StreamId>,
    ignored_streams: Vec<StreamId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Request,
    Refused,
    Accepted(Privacy),
    Open(Privacy),
}

/// The fields of a request.
#[derive(Debug)]
pub(crate) struct Request(Vec<HeaderField>);

impl WebTransport {
    /// Greets the peer of a connection whose handshake is done, if it is a browser.
    pub(crate) fn start(site: Arc<Site>, connection: &mut Connection) -> io::Result<Option<Self>> {
        let handshake = connection.crypto_session().handshake_data();
        let handshake = handshake.and_then(|data| data.downcast::<HandshakeData>().ok());
        if handshake.and_then(|data| data.protocol).as_deref() != Some(HTTP3) {
            return Ok(None);
        }
        let settings = SETTINGS.map(|id| varints(&[id, 1])).concat();
        let greeting = [varints(&[CONTROL_STREAM]), frame(SETTINGS_FRAME, &settings)];
        let control = connection.streams().open(Dir::Uni);
        let control = control.ok_or_else(|| io::Error::other("HTTP/3 has no control stream"))?;
        write(connection, control, &greeting.concat())?;
        Ok(Some(Self {
            site,
            stage: Stage::Request,
            pending: Vec::new(),
            streams: Vec::new(),
            ignored_streams: Vec::new(),
        }))
    }

    /// The stream of the frames and how private it is, once the page has opened it.
    pub(crate) fn link(&self) -> Option<(StreamId, Privacy)> {
        match self.stage {
            Stage::Open(privacy) => Some((self.streams[1], privacy)),
            _ => None,
        }
    }

    /// Reads every stream but the frames. It fails when the session has ended.
    pub(crate) fn advance(&mut self, connection: &mut Connection) -> io::Result<()> {
        let mut streams = connection.streams();
        (self.streams).extend(std::iter::from_fn(|| streams.accept(Dir::Bi)));
        (self.ignored_streams).extend(std::iter::from_fn(|| streams.accept(Dir::Uni)));
        (self.ignored_streams).retain(|&id| skip(connection, id).is_ok());
        let Some(&request) = self.streams.first() else {
            return Ok(());
        };
        if self.stage == Stage::Request {
            self.read_request(connection, request)?;
        }
        if let (Stage::Accepted(privacy), Some(&frames)) = (self.stage, self.streams.get(1))
            && self.read_stream_header(connection, frames)?
        {
            self.stage = Stage::Open(privacy);
        }
        match self.stage {
            Stage::Request => Ok(()),
            _ => skip(connection, request),
        }
    }

    fn read_request(&mut self, connection: &mut Connection, id: StreamId) -> io::Result<()> {
        while let Some(bytes) = read(connection, id, MAX_REQUEST_BYTES)? {
            self.pending.extend(bytes);
            if self.pending.len() > MAX_REQUEST_BYTES {
                return Err(io::Error::other("the request is over 4 KiB"));
            }
        }
        let Some(request) = Request::parse(&self.pending)? else {
            return Ok(());
        };
        self.pending = Vec::new();
        let admitted = request.for_link().and_then(|it| self.site.admit(it));
        let status = admitted.as_ref().map_or("403", |_| "200");
        let fields = [
            HeaderField::new(":status", status),
            HeaderField::new("sec-webtransport-http3-draft", "draft02"),
        ];
        let mut block = Vec::new();
        qpack::encode_stateless(&mut block, fields).map_err(io::Error::other)?;
        write(connection, id, &frame(HEADERS_FRAME, &block))?;
        match admitted {
            Ok(privacy) => self.stage = Stage::Accepted(privacy),
            Err(cause) => {
                let visitor = connection.remote_address().ip().to_canonical();
                self.site.log_refusal(visitor, &cause);
                self.stage = Stage::Refused;
                (connection.send_stream(id).finish()).map_err(io::Error::other)?;
            }
        }
        Ok(())
    }

    /// Says whether it is whole. It goes byte by byte, since what follows is not its to take.
    fn read_stream_header(
        &mut self,
        connection: &mut Connection,
        id: StreamId,
    ) -> io::Result<bool> {
        while let Some(byte) = read(connection, id, 1)? {
            self.pending.extend(byte);
            match two_varints(&mut &self.pending[..]) {
                Some(header) if header == (WEBTRANSPORT_STREAM.into(), 0) => return Ok(true),
                Some(_) => return Err(io::Error::other("the stream is not the session's")),
                None => {}
            }
        }
        Ok(false)
    }
}

impl Request {
    /// Reads the start of a request's stream. `None` until its headers are whole.
    pub(crate) fn parse(mut bytes: &[u8]) -> io::Result<Option<Self>> {
        while let Some((kind, length)) = two_varints(&mut bytes)
            && let Some((mut payload, rest)) =
                bytes.split_at_checked(length.try_into().unwrap_or(usize::MAX))
        {
            if kind == u64::from(HEADERS_FRAME) {
                let decoded = qpack::decode_stateless(&mut payload, 4 * MAX_REQUEST_BYTES as u64);
                return Ok(Some(Self(decoded.map_err(io::Error::other)?.fields)));
            }
            bytes = rest;
        }
        Ok(None)
    }

    fn for_link(&self) -> Result<LinkRequest<'_>, String> {
        if (self.get(":method"), self.get(":protocol")) != (Some("CONNECT"), Some("webtransport")) {
            return Err("only WebTransport is served over HTTP/3".into());
        }
        Ok(LinkRequest {
            target: self.get(":path").unwrap_or_default(),
            authority: self.get(":authority").unwrap_or_default(),
            origin: self.get("origin"),
            is_encrypted: true,
        })
    }

    /// A value that is not text counts as empty.
    fn get(&self, name: &str) -> Option<&str> {
        let field = self
            .0
            .iter()
            .find(|field| *field.name == *name.as_bytes())?;
        Some(str::from_utf8(&field.value).unwrap_or_default())
    }
}

/// Some of what has come on a stream, if anything has. Its end is an error.
fn read(connection: &mut Connection, id: StreamId, max: usize) -> io::Result<Option<bytes::Bytes>> {
    let mut stream = connection.recv_stream(id);
    match stream.read(true).map(|mut chunks| chunks.next(max)) {
        Ok(Ok(Some(chunk))) => Ok(Some(chunk.bytes)),
        Ok(Err(ReadError::Blocked)) => Ok(None),
        _ => Err(io::Error::other("the page closed its session")),
    }
}

fn skip(connection: &mut Connection, id: StreamId) -> io::Result<()> {
    while read(connection, id, usize::MAX)?.is_some() {}
    Ok(())
}

/// These few bytes fit any window that a browser starts with.
fn write(connection: &mut Connection, id: StreamId, bytes: &[u8]) -> io::Result<()> {
    match connection.send_stream(id).write(bytes) {
        Ok(count) if count == bytes.len() => Ok(()),
        _ => Err(io::Error::other("the browser takes no answer")),
    }
}

fn frame(kind: u32, payload: &[u8]) -> Vec<u8> {
    [&varints(&[kind, payload.len() as u32]), payload].concat()
}

fn varints(numbers: &[u32]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for &number in numbers {
        VarInt::from_u32(number).encode(&mut bytes);
    }
    bytes
}

fn two_varints(bytes: &mut &[u8]) -> Option<(u64, u64)> {
    let mut next = || VarInt::decode(bytes).ok().map(VarInt::into_inner);
    Some((next()?, next()?))
}

#[test]
fn no_request_makes_the_parser_panic() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut block = Vec::new();
    let fields = [(":method", "CONNECT"), ("origin", "https://example.org")];
    let fields = fields.map(|(name, value)| HeaderField::new(name, value));
    qpack::encode_stateless(&mut block, fields).unwrap();
    let whole = [frame(0x21, b"unknown"), frame(HEADERS_FRAME, &block)].concat();
    for length in 0..whole.len() {
        assert!(Request::parse(&whole[..length]).unwrap().is_none());
    }
    let request = Request::parse(&whole).unwrap().unwrap();
    assert_eq!(request.get("origin"), Some("https://example.org"));
    for _ in 0..50_000 {
        let mut block = block.clone();
        block.truncate(rng.usize(1..2 * block.len()));
        for _ in 0..rng.u8(1..12) {
            let (index, random) = (rng.usize(..block.len()), rng.u8(..));
            block[index] = [random, 0xff][rng.usize(..2)];
        }
        Request::parse(&frame(HEADERS_FRAME, &block)).ok();
    }
}
