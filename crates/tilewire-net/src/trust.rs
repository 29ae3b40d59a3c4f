//! Whether the server that answered is the one that was meant.

use std::fmt::Display;
use std::net::SocketAddr;
use std::path::Path;

use tilewire_channel::{Disconnect, Ending, Fingerprint, KeyChange};

use crate::data_folder::data_folder;
use crate::known_servers;
use crate::options::ConnectOptions;

/// `HOST:PORT`, and the fingerprint that may follow it behind a `#`.
#[derive(Debug)]
pub(crate) struct Target {
    pub(crate) address: String,
    pinned: Option<Fingerprint>,
}

impl Target {
    pub(crate) fn parse(text: &str) -> Result<Self, Disconnect> {
        let (address, pinned) = match text.trim().split_once('#') {
            Some((address, pinned)) => (address, Some(pinned.parse())),
            None => (text.trim(), None),
        };
        let refuse = |cause: &dyn Display| {
            Disconnect::from(Ending::BadAddress(format!("in \"{text}\", {cause}")))
        };
        // A resolver may stop at a space, and the file of known servers does.
        if address.contains(|c: char| c.is_whitespace() || c == '\u{feff}') {
            return Err(refuse(&"an address has no spaces"));
        }
        Ok(Self {
            address: address.into(),
            pinned: pinned.transpose().map_err(|error| refuse(&error))?,
        })
    }

    /// Decides on the `key` that `peer` has proved to have, and remembers it.
    pub(crate) fn check(
        &self,
        peer: SocketAddr,
        key: Fingerprint,
        options: &ConnectOptions,
    ) -> Result<(), Disconnect> {
        if let Some(pinned) = self.pinned.filter(|&pinned| pinned != key) {
            let address = &self.address;
            let keys = format!(
                "{address} has the key {key}, not {pinned}. The fingerprint is out of date, or \
                 someone is posing as the server. Nothing was sent"
            );
            return Err(Ending::WrongKey(keys).into());
        }
        if peer.ip().to_canonical().is_loopback() && !options.remember_loopback {
            return Ok(());
        }
        let usual = || Some(data_folder()?.join("known-servers"));
        let Some(path) = options.known_servers.clone().or_else(usual) else {
            log::warn!(
                "cannot remember the key of {}: this user has no data folder",
                self.address
            );
            return Ok(());
        };
        let is_vouched_for = self.pinned.is_some() || options.accept_changed_key;
        match self.update(&path, key, is_vouched_for) {
            Err(reason) if self.pinned.is_some() => log::warn!("{reason}"),
            other => other?,
        }
        Ok(())
    }

    fn update(
        &self,
        path: &Path,
        key: Fingerprint,
        is_vouched_for: bool,
    ) -> Result<(), Disconnect> {
        let (address, file) = (&self.address, path.display());
        let name = self.name();
        let known = known_servers::look_up(path, &name).map_err(|error| {
            Ending::Unreachable(format!("cannot read the known servers in {file}: {error}"))
        })?;
        let known = match known {
            Some(known) if known == key || !is_vouched_for => known,
            before => known_servers::remember(path, &name, before, key).unwrap_or_else(|error| {
                log::warn!("cannot remember the key of {address} in {file}: {error}");
                key
            }),
        };
        if known == key {
            return Ok(());
        }
        let change = KeyChange::new(address, known, key);
        Err(Disconnect::ChangedKey(change.into()))
    }

    /// The address as it is remembered, the same for each way to spell it.
    pub(crate) fn name(&self) -> String {
        if let Ok(literal) = self.address.parse::<SocketAddr>() {
            return SocketAddr::new(literal.ip().to_canonical(), literal.port()).to_string();
        }
        let (host, port) = self.address.rsplit_once(':').unwrap_or((&self.address, ""));
        let port = port.parse::<u16>().unwrap_or_default();
        format!("{}:{port}", host.trim_end_matches('.').to_ascii_lowercase())
    }
}

#[test]
fn a_server_has_one_name_however_it_is_spelt() {
    let name = |text| Target::parse(text).unwrap().name();
    assert_eq!(name(" Example.ORG.:07777\n"), "example.org:7777");
    assert_eq!(name("[2001:DB8:0::1]:7777"), "[2001:db8::1]:7777");
    assert_eq!(name("[::ffff:192.0.2.1]:7777"), "192.0.2.1:7777");
}
