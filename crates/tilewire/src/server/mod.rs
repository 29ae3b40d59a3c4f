//! The authority over a game. It only routes: a login to the [`Gate`], a player's messages to
//! [`Clients`], their inputs to the [`Simulation`], and what happens there back to the clients and
//! to [`Storage`].

mod console;
mod heartbeat;
#[cfg(native)]
mod host;
#[cfg(native)]
mod ports;
mod profile;
mod status;
mod survey;

#[cfg(native)]
pub use host::{Host, Stopped};
pub use profile::{Phase, TickTime};
pub use status::{RoomTime, Status};

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use tilewire_channel::{
    Channel, ConnectionId, Disconnect, Ending, Event, Hub, Listener, ListenerId, LocalChannel,
    SendError,
};
use tilewire_codec::{ConnectionApproved, EncodePacket, Frame};
use tilewire_tick::{Rates, Scheduler};

use self::heartbeat::Heartbeat;
use self::profile::Profile;
use crate::applicant::Applicant;
use crate::client::Client;
use crate::clients::{Clients, Pace, Peer};
use crate::commands::{CommandError, Commands};
use crate::file::FileError;
use crate::game::Game;
use crate::game_world::{Rooms, World};
use crate::gate::{Accounts, Gate, Pass};
use crate::identity::Identity;
use crate::ids::PlayerId;
use crate::names::NameKey;
use crate::protocol::login::is_login_packet;
use crate::protocol::{FIRST_GAME_PACKET, check_game_packet};
use crate::settings::Settings;
use crate::simulation::{Cause, Simulation, TickInput, TickInputOf};
use crate::storage::{PendingSave, Save, SaveError, Storage};
use crate::workers::Workers;

/// While paused, clients are still told of joins, commands and chunks.
const PAUSED_ROUND_INTERVAL: Duration = Duration::from_millis(100);

type PacketHandler<G> = Box<dyn FnMut(&mut Server<G>, PlayerId, Frame<'_>) + Send>;
type AddCommands<G> = Box<dyn Fn(&mut Commands<Server<G>>) + Send>;

/// Runs a world for its clients.
///
/// It keeps no time of its own: hand it the time with [`advance`](Self::advance), or let it
/// [`spawn`](Self::spawn) a thread that does. It opens no socket until it is told to
/// [`bind`](Self::bind). Dropping it [stops](Self::stop) it.
pub struct Server<G: Game> {
    gate: Gate,
    clients: Clients<G>,
    simulation: Simulation<G>,
    storage: Storage<G>,
    hub: Hub,
    heartbeat: Heartbeat,
    #[cfg(native)]
    ports: ports::Ports,
    workers: Workers,
    settings: Settings,
    on_packet: Option<PacketHandler<G>>,
    more_commands: Vec<AddCommands<G>>,
    /// These two are kept for their allocations.
    message: Vec<u8>,
    input: TickInputOf<G>,

    scheduler: Scheduler,
    now: Duration,
    is_stopped: bool,
    stop_failure: Option<SaveError>,
    is_round_due: bool,
    last_round: Duration,
    last_ping_share: Duration,
    last_save: Duration,
    commanded_save: Option<PendingSave>,
    profile: Profile,
}

impl<G: Game> Server<G> {
    /// A server for a world that is not saved.
    pub fn new(mut world: World<G>, rates: Rates) -> Self {
        world.clock.set_rates(rates);
        let mut simulation = Simulation::new(world);
        // Those who were playing when the world was saved are not here now.
        for player in simulation.rooms.players().collect::<Vec<_>>() {
            simulation.happen(Cause::Leave(player));
        }
        simulation.rooms.take_news().for_each(drop);
        Self {
            scheduler: Scheduler::new(rates).starting_at(simulation.rooms.clock().tick()),
            gate: Gate::new(),
            clients: Clients::new(),
            simulation,
            storage: Storage::new(),
            hub: Hub::new(),
            heartbeat: Heartbeat::default(),
            #[cfg(native)]
            ports: ports::Ports::default(),
            workers: Workers::new(None),
            settings: Settings::new(),
            on_packet: None,
            more_commands: Vec::new(),
            message: Vec::new(),
            input: TickInput::new(),
            now: Duration::ZERO,
            is_stopped: false,
            stop_failure: None,
            is_round_due: false,
            last_round: Duration::ZERO,
            last_ping_share: Duration::ZERO,
            last_save: Duration::ZERO,
            commanded_save: None,
            profile: Profile::default(),
        }
    }

    /// A server for the world that is saved in `folder`. If there is none, `create` makes it.
    ///
    /// The folder is locked until the server stops. A save that is damaged, or newer than this
    /// program, is an error, and is left as it is. The error names the newest backup that opens.
    pub fn open(
        game: G,
        folder: impl AsRef<Path>,
        rates: Rates,
        create: impl FnOnce(G) -> World<G>,
    ) -> Result<Self, FileError> {
        let (storage, saved) = Storage::open(&game, folder.as_ref())?;
        let is_new = saved.is_none();
        let saved = saved.map(|save| (save.rooms.into_main(), save.accounts));
        let (world, accounts) = saved.unwrap_or_else(|| (create(game), Accounts::default()));
        let mut server = Self::new(world, rates);
        server.gate.accounts = accounts;
        server.storage = storage;
        if is_new {
            server.autosave();
        }
        Ok(server)
    }

    /// A server for the bytes of a save, for where there are no folders, as in a browser. It saves
    /// nothing by itself: keep what [`to_save`](Self::to_save) gives.
    pub fn from_save(game: G, bytes: &[u8], rates: Rates) -> Result<Self, FileError> {
        let saved = Save::from_bytes(bytes, &game)?;
        let mut server = Self::new(saved.rooms.into_main(), rates);
        server.gate.accounts = saved.accounts;
        Ok(server)
    }

    /// The bytes that a save would put in `world.save` now. It compresses on this thread.
    pub fn to_save(&self) -> Result<Vec<u8>, FileError> {
        Save::bytes_of(&self.simulation.rooms, &self.gate.accounts)
    }

    /// Replaces the default settings.
    #[must_use]
    pub fn with_settings(mut self, settings: Settings) -> Self {
        self.workers = Workers::new(settings.max_workers);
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
        self.gate.admission = Box::new(admit);
        self
    }

    /// Handles the game's own packets, which are otherwise skipped. They pass outside the tick,
    /// and can change the world only through a [`command`](Self::command). The sender may be a
    /// [spectator](PlayerId::is_spectator), if the game admits any.
    #[must_use]
    pub fn with_packet_handler(
        mut self,
        handle: impl FnMut(&mut Self, PlayerId, Frame<'_>) + Send + 'static,
    ) -> Self {
        self.on_packet = Some(Box::new(handle));
        self
    }

    /// Records a replay to a file from now on, and ends the recording to any earlier file.
    ///
    /// Missing folders are created. A replay that is at `path` already is kept beside the new one:
    /// `last.replay` becomes `last.1.replay`, and so on. Any other file is refused, and so is a
    /// replay that is being written. A thread writes the file, and a failure there shows in the log
    /// and the [status](Self::status).
    pub fn record(&mut self, path: impl AsRef<Path>) -> Result<(), FileError> {
        self.storage.record(path.as_ref(), &self.simulation.rooms)
    }

    /// Ends the recording to a file, waits until it is on the disk, and says whether there was one.
    pub fn stop_recording(&mut self) -> Result<bool, FileError> {
        self.storage.recorder.stop_file(&self.simulation.rooms)
    }

    /// Adds a recording to any writer, until the server stops. It is written on the server's thread.
    pub fn record_to(&mut self, out: impl Write + Send + 'static) -> Result<(), FileError> {
        self.storage
            .recorder
            .add_writer(Box::new(out), &self.simulation.rooms)
    }

    /// The main room: the whole world, of a game that has no others.
    pub fn world(&self) -> &World<G> {
        self.rooms().main()
    }

    /// All rooms. They change only in ticks, commands and [edits](Self::edit), which is what makes
    /// a replay whole.
    pub fn rooms(&self) -> &Rooms<G> {
        &self.simulation.rooms
    }

    /// Changes the rooms from outside the game's rules, as with a level that was read from a file.
    ///
    /// `edit` need not be deterministic: a recording takes a keyframe of its outcome.
    pub fn edit<R>(&mut self, edit: impl FnOnce(&mut Rooms<G>) -> R) -> R {
        let outcome = edit(&mut self.simulation.rooms);
        self.simulation.happen(Cause::Edit);
        self.tell_clients();
        (self.storage.recorder).edit(&self.simulation.rooms, &self.settings);
        outcome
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
        self.gate.expect(connection, Duration::MAX, true);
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
    ///
    /// With the feature `net`, that port takes QUIC over UDP, and TLS and plain frames over TCP.
    /// With `browsers`, it takes WebTransport and WebSocket too.
    #[cfg(native)]
    pub fn bind(
        &mut self,
        address: impl std::net::ToSocketAddrs,
    ) -> std::io::Result<std::net::SocketAddr> {
        (self.ports).bind::<G>(address, &mut self.settings, &mut self.hub)
    }

    /// Names this server's [key](Settings::key), for an address of the form `HOST:PORT#FINGERPRINT`.
    #[cfg(net)]
    pub fn fingerprint(&mut self) -> tilewire_channel::Fingerprint {
        ports::key(&mut self.settings).fingerprint()
    }

    /// The [links](tilewire_net::WebOptions::links) with which a browser joins on `bound`.
    #[cfg(all(net, feature = "browsers"))]
    pub fn web_links(&mut self, bound: std::net::SocketAddr) -> Vec<String> {
        let key = ports::key(&mut self.settings).clone();
        self.settings.web.links(&key, bound)
    }

    /// Frees every port that was bound, and announces none. Those who are connected stay.
    #[cfg(native)]
    pub fn unbind(&mut self) {
        self.ports.unbind(&mut self.hub);
    }

    /// Whether a port is open but not [announced](Settings::announce), because another program has
    /// the discovery port. Players then have to type the address.
    #[cfg(lan)]
    pub fn lacks_discovery_port(&self) -> bool {
        self.ports.lacks_discovery_port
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

    /// The player or the spectator who has this name, in any case.
    pub fn player_named(&self, name: &str) -> Option<PlayerId> {
        Some(self.gate.roster.with_key(&NameKey::of(name))?.0)
    }

    /// A player's round trip, once it is known.
    pub fn ping(&self, player: PlayerId) -> Option<Duration> {
        self.channel_of(player)?.stats().round_trip
    }

    /// Gives one player another budget than [`Settings::max_bytes_per_second`], or none, and says
    /// whether it is in the game.
    pub fn set_max_bytes_per_second(&mut self, player: PlayerId, bytes: Option<u32>) -> bool {
        let peer = self.clients.get_mut(player);
        peer.map(|peer| peer.max_bytes_per_second = bytes).is_some()
    }

    /// Sends one of the game's own packets, whose ids are
    /// [`FIRST_GAME_PACKET`](crate::FIRST_GAME_PACKET) and above.
    pub fn send_packet(
        &mut self,
        player: PlayerId,
        packet: &dyn EncodePacket,
    ) -> Result<(), SendError> {
        check_game_packet(packet)?;
        let member = self.gate.roster.get(player).ok_or(SendError::Closed)?;
        self.hub.send_packet(member.connection, packet)
    }

    /// Removes a player or a spectator, if it is in the game, and tells it why.
    pub fn disconnect(&mut self, player: PlayerId, reason: Disconnect) {
        if let Some(connection) = self.gate.roster.remove(player, &reason) {
            if let Some(mut peer) = self.clients.remove(player) {
                peer.flush_notices(&mut self.hub);
            }
            self.hub.close(connection, reason).ok();
            if !player.is_spectator() {
                self.happen(Cause::Leave(player));
            }
        }
    }

    /// Saves, and waits for the outcome.
    pub fn save(&mut self) -> Result<(), SaveError> {
        self.storage
            .save(&self.simulation.rooms, &self.gate.accounts)
    }

    /// Tells every client, saves, and ends the recording. An error says what was not written.
    pub fn stop(&mut self) -> Result<(), SaveError> {
        self.shut_down();
        self.stop_failure.take().map_or(Ok(()), Err)
    }

    /// Whether the server has stopped.
    pub fn is_stopped(&self) -> bool {
        self.is_stopped
    }

    /// How the server is doing.
    pub fn status(&self) -> Status {
        survey::status(self)
    }

    /// Has `watch` called with the time of each tick from now on. It runs on the server's thread, so
    /// it should only count.
    pub fn watch_ticks(&mut self, watch: impl FnMut(&TickTime) + Send + 'static) {
        self.profile.switch_on();
        self.profile.watchers.push(Box::new(watch));
    }

    /// Stops, and keeps a failure for the next call of [`stop`](Self::stop).
    fn shut_down(&mut self) {
        if std::mem::replace(&mut self.is_stopped, true) {
            return;
        }
        #[cfg(lan)]
        self.ports.stop_announcing();
        // What was said or done just before still reaches the clients.
        self.send_updates();
        self.storage.recorder.last_keyframe(&self.simulation.rooms);
        let players: Vec<_> = self.gate.roster.iter().map(|(player, _)| player).collect();
        for player in players {
            self.disconnect(player, Disconnect::ServerStopped);
        }
        self.hub.stop();
        let closed = self
            .storage
            .close(&self.simulation.rooms, &self.gate.accounts);
        self.stop_failure = closed.err();
    }

    /// Does all that is due at the real time `now`, to which the scheduler has been advanced.
    fn serve(&mut self, now: Duration) {
        self.now = now;
        self.profile.resume();
        self.hub.poll(now);
        self.gate.poll(now);
        if self.is_stopped {
            return self.hub.stop();
        }
        self.receive();
        self.profile.charge(Phase::Receive);
        let mut has_ticked = false;
        while !self.is_stopped
            && let Some(tick) = self.scheduler.next_tick()
        {
            if std::mem::replace(&mut has_ticked, true) {
                self.profile.finish_tick(now);
            }
            self.run_tick();
            self.is_round_due |= tick.update_due();
        }
        if self.is_round_due
            || (self.scheduler.is_paused() && now - self.last_round >= PAUSED_ROUND_INTERVAL)
        {
            self.share_pings();
            self.send_updates();
        }
        let links = self.gate.roster.iter().map(|(_, it)| it.connection);
        self.heartbeat.beat(now, links, &mut self.hub);
        #[cfg(lan)]
        self.ports.announce_players(self.gate.roster.players());
        self.hub.flush_then(|| self.profile.charge(Phase::Send));
        self.profile.resume();
        self.storage.poll(now);
        if now - self.last_save >= self.settings.autosave_interval {
            self.autosave();
        }
        self.profile.charge(Phase::Store);
        if has_ticked {
            self.profile.finish_tick(now);
        } else if self.scheduler.is_paused() {
            self.profile.discard();
        }
    }

    fn receive(&mut self) {
        let mut message = std::mem::take(&mut self.message);
        while let Some(event) = self.hub.receive(&mut message) {
            match event {
                Event::Connected(connection) => {
                    (self.gate).expect(connection, self.settings.login_timeout, false);
                }
                Event::Message(connection, frame) => {
                    if let Err(reason) = self.route(connection, frame) {
                        self.close(connection, reason);
                    }
                }
                Event::Disconnected(connection, reason) => self.close(connection, reason),
                _ => {}
            }
        }
        self.message = message;
        for connection in self.gate.overdue() {
            self.close(connection, Disconnect::TimedOut);
        }
    }

    fn route(&mut self, connection: ConnectionId, frame: Frame<'_>) -> Result<(), Disconnect> {
        match self.gate.roster.player_on(connection) {
            None => {
                let (hub, rooms) = (&mut self.hub, &self.simulation.rooms);
                let admits = |who: &Applicant<'_>| rooms.game().admits_spectator(rooms, who);
                let pass =
                    (self.gate).receive::<G>(connection, frame, hub, &self.settings, &admits)?;
                pass.map_or(Ok(()), |pass| self.let_in(pass))
            }
            Some(player) if frame.id >= FIRST_GAME_PACKET => {
                if let Some(mut handle) = self.on_packet.take() {
                    handle(self, player, frame);
                    self.on_packet = Some(handle);
                }
                Ok(())
            }
            Some(_) if is_login_packet(frame.id) => {
                Err(Disconnect::ProtocolError("logged in already".into()))
            }
            Some(player) => {
                let (clock, alpha) = (self.rooms().clock(), self.scheduler.alpha());
                let peer = self.clients.get_mut(player);
                Ok(peer.map_or(Ok(()), |peer| peer.handle(frame, &clock, alpha, self.now))?)
            }
        }
    }

    fn let_in(&mut self, Pass { member, earlier }: Pass) -> Result<(), Disconnect> {
        let new_player = match member.is_spectator {
            true => self.gate.roster.next_spectator,
            false => self.rooms().next_player(),
        };
        let new_player = new_player.ok_or(Disconnect::ServerFull)?;
        let again = Disconnect::from(Ending::LoggedInElsewhere);
        let player = match earlier {
            // Nothing of a guest is saved, so its player stays and only changes links.
            Some(guest)
                if !(member.is_claimed() || member.is_spectator || guest.is_spectator()) =>
            {
                if let Some(old) = self.gate.roster.remove(guest, &again) {
                    self.hub.close(old, again).ok();
                }
                guest
            }
            Some(earlier) => {
                self.disconnect(earlier, again);
                new_player
            }
            None => new_player,
        };
        let (connection, hub) = (member.connection, &mut self.hub);
        let approved = ConnectionApproved {
            player_id: player.0.cast_signed(),
        };
        let welcomed = hub.send_packet(connection, &approved);
        self.clients.add(player, connection, &self.settings);
        self.hub.admit(connection);
        if player == new_player && !member.is_spectator {
            let (name, claimed) = (&member.name, member.is_claimed());
            self.happen(Cause::Join { name, claimed });
        }
        self.gate.roster.insert(player, member);
        match welcomed {
            // The channel reports this itself.
            Ok(()) | Err(SendError::Closed) => Ok(()),
            Err(error) => Err(Disconnect::ProtocolError(error.to_string())),
        }
    }

    /// Ends a connection, if it has not ended, and with it its player's visit.
    fn close(&mut self, connection: ConnectionId, reason: Disconnect) {
        self.hub.close(connection, reason.clone()).ok();
        match self.gate.roster.unlink(connection) {
            Some(player)
                if reason == Disconnect::Quit
                    && (self.clients.get_mut(player)).is_some_and(Peer::stays_after_quitting) => {}
            Some(player) => self.disconnect(player, reason),
            None => self.gate.forget(connection, &reason),
        }
    }

    fn run_tick(&mut self) {
        let (clock, input) = (self.simulation.rooms.clock(), &mut self.input);
        self.clients.take_due(&clock, &self.settings, input);
        self.simulation.tick(input, &mut self.workers, |index| {
            let (player, action, _) = &input.actions[index];
            self.clients.deny(*player, action);
        });
        let has_new_map = self.tell_clients();
        self.profile.charge(Phase::Simulate);
        let rooms = &self.simulation.rooms;
        (self.storage.recorder).tick(&self.input, rooms, has_new_map, &self.settings);
        self.profile.charge(Phase::Store);
        while let Some(player) = self.clients.next_to_leave() {
            self.disconnect(player, Disconnect::Quit);
        }
        self.profile.charge(Phase::Simulate);
    }

    /// Changes the rooms between two ticks, by the rules.
    fn apply(&mut self, cause: Cause<'_>) -> Result<String, CommandError> {
        self.storage.recorder.cause(cause);
        let answer = self.simulation.apply(cause);
        if self.tell_clients() {
            (self.storage.recorder).edit(&self.simulation.rooms, &self.settings);
        }
        answer
    }

    /// Passes on what has happened, and says whether a map is new.
    fn tell_clients(&mut self) -> bool {
        for (room, news) in self.simulation.rooms.take_news() {
            self.clients.tell(room, news);
        }
        self.simulation.rooms.take_has_new_map()
    }

    /// Applies a cause that is not a command, and so has no answer.
    fn happen(&mut self, cause: Cause<'_>) {
        self.apply(cause).ok();
    }

    fn share_pings(&mut self) {
        let interval = self.settings.ping_share_interval;
        if interval.is_some_and(|interval| self.now - self.last_ping_share >= interval) {
            self.last_ping_share = self.now;
            self.clients.share_pings(|player| {
                let channel = self.hub.channel(self.gate.roster.get(player)?.connection)?;
                channel.stats().round_trip
            });
        }
    }

    fn send_updates(&mut self) {
        (self.is_round_due, self.last_round) = (false, self.now);
        let pace = Pace {
            now: self.now,
            is_paused: self.scheduler.is_paused(),
            is_stopped: self.is_stopped,
        };
        let (clients, rooms) = (&mut self.clients, &self.simulation.rooms);
        let (hub, workers) = (&mut self.hub, &mut self.workers);
        for (player, reason) in clients.send_updates(rooms, hub, workers, pace, &self.settings) {
            self.disconnect(player, reason);
        }
    }

    fn start_save(&mut self) -> Result<PendingSave, SaveError> {
        self.last_save = self.now;
        self.storage
            .start_save(&self.simulation.rooms, &self.gate.accounts)
    }

    fn autosave(&mut self) {
        // Storage logs a failed write, and keeps it for the status.
        if let Err(error @ SaveError::Busy) = self.start_save() {
            log::warn!("an automatic save was skipped: {error}");
        }
    }

    fn channel_of(&self, player: PlayerId) -> Option<&dyn Channel> {
        self.hub.channel(self.gate.roster.get(player)?.connection)
    }
}

impl<G: Game> Drop for Server<G> {
    fn drop(&mut self) {
        // After a panic the world may stand in the middle of a tick, and must not replace a save.
        if !std::thread::panicking() {
            // Each failure is logged where it happens.
            self.shut_down();
        }
    }
}
