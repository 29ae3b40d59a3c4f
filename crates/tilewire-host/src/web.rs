//! How the server takes browsers: the `--web` flags, the file's `[web]` table, and the printed links.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Deserialize;
use tilewire::channel::driver::now;
use tilewire::net::{WebOptions, data_folder};
use tilewire::{Game, Host, Server};

use crate::error::HostError;
use crate::options::expand_home;
use crate::output::STDERR;

/// How often the links are compared with those that were printed.
const LINK_INTERVAL: Duration = Duration::from_secs(60 * 60);

/// What the `--web` flags say. If any is set, they replace the game's own [`WebOptions`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Web {
    /// The folder whose files are served on the TCP port.
    pub folder: Option<PathBuf>,
    /// The `HOST[:PORT]` by which players reach the server.
    pub address: Option<String>,
    /// The origins of other pages that may join, or `*`.
    pub origins: Vec<String>,
    /// A chain of certificates from an authority, as PEM.
    pub cert: Option<PathBuf>,
    /// Its private key, as PEM.
    pub key: Option<PathBuf>,
    /// The reverse proxies whose forwarded addresses are believed.
    pub proxies: Vec<IpAddr>,
}

#[derive(Default, clap::Args, Deserialize)]
#[command(next_help_heading = "Browsers")]
#[group(id = "tilewire_host_web")]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WebFlags {
    /// Serves this folder's files to anyone, on the TCP port, and prints the link that joins
    #[arg(id = "web", long, value_name = "FOLDER")]
    folder: Option<PathBuf>,

    /// The name by which players reach this server, for the link [default: the certificate's, or
    /// this machine's addresses]
    #[arg(id = "web-address", long, value_name = "HOST[:PORT]")]
    address: Option<String>,

    /// Lets pages from elsewhere join, such as https://me.github.io; * is any page
    #[arg(id = "web-origin", long, value_name = "ORIGIN", value_delimiter = ',')]
    #[allow(rustdoc::bare_urls, reason = "it is the flag's help")]
    origins: Vec<String>,

    /// A certificate from an authority, as PEM with its chain; it is read again when it is renewed
    #[arg(id = "web-cert", long, value_name = "FILE")]
    cert: Option<PathBuf>,

    /// That certificate's private key, as PEM
    #[arg(id = "web-key", long, value_name = "FILE")]
    key: Option<PathBuf>,

    /// A reverse proxy that ends TLS; X-Forwarded-For is believed only from this address
    #[arg(id = "web-proxy", long, value_name = "IP", value_delimiter = ',')]
    proxies: Vec<IpAddr>,
}

impl From<WebFlags> for Web {
    fn from(flags: WebFlags) -> Self {
        Self {
            folder: flags.folder,
            address: flags.address,
            origins: flags.origins,
            cert: flags.cert,
            key: flags.key,
            proxies: flags.proxies,
        }
    }
}

impl Web {
    /// Checks the settings and reads the certificate, for [`Settings::web`](tilewire::Settings::web).
    /// `None` if nothing is set.
    pub fn load(&self) -> Result<Option<WebOptions>, HostError> {
        let options = (*self != Self::default()).then(|| self.to_options());
        options.transpose().map_err(HostError::Web)
    }

    /// Takes from `other` what is not set here.
    pub(crate) fn or(self, other: Self) -> Self {
        fn first<T>(own: Vec<T>, other: Vec<T>) -> Vec<T> {
            if own.is_empty() { other } else { own }
        }
        Self {
            folder: self.folder.or(other.folder),
            address: self.address.or(other.address),
            origins: first(self.origins, other.origins),
            cert: self.cert.or(other.cert),
            key: self.key.or(other.key),
            proxies: first(self.proxies, other.proxies),
        }
    }

    pub(crate) fn expand_home(mut self) -> Result<Self, HostError> {
        for path in [&mut self.folder, &mut self.cert, &mut self.key] {
            *path = path.take().map(expand_home).transpose()?;
        }
        Ok(self)
    }

    /// Refuses to serve a folder that holds one of `secrets`, the certificate's key or the data folder.
    pub(crate) fn check_secrets(&self, secrets: [Option<&Path>; 2]) -> Result<(), HostError> {
        let Some(Ok(folder)) = self.folder.as_deref().map(Path::canonicalize) else {
            return Ok(());
        };
        // A key that is yet to be made lies where its nearest ancestor does.
        let is_served = |path: &Path| {
            let path = std::path::absolute(path).unwrap_or_default();
            let real = path.ancestors().find_map(|it| it.canonicalize().ok());
            real.is_some_and(|real| real.starts_with(&folder))
        };
        let data = data_folder();
        let secrets = secrets
            .into_iter()
            .chain([&self.key, &data].map(Option::as_deref));
        match secrets.flatten().find(|path| is_served(path)) {
            Some(secret) => Err(HostError::Web(io::Error::other(format!(
                "--web would let anyone download {}; give it a folder that holds only the page",
                secret.display()
            )))),
            None => Ok(()),
        }
    }

    fn to_options(&self) -> io::Result<WebOptions> {
        let mut web =
            (self.proxies.iter().copied()).fold(WebOptions::new(), WebOptions::trust_proxy);
        if let Some(folder) = &self.folder {
            web = web.folder(folder)?;
        }
        if let Some(address) = &self.address {
            web = web.address(address)?;
        } else if !self.proxies.is_empty() {
            let cause =
                "--web-proxy needs --web-address: the name by which players reach the proxy";
            return Err(io::Error::other(cause));
        }
        for origin in &self.origins {
            web = web.allow_origin(origin.trim())?;
        }
        match (&self.cert, &self.key) {
            (Some(chain), Some(key)) => web.certificate(chain, key),
            (None, None) => Ok(web),
            _ => Err(io::Error::other("--web-cert and --web-key go together")),
        }
    }
}

/// The links that were printed last. A server that runs for weeks prints new ones, before the old
/// ones stop working.
pub(crate) struct Links {
    bound: SocketAddr,
    printed: Vec<String>,
    due: Instant,
}

impl Links {
    pub(crate) fn print<G: Game>(server: &mut Server<G>, bound: SocketAddr) -> Self {
        let mut links = Self {
            bound,
            printed: Vec::new(),
            due: now(),
        };
        links.print_if_new(server.web_links(bound));
        links
    }

    pub(crate) fn renew<G: Game>(&mut self, host: &Host<G>) {
        let bound = self.bound;
        if now() >= self.due
            && let Ok(links) = host.with(move |server| server.web_links(bound))
        {
            self.print_if_new(links);
        }
    }

    fn print_if_new(&mut self, links: Vec<String>) {
        for link in links.iter().filter(|link| !self.printed.contains(link)) {
            STDERR.print(&format!("play in a browser: {link}"));
        }
        (self.printed, self.due) = (links, now() + LINK_INTERVAL);
    }
}
