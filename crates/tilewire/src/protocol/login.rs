//! The packets of a login, and what its proofs cover.
//!
//! A client that has a password or a secret says so in its Hello. The server answers its Login with
//! a [`Challenge`], and the client with [`Credentials`]. Those hold neither the password nor the
//! secret, only proofs over the server's nonce and the certificate that the client has seen. So a
//! server can neither use them again, nor pass another server's challenge on to its own player.

use ed25519_dalek::{Signature, Signer, SigningKey, VerifyingKey};
use hmac::{Hmac, KeyInit, Mac};
use sha2::{Digest, Sha256};
use tilewire_channel::Privacy;
use tilewire_codec::{Decode, Encode, Login, Packet, PacketId, PacketSet};

use crate::identity::Secret;

/// The version of the engine's packets, apart from the game's own protocol number.
pub(crate) const ENGINE_VERSION: u16 = 2;
/// The most old names in a [`Challenge`].
pub(crate) const MAX_OLD_NAMES: usize = 4;

/// What a client may send before it is approved.
#[derive(PacketSet)]
pub(crate) enum ToGate<'a> {
    Login(Login<'a>),
    Hello(Hello<'a>),
    Credentials(Credentials),
}

pub(crate) fn is_login_packet(id: PacketId) -> bool {
    [Login::ID, Hello::ID, Credentials::ID].contains(&id)
}

/// Optional, before Login. The version stays first in every later layout.
#[derive(Encode, Decode, Packet)]
#[wire(id = 2)]
pub(crate) struct Hello<'a> {
    pub(crate) engine_version: u16,
    pub(crate) game: &'a str,
    pub(crate) flags: u8,
}

impl Hello<'_> {
    pub(crate) const HAS_CREDENTIALS: u8 = 1;
    pub(crate) const IS_SPECTATOR: u8 = 2;
}

#[derive(Encode, Decode, Packet)]
#[wire(id = 4)]
pub(crate) struct Challenge {
    pub(crate) nonce: [u8; 32],
    /// The spellings under which a save of format 1 may hold a claim to the name.
    pub(crate) old_names: Vec<String>,
}

#[derive(Default, Encode, Decode, Packet)]
#[wire(id = 5)]
pub(crate) struct Credentials {
    pub(crate) password: Option<[u8; 32]>,
    pub(crate) proof: Option<Proof>,
}

/// Shows that the client holds the secret of a key.
#[derive(Encode, Decode)]
pub(crate) struct Proof {
    /// A guest claims nothing, and its key only lets it come back.
    pub(crate) claims_name: bool,
    pub(crate) key: PublicKey,
    signature: [u8; 64],
    /// One for each of the challenge's old names, by the key that such a claim seeds.
    old_signatures: Vec<[u8; 64]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub(crate) struct PublicKey([u8; 32]);

impl PublicKey {
    pub(crate) fn seeded_by(seed: &[u8; 32]) -> Self {
        Self(SigningKey::from_bytes(seed).verifying_key().to_bytes())
    }

    fn has_signed(self, message: &[u8], signature: &[u8; 64]) -> bool {
        let signature = Signature::from_bytes(signature);
        VerifyingKey::from_bytes(&self.0)
            .is_ok_and(|key| key.verify_strict(message, &signature).is_ok())
    }
}

/// One login as one end sees it. A proof holds only if both ends see the same.
pub(crate) struct Transcript(Vec<u8>);

impl Transcript {
    /// `None` on a link that is not private.
    pub(crate) fn new(nonce: &[u8; 32], link: Privacy, name: &str) -> Option<Self> {
        let mut bytes = [b"tilewire login 2", &nonce[..]].concat();
        match link {
            Privacy::Private => bytes.push(0),
            Privacy::Certified(server) => {
                bytes.push(1);
                bytes.extend(server.as_bytes());
            }
            _ => return None,
        }
        bytes.extend(name.as_bytes());
        Some(Self(bytes))
    }

    pub(crate) fn prove_password(&self, password: &str) -> [u8; 32] {
        self.mac(password).finalize().into_bytes().into()
    }

    /// Takes the same time for every wrong password.
    pub(crate) fn is_password(&self, proof: &[u8; 32], password: &str) -> bool {
        self.mac(password).verify_slice(proof).is_ok()
    }

    pub(crate) fn prove(&self, secret: &Secret, claims_name: bool, old_names: &[String]) -> Proof {
        let signer = SigningKey::from_bytes(&secret.0);
        let key = PublicKey(signer.verifying_key().to_bytes());
        let message = self.with_key(claims_name, key);
        let sign_as = |name: &String| {
            let seed = Sha256::new().chain_update(secret.0).chain_update(name);
            let signer = SigningKey::from_bytes(&seed.finalize().into());
            signer.sign(&message).to_bytes()
        };
        let old_names = old_names.iter().take(MAX_OLD_NAMES).filter(|_| claims_name);
        Proof {
            claims_name,
            key,
            signature: signer.sign(&message).to_bytes(),
            old_signatures: old_names.map(sign_as).collect(),
        }
    }

    pub(crate) fn is_valid(&self, proof: &Proof) -> bool {
        let message = self.with_key(proof.claims_name, proof.key);
        proof.key.has_signed(&message, &proof.signature)
    }

    /// Whether `old_key` has signed for the challenge's old name that has this index.
    pub(crate) fn is_signed_by(&self, proof: &Proof, index: usize, old_key: PublicKey) -> bool {
        let message = self.with_key(proof.claims_name, proof.key);
        (proof.old_signatures.get(index)).is_some_and(|it| old_key.has_signed(&message, it))
    }

    fn with_key(&self, claims_name: bool, key: PublicKey) -> Vec<u8> {
        [&self.0[..], &[u8::from(claims_name)], &key.0].concat()
    }

    fn mac(&self, password: &str) -> Hmac<Sha256> {
        let mac = Hmac::new_from_slice(password.as_bytes());
        mac.expect("HMAC takes a key of any length")
            .chain_update(&self.0)
    }
}
