use std::error::Error;
use std::fmt;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::Path;
use std::sync::Arc;

use rcgen::{CertificateParams, DnType, KeyPair};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;
use tempfile::NamedTempFile;
use tilewire_channel::Fingerprint;

use crate::crypto::{PROVIDER, fingerprint_of};
use crate::data_folder::data_folder;

/// Far more than a key and a certificate take.
const MAX_FILE_BYTES: u64 = 64 * 1024;

/// Who a server is: a private key, and a certificate for it that it signed itself.
///
/// Clients know a server by the certificate's [fingerprint](Self::fingerprint), so a server that
/// has players keeps its key from start to start.
#[derive(Clone)]
pub struct ServerKey {
    pub(crate) certified: Arc<CertifiedKey>,
    fingerprint: Fingerprint,
    /// As secret as the key. The keys of the certificates for browsers follow from it.
    #[cfg(feature = "browsers")]
    pub(crate) seed: [u8; 32],
}

impl ServerKey {
    /// A new key that is kept nowhere.
    ///
    /// # Panics
    /// If the system has no source of random numbers.
    pub fn generate() -> Self {
        Self::from_pem(generate_pem().as_bytes()).expect("a new key is valid")
    }

    /// The key in `server-key.pem` in the [data folder](data_folder), which is made on first use.
    /// If that fails, the log says why, and the key is a temporary one.
    pub fn load_default() -> Self {
        let folder = data_folder().ok_or_else(|| io::Error::other("this user has no data folder"));
        let key = folder.and_then(|folder| Self::load_or_create(folder.join("server-key.pem")));
        key.unwrap_or_else(|error| {
            log::warn!("the server's key is temporary, so players who return after a restart will be told that it changed: {error}");
            Self::generate()
        })
    }

    /// Reads the key at `path`, or makes one there if there is no file or an empty one. No other
    /// file is ever changed.
    ///
    /// A new file appears whole or not at all, and only its owner can read it. Servers that start
    /// at once get the same key. The file is PEM: a certificate and its private key.
    pub fn load_or_create(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let explain = |verb, error: io::Error| {
            let cause = format!("cannot {verb} the server key {}: {error}", path.display());
            io::Error::new(error.kind(), cause)
        };
        if fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() == 0) {
            fill(path).map_err(|error| explain("create", error))?;
        }
        match Self::load(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                create(path).map_err(|error| explain("create", error))?;
                Self::load(path)
            }
            loaded => loaded,
        }
        .map_err(|error| explain("read", error))
    }

    /// What clients know this server by.
    pub fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    fn load(path: &Path) -> io::Result<Self> {
        let mut pem = Vec::new();
        let file = File::open(path)?;
        // Waits for a `fill`. Where there are no locks, none can be under way.
        file.lock_shared().ok();
        file.take(MAX_FILE_BYTES).read_to_end(&mut pem)?;
        Self::from_pem(&pem).map_err(|error| io::Error::new(ErrorKind::InvalidData, error))
    }

    /// The errors never quote the file, which is secret.
    fn from_pem(pem: &[u8]) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let certificate =
            CertificateDer::from_pem_slice(pem).map_err(|_| "it holds no certificate in PEM")?;
        let key =
            PrivateKeyDer::from_pem_slice(pem).map_err(|_| "it holds no private key in PEM")?;
        let fingerprint = fingerprint_of(&certificate);
        Ok(Self {
            #[cfg(feature = "browsers")]
            seed: seed_of(&key),
            certified: Arc::new(CertifiedKey::from_der(vec![certificate], key, &PROVIDER)?),
            fingerprint,
        })
    }
}

// It never changes, so a panic cannot leave it half changed.
impl UnwindSafe for ServerKey {}
impl RefUnwindSafe for ServerKey {}

impl fmt::Debug for ServerKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ServerKey({})", self.fingerprint)
    }
}

#[cfg(feature = "browsers")]
fn seed_of(key: &PrivateKeyDer<'_>) -> [u8; 32] {
    let key = ring::hmac::Key::new(ring::hmac::HMAC_SHA256, key.secret_der());
    let seed = ring::hmac::sign(&key, b"tilewire short-lived certificates");
    seed.as_ref().try_into().expect("SHA-256 has 32 bytes")
}

/// A P-256 key, which every TLS library takes, and a certificate that does not expire.
fn generate_pem() -> String {
    let key = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)
        .expect("the system gives random numbers");
    let mut params = CertificateParams::default();
    params
        .distinguished_name
        .push(DnType::CommonName, "tilewire");
    let certificate = params.self_signed(&key).expect("a new key signs");
    certificate.pem() + &key.serialize_pem()
}

/// Puts a new key at `path`, unless another process has just done so.
fn create(path: &Path) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().ok_or(ErrorKind::IsADirectory)?;
    fs::create_dir_all(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.as_file_mut().write_all(generate_pem().as_bytes())?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(&path) {
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
        _ if cfg!(unix) => File::open(folder)?.sync_all(),
        _ => Ok(()),
    }
}

/// Writes a new key into an empty file, unless another process has just done so. The file is not
/// replaced, since it may be a link or be mounted into a container.
fn fill(path: &Path) -> io::Result<()> {
    let mut file = File::options().write(true).open(path)?;
    file.lock()?;
    if file.metadata()?.len() > 0 {
        return Ok(());
    }
    #[cfg(unix)]
    file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    let stored = file.write_all(generate_pem().as_bytes());
    // A part of a key would fail every later start.
    stored
        .and_then(|()| file.sync_all())
        .inspect_err(|_| drop(file.set_len(0)))
}
