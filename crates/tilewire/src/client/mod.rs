//! A player's end of a game: sends input, predicts its own player and interpolates the others.

mod ahead;
#[cfg(any(native, web))]
mod connect;
mod controls;
mod event;
mod login;
mod mirror;
mod own_tick;
mod places;
mod players;
mod prediction;
mod reception;
mod remote;
mod scene;
mod seen;
mod sender;
mod state;
mod timeline;

pub use event::{ActError, ClientEvent};
pub use scene::ClientStats;
pub use seen::Seen;

use std::time::Duration;

use tilewire_channel::{Channel, Disconnect, Privacy, SendError};
use tilewire_codec::EncodePacket;

use self::login::PendingLogin;
use self::places::Drawn;
use self::remote::RemoteEntities;
use self::state::ClientState;
use crate::camera::Camera;
use crate::game::Game;
use crate::identity::Identity;
use crate::protocol::{HEARTBEAT_INTERVAL, ToServer};
use crate::replay::{Playback, Replay};

/// A server that sends without end cannot hold up a frame for more messages than this, nor fill
/// it with more events or bytes. The rest waits for the next.
const MAX_MESSAGES_PER_FRAME: usize = 1 << 16;
const MAX_BYTES_PER_FRAME: usize = 16 << 20;
/// A camera that moves in every frame tells the server no more often than this.
const CAMERA_INTERVAL: Duration = Duration::from_millis(50);

/// One lost packet does not make a server silent.
const SILENT_AFTER: Duration = HEARTBEAT_INTERVAL.saturating_mul(4);

/// One player's view of a game, a spectator's, or that of a replay.
///
/// Call [`update`](Self::update) once a frame, and draw what the getters give.
pub struct Client<G: Game> {
    channel: Box<dyn Channel + Send + Sync>,
    identity: Option<Identity>,
    login: Option<PendingLogin>,
    playback: Option<Box<Playback<G>>>,
    /// Only a spectator has one. A replay's is in its playback.
    pub(crate) camera: Option<Camera>,
    state: ClientState<G>,
    /// The real time, and that at which the last of the login was sent.
    now: Duration,
    login_sent: Duration,
    /// When the camera may next be heard.
    camera_due: Duration,
    /// The real time at which the latest message came.
    last_heard: Duration,
    shows_prediction: bool,
    interpolates: bool,
    ended: Option<Disconnect>,
}

impl<G: Game> Client<G> {
    /// Logs in over any channel.
    pub fn over(
        game: G,
        channel: impl Channel + Send + Sync + 'static,
        identity: impl Into<Identity>,
    ) -> Self {
        let mut client = Self::new(game, Box::new(channel));
        let identity = client.identity.insert(identity.into()).clone();
        client.camera = identity.is_spectator.then(Camera::default);
        client.state.is_spectator = identity.is_spectator;
        client.login = PendingLogin::start::<G>(identity, &mut *client.channel);
        client
    }

    /// Plays a replay from its start. [`playback`](Self::playback) seeks and picks whom to follow.
    pub fn replay(replay: &Replay<G>) -> Self {
        let (playback, channel) = Playback::new(replay);
        let mut client = Self::new(replay.game().clone(), Box::new(channel));
        client.playback = Some(Box::new(playback));
        client
    }

    /// Lets a frame's real time pass, with the input that is held now, and returns what happened.
    pub fn update(&mut self, elapsed: Duration, input: G::Input) -> Vec<ClientEvent<G>> {
        self.now = self.now.saturating_add(elapsed);
        // Even a link that has ended may have its last words to deliver.
        self.channel.poll(self.now);
        if self.ended.is_none()
            && let Err(reason) = self.run_frame(elapsed, input)
        {
            self.channel.close(reason.clone());
            self.state.release_events(Duration::MAX);
            (self.state.events).push(ClientEvent::Disconnected(reason.clone()));
            self.ended = Some(reason);
        }
        std::mem::take(&mut self.state.events)
    }

    /// Does something once. It is predicted in the next tick, and the server runs it exactly once.
    pub fn act(&mut self, action: G::Action) -> Result<(), ActError> {
        if self.ended.is_some() || !self.has_body() {
            return Err(ActError::NotPlaying);
        }
        self.state.act(&action, self.drawn())
    }

    /// Asks the server for at most this many updates a second, to save bandwidth.
    pub fn limit_update_rate(&mut self, updates_per_second: u32) -> Result<(), SendError> {
        self.state.max_update_rate = updates_per_second.max(1);
        self.send(&ToServer::MaxUpdateRate(updates_per_second))
    }

    /// Sends one of the game's own packets, whose ids are [`FIRST_GAME_PACKET`](crate::FIRST_GAME_PACKET)
    /// and above, to
    /// [`Server::with_packet_handler`](crate::Server::with_packet_handler).
    pub fn send_packet(&mut self, packet: &dyn EncodePacket) -> Result<(), SendError> {
        crate::protocol::check_game_packet(packet)?;
        self.send(packet)
    }

    /// Who this client logs in as, or `None` for a replay. A new client with a clone of it takes the
    /// player over, which is how a [guest](Identity::guest) comes back.
    pub fn identity(&self) -> Option<&Identity> {
        self.identity.as_ref()
    }

    /// Who can read the link. On an [open](Privacy::Open) one, such as a page's plain `ws`, the
    /// player is a guest and nothing is saved.
    pub fn privacy(&self) -> Privacy {
        self.channel.privacy()
    }

    /// For how long the server has sent nothing, once that is 0.8 s or more: it hangs, or the link is
    /// down. Show that, since the link ends only at its timeout. The update rate and a pause make no
    /// difference, and it is `None` before the login, after the link's end and in a replay.
    pub fn server_silence(&self) -> Option<Duration> {
        let is_playing = self.state.is_approved && self.ended.is_none() && self.playback.is_none();
        Some(self.now - self.last_heard).filter(|&silence| is_playing && silence >= SILENT_AFTER)
    }

    /// Leaves the game. Dropping the client does the same.
    pub fn quit(&mut self) {
        self.state.flush_actions(&mut *self.channel);
        self.channel.close(Disconnect::Quit);
    }

    /// The controls of the replay that this client plays, if it plays one. What they change shows
    /// after the next [`update`](Self::update).
    pub fn playback(&mut self) -> Option<&mut Playback<G>> {
        self.playback.as_deref_mut()
    }

    /// What steers a [spectator](Identity::spectating) or a replay. A player has none.
    pub fn camera(&mut self) -> Option<&mut Camera> {
        let of_replay = self.playback.as_mut().map(|it| &mut it.camera);
        of_replay.or(self.camera.as_mut())
    }

    /// Off, the own player is drawn where the server last had it, as the others are. For comparing.
    pub fn show_prediction(&mut self, on: bool) {
        self.shows_prediction = on;
    }

    /// Off, the others are drawn as the latest update has them. For comparing.
    pub fn show_interpolation(&mut self, on: bool) {
        self.interpolates = on;
    }

    /// From now on skips what updates say of entities, which makes a bot that does not look around
    /// cheaper. The server does the same work as before. It cannot be undone.
    ///
    /// [`entities`](Self::entities), [`me`](Self::me) and a predicted hook's
    /// [`near`](crate::Context::near) then find at most what this client predicts.
    /// [`body`](Self::body), [`owned`](Self::owned), the tiles and the events are as before.
    pub fn ignore_entities(&mut self) {
        if !std::mem::replace(&mut self.state.ignores_entities, true) {
            self.state.mirror.entities = RemoteEntities::new();
        }
    }

    fn new(game: G, channel: Box<dyn Channel + Send + Sync>) -> Self {
        Self {
            channel,
            identity: None,
            login: None,
            playback: None,
            camera: None,
            state: ClientState::new(game),
            now: Duration::ZERO,
            login_sent: Duration::ZERO,
            camera_due: Duration::ZERO,
            last_heard: Duration::ZERO,
            shows_prediction: true,
            interpolates: true,
            ended: None,
        }
    }

    fn has_body(&self) -> bool {
        self.camera.is_none() && self.playback.is_none()
    }

    fn send(&mut self, packet: &dyn EncodePacket) -> Result<(), SendError> {
        match &mut self.login {
            Some(login) if self.ended.is_none() => login.hold(packet),
            _ => self.channel.send_packet(packet),
        }
    }

    fn run_frame(&mut self, elapsed: Duration, input: G::Input) -> Result<(), Disconnect> {
        if let Some(login) = &mut self.login {
            if !login.poll(&mut *self.channel)? {
                return Ok(());
            }
            (self.login, self.login_sent) = (None, self.now);
        }
        let drawn = self.drawn();
        self.state.advance(elapsed);
        if let Some(playback) = &mut self.playback {
            if playback.advance(elapsed) {
                self.state.forget_time();
            }
            self.state.player = playback.followed();
        }
        // What came before the link's end is still shown.
        let received = self.receive();
        received.and(self.state.settle().map_err(protocol_error))?;

        // Any other error means that the link has ended, and `receive` will say why.
        if self.playback.is_none()
            && let Err(SendError::Encode(error)) = (self.state)
                .play(input, drawn, self.now, &mut *self.channel)
                .and_then(|()| self.steer())
        {
            return Err(protocol_error(error));
        }
        self.channel.flush();
        self.state
            .finish_frame(self.render_time(), self.interpolates);
        Ok(())
    }

    /// Tells the server what a spectator's camera asks for.
    fn steer(&mut self) -> Result<(), SendError> {
        let camera = self.camera.as_mut().filter(|_| self.now >= self.camera_due);
        let Some(wish) = camera.and_then(|camera| camera.wish.take()) else {
            return Ok(());
        };
        self.camera_due = self.now.saturating_add(CAMERA_INTERVAL);
        self.channel.send_packet(&ToServer::Camera(wish))
    }

    fn receive(&mut self) -> Result<(), Disconnect> {
        let round_trip = self.channel.stats().round_trip;
        if round_trip.is_some() || !self.state.is_approved {
            self.state.timeline.round_trip = round_trip.unwrap_or(self.now - self.login_sent);
        }
        let (mut messages, mut bytes) = (0, 0);
        while messages.max(self.state.events.len()) < MAX_MESSAGES_PER_FRAME
            && bytes < MAX_BYTES_PER_FRAME
            && !self.state.is_busy()
            && let Some(message) = self.channel.receive()?
        {
            (messages, bytes) = (messages + 1, bytes + message.payload.len());
            self.last_heard = self.now;
            self.state.handle(message).map_err(protocol_error)?;
        }
        Ok(())
    }

    /// What the others were last drawn at.
    fn drawn(&self) -> Drawn {
        let time = self.interpolates.then(|| self.render_time());
        self.state.mirror.entities.drawn_at(time)
    }
}

impl<G: Game> Drop for Client<G> {
    fn drop(&mut self) {
        self.state.flush_actions(&mut *self.channel);
    }
}

fn protocol_error(error: impl ToString) -> Disconnect {
    Disconnect::ProtocolError(error.to_string())
}
