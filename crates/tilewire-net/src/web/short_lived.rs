//! Certificates for a server that has none from an authority.
//!
//! A browser takes such a certificate by its hash, but only if it lasts at most 14 days. So there
//! is one for each week since 1970. It follows from the server's key and the week's number alone:
//! nothing is stored, and a link can name next week's certificate, whatever restarts come between.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use p256::ecdsa::signature::Signer;
use p256::ecdsa::{DerSignature, SigningKey};
use p256::pkcs8::EncodePrivateKey;
use rcgen::{CertificateParams, DnType, PKCS_ECDSA_P256_SHA256, SignatureAlgorithm};
use ring::hmac;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::sign::CertifiedKey;
use tilewire_channel::Fingerprint;

use crate::crypto::{PROVIDER, fingerprint_of};

const DAY_SECONDS: u64 = 24 * 60 * 60;
const WEEK_SECONDS: u64 = 7 * DAY_SECONDS;
/// A certificate is valid this long before and after its week, for clocks that are wrong.
const MARGIN: Duration = Duration::from_secs(3 * DAY_SECONDS);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Week(u64);

impl Week {
    #[expect(clippy::disallowed_methods, reason = "certificates go by the date")]
    pub(super) fn current() -> Self {
        let time = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH);
        Self::at(time.unwrap_or_default())
    }

    fn at(unix_time: Duration) -> Self {
        Self(unix_time.as_secs() / WEEK_SECONDS)
    }

    fn start(self) -> Duration {
        Duration::from_secs(self.0 * WEEK_SECONDS)
    }

    fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

pub(super) struct ShortLived {
    seed: hmac::Key,
    made: Mutex<BTreeMap<Week, Arc<CertifiedKey>>>,
}

impl ShortLived {
    pub(super) fn new(seed: &[u8; 32]) -> Self {
        Self {
            seed: hmac::Key::new(hmac::HMAC_SHA256, seed),
            made: Mutex::default(),
        }
    }

    /// The certificate that is shown during `week`.
    pub(super) fn certificate(&self, week: Week) -> Arc<CertifiedKey> {
        let mut made = self.made.lock().unwrap_or_else(PoisonError::into_inner);
        made.retain(|other, _| other.0.abs_diff(week.0) <= 2);
        Arc::clone(made.entry(week).or_insert_with(|| self.make(week)))
    }

    /// What a link of this week names, and the Unix time at which it stops working.
    pub(super) fn for_link(&self, week: Week) -> ([Fingerprint; 2], Duration) {
        let hashes = [week, week.next()].map(|week| self.hash(week));
        (hashes, week.next().next().start())
    }

    /// Whether a link that works during `week` may name this certificate.
    pub(super) fn is_own(&self, hash: Fingerprint, week: Week) -> bool {
        let weeks = [week, week.next(), Week(week.0.saturating_sub(1))];
        weeks.into_iter().any(|week| self.hash(week) == hash)
    }

    fn hash(&self, week: Week) -> Fingerprint {
        fingerprint_of(&self.certificate(week).cert[0])
    }

    fn make(&self, week: Week) -> Arc<CertifiedKey> {
        // One number in 2^32 is no key.
        let candidate = |attempt: u64| {
            let input = [week.0, attempt].map(u64::to_be_bytes);
            SigningKey::from_slice(hmac::sign(&self.seed, input.as_flattened()).as_ref()).ok()
        };
        let key = (0..u64::MAX).find_map(candidate).expect("one is a key");
        let private = key.to_pkcs8_der().expect("a key has an encoding");
        let private = PrivatePkcs8KeyDer::from(private.as_bytes().to_vec());

        let mut params = CertificateParams::new(["tilewire.invalid".into()]).expect("it is a name");
        (params.distinguished_name).push(DnType::CommonName, "tilewire");
        let epoch = rcgen::date_time_ymd(1970, 1, 1);
        params.not_before = epoch + week.start() - MARGIN;
        params.not_after = epoch + week.next().start() + MARGIN;
        let public = key.verifying_key().to_sec1_point(false).as_bytes().into();
        let certificate = params.self_signed(&RepeatableSigner { key, public });
        let chain = vec![certificate.expect("a new key signs").into()];
        let certified = CertifiedKey::from_der(chain, private.into(), &PROVIDER);
        Arc::new(certified.expect("the key is the certificate's"))
    }
}

impl fmt::Debug for ShortLived {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ShortLived").finish_non_exhaustive()
    }
}

/// Signs as RFC 6979 says. ring's signatures are random, and the hash covers the signature.
struct RepeatableSigner {
    key: SigningKey,
    public: Vec<u8>,
}

impl rcgen::PublicKeyData for RepeatableSigner {
    fn der_bytes(&self) -> &[u8] {
        &self.public
    }

    fn algorithm(&self) -> &'static SignatureAlgorithm {
        &PKCS_ECDSA_P256_SHA256
    }
}

impl rcgen::SigningKey for RepeatableSigner {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, rcgen::Error> {
        let signature: DerSignature = self.key.sign(message);
        Ok(signature.as_bytes().into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WEEK: Week = Week(3000);
    const SECOND: Duration = Duration::from_secs(1);

    #[test]
    fn a_link_works_for_at_least_a_week_across_restarts_and_ends_when_it_says() {
        let printed = WEEK.next().start() - SECOND;
        let (hashes, until) = ShortLived::new(&[1; 32]).for_link(Week::at(printed));
        assert!(until - printed >= Duration::from_secs(WEEK_SECONDS));
        let works = |seed, time| {
            let (restarted, week) = (ShortLived::new(&[seed; 32]), Week::at(time));
            hashes.contains(&restarted.hash(week))
                && hashes.iter().all(|&hash| restarted.is_own(hash, week))
        };
        assert!(works(1, printed) && works(1, printed + SECOND) && works(1, until - SECOND));
        assert!(!works(1, until) && !works(2, printed));
    }

    /// If a new version of a dependency changes these bytes, an upgrade breaks every printed link.
    #[test]
    fn a_week_s_certificate_is_pinned_and_lasts_13_days() {
        let certificates = ShortLived::new(&[1; 32]);
        let der = certificates.certificate(WEEK).cert[0].to_vec();
        for date in [b"270628000000Z", b"270711000000Z"] {
            assert!(der.windows(date.len()).any(|bytes| bytes == date));
        }
        assert_eq!(
            certificates.hash(WEEK).to_string(),
            "1ea9c1c34bb1c0652763e372c564132160220e9408b94712dad150735ed1f24b"
        );
    }
}
