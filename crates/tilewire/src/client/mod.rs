//! A player's end of a game: sends input, predicts its own player and interpolates the others.

#[cfg(feature = "native")]
mod connect;
mod controls;
mod event;
mod login;
mod mirror;
mod places;
mod prediction;
mod remote;
mod scene;

pub use event::{ActError, ClientEvent};
pub use remote::Seen;
pub use scene::ClientStats;

use std::time::Duration;

use tilewire_channel::{Channel, Disconnect, SendError};
use tilewire_codec::{DecodeError, EncodePacket, Frame};
use tilewire_sync::{PlayoutClock, Smoother};
use tilewire_world::TileMap;

use self::controls::Controls;
use self::login::PendingLogin;
use self::mirror::Mirror;
use crate::game::Game;
use crate::identity::Identity;
use crate::ids::PlayerId;
use crate::protocol::{FIRST_GAME_PACKET, ToClient, ToServer, Update};
use crate::replay::{Playback, Replay};

/// A correction of more tiles than this is shown at once.
const MAX_SMOOTHED_TILES: f64 = 3.0;
/// The login's round trip is the first guess of the lead, up to this.
const MAX_GUESSED_LEAD: Duration = Duration::from_millis(500);
/// A server that sends without end cannot hold up a frame for more messages than this.
const MAX_MESSAGES_PER_FRAME: usize = 1 << 16;

/// One player's view of a game, or a spectator's view of a replay.
///
/// Call [`update`](Self::update) once a frame, and draw what the getters give.
pub struct Client<G: Game> {
    channel: Box<dyn Channel + Send + Sync>,
    login: Option<PendingLogin>,
    playback: Option<Box<Playback<G>>>,
    session: Session<G>,
    ended: Option<Disconnect>,
}

/// All of a client that a message can change.
struct Session<G: Game> {
    now: Duration,
    player: Option<PlayerId>,
    login_sent: Duration,
    login_round_trip: Duration,
    mirror: Mirror<G>,
    controls: Controls<G>,
    playout: PlayoutClock,
    smoother: Smoother,
    shows_prediction: bool,
    interpolates: bool,
    events: Vec<ClientEvent<G>>,
}

impl<G: Game> Client<G> {
    /// Logs in over any channel.
    pub fn over(
        game: G,
        channel: impl Channel + Send + Sync + 'static,
        identity: impl Into<Identity>,
    ) -> Self {
        let mut client = Self::new(game, Box::new(channel));
        client.login = PendingLogin::start::<G>(identity.into(), &mut *client.channel);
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
        self.session.now = self.session.now.saturating_add(elapsed);
        // Even a link that has ended may have its last words to deliver.
        self.channel.poll(self.session.now);
        if self.ended.is_none()
            && let Err(reason) = self.run_frame(elapsed, input)
        {
            self.channel.close(reason.clone());
            let session = &mut self.session;
            session
                .mirror
                .release_events(Duration::MAX, &mut session.events);
            session
                .events
                .push(ClientEvent::Disconnected(reason.clone()));
            self.ended = Some(reason);
        }
        std::mem::take(&mut self.session.events)
    }

    /// Does something once. It is predicted in the next tick, and the server runs it exactly once.
    pub fn act(&mut self, action: G::Action) -> Result<(), ActError> {
        let is_playing = self.ended.is_none() && self.playback.is_none();
        let session = &mut self.session;
        let prediction = session.mirror.prediction.as_ref().filter(|_| is_playing);
        let prediction = prediction.ok_or(ActError::NotPlaying)?;
        session
            .controls
            .act(&action, session.playout.now(), prediction)
    }

    /// Asks the server for at most this many updates a second, to save bandwidth.
    pub fn limit_update_rate(&mut self, updates_per_second: u32) -> Result<(), SendError> {
        self.send(&ToServer::MaxUpdateRate(updates_per_second))
    }

    /// Sends one of the game's own packets, whose ids are [`FIRST_GAME_PACKET`] and above, to
    /// [`Server::with_packet_handler`](crate::Server::with_packet_handler).
    pub fn send_packet(&mut self, packet: &dyn EncodePacket) -> Result<(), SendError> {
        crate::protocol::check_game_packet(packet)?;
        self.send(packet)
    }

    /// Leaves the game. Dropping the client does the same.
    pub fn quit(&mut self) {
        self.channel.close(Disconnect::Quit);
    }

    /// The controls of the replay that this client plays, if it plays one. What they change shows
    /// after the next [`update`](Self::update).
    pub fn playback(&mut self) -> Option<&mut Playback<G>> {
        self.playback.as_deref_mut()
    }

    /// Off, the own player is drawn where the server last had it, as the others are. For comparing.
    pub fn show_prediction(&mut self, on: bool) {
        self.session.shows_prediction = on;
    }

    /// Off, the others are drawn as the latest update has them. For comparing.
    pub fn show_interpolation(&mut self, on: bool) {
        self.session.interpolates = on;
    }

    fn new(game: G, channel: Box<dyn Channel + Send + Sync>) -> Self {
        let nothing = TileMap::unloaded([1, 1], 1).expect("one tile is a valid size");
        let session = Session {
            now: Duration::ZERO,
            player: None,
            login_sent: Duration::ZERO,
            login_round_trip: Duration::ZERO,
            mirror: Mirror::new(game, nothing, Vec::new()),
            controls: Controls::new(),
            playout: PlayoutClock::default(),
            smoother: Smoother::new(MAX_SMOOTHED_TILES),
            shows_prediction: true,
            interpolates: true,
            events: Vec::new(),
        };
        Self {
            channel,
            login: None,
            playback: None,
            session,
            ended: None,
        }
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
            (self.login, self.session.login_sent) = (None, self.session.now);
        }
        let seen = self.session.playout.now();
        self.session.advance(elapsed);
        if let Some(playback) = &mut self.playback {
            playback.advance(elapsed);
            self.session.player = playback.followed();
        }
        self.receive()?;
        // The updates that have just come let it run further.
        self.session.playout.advance(Duration::ZERO);

        // Any other error means that the link has ended, and `receive` will say why.
        if self.playback.is_none()
            && let Err(SendError::Encode(error)) =
                self.session.send_input(input, seen, &mut *self.channel)
        {
            return Err(Disconnect::ProtocolError(error.to_string()));
        }
        self.channel.flush();

        let time = self.render_time();
        let Session { mirror, events, .. } = &mut self.session;
        events.extend(mirror.stage.events.drain(..).map(ClientEvent::Game));
        mirror.release_events(time, events);
        mirror.entities.forget_before(time);
        Ok(())
    }

    fn receive(&mut self) -> Result<(), Disconnect> {
        for _ in 0..MAX_MESSAGES_PER_FRAME {
            let Some(frame) = self.channel.receive()? else {
                break;
            };
            let handled = self.session.handle(frame);
            handled.map_err(|error| Disconnect::ProtocolError(error.to_string()))?;
        }
        Ok(())
    }
}

impl<G: Game> Session<G> {
    fn advance(&mut self, elapsed: Duration) {
        self.smoother.advance(elapsed);
        if self.mirror.paused {
            self.playout.advance_paused(elapsed);
        } else {
            self.playout.advance(elapsed);
            self.controls.clock.advance(elapsed);
        }
    }

    fn handle(&mut self, frame: Frame<'_>) -> Result<(), DecodeError> {
        if frame.id >= FIRST_GAME_PACKET {
            self.events
                .push(ClientEvent::Packet(frame.id, frame.payload.to_vec()));
            return Ok(());
        }
        match frame.decode_known()? {
            Some(ToClient::Approved(approved)) => {
                let player = PlayerId(
                    approved
                        .player_id
                        .try_into()
                        .map_err(DecodeError::invalid)?,
                );
                self.player = Some(player);
                self.login_round_trip = (self.now - self.login_sent).min(MAX_GUESSED_LEAD);
                self.events.push(ClientEvent::Connected(player));
            }
            Some(ToClient::Welcome {
                size,
                layers,
                players,
            }) => {
                let map = TileMap::unloaded(size, layers).map_err(DecodeError::invalid)?;
                self.mirror = Mirror::new(self.mirror.stage.terrain.game.clone(), map, players);
            }
            Some(ToClient::Update(update)) => self.apply_update(&update)?,
            Some(_) => self.mirror.stage(frame)?,
            // A later engine may send more than this one knows.
            None => {}
        }
        Ok(())
    }

    fn apply_update(&mut self, update: &Update<'_>) -> Result<(), DecodeError> {
        let before = self.predicted_position();
        let now = self.controls.clock.now();
        let time = self
            .mirror
            .update(update, self.player, now, &mut self.events)?;
        self.playout.on_update(time);
        if let Some(transit_micros) = update.transit_micros {
            self.controls
                .on_transit(transit_micros, &self.mirror.stage.clock);
        }
        // A clock that is behind the server is wrong, whatever was reported before.
        if before.is_none() || self.controls.clock.now() < time {
            self.controls
                .clock
                .restart_at(time.saturating_add(self.login_round_trip));
        }
        if let Some((before, after)) = before.zip(self.predicted_position()) {
            self.smoother.on_correction(before, after);
        }
        Ok(())
    }

    fn send_input(
        &mut self,
        input: G::Input,
        seen: Duration,
        channel: &mut dyn Channel,
    ) -> Result<(), SendError> {
        let Mirror {
            prediction,
            stage,
            paused,
            ..
        } = &mut self.mirror;
        match prediction {
            Some(prediction) if !*paused => self
                .controls
                .run_frame(input, seen, prediction, stage, channel),
            _ => Ok(()),
        }
    }
}
