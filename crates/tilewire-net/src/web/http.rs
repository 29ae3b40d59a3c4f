//! A TCP connection that begins with an HTTP request: for a WebSocket, or for a file.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Instant;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use mio::net::TcpStream;
use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use socket2::SockRef;
use tilewire_channel::driver::now;
use tilewire_channel::tcp::{Handshake, Layer};
use tilewire_channel::{LinkKind, Privacy};

use super::files::{FileRequest, Reply};
use super::site::{LinkRequest, Site};
use super::websocket::{self, Decoder};
use crate::throttle::Throttle;
use crate::tls::Tls;

/// How the requests start that a page can make a browser send.
pub(crate) const STARTS: [&[u8; 4]; 4] = [b"GET ", b"HEAD", b"POST", b"OPTI"];
const MAX_HEAD_BYTES: usize = 16 * 1024;
const MAX_HEADERS: usize = 100;
/// How often the socket is read for one call, if it brings only headers and control frames.
const MAX_READS: usize = 32;
const WEBSOCKET_GUID: &str = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11";

#[derive(Debug)]
pub(crate) struct Http {
    site: Arc<Site>,
    tls: Option<Box<Tls>>,
    /// The request, as far as it has come.
    head: Vec<u8>,
    /// The visitor's address, if a trusted proxy gave it.
    forwarded_for: Option<IpAddr>,
    decoder: Decoder,
    idle_frames: Throttle,
    unsent: Vec<u8>,
    stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Request,
    WebSocket,
    /// The WebSocket's close frame is queued or sent.
    Finished,
}

/// What a request leads to.
pub(crate) enum Outcome {
    /// With the response that opens it.
    WebSocket(Privacy, String),
    File(FileRequest, IpAddr),
    Refusal(Reply),
}

struct Headers<'a>(&'a [httparse::Header<'a>]);

impl<'a> Headers<'a> {
    /// The last line of that name. One that is not text counts as empty.
    fn get(&self, name: &str) -> Option<&'a str> {
        let header = (self.0.iter()).rfind(|header| header.name.eq_ignore_ascii_case(name))?;
        Some(str::from_utf8(header.value).unwrap_or_default().trim())
    }

    /// The last item of a list, which is the one that the nearest proxy added.
    fn last_item(&self, name: &str) -> Option<&'a str> {
        Some(self.get(name)?.rsplit(',').next()?.trim())
    }
}

impl Http {
    pub(crate) fn new(site: Arc<Site>, tls: Option<Box<Tls>>) -> Self {
        Self {
            site,
            tls,
            head: Vec::new(),
            forwarded_for: None,
            decoder: Decoder::default(),
            idle_frames: Throttle::new(100, 1000),
            unsent: Vec::new(),
            stage: Stage::Request,
        }
    }

    /// `None` until the request is whole.
    pub(crate) fn consider(&mut self, head: &[u8], peer: IpAddr) -> Option<Outcome> {
        let refuse = |status, text: &str| Some(Outcome::Refusal(Reply::text(status, text)));
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut request = httparse::Request::new(&mut headers);
        let head_bytes = match request.parse(head) {
            Ok(httparse::Status::Complete(bytes)) => bytes,
            Ok(httparse::Status::Partial) if head.len() < MAX_HEAD_BYTES => return None,
            Ok(httparse::Status::Partial) | Err(httparse::Error::TooManyHeaders) => {
                return refuse(
                    "431 Request Header Fields Too Large",
                    "the limit is 16 KiB in 100 headers",
                );
            }
            Err(error) => return refuse("400 Bad Request", &error.to_string()),
        };
        let (method, target, headers) = (request.method?, request.path?, Headers(request.headers));
        if !["GET", "HEAD"].contains(&method) {
            return refuse("405 Method Not Allowed", "only GET and HEAD are served");
        }
        if self.site.options.proxies.contains(&peer) {
            self.forwarded_for = headers.last_item("x-forwarded-for").and_then(parse_ip);
        }
        let visitor = self.forwarded_for.unwrap_or(peer);
        let authority = headers.get("host").unwrap_or_default();
        let upgrade = headers.get("upgrade").unwrap_or_default();
        let outcome = if upgrade.eq_ignore_ascii_case("websocket") {
            let (Some(key), Some("13"), "GET", true) = (
                headers.get("sec-websocket-key"),
                headers.get("sec-websocket-version"),
                method,
                head_bytes == head.len(),
            ) else {
                return refuse("400 Bad Request", "that is no WebSocket of version 13");
            };
            let is_encrypted = match self.forwarded_for {
                Some(_) => matches!(
                    headers.last_item("x-forwarded-proto"),
                    Some("https" | "wss")
                ),
                None => self.tls.is_some(),
            };
            let admitted = self.site.admit(LinkRequest {
                target,
                authority,
                origin: headers.get("origin"),
                is_encrypted,
            });
            admitted.map(|privacy| Outcome::WebSocket(privacy, switching_protocols(key)))
        } else {
            let request = FileRequest {
                target: target.into(),
                wants_body: method == "GET",
                encodings: headers.get("accept-encoding").unwrap_or_default().into(),
                known_tag: headers.get("if-none-match").unwrap_or_default().into(),
                framers: self.site.framers(),
            };
            (self.site.check_host(authority)).map(|()| Outcome::File(request, visitor))
        };
        outcome.map(Some).unwrap_or_else(|cause| {
            self.site.log_refusal(visitor, &cause);
            refuse("403 Forbidden", &cause)
        })
    }

    /// Only a WebSocket stays on the network thread. For all else an error ends its part there.
    fn act(&mut self, outcome: Outcome, socket: &mut TcpStream) -> io::Result<Handshake> {
        let reply = match (outcome, &self.site.options.folder) {
            (Outcome::WebSocket(privacy, response), _) => {
                (self.unsent, self.stage) = (response.into(), Stage::WebSocket);
                return Ok(Handshake::Done(LinkKind::WebSocket, privacy));
            }
            (Outcome::File(request, visitor), Some(folder)) => {
                let handle = SockRef::from(&*socket).try_clone()?.into();
                if let Some(slot) = self.site.downloads.reserve(visitor, handle) {
                    slot.serve(folder.clone(), request, self.tls.take())?;
                    return Err(io::Error::other("it is a download"));
                }
                Reply::text("503 Service Unavailable", "too many downloads; try again")
            }
            (Outcome::File(..), None) => {
                Reply::text("404 Not Found", "this game's server has no page (--web)")
            }
            (Outcome::Refusal(reply), _) => reply,
        };
        // So little always fits the socket of a new connection.
        reply.write(true, &mut self.unsent)?;
        self.send_unsent(socket)?;
        if let Some(tls) = &mut self.tls {
            tls.finish();
            tls.flush(socket)?;
        }
        Err(io::Error::other("the request was refused"))
    }

    fn read_carrier(&mut self, socket: &mut TcpStream, buffer: &mut [u8]) -> io::Result<usize> {
        match &mut self.tls {
            Some(tls) => tls.read(socket, buffer),
            None => socket.read(buffer),
        }
    }

    fn send_unsent(&mut self, socket: &mut TcpStream) -> io::Result<()> {
        while !self.unsent.is_empty() {
            let count = match &mut self.tls {
                Some(tls) => tls.write(socket, &self.unsent)?,
                None => socket.write(&self.unsent)?,
            };
            if self.unsent.drain(..count).len() == 0 {
                return Err(ErrorKind::WriteZero.into());
            }
        }
        Ok(())
    }

    fn count_idle_frames(&mut self) -> io::Result<()> {
        for _ in 0..std::mem::take(&mut self.decoder.idle_frames) {
            let now = now();
            if self.idle_frames.book(now) > now {
                let cause = "over 100 WebSocket frames a second carry nothing";
                return Err(io::Error::other(cause));
            }
        }
        Ok(())
    }
}

impl Layer for Http {
    fn handshake(&mut self, socket: &mut TcpStream, now: Instant) -> io::Result<Handshake> {
        let mut buffer = [0; 4096];
        loop {
            let new = match self.read_carrier(socket, &mut buffer) {
                Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                Ok(count) => &buffer[..count],
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(Handshake::Begun),
                Err(error) if error.kind() == ErrorKind::Interrupted => {
                    return Ok(Handshake::Postponed(now));
                }
                Err(error) => return Err(error),
            };
            self.head.extend(new);
            if new.contains(&b'\n') || self.head.len() >= MAX_HEAD_BYTES {
                let head = std::mem::take(&mut self.head);
                match self.consider(&head, socket.peer_addr()?.ip().to_canonical()) {
                    Some(outcome) => return self.act(outcome, socket),
                    None => self.head = head,
                }
            }
        }
    }

    fn read(&mut self, socket: &mut TcpStream, buffer: &mut [u8]) -> io::Result<usize> {
        for _ in 0..MAX_READS {
            if self.decoder.is_closed {
                return Ok(0);
            }
            let read = self.read_carrier(socket, buffer)?;
            let count = self.decoder.decode(&mut buffer[..read])?;
            self.count_idle_frames()?;
            if count > 0 || read == 0 {
                return Ok(count);
            }
        }
        Err(ErrorKind::Interrupted.into())
    }

    fn write(&mut self, socket: &mut TcpStream, bytes: &[u8]) -> io::Result<usize> {
        self.send_unsent(socket)?;
        Ok(websocket::encode_data(bytes, &mut self.unsent))
    }

    fn flush(&mut self, socket: &mut TcpStream) -> io::Result<()> {
        self.send_unsent(socket)?;
        if let Some(ping) = self
            .decoder
            .ping
            .take()
            .filter(|_| self.stage == Stage::WebSocket)
        {
            websocket::encode_pong(&ping, &mut self.unsent);
            self.send_unsent(socket)?;
        }
        let Some(tls) = &mut self.tls else {
            return Ok(());
        };
        if self.stage == Stage::Finished {
            tls.finish();
        }
        tls.flush(socket)
    }

    fn finish(&mut self) {
        if self.stage == Stage::WebSocket {
            self.stage = Stage::Finished;
            websocket::encode_close(&mut self.unsent);
        }
    }

    fn forwarded_for(&self) -> Option<IpAddr> {
        self.forwarded_for
    }
}

/// Some proxies add the port.
fn parse_ip(text: &str) -> Option<IpAddr> {
    let with_port = || text.parse().ok().map(|address: SocketAddr| address.ip());
    Some(text.parse().ok().or_else(with_port)?.to_canonical())
}

fn switching_protocols(key: &str) -> String {
    let keyed = [key, WEBSOCKET_GUID].concat();
    let accept = STANDARD.encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, keyed.as_bytes()));
    format!(
        "HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\
         Sec-WebSocket-Accept: {accept}\r\n\r\n"
    )
}
