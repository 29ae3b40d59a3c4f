use std::collections::BTreeMap;
use std::net::IpAddr;

use sha2::{Digest, Sha256};
use tilewire_codec::{Decode, Encode};

use crate::Secret;
use crate::identity::name_key;

/// Who owns which name, and who is banned. It is saved, and stays out of the tick and of replays.
#[derive(Clone, Default, Encode, Decode)]
pub(crate) struct Accounts {
    claims: BTreeMap<String, Owner>,
    /// Banned names, each with the address that it was playing from.
    bans: BTreeMap<String, Option<[u8; 16]>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Encode, Decode)]
pub(crate) enum Owner {
    /// Whoever runs the server, through a local client with no secret.
    #[wire(tag = 0)]
    Host,
    #[wire(tag = 1)]
    SecretWithHash([u8; 32]),
}

impl Owner {
    // A secret is 256 random bits, so a slow hash would add nothing. The name keeps two claims by
    // one secret from looking alike.
    pub(crate) fn of(secret: &Secret, name: &str) -> Self {
        let hash = Sha256::new()
            .chain_update(secret.0)
            .chain_update(name_key(name));
        Self::SecretWithHash(hash.finalize().into())
    }
}

impl Accounts {
    pub(crate) fn owner(&self, name: &str) -> Option<Owner> {
        self.claims.get(&name_key(name)).copied()
    }

    pub(crate) fn claimed_names(&self) -> usize {
        self.claims.len()
    }

    pub(crate) fn claim(&mut self, name: &str, owner: Owner) {
        self.claims.insert(name_key(name), owner);
    }

    /// Whether the name was claimed.
    pub(crate) fn unclaim(&mut self, name: &str) -> bool {
        self.claims.remove(&name_key(name)).is_some()
    }

    pub(crate) fn is_banned(&self, name: &str, address: Option<IpAddr>) -> bool {
        let is_banned = |address| self.bans.values().any(|&banned| banned == Some(address));
        self.bans.contains_key(&name_key(name)) || address.map(octets).is_some_and(is_banned)
    }

    /// A loopback address is not banned: everyone behind a local proxy has it.
    pub(crate) fn ban(&mut self, name: &str, address: Option<IpAddr>) {
        let address = address.filter(|address| !address.is_loopback()).map(octets);
        let banned = self.bans.entry(name_key(name)).or_default();
        *banned = address.or(*banned);
    }

    /// Whether the name was banned.
    pub(crate) fn unban(&mut self, name: &str) -> bool {
        self.bans.remove(&name_key(name)).is_some()
    }
}

/// Compares hashes, so that the time that it takes says nothing about the password.
pub(crate) fn is_same_password(a: &str, b: &str) -> bool {
    Sha256::digest(a) == Sha256::digest(b)
}

fn octets(address: IpAddr) -> [u8; 16] {
    match address {
        IpAddr::V4(address) => address.to_ipv6_mapped().octets(),
        IpAddr::V6(address) => address.octets(),
    }
}

#[test]
fn a_ban_covers_the_name_and_its_address_but_never_loopback() {
    let [home, other, loopback] = ["192.0.2.1", "192.0.2.2", "127.0.0.1"].map(|ip| ip.parse().ok());
    let mut accounts = Accounts::default();
    accounts.ban("Ann", home);
    accounts.ban("ann", None);
    accounts.ban("local", loopback);
    assert!(accounts.is_banned("ANN", other) && accounts.is_banned("new", home));
    assert!(!accounts.is_banned("new", other) && !accounts.is_banned("new", loopback));
    assert!(accounts.unban("aNN") && !accounts.is_banned("ann", home));
}
