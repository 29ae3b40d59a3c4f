use std::fmt;
use std::time::Duration;

#[cfg(native)]
use tilewire_channel::ListenOptions;
#[cfg(net)]
use tilewire_net::ServerKey;

/// Half of what opens, which leaves room for the first and the last keyframe.
const MAX_REPLAY_BYTES: usize = 1 << 30;

/// A server's limits and habits.
#[derive(Clone)]
pub struct Settings {
    pub(crate) max_players: usize,
    pub(crate) max_spectators: usize,
    pub(crate) max_workers: Option<usize>,
    pub(crate) password: Option<String>,
    pub(crate) max_claimed_names: usize,
    pub(crate) new_claims_per_address: u32,
    pub(crate) login_timeout: Duration,
    #[cfg(native)]
    pub(crate) listen_options: Option<ListenOptions>,
    #[cfg(native)]
    pub(crate) max_per_address: Option<usize>,
    #[cfg(net)]
    pub(crate) key: Option<ServerKey>,
    #[cfg(all(net, feature = "browsers"))]
    pub(crate) web: tilewire_net::WebOptions,
    #[cfg(lan)]
    pub(crate) announce: Option<String>,
    pub(crate) actions_per_second: u32,
    pub(crate) chat_lines_per_minute: u32,
    pub(crate) chunk_queue_bytes: usize,
    pub(crate) max_backlog_bytes: usize,
    pub(crate) max_bytes_per_second: Option<u32>,
    pub(crate) autosave_interval: Duration,
    pub(crate) ping_share_interval: Option<Duration>,
    pub(crate) hash_interval_ticks: u32,
    pub(crate) keyframe_interval: Duration,
    pub(crate) max_replay_bytes: u64,
}

impl Settings {
    /// The defaults.
    pub fn new() -> Self {
        Self {
            max_players: 16,
            max_spectators: 16,
            max_workers: None,
            password: None,
            max_claimed_names: 10_000,
            new_claims_per_address: 32,
            login_timeout: Duration::from_secs(5),
            #[cfg(native)]
            listen_options: None,
            #[cfg(native)]
            max_per_address: None,
            #[cfg(net)]
            key: None,
            #[cfg(all(net, feature = "browsers"))]
            web: tilewire_net::WebOptions::new(),
            #[cfg(lan)]
            announce: None,
            actions_per_second: 60,
            chat_lines_per_minute: 60,
            chunk_queue_bytes: 16 << 10,
            max_backlog_bytes: 16 << 20,
            max_bytes_per_second: None,
            autosave_interval: Duration::from_secs(30),
            ping_share_interval: None,
            hash_interval_ticks: 1,
            keyframe_interval: Duration::from_secs(10),
            max_replay_bytes: MAX_REPLAY_BYTES as u64,
        }
    }

    /// How many may play at once. Default: 16.
    #[must_use]
    pub fn max_players(mut self, count: usize) -> Self {
        self.max_players = count;
        self
    }

    /// How many may watch at once, of those whom the game [admits](crate::Game::admits_spectator).
    /// They take no player's place. Default: 16.
    #[must_use]
    pub fn max_spectators(mut self, count: usize) -> Self {
        self.max_spectators = count;
        self
    }

    /// Among how many threads a tick's work may be shared, the server's own included; from 1 to 256.
    /// The others start only once there is enough work for them, and change no outcome.
    /// Default: one for each core.
    #[must_use]
    pub fn max_workers(mut self, count: usize) -> Self {
        self.max_workers = Some(count.clamp(1, 256));
        self
    }

    /// What every client but a local one must give. A server that has one takes only private links.
    #[must_use]
    pub fn password(mut self, password: impl Into<String>) -> Self {
        self.password = Some(password.into());
        self
    }

    /// How many names may be claimed, each with its saved state. Default: 10,000.
    #[must_use]
    pub fn max_claimed_names(mut self, count: usize) -> Self {
        self.max_claimed_names = count;
        self
    }

    /// How many names one address may claim at once; at least 1. After that it may claim one in
    /// ten minutes. Default: 32.
    #[must_use]
    pub fn new_claims_per_address(mut self, count: u32) -> Self {
        self.new_claims_per_address = count.max(1);
        self
    }

    /// How long a connection has to log in. Default: 5 s.
    #[must_use]
    pub fn login_timeout(mut self, timeout: Duration) -> Self {
        self.login_timeout = timeout;
        self
    }

    /// Who may connect to the ports that are [bound](crate::Server::bind) from now on, and under
    /// which limits. Default: [`ListenOptions::new`], with 1,024 more connections than players and
    /// spectators.
    #[cfg(native)]
    #[must_use]
    pub fn listen_options(mut self, options: ListenOptions) -> Self {
        self.listen_options = Some(options);
        self
    }

    /// How many connections one address may have, loopback aside. Raise it for a load test, or for
    /// a crowd behind one router. Default: what the [listen options](Self::listen_options) say, 16.
    #[cfg(native)]
    #[must_use]
    pub fn max_per_address(mut self, count: usize) -> Self {
        self.max_per_address = Some(count);
        self
    }

    /// The key by which clients know this server. Default: [`ServerKey::load_default`].
    #[cfg(net)]
    #[must_use]
    pub fn key(mut self, key: ServerKey) -> Self {
        self.key = Some(key);
        self
    }

    /// How the ports that are [bound](crate::Server::bind) from now on take browsers. Default:
    /// [`WebOptions::new`](tilewire_net::WebOptions::new).
    #[cfg(all(net, feature = "browsers"))]
    #[must_use]
    pub fn web(mut self, options: tilewire_net::WebOptions) -> Self {
        self.web = options;
        self
    }

    /// Lets players on the local network [find](crate::Client::find_on_lan) the ports that are
    /// [bound](crate::Server::bind) from now on, under a name of 1 to 64 characters. Binding fails
    /// if that cannot be done, unless only the [discovery port](crate::Server::lacks_discovery_port)
    /// is taken. Default: nothing is announced.
    #[cfg(lan)]
    #[must_use]
    pub fn announce(mut self, name: impl Into<String>) -> Self {
        self.announce = Some(name.into());
        self
    }

    /// How many of a player's actions run in a second, and at once; at least 1. The rest wait their
    /// turn. Default: 60.
    #[must_use]
    pub fn actions_per_second(mut self, count: u32) -> Self {
        self.actions_per_second = count.max(1);
        self
    }

    /// How many lines a player may say in a minute; at least 1. It may say five at once, or what five
    /// seconds allow if that is more. Default: 60.
    ///
    /// A line is an action that the game [calls chat](crate::Game::is_chat). One past the limit is
    /// [refused](crate::ClientEvent::Denied).
    #[must_use]
    pub fn chat_lines_per_minute(mut self, count: u32) -> Self {
        self.chat_lines_per_minute = count.max(1);
        self
    }

    /// New chunks are sent while a client has less than this queued, and with over four times as
    /// much it skips updates; at least 256. Default: 16 KiB.
    #[must_use]
    pub fn chunk_queue_bytes(mut self, bytes: usize) -> Self {
        self.chunk_queue_bytes = bytes.max(256);
        self
    }

    /// How many bytes of updates and chunks a client is sent in a second. What does not fit waits,
    /// the farthest entities longest. Default: as many as its link is found to carry.
    #[must_use]
    pub fn max_bytes_per_second(mut self, bytes: u32) -> Self {
        self.max_bytes_per_second = Some(bytes);
        self
    }

    /// How many bytes of events may wait for a client before it is closed as too slow.
    /// Default: 16 MiB.
    #[must_use]
    pub fn max_backlog_bytes(mut self, bytes: usize) -> Self {
        self.max_backlog_bytes = bytes;
        self
    }

    /// The real time between automatic saves of a server that has a folder. Default: 30 s.
    #[must_use]
    pub fn autosave_interval(mut self, interval: Duration) -> Self {
        self.autosave_interval = interval;
        self
    }

    /// Tells every client every player's ping this often, for a player list. Default: never.
    #[must_use]
    pub fn share_pings(mut self, interval: Duration) -> Self {
        self.ping_share_interval = Some(interval);
        self
    }

    /// A replay has the state's hash after every so many ticks; at least 1. Verifying finds a
    /// difference at the next hash. Default: 1.
    #[must_use]
    pub fn hash_interval_ticks(mut self, ticks: u32) -> Self {
        self.hash_interval_ticks = ticks.max(1);
        self
    }

    /// The game time between a replay's keyframes, which is the most that a seek simulates.
    /// Default: 10 s.
    #[must_use]
    pub fn keyframe_interval(mut self, interval: Duration) -> Self {
        self.keyframe_interval = interval;
        self
    }

    /// Once a replay's file has grown by this much, the recording goes on in a new file from the
    /// next keyframe. Default, and the most: 1 GiB.
    #[must_use]
    pub fn max_replay_bytes(mut self, bytes: usize) -> Self {
        self.max_replay_bytes = bytes.min(MAX_REPLAY_BYTES) as u64;
        self
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::new()
    }
}

/// Leaves out the password.
impl fmt::Debug for Settings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Settings");
        fields
            .field("max_players", &self.max_players)
            .finish_non_exhaustive()
    }
}
