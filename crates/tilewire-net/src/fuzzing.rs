//! The crate's own parsers, for the fuzz targets.

use std::io;
use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use tilewire_channel::{Disconnect, Fingerprint, Frame, ListenOptions, Privacy};

use crate::key::ServerKey;
use crate::trust::Target;
use crate::web::http::{Http, Outcome};
use crate::web::options::WebOptions;
use crate::web::site::Site;
use crate::web::{files, http3, websocket};

/// The message in a QUIC datagram.
pub fn parse_datagram(datagram: &[u8]) -> Option<Frame<'_>> {
    crate::quic::datagrams::parse(datagram)
}

/// The key that a file of known servers has for `server`.
pub fn find_known_server(text: &str, server: &str) -> io::Result<Option<Fingerprint>> {
    crate::known_servers::find(text, server)
}

/// The name under which `HOST:PORT#FINGERPRINT` is remembered.
pub fn server_name(address: &str) -> Result<String, Disconnect> {
    Ok(Target::parse(address)?.name())
}

/// The stream in what a browser sends on a WebSocket, when that comes in these pieces.
pub fn decode_websocket<'a>(pieces: impl Iterator<Item = &'a [u8]>) -> io::Result<Vec<u8>> {
    let (mut decoder, mut stream) = (websocket::Decoder::default(), Vec::new());
    for mut piece in pieces.map(Vec::from) {
        let count = decoder.decode(&mut piece)?;
        stream.extend(&piece[..count]);
    }
    Ok(stream)
}

/// How private the link is that a plain HTTP request opens, if it opens one.
pub fn admit_plain_request(head: &[u8]) -> Option<Privacy> {
    static SITE: LazyLock<Arc<Site>> = LazyLock::new(|| {
        let web = WebOptions::new().address("a").expect("it is a name");
        Site::new(&web, &ServerKey::generate(), ListenOptions::new()).expect("it has no proxy")
    });
    match Http::new(Arc::clone(&SITE), None).consider(head, Ipv4Addr::LOCALHOST.into())? {
        Outcome::WebSocket(privacy, _) => Some(privacy),
        _ => None,
    }
}

/// Whether the start of an HTTP/3 request's stream holds its headers.
pub fn has_http3_request(bytes: &[u8]) -> io::Result<bool> {
    Ok(http3::Request::parse(bytes)?.is_some())
}

/// The path in the served folder that a URL's path names.
pub fn served_path(url_path: &str) -> Option<PathBuf> {
    files::relative_path(url_path)
}
