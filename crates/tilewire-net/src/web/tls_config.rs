//! One port, two certificates: the protocol that a client offers (ALPN) says which it is shown.

use std::sync::Arc;

use rustls::ServerConfig;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use super::site::Site;
use crate::crypto::{ALPN, server_config};
use crate::key::ServerKey;

pub(crate) const HTTP3: &[u8] = b"h3";
const HTTP1: &[u8] = b"http/1.1";

#[derive(Debug)]
struct ByProtocol {
    key: ServerKey,
    site: Arc<Site>,
}

impl ResolvesServerCert for ByProtocol {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let is_native = (hello.alpn().into_iter().flatten()).any(|protocol| protocol == ALPN);
        Some(match is_native {
            true => Arc::clone(&self.key.certified),
            false => self.site.certificate(),
        })
    }
}

pub(crate) fn for_quic(key: &ServerKey, site: &Arc<Site>) -> Arc<ServerConfig> {
    also_speaking(HTTP3, key, site)
}

/// On TCP a browser takes only an authority's certificate.
pub(crate) fn for_tcp(key: &ServerKey, site: &Arc<Site>) -> Arc<ServerConfig> {
    match site.has_authority() {
        true => also_speaking(HTTP1, key, site),
        false => server_config(Arc::clone(&key.certified)),
    }
}

fn also_speaking(protocol: &[u8], key: &ServerKey, site: &Arc<Site>) -> Arc<ServerConfig> {
    let mut config = Arc::unwrap_or_clone(server_config(Arc::clone(&key.certified)));
    config.alpn_protocols.push(protocol.into());
    config.cert_resolver = Arc::new(ByProtocol {
        key: key.clone(),
        site: Arc::clone(site),
    });
    Arc::new(config)
}
