//! The crate's own parsers, for the fuzz targets.

use std::io;

use tilewire_channel::{Disconnect, Fingerprint, Frame};

use crate::trust::Target;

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
