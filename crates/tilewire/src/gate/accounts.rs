use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, Ipv6Addr};
use std::sync::Arc;

use tilewire_channel::AddressGroup;
use tilewire_codec::{Decode, DecodeError, Encode, EncodeError, Reader, Varint, Writer};

use crate::names::{NameKey, saved_name};
use crate::protocol::login::PublicKey;

/// Who owns which name, and who is banned. It is saved, and stays out of the tick and of replays.
#[derive(Clone, Default)]
pub(crate) struct Accounts {
    /// A name has several claims only if they were made when their spellings counted as different.
    /// A save shares them until it has encoded them.
    claims: Arc<BTreeMap<NameKey, Vec<Claim>>>,
    bans: Vec<Ban>,
}

#[derive(Clone, Encode, Decode)]
pub(super) struct Claim {
    /// As it was claimed. The world keeps the player under this spelling.
    pub(super) name: String,
    pub(super) owner: Owner,
    #[wire(with = Varint)]
    played_seconds: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Encode, Decode)]
pub(super) enum Owner {
    /// Whoever runs the server, through a local client with no secret.
    #[wire(tag = 0)]
    Host,
    /// From a save of format 1, until its owner next logs in.
    #[wire(tag = 1)]
    OldKey(PublicKey),
    #[wire(tag = 2)]
    Key(PublicKey),
    /// The operator has freed the name, and the next to claim it gets its player.
    #[wire(tag = 3)]
    Nobody,
}

#[derive(Clone)]
struct Ban {
    key: NameKey,
    name: String,
    /// Where it was playing from, with IPv4 mapped into IPv6.
    address: Option<[u8; 16]>,
}

type Bans = Vec<(String, Option<[u8; 16]>)>;

/// An owner is the host, or the SHA-256 of the secret and the name.
#[derive(Decode)]
pub(crate) struct Format1(Vec<(String, Option<[u8; 32]>)>, Bans);

impl Accounts {
    /// Each hash becomes the public key that it seeds, so that new saves do not hold what logs in.
    /// The old file still does, until the name's owner has logged in.
    pub(crate) fn from_format_1(Format1(claims, bans): Format1) -> Self {
        let migrate = |(name, hash): (String, Option<[u8; 32]>)| Claim {
            name,
            owner: hash.map_or(Owner::Host, |it| Owner::OldKey(PublicKey::seeded_by(&it))),
            // It is not known, and must not pass for none.
            played_seconds: u32::MAX,
        };
        Self::from_lists(claims.into_iter().map(migrate).collect(), bans)
    }

    /// The claims to a name, with the one that is spelt the same first.
    pub(super) fn claims_to(&self, name: &str) -> Vec<&Claim> {
        let claims = self.claims.get(&NameKey::of(name));
        let mut claims: Vec<_> = claims.into_iter().flatten().collect();
        let spelling = saved_name(name);
        claims.sort_by_cached_key(|claim| saved_name(&claim.name) != spelling);
        claims
    }

    pub(super) fn claimed_names(&self) -> usize {
        let claims = self.claims.values().flatten();
        claims.filter(|claim| claim.owner != Owner::Nobody).count()
    }

    /// Gives the claim that is spelt like `name` to `owner`, and makes it if there is none.
    pub(super) fn claim(&mut self, name: &str, owner: Owner) {
        let key = NameKey::of(name);
        match self.claim_mut(&key, name) {
            Some(claim) => claim.owner = owner,
            None => self.claims_mut().entry(key).or_default().push(Claim {
                name: name.to_owned(),
                owner,
                played_seconds: 0,
            }),
        }
    }

    pub(super) fn add_play(&mut self, key: &NameKey, name: &str, seconds: u32) {
        if let Some(claim) = self.claim_mut(key, name) {
            claim.played_seconds = claim.played_seconds.saturating_add(seconds);
        }
    }

    /// Whether the name was claimed.
    pub(crate) fn unclaim(&mut self, name: &str) -> bool {
        let claims = self.claims_to(name);
        let owned = claims.first().filter(|claim| claim.owner != Owner::Nobody);
        let owned = owned.map(|claim| claim.name.clone());
        owned.map(|name| self.claim(&name, Owner::Nobody)).is_some()
    }

    /// Drops the claims that were played for less than `seconds`, and returns their names. Those of
    /// the host and of `playing` stay. With `old`, all that are still as in format 1 go as well.
    pub(crate) fn drop_unused(
        &mut self,
        seconds: u32,
        old: bool,
        playing: &BTreeSet<&NameKey>,
    ) -> Vec<String> {
        let is_unused = |claim: &mut Claim| match claim.owner {
            Owner::Key(_) => claim.played_seconds < seconds,
            Owner::OldKey(_) => old,
            Owner::Host | Owner::Nobody => false,
        };
        let mut names = Vec::new();
        self.claims_mut().retain(|key, claims| {
            if !playing.contains(key) {
                names.extend(claims.extract_if(.., is_unused).map(|claim| claim.name));
            }
            !claims.is_empty()
        });
        names
    }

    /// How many claims are still as in format 1.
    pub(crate) fn old_claims(&self) -> usize {
        let claims = self.claims.values().flatten();
        (claims.filter(|claim| matches!(claim.owner, Owner::OldKey(_)))).count()
    }

    pub(super) fn is_banned(&self, name: &str, address: Option<AddressGroup>) -> bool {
        let key = NameKey::of(name);
        let group = |ban: &Ban| Some(AddressGroup::of(Ipv6Addr::from(ban.address?).into()));
        (self.bans.iter()).any(|ban| ban.key == key || (address.is_some() && group(ban) == address))
    }

    /// A loopback address is not banned: everyone behind a local proxy has it.
    pub(crate) fn ban(&mut self, name: &str, address: Option<IpAddr>) {
        let address = address.filter(|address| !address.to_canonical().is_loopback());
        let ban = Ban::new((name.to_owned(), address.map(octets)));
        if !(self.bans.iter()).any(|old| old.key == ban.key && old.address == ban.address) {
            self.bans.push(ban);
        }
    }

    /// Whether the name was banned.
    pub(crate) fn unban(&mut self, name: &str) -> bool {
        let key = NameKey::of(name);
        self.bans.extract_if(.., |ban| ban.key == key).count() > 0
    }

    fn claims_mut(&mut self) -> &mut BTreeMap<NameKey, Vec<Claim>> {
        Arc::make_mut(&mut self.claims)
    }

    fn claim_mut(&mut self, key: &NameKey, name: &str) -> Option<&mut Claim> {
        let is_spelt_so =
            |claim: &&mut Claim| claim.name == name || saved_name(&claim.name) == saved_name(name);
        self.claims_mut().get_mut(key)?.iter_mut().find(is_spelt_so)
    }

    /// Keys are never saved, so a change in what counts as the same name loses nobody.
    fn from_lists(claims: Vec<Claim>, bans: Bans) -> Self {
        let mut accounts = Self {
            claims: Arc::default(),
            bans: bans.into_iter().map(Ban::new).collect(),
        };
        for claim in claims {
            let key = NameKey::of(&claim.name);
            accounts.claims_mut().entry(key).or_default().push(claim);
        }
        accounts
    }
}

impl Ban {
    fn new((name, address): (String, Option<[u8; 16]>)) -> Self {
        let key = NameKey::of(&name);
        Self { key, name, address }
    }
}

impl Encode for Accounts {
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        let claims: Vec<_> = self.claims.values().flatten().collect();
        let bans: Vec<_> = self.bans.iter().map(|it| (&it.name, it.address)).collect();
        writer.write(&(claims, bans))
    }
}

impl Decode<'_> for Accounts {
    fn decode(reader: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Ok(Self::from_lists(reader.read()?, reader.read()?))
    }
}

fn octets(address: IpAddr) -> [u8; 16] {
    match address {
        IpAddr::V4(address) => address.to_ipv6_mapped().octets(),
        IpAddr::V6(address) => address.octets(),
    }
}

#[test]
fn a_ban_covers_the_name_and_its_address_but_never_loopback() {
    let ip = |text: &str| text.parse::<IpAddr>().ok();
    let group = |text| ip(text).map(AddressGroup::of);
    let mut accounts = Accounts::default();
    accounts.ban("Ann", ip("192.0.2.1"));
    accounts.ban("ann", None);
    accounts.ban("bob", ip("2001:db8::1"));
    accounts.ban("local", ip("::ffff:127.0.0.1"));
    assert!(accounts.is_banned("ANN", group("192.0.2.2")));
    for (address, is_banned) in [
        ("192.0.2.1", true),
        ("2001:db8::ffff", true),
        ("2001:db8:0:1::1", false),
        ("192.0.2.2", false),
        ("127.0.0.1", false),
    ] {
        assert_eq!(accounts.is_banned("new", group(address)), is_banned);
    }
    assert!(accounts.unban("aNN") && !accounts.is_banned("ann", group("192.0.2.1")));
}
