//! A certificate from an authority, in PEM files that a renewal replaces.

use std::fmt;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::sign::CertifiedKey;
use tilewire_channel::driver::now;
use webpki::EndEntityCert;

use super::host::Host;
use crate::crypto::PROVIDER;

/// Far more than a chain takes.
const MAX_FILE_BYTES: u64 = 256 * 1024;
/// A handshake reads the files again if the last look is this old.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct Authority {
    chain_path: PathBuf,
    key_path: PathBuf,
    loaded: Mutex<Loaded>,
}

struct Loaded {
    certified: Arc<CertifiedKey>,
    checked_at: Instant,
    /// Keeps a run of failures to one line in the log.
    is_failing: bool,
}

impl Authority {
    pub(super) fn load(chain_path: PathBuf, key_path: PathBuf) -> io::Result<Self> {
        let chain = read_chain(&chain_path)?;
        let loaded = Loaded {
            certified: with_key(chain, &key_path)?,
            checked_at: now(),
            is_failing: false,
        };
        Ok(Self {
            chain_path,
            key_path,
            loaded: Mutex::new(loaded),
        })
    }

    /// The last pair that was valid, since a renewal writes the two files one after the other.
    pub(super) fn certificate(&self) -> Arc<CertifiedKey> {
        let mut loaded = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        if now() >= loaded.checked_at + CHECK_INTERVAL {
            loaded.checked_at = now();
            let renewal = self.renew(&mut loaded.certified);
            if let (Err(error), false) = (&renewal, loaded.is_failing) {
                log::warn!("keeping the certificate that was loaded before: {error}");
            }
            loaded.is_failing = renewal.is_err();
        }
        Arc::clone(&loaded.certified)
    }

    /// The names that it spells out. A wildcard also covers machines that are not this one.
    pub(super) fn names(&self) -> Vec<Host> {
        let certified = self.certificate();
        let leaf = EndEntityCert::try_from(&certified.cert[0]);
        let names = leaf.iter().flat_map(|leaf| leaf.valid_dns_names());
        names.filter_map(Host::parse).collect()
    }

    pub(super) fn is_for(&self, host: &Host) -> bool {
        let Host::Ip(ip) = *host else {
            return self.names().contains(host);
        };
        let (certified, ip) = (self.certificate(), ServerName::from(ip));
        EndEntityCert::try_from(&certified.cert[0])
            .is_ok_and(|leaf| leaf.verify_is_valid_for_subject_name(&ip).is_ok())
    }

    fn renew(&self, certified: &mut Arc<CertifiedKey>) -> io::Result<()> {
        let chain = read_chain(&self.chain_path)?;
        if chain != certified.cert {
            *certified = with_key(chain, &self.key_path)?;
            log::info!("loaded the new certificate {}", self.chain_path.display());
        }
        Ok(())
    }
}

impl fmt::Debug for Authority {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Authority({})", self.chain_path.display())
    }
}

fn read_chain(path: &Path) -> io::Result<Vec<CertificateDer<'static>>> {
    read("certificate", path, |pem| {
        let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(pem).collect();
        let chain = chain.ok().filter(|chain| !chain.is_empty());
        chain.ok_or("it holds no whole certificate in PEM".into())
    })
}

fn with_key(chain: Vec<CertificateDer<'static>>, path: &Path) -> io::Result<Arc<CertifiedKey>> {
    read("certificate's key", path, |pem| {
        let key = PrivateKeyDer::from_pem_slice(pem)
            .map_err(|_| "it holds no private key in PEM, or one with a passphrase")?;
        match CertifiedKey::from_der(chain, key, &PROVIDER) {
            Ok(certified) => Ok(Arc::new(certified)),
            Err(rustls::Error::InconsistentKeys(_)) => {
                Err("it is not the key of the first certificate in the chain".into())
            }
            Err(error) => Err(error.to_string()),
        }
    })
}

/// The errors name the file, and never quote it.
fn read<T>(
    what: &str,
    path: &Path,
    parse: impl FnOnce(&[u8]) -> Result<T, String>,
) -> io::Result<T> {
    let mut pem = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_FILE_BYTES).read_to_end(&mut pem));
    let pem = pem.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&pem);
    read.and_then(|_| parse(pem).map_err(|cause| io::Error::new(ErrorKind::InvalidData, cause)))
        .map_err(|error| {
            let cause = format!("cannot use the {what} {}: {error}", path.display());
            io::Error::new(error.kind(), cause)
        })
}
