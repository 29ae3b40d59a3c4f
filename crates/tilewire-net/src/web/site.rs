//! Which requests for a link are let in, and what such a link's login signs.
//!
//! A page cannot see the certificate that its browser was shown. So it states in its request whom
//! it believes it has reached: the hashes that it trusts, or a name. A server takes only a statement
//! that is true of itself, and both ends use its hash where a native link uses the certificate's.
//! A server that passes a visitor's login on to another would have to pass that statement on too.

use std::net::IpAddr;
use std::sync::{Arc, Mutex, PoisonError};

use ring::digest::{SHA256, digest};
use rustls::sign::CertifiedKey;
use tilewire_channel::driver::now;
use tilewire_channel::{Fingerprint, ListenOptions, Privacy};

use super::download::Downloads;
use super::host::{Host, Origin};
use super::options::WebOptions;
use super::short_lived::{ShortLived, Week};
use crate::key::ServerKey;
use crate::throttle::Throttle;

const PATH: &str = "/tilewire";
const MAX_HASHES: usize = 8;
/// How much of a visitor's text is quoted.
const MAX_QUOTED_CHARS: usize = 100;

/// What the browsers of one listener share.
#[derive(Debug)]
pub(crate) struct Site {
    pub(super) options: WebOptions,
    pub(super) downloads: Arc<Downloads>,
    short_lived: ShortLived,
    warnings: Mutex<Throttle>,
}

/// A request for a WebSocket or a WebTransport session.
#[derive(Clone, Copy, Debug)]
pub(super) struct LinkRequest<'a> {
    /// The path and the query.
    pub(super) target: &'a str,
    /// The `HOST:PORT` that the browser dialled.
    pub(super) authority: &'a str,
    pub(super) origin: Option<&'a str>,
    pub(super) is_encrypted: bool,
}

impl Site {
    pub(crate) fn new(
        options: &WebOptions,
        key: &ServerKey,
        caps: ListenOptions,
    ) -> std::io::Result<Arc<Self>> {
        options.check()?;
        Ok(Arc::new(Self {
            options: options.clone(),
            downloads: Arc::new(Downloads::new(caps)),
            short_lived: ShortLived::new(&key.seed),
            warnings: Mutex::new(Throttle::new(1, 5)),
        }))
    }

    /// Whether https and `wss` are served.
    pub(crate) fn has_authority(&self) -> bool {
        self.options.authority.is_some()
    }

    pub(crate) fn proxies(&self) -> impl Iterator<Item = IpAddr> {
        self.options.proxies.iter().copied()
    }

    /// What a browser is shown.
    pub(super) fn certificate(&self) -> Arc<CertifiedKey> {
        match &self.options.authority {
            Some(authority) => authority.certificate(),
            None => self.short_lived.certificate(Week::current()),
        }
    }

    /// How private the link is, or why it is refused.
    pub(super) fn admit(&self, request: LinkRequest<'_>) -> Result<Privacy, String> {
        let (path, query) = (request.target.split_once('?')).unwrap_or((request.target, ""));
        if path != PATH {
            return Err(format!("the game is at {PATH}, not at {}", quote(path)));
        }
        if let Some(origin) = request.origin
            && !self.allows(origin, request.authority)
        {
            return Err(format!(
                "the page comes from {}, which is not an allowed origin (--web-origin)",
                quote(origin)
            ));
        }
        let mut pairs = query.split('&').filter_map(|pair| pair.split_once('='));
        let Some((kind, value)) = pairs.find(|(key, _)| ["hashes", "name"].contains(key)) else {
            return Ok(Privacy::Open);
        };
        if !request.is_encrypted {
            return Err(
                "the page used TLS, but no trusted proxy (--web-proxy) says so \
                        with X-Forwarded-Proto and X-Forwarded-For"
                    .into(),
            );
        }
        match kind {
            "hashes" => self.check_hashes(value)?,
            _ => self.check_name(value)?,
        }
        let hash = digest(&SHA256, format!("tilewire {kind} {value}").as_bytes());
        let hash = hash.as_ref().try_into().expect("SHA-256 has 32 bytes");
        Ok(Privacy::Certified(Fingerprint::from_bytes(hash)))
    }

    /// Refuses a name that someone else may have pointed at this machine.
    pub(super) fn check_host(&self, authority: &str) -> Result<(), String> {
        match Host::with_port(authority) {
            Some((Host::Ip(_), _)) => Ok(()),
            Some((host, _)) if host.is_loopback() || self.options.is_own(&host) => Ok(()),
            _ => Err(unknown_name(authority)),
        }
    }

    /// A page that may not join could otherwise get in by framing the server's own page.
    pub(super) fn framers(&self) -> String {
        if self.options.allows_any_origin {
            return "*".into();
        }
        let others = self.options.origins.iter().map(|it| format!(" {it}"));
        format!("'self'{}", String::from_iter(others))
    }

    /// Tells the operator, since a browser hides the reason from its page.
    pub(super) fn log_refusal(&self, visitor: IpAddr, cause: &str) {
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        let now = now();
        if warnings.next_slot(now) <= now {
            warnings.book(now);
            log::warn!("refused a browser at {visitor}: {cause}");
        }
    }

    fn allows(&self, origin: &str, authority: &str) -> bool {
        let options = &self.options;
        let is_allowed = |origin: Origin| {
            // A page that dials its own name proves nothing, since whoever owns the name can point it
            // here once the page has loaded. An IP address cannot be moved like that.
            let dials_own_ip = matches!(origin.host, Host::Ip(_))
                && Host::with_port(authority).is_some_and(|(host, _)| host == origin.host);
            dials_own_ip
                || origin.host.is_loopback()
                || options.origins.contains(&origin)
                || options.is_own(&origin.host)
        };
        options.allows_any_origin || Origin::parse(origin).is_some_and(is_allowed)
    }

    fn check_hashes(&self, list: &str) -> Result<(), String> {
        let week = Week::current();
        let is_own = |hash: &str| (hash.parse()).is_ok_and(|it| self.short_lived.is_own(it, week));
        if list.split(',').count() > MAX_HASHES || !list.split(',').all(is_own) {
            return Err("its link names a certificate that is not this server's".into());
        }
        Ok(())
    }

    fn check_name(&self, name: &str) -> Result<(), String> {
        match Host::parse(name) {
            Some(host) if self.options.is_own(&host) => Ok(()),
            _ => Err(unknown_name(name)),
        }
    }
}

fn unknown_name(name: &str) -> String {
    let name = quote(name);
    format!("{name} is neither the server's web address (--web-address) nor in its certificate")
}

fn quote(text: &str) -> String {
    let start: String = text.chars().take(MAX_QUOTED_CHARS).collect();
    format!("{start:?}")
}
