use std::net::{Ipv6Addr, SocketAddr, ToSocketAddrs};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::{env, fmt};

use tilewire::net::ServerKey;
use tilewire::{Game, Server, Settings};

use crate::config::ConfigFile;
use crate::error::HostError;

const DEFAULT_PORT: u16 = 7777;

/// What a server's flags say. Set them, and call [`serve`](Self::serve).
///
/// With the feature `clap`, a game can flatten them into its own clap 4 parser.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Options {
    /// The address to listen on; port 0 picks a free one. Default: `0.0.0.0:7777`.
    pub bind: Option<String>,
    /// How many may play at once. Default: what the server's settings say.
    pub max_players: Option<NonZeroUsize>,
    /// How many may watch at once, if the game admits spectators. Default: what the server's
    /// settings say.
    pub max_spectators: Option<usize>,
    /// How many connections one address may have. Default: what the server's settings say.
    pub max_per_address: Option<NonZeroUsize>,
    /// What players must give to join.
    pub password: Option<String>,
    /// The file to record a replay in. An earlier replay there is kept under another name.
    pub record: Option<PathBuf>,
    /// The file with the key by which clients know the server, which is made if it is missing.
    /// Default: what the server's settings say.
    pub key: Option<PathBuf>,
    /// The name under which players on the local network find the server. Default: what the
    /// server's settings say.
    #[cfg(feature = "lan")]
    pub announce: Option<String>,
    /// Where [`serve`](Self::serve) offers Prometheus metrics: `HOST:PORT`, or a port on loopback.
    /// Default: nowhere.
    pub metrics: Option<String>,
    /// Among how many threads a tick may be shared. Default: what the server's settings say.
    pub workers: Option<NonZeroUsize>,
    /// A TOML file with the others, for those that are `None`.
    pub config: Option<PathBuf>,
    /// How browsers are taken. In the file it is the table `[web]`.
    #[cfg(feature = "browsers")]
    pub web: crate::web::Web,
}

/// Leaves out the password.
impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("bind", &self.bind)
            .field("max_players", &self.max_players)
            .field("max_spectators", &self.max_spectators)
            .field("max_per_address", &self.max_per_address)
            .field("record", &self.record)
            .field("key", &self.key)
            .field("metrics", &self.metrics)
            .field("workers", &self.workers)
            .field("config", &self.config)
            .finish_non_exhaustive()
    }
}

/// The steps of [`serve`](Self::serve), for a program that runs its server itself.
impl Options {
    /// Reads the [`config`](Self::config) file, if there is one, for what no flag has set. It
    /// also refuses an empty password, and [expands](expand_home) `~` in paths.
    pub fn with_config_file(self) -> Result<Self, HostError> {
        if self.password.as_deref() == Some("") {
            return Err(HostError::EmptyPassword);
        }
        let config = self.config.map(expand_home).transpose()?;
        let file = match config.clone() {
            Some(path) => {
                ConfigFile::read(&path).map_err(|problem| HostError::Config { path, problem })?
            }
            None => ConfigFile::default(),
        };
        let options = Self {
            bind: self.bind.or(file.bind),
            max_players: self.max_players.or(file.max_players),
            max_per_address: self.max_per_address.or(file.max_per_address),
            max_spectators: self.max_spectators.or(file.max_spectators),
            password: self.password.or(file.password),
            record: self.record.or(file.record).map(expand_home).transpose()?,
            key: self.key.or(file.key).map(expand_home).transpose()?,
            #[cfg(feature = "lan")]
            announce: self.announce.or(file.announce),
            metrics: self.metrics.or(file.metrics),
            workers: self.workers.or(file.workers),
            config: None,
            #[cfg(feature = "browsers")]
            web: self.web.or(file.web.into()).expand_home()?,
        };
        #[cfg(feature = "browsers")]
        (options.web).check_secrets([&config, &options.key].map(Option::as_deref))?;
        Ok(options)
    }

    /// What [`bind`](Self::bind) resolves to, for [`Server::bind`].
    pub fn addresses(&self) -> Result<Vec<SocketAddr>, HostError> {
        let address = with_default_port(self.bind.as_deref().unwrap_or("0.0.0.0"));
        let resolved = address.to_socket_addrs().map(Vec::from_iter);
        resolved.map_err(|error| HostError::Address { address, error })
    }

    /// Reads or makes the [`key`](Self::key) file, if there is one, for [`Settings::key`].
    pub fn load_key(&self) -> Result<Option<ServerKey>, HostError> {
        let key = self.key.as_ref().map(ServerKey::load_or_create);
        key.transpose().map_err(HostError::Key)
    }

    /// Lays these options, but for the key, over the game's settings. An empty password is none.
    pub fn settings(&self, mut settings: Settings) -> Settings {
        if let Some(count) = self.max_players {
            settings = settings.max_players(count.get());
        }
        if let Some(count) = self.max_per_address {
            settings = settings.max_per_address(count.get());
        }
        if let Some(count) = self.max_spectators {
            settings = settings.max_spectators(count);
        }
        if let Some(count) = self.workers {
            settings = settings.max_workers(count.get());
        }
        #[cfg(feature = "lan")]
        if let Some(name) = &self.announce {
            settings = settings.announce(name);
        }
        match self.password.as_deref() {
            None | Some("") => settings,
            Some(password) => settings.password(password),
        }
    }

    /// Starts the replay, if one is asked for.
    pub fn start_recording<G: Game>(&self, server: &mut Server<G>) -> Result<(), HostError> {
        let started = self.record.as_ref().map(|path| server.record(path));
        started.unwrap_or(Ok(())).map_err(HostError::Record)
    }
}

/// `HOST[:PORT][#FINGERPRINT]` with port 7777 if it has none. An IPv6 address needs brackets only
/// before a port.
pub fn with_default_port(address: &str) -> String {
    if let Some((address, fingerprint)) = address.split_once('#') {
        format!("{}#{fingerprint}", with_default_port(address))
    } else if address.parse::<Ipv6Addr>().is_ok() {
        format!("[{address}]:{DEFAULT_PORT}")
    } else if address.ends_with(']') || !address.contains(':') {
        format!("{address}:{DEFAULT_PORT}")
    } else {
        address.to_owned()
    }
}

/// `path` with the user's home folder in place of a leading `~`. No shell does that in a file, or in
/// `--flag=~/x`.
pub fn expand_home(path: PathBuf) -> Result<PathBuf, HostError> {
    match (path.strip_prefix("~"), env::home_dir()) {
        (Ok(rest), Some(home)) => Ok(home.join(rest)),
        (Ok(_), None) => Err(HostError::NoHome(path)),
        (Err(_), _) => Ok(path),
    }
}

#[test]
fn an_address_gets_a_port_only_if_it_has_none() {
    for (given, whole) in [
        ("localhost", "localhost:7777"),
        ("localhost:1", "localhost:1"),
        ("127.0.0.1", "127.0.0.1:7777"),
        ("::1", "[::1]:7777"),
        ("[::1]", "[::1]:7777"),
        ("[::1]:1", "[::1]:1"),
        ("localhost#ab", "localhost:7777#ab"),
        ("::1#ab", "[::1]:7777#ab"),
        ("[::1]:1#ab", "[::1]:1#ab"),
    ] {
        assert_eq!(with_default_port(given), whole);
    }
}
