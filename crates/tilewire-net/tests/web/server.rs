use std::fs;
use std::net::SocketAddr;
use std::path::Path;

use rustls::pki_types::CertificateDer;
use tilewire_channel::{Fingerprint, ListenOptions, Privacy};
use tilewire_net::{SecureListener, ServerKey, WebOptions};

pub(crate) struct Server {
    pub(crate) listener: SecureListener,
    pub(crate) address: SocketAddr,
    pub(crate) link: String,
}

impl Server {
    pub(crate) fn start(web: &WebOptions) -> Self {
        Self::with(&ServerKey::generate(), ListenOptions::new(), web)
    }

    pub(crate) fn with(key: &ServerKey, options: ListenOptions, web: &WebOptions) -> Self {
        let listener = SecureListener::bind_web("127.0.0.1:0", key, options, web).unwrap();
        let address = listener.local_addr();
        Self {
            listener,
            address,
            link: web.links(key, address).remove(0),
        }
    }

    /// The list in the link.
    pub(crate) fn hashes(&self) -> &str {
        let mut fields = self.link.split('&');
        fields.find_map(|it| it.strip_prefix("hashes=")).unwrap()
    }
}

/// Writes `cert.pem` and `key.pem` as an authority would.
pub(crate) fn issue(folder: &Path, names: &[&str]) -> CertificateDer<'static> {
    let names = Vec::from_iter(names.iter().map(ToString::to_string));
    let issued = rcgen::generate_simple_self_signed(names).unwrap();
    fs::write(folder.join("cert.pem"), issued.cert.pem()).unwrap();
    fs::write(folder.join("key.pem"), issued.signing_key.serialize_pem()).unwrap();
    issued.cert.into()
}

pub(crate) fn certified(folder: &Path) -> WebOptions {
    let options = WebOptions::new().certificate(folder.join("cert.pem"), folder.join("key.pem"));
    options.unwrap()
}

pub(crate) fn sha256(bytes: impl AsRef<[u8]>) -> Fingerprint {
    let hash = ring::digest::digest(&ring::digest::SHA256, bytes.as_ref());
    Fingerprint::from_bytes(hash.as_ref().try_into().unwrap())
}

/// What a page's login signs, as the manual gives it.
pub(crate) fn stated(kind: &str, value: &str) -> Privacy {
    Privacy::Certified(sha256(format!("tilewire {kind} {value}")))
}
