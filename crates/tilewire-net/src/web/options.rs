use std::io::{self, ErrorKind};
use std::net::{IpAddr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;

use super::authority::Authority;
use super::host::{Host, Origin};
use super::links::{Endpoint, local_hosts};
use super::short_lived::{ShortLived, Week};
use crate::key::ServerKey;

/// How a listener takes browsers. With the defaults it makes its own certificates, serves no files,
/// and lets in only pages from its own machine or the visitor's.
///
/// ```no_run
/// use tilewire_channel::ListenOptions;
/// use tilewire_net::{SecureListener, ServerKey, WebOptions};
///
/// let (key, web) = (ServerKey::load_default(), WebOptions::new().folder("site")?);
/// let listener = SecureListener::bind_web("[::]:7777", &key, ListenOptions::new(), &web)?;
/// println!("{}", web.links(&key, listener.local_addr())[0]);
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct WebOptions {
    pub(super) folder: Option<PathBuf>,
    pub(super) address: Option<(Host, Option<u16>)>,
    pub(super) origins: Vec<Origin>,
    pub(super) allows_any_origin: bool,
    pub(super) authority: Option<Arc<Authority>>,
    pub(super) proxies: Vec<IpAddr>,
}

impl WebOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Serves the files in this folder to anyone, on the TCP port. Names that start with a dot, and
    /// symbolic links that lead out of it, are left out.
    pub fn folder(mut self, path: impl Into<PathBuf>) -> io::Result<Self> {
        let path = path.into();
        let absolute = path.read_dir().and_then(|_| std::path::absolute(&path));
        self.folder = Some(absolute.map_err(|error| {
            let cause = format!("cannot serve the folder {}: {error}", path.display());
            io::Error::new(error.kind(), cause)
        })?);
        Ok(self)
    }

    /// The `HOST` or `HOST:PORT` by which players reach the server. It goes into the link, and counts
    /// as the server's own name. The port is by default the bound one, or 443 behind a proxy.
    pub fn address(mut self, address: &str) -> io::Result<Self> {
        let parsed = Host::with_port(address).filter(|(_, port)| *port != Some(0));
        self.address = Some(parsed.ok_or_else(|| {
            invalid(format!(
                "{address:?} is not HOST or HOST:PORT in ASCII, such as game.example.org"
            ))
        })?);
        Ok(self)
    }

    /// Also lets in the pages of this origin, such as `https://me.github.io`. A page's whole URL
    /// stands for its origin, and `*` for every page there is.
    pub fn allow_origin(mut self, origin: &str) -> io::Result<Self> {
        match Origin::parse(origin) {
            Some(origin) => self.origins.push(origin),
            None if origin == "*" => self.allows_any_origin = true,
            None => {
                return Err(invalid(format!(
                    "{origin:?} is not an origin, such as https://example.org, or *"
                )));
            }
        }
        Ok(self)
    }

    /// Uses a certificate from an authority for https, `wss` and WebTransport. The files are PEM,
    /// the chain's with the server's own certificate first, and are read again when they change.
    pub fn certificate(
        mut self,
        chain: impl Into<PathBuf>,
        key: impl Into<PathBuf>,
    ) -> io::Result<Self> {
        self.authority = Some(Arc::new(Authority::load(chain.into(), key.into())?));
        Ok(self)
    }

    /// Believes `X-Forwarded-For` and `X-Forwarded-Proto` from this address, where a reverse proxy
    /// ends TLS. The listener then needs its [`address`](Self::address) too.
    #[must_use]
    pub fn trust_proxy(mut self, proxy: IpAddr) -> Self {
        self.proxies.push(proxy.to_canonical());
        self
    }

    /// The links that join a server with this key on `bound`: one for the [address](Self::address)
    /// or the certificate's name, or else one for this machine and one for each of its networks.
    ///
    /// Without a [folder](Self::folder), `PAGE` stands for the URL of the game's page. A link works
    /// for at least a week, and the result changes once a week.
    pub fn links(&self, key: &ServerKey, bound: SocketAddr) -> Vec<String> {
        let is_proxied = !self.proxies.is_empty();
        let short_lived = (self.authority.is_none() && !is_proxied)
            .then(|| ShortLived::new(&key.seed).for_link(Week::current()));
        let port = if is_proxied { 443 } else { bound.port() };
        let names = self.authority.iter().flat_map(|it| it.names());
        let mut named = (self.address.iter().cloned()).chain(names.map(|name| (name, None)));
        let (hosts, port) = match named.next() {
            Some((host, given)) => (vec![host], given.unwrap_or(port)),
            None => (local_hosts(bound.ip()), port),
        };
        let link = |host| Endpoint { host, port }.link(self.folder.is_some(), short_lived);
        hosts.into_iter().map(link).collect()
    }

    /// Whether `host` is this server, by the operator's word or an authority's.
    pub(super) fn is_own(&self, host: &Host) -> bool {
        self.address.as_ref().is_some_and(|(own, _)| own == host)
            || self.authority.as_ref().is_some_and(|it| it.is_for(host))
    }

    pub(super) fn check(&self) -> io::Result<()> {
        if !self.proxies.is_empty() && self.address.is_none() {
            let cause = "a server behind a proxy needs its web address: the name in players' links";
            return Err(invalid(cause.into()));
        }
        Ok(())
    }
}

fn invalid(cause: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, cause)
}
