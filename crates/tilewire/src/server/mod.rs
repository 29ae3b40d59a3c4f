//! The authority over a world.

mod accounts;
mod console;
#[cfg(feature = "native")]
mod host;
mod input_queue;
mod login;
mod save;
mod serve;
mod session;
mod settings;
mod status;

#[cfg(feature = "native")]
pub use host::{Host, Stopped};
pub use login::Applicant;
pub use save::SaveError;
pub use settings::Settings;
pub use status::Status;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs::{self, File};
use std::io::Write;
use std::net::SocketAddr;
use std::path::Path;
use std::time::Duration;

use tilewire_channel::{
    Channel, ConnectionId, Disconnect, Hub, Listener, ListenerId, LocalChannel, SendError,
};
use tilewire_codec::{EncodePacket, Frame};
use tilewire_tick::{Rates, Scheduler};

use self::accounts::Accounts;
use self::login::Pending;
use self::save::{Folder, PendingSave, Saver};
use self::session::Session;
use self::status::TickTimes;
use crate::identity::name_key;
use crate::replay::Recorder;
use crate::replication::Replicator;
use crate::simulation::{Cause, Orders, OrdersOf, Simulation};
use crate::{
    Client, CommandError, Entity, FileError, FileErrorKind, Game, Identity, PlayerId, World,
};

type Admission = Box<dyn FnMut(&Applicant<'_>) -> Result<(), String> + Send>;
type PacketHandler<G> = Box<dyn FnMut(&mut Server<G>, PlayerId, Frame<'_>) + Send>;

/// Runs a world for its clients.
///
/// It reads no clock: hand it the time with [`advance`](Self::advance), or let it
/// [`spawn`](Self::spawn) a thread that does. It opens no socket until it is told to
/// [`bind`](Self::bind). Dropping it [stops](Self::stop) it.
pub struct Server<G: Game> {
    simulation: Simulation<G>,
    scheduler: Scheduler,
    settings: Settings,
    now: Duration,
    is_stopped: bool,

    hub: Hub,
    connections: BTreeMap<ConnectionId, Connection>,
    sessions: BTreeMap<PlayerId, Session<G>>,
    accounts: Accounts,
    admission: Admission,
    on_packet: Option<PacketHandler<G>>,

    replicator: Replicator,
    is_round_due: bool,
    last_round: Duration,
    last_ping_share: Duration,

    saver: Option<Saver<G>>,
    last_save: Duration,
    commanded_save: Option<PendingSave>,
    recorders: Vec<Recorder<G>>,
    recording_error: Option<FileError>,
    tick_times: TickTimes,

    // Kept for their allocations.
    orders: OrdersOf<G>,
    action_numbers: Vec<u64>,
    message: Vec<u8>,
}

enum Connection {
    Pending(Pending),
    Playing(PlayerId),
}

impl<G: Game> Server<G> {
    /// A server for a world that is not saved.
    pub fn new(mut world: World<G>, rates: Rates) -> Self {
        world.clock.set_rates(rates);
        // Those who were playing when the world was saved are not here now.
        let departed: Vec<_> = world.entities.players.iter().map(|&(id, _)| id).collect();
        let mut server = Self {
            scheduler: Scheduler::new(rates).starting_at(world.clock.tick()),
            simulation: Simulation::new(world),
            settings: Settings::new(),
            now: Duration::ZERO,
            is_stopped: false,
            hub: Hub::new(),
            connections: BTreeMap::new(),
            sessions: BTreeMap::new(),
            accounts: Accounts::default(),
            admission: Box::new(|_| Ok(())),
            on_packet: None,
            replicator: Replicator::default(),
            is_round_due: false,
            last_round: Duration::ZERO,
            last_ping_share: Duration::ZERO,
            saver: None,
            last_save: Duration::ZERO,
            commanded_save: None,
            recorders: Vec::new(),
            recording_error: None,
            tick_times: TickTimes::default(),
            orders: Orders::new(),
            action_numbers: Vec::new(),
            message: Vec::new(),
        };
        for player in departed {
            server.happen(Cause::Leave(player));
        }
        server
    }

    /// A server for the world that is saved in `folder`. If there is none, `create` makes it.
    ///
    /// The folder is locked until the server stops. A save that is damaged, or newer than this
    /// program, is an error, and is left as it is.
    pub fn open(
        game: G,
        folder: impl AsRef<Path>,
        rates: Rates,
        create: impl FnOnce(G) -> World<G>,
    ) -> Result<Self, FileError> {
        let folder = Folder::lock(folder.as_ref())?;
        let saved = folder.load(&game)?;
        let is_new = saved.is_none();
        let (world, accounts) = saved.unwrap_or_else(|| (create(game), Accounts::default()));
        let mut server = Self::new(world, rates);
        server.accounts = accounts;
        server.saver = Some(Saver::new(folder)?);
        if is_new {
            server.autosave();
        }
        Ok(server)
    }

    /// Replaces the default settings.
    #[must_use]
    pub fn with_settings(mut self, settings: Settings) -> Self {
        self.settings = settings;
        self
    }

    /// The settings that hold.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Has the last word on each login. The text of a refusal reaches the client.
    #[must_use]
    pub fn with_admission(
        mut self,
        admit: impl FnMut(&Applicant<'_>) -> Result<(), String> + Send + 'static,
    ) -> Self {
        self.admission = Box::new(admit);
        self
    }

    /// Handles the game's own packets, which are otherwise skipped. They pass outside the tick,
    /// and can change the world only through a [`command`](Self::command).
    #[must_use]
    pub fn with_packet_handler(
        mut self,
        handle: impl FnMut(&mut Self, PlayerId, Frame<'_>) + Send + 'static,
    ) -> Self {
        self.on_packet = Some(Box::new(handle));
        self
    }

    /// Records a replay from now until the server stops, in a file that is created or replaced.
    /// Missing folders are created too.
    pub fn record(&mut self, path: impl AsRef<Path>) -> Result<(), FileError> {
        let path = path.as_ref();
        let file = (path.parent().map_or(Ok(()), fs::create_dir_all))
            .and_then(|()| File::create(path))
            .map_err(|error| FileErrorKind::from(error).at(path))?;
        self.recorders.push(Recorder::start(
            Box::new(file),
            Some(path),
            &self.simulation.world,
        )?);
        Ok(())
    }

    /// Records a replay to any writer.
    pub fn record_to(&mut self, out: impl Write + Send + 'static) -> Result<(), FileError> {
        self.recorders.push(Recorder::start(
            Box::new(out),
            None,
            &self.simulation.world,
        )?);
        Ok(())
    }

    /// The world. It changes only in ticks and through commands, which is what makes a replay whole.
    pub fn world(&self) -> &World<G> {
        &self.simulation.world
    }

    /// Lets real time pass: receives, runs the ticks that are due, and sends.
    pub fn advance(&mut self, elapsed: Duration) {
        self.scheduler.advance(elapsed);
        self.serve(self.now.saturating_add(elapsed));
    }

    /// A client in this process, for whoever runs the server. It needs no password, and with no
    /// secret it claims its name for the host.
    pub fn connect_local(&mut self, identity: impl Into<Identity>) -> Client<G> {
        Client::over(self.world().game().clone(), self.local_channel(), identity)
    }

    /// The channel of such a client, to wrap in a link conditioner before [`Client::over`].
    pub fn local_channel(&mut self) -> LocalChannel {
        let (connection, channel) = self.hub.local_channel();
        // A window may take long to show its first frame.
        let pending = Pending::new(Duration::MAX, true);
        self.connections
            .insert(connection, Connection::Pending(pending));
        channel
    }

    /// Takes in the server's end of any channel. Its peer has to log in as any other does.
    pub fn add_channel(&mut self, channel: impl Channel + Send + 'static) {
        self.hub.add_channel(channel);
    }

    /// Takes in every channel from a listener of another transport.
    pub fn attach(&mut self, listener: impl Listener + Send + 'static) -> ListenerId {
        self.hub.attach(listener)
    }

    /// Drops a listener, and says whether it was attached.
    pub fn detach(&mut self, listener: ListenerId) -> bool {
        self.hub.detach(listener)
    }

    /// Opens the game to the network, at any moment, and returns the address with its real port.
    #[cfg(feature = "native")]
    pub fn bind(&mut self, address: impl std::net::ToSocketAddrs) -> std::io::Result<SocketAddr> {
        /// Connections that are logging in, or being told that the server is full.
        const SPARE_CONNECTIONS: usize = 1024;
        let connections = self.settings.max_players.saturating_add(SPARE_CONNECTIONS);
        let default = tilewire_channel::ListenOptions::new().max_connections(connections);
        let options = self.settings.listen_options.unwrap_or(default);
        self.hub.bind_with(address, options)
    }

    /// Frees every port that was bound. Those who are connected stay.
    #[cfg(feature = "native")]
    pub fn unbind(&mut self) {
        self.hub.unbind();
    }

    /// Stops game time, or lets it run again. Clients can still join and leave.
    pub fn set_paused(&mut self, paused: bool) {
        self.scheduler.set_paused(paused);
        self.is_round_due = true;
    }

    /// Changes the rates, from the next tick on. Clients follow.
    pub fn set_rates(&mut self, rates: Rates) {
        self.scheduler.set_rates(rates);
        self.happen(Cause::Rates(rates));
        self.is_round_due = true;
    }

    /// The player who has this name, in any case.
    pub fn player_named(&self, name: &str) -> Option<PlayerId> {
        let (key, players) = (name_key(name), self.world().entities.players());
        let mut players = players.filter_map(Entity::player);
        players
            .find(|player| name_key(&player.name) == key)
            .map(|player| player.id)
    }

    /// A player's round trip, once it is known.
    pub fn ping(&self, player: PlayerId) -> Option<Duration> {
        self.hub
            .channel(self.sessions.get(&player)?.connection)?
            .stats()
            .round_trip
    }

    /// Sends one of the game's own packets, whose ids are
    /// [`FIRST_GAME_PACKET`](crate::FIRST_GAME_PACKET) and above.
    pub fn send_packet(
        &mut self,
        player: PlayerId,
        packet: &dyn EncodePacket,
    ) -> Result<(), SendError> {
        crate::protocol::check_game_packet(packet)?;
        let session = self.sessions.get(&player).ok_or(SendError::Closed)?;
        self.hub.send_packet(session.connection, packet)
    }

    /// Removes a player, if it is in the game, and tells it why.
    pub fn disconnect(&mut self, player: PlayerId, reason: Disconnect) {
        if let Some(session) = self.sessions.get(&player) {
            self.close(session.connection, reason.clone());
            self.remove_player(player, &reason);
        }
    }

    /// Saves, and waits for the outcome.
    pub fn save(&mut self) -> Result<(), SaveError> {
        let saver = self.saver.as_ref().ok_or(SaveError::NoFolder)?;
        saver.save(self.world(), &self.accounts)
    }

    /// Tells every client, saves, and ends the recording. An error says what was not written.
    pub fn stop(&mut self) -> Result<(), SaveError> {
        if std::mem::replace(&mut self.is_stopped, true) {
            return Ok(());
        }
        // What was said or done just before still reaches the clients.
        self.send_updates();
        self.write_to_replays(|recorder, world, _| recorder.keyframe(world));
        while let Some(&player) = self.sessions.keys().next() {
            self.disconnect(player, Disconnect::ServerStopped);
        }
        self.hub.stop();
        self.write_to_replays(|recorder, _, _| recorder.finish());
        self.recorders.clear();
        if let Some(saver) = self.saver.take() {
            let saved = saver.save(self.world(), &self.accounts);
            saver.finish();
            saved?;
        }
        self.recording_error
            .take()
            .map_or(Ok(()), |error| Err(error.into()))
    }

    /// Whether the server has stopped.
    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// Changes the world between two ticks. All such changes pass through here.
    fn apply(&mut self, cause: Cause<'_>) -> Result<String, CommandError> {
        self.write_to_replays(|recorder, _, _| recorder.cause(cause));
        let answer = self.simulation.apply(cause);
        self.replicator
            .announce_cause(cause, &mut self.simulation.world);
        answer
    }

    /// Applies a cause that is not a command, and so has no answer.
    fn happen(&mut self, cause: Cause<'_>) {
        self.apply(cause).ok();
    }

    /// A replay that cannot be written stops there, and the game goes on.
    fn write_to_replays(
        &mut self,
        mut write: impl FnMut(&mut Recorder<G>, &World<G>, &Settings) -> Result<(), FileErrorKind>,
    ) {
        self.recorders.retain_mut(|recorder| {
            let Err(error) = write(recorder, &self.simulation.world, &self.settings) else {
                return true;
            };
            let error = error.at(recorder.path());
            log::error!("recording has stopped: {error}");
            self.recording_error = Some(error);
            false
        });
    }

    fn start_save(&mut self) -> Result<PendingSave, SaveError> {
        self.last_save = self.now;
        let saver = self.saver.as_ref().ok_or(SaveError::NoFolder)?;
        saver.start(self.world(), &self.accounts)
    }

    fn autosave(&mut self) {
        // The saver logs a failed write, and keeps it for the status.
        if let Err(error @ SaveError::Busy) = self.start_save() {
            log::warn!("an automatic save was skipped: {error}");
        }
    }

    fn peer_address(&self, connection: ConnectionId) -> Option<SocketAddr> {
        self.hub.channel(connection)?.peer_addr()
    }
}

impl<G: Game> Drop for Server<G> {
    fn drop(&mut self) {
        // After a panic the world may stand in the middle of a tick, and must not replace a save.
        if !std::thread::panicking() {
            // Each failure is logged where it happens.
            self.stop().ok();
        }
        if let Some(saver) = self.saver.take() {
            saver.finish();
        }
    }
}

fn protocol_error(problem: impl Display) -> Disconnect {
    Disconnect::ProtocolError(problem.to_string())
}
