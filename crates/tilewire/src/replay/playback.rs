use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use tilewire_channel::{Channel, Disconnect, LocalChannel, local_pair};

use super::cursor::{Cursor, Passed};
use super::recorded::Replay;
use crate::camera::{Camera, Target};
use crate::file::FileError;
use crate::game::Game;
use crate::game_world::{MAIN_ROOM, News, RoomName, Rooms, World};
use crate::ids::PlayerId;
use crate::protocol::Receipt;
use crate::replication::{Link, Outbox, Replicator, Viewer};

const MAX_SPEED: f64 = 64.0;

/// Stands in for the server of a [`Client::replay`](crate::Client::replay).
pub struct Playback<G: Game> {
    replay: Replay<G>,
    /// It runs up to a tick ahead of `time`, so that the client can interpolate.
    cursor: Cursor<G>,
    time: Duration,
    speed: f64,
    pub(crate) camera: Camera,
    target: Target,
    /// The one that is shown.
    room: RoomName,
    /// Whether the client has to start afresh.
    is_replaced: bool,
    /// Whether it is to be shown another player or room.
    has_turned: bool,
    viewer: Viewer<G>,
    replicator: Replicator,
    outbox: Outbox,
    channel: LocalChannel,
}

impl<G: Game> Playback<G> {
    /// The replay that is playing.
    pub fn replay(&self) -> &Replay<G> {
        &self.replay
    }

    /// The whole of the room that is shown, up to a tick ahead of what is drawn.
    pub fn world(&self) -> &World<G> {
        let rooms = self.rooms();
        rooms.get(&self.room).unwrap_or(rooms.main())
    }

    /// All rooms, at the same time.
    pub fn rooms(&self) -> &Rooms<G> {
        self.cursor.rooms()
    }

    /// The game time that is drawn.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// Whether the end has been reached.
    pub fn is_finished(&self) -> bool {
        self.time >= self.replay.0.end.time()
    }

    /// Goes to the start of a tick, as [`Replay::world_at`] does.
    pub fn seek(&mut self, tick: u64) -> Result<(), FileError> {
        self.cursor = Cursor::at(&self.replay.0, tick)?;
        self.time = self.rooms().clock().time();
        self.is_replaced = true;
        Ok(())
    }

    /// Seconds of game time for each second of real time.
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Sets the speed, from 0, which pauses, to 64.
    pub fn set_speed(&mut self, speed: f64) {
        self.speed = if speed > 0.0 {
            speed.clamp(0.0, MAX_SPEED)
        } else {
            0.0
        };
    }

    /// Shows what this player saw, in whichever room, whenever it is in the game. The client's
    /// [`Camera`] has more choices.
    pub fn follow(&mut self, player: PlayerId) {
        self.camera.follow(player);
        // A later wish in this frame starts from that player.
        self.target = Target::Player(player);
    }

    /// The player whose surroundings and owner-only state are shown.
    pub fn followed(&self) -> Option<PlayerId> {
        self.viewer.player
    }

    pub(crate) fn new(replay: &Replay<G>) -> (Self, LocalChannel) {
        let cursor =
            Cursor::at_keyframe(&replay.0, 0).expect("opening has read the first keyframe");
        if let Some(obstacle) = replay.why_not_simulated() {
            log::warn!("the replay shows only its keyframes: {obstacle}");
        }
        let (channel, client_end) = local_pair();
        let playback = Self {
            replay: replay.clone(),
            time: cursor.rooms().clock().time(),
            cursor,
            speed: 1.0,
            camera: Camera::default(),
            target: Target::Anyone,
            room: MAIN_ROOM.into(),
            is_replaced: true,
            has_turned: false,
            viewer: Viewer::new(None, false),
            replicator: Replicator::default(),
            outbox: Outbox::default(),
            channel,
        };
        (playback, client_end)
    }

    /// Plays on, and sends the client what it would have been sent. Says whether that begins
    /// with a jump in time.
    pub(crate) fn advance(&mut self, elapsed: Duration) -> bool {
        if let Some(wish) = self.camera.wish.take() {
            self.target = self.target.after(&wish, self.cursor.rooms());
        }
        let has_jumped = self.is_replaced;
        if let Err(error) = self.try_advance(elapsed) {
            self.channel
                .close(Disconnect::ConnectionLost(error.to_string()));
        }
        has_jumped
    }

    fn try_advance(&mut self, elapsed: Duration) -> Result<(), Box<dyn Error>> {
        let played = Duration::try_from_secs_f64(elapsed.as_secs_f64() * self.speed);
        let time = self.time.saturating_add(played.unwrap_or(Duration::MAX));
        self.time = time.min(self.replay.0.end.time());

        let has_moved = if self.replay.can_simulate() {
            // The client needs the state before this frame's ticks too, to draw between the two.
            self.send_if(false)?;
            self.simulate()?
        } else {
            self.step_through_keyframes()?
        };
        self.send_if(has_moved)
    }

    fn simulate(&mut self) -> Result<bool, FileError> {
        let start = self.cursor.tick();
        let replay = &*Arc::clone(&self.replay.0);
        while (self.rooms().clock().time() < self.time || self.cursor.is_before_keyframe(replay))
            && let Some(passed) = self.cursor.next(replay)?
        {
            if let Passed::Keyframe(differences) | Passed::Edit(differences) = passed {
                self.is_replaced |= !differences.is_empty();
            }
            self.pass_on_news();
        }
        Ok(self.cursor.tick() > start)
    }

    /// Announces what has happened in the room that is shown, and follows the player out of it.
    fn pass_on_news(&mut self) {
        for (room, news) in self.cursor.simulation.rooms.take_news() {
            let starts_afresh = match news {
                News::Entered { player, .. } => Some(player) == self.viewer.player,
                News::Replaced => room == self.room,
                _ => false,
            };
            if starts_afresh {
                self.replicator.leave(&mut self.viewer);
                (self.replicator, self.room) = (Replicator::default(), room.clone());
                self.viewer.restart();
                self.has_turned = true;
            }
            if room == self.room {
                self.replicator.announce_news(news);
            }
        }
    }

    fn step_through_keyframes(&mut self) -> Result<bool, FileError> {
        let keyframes = &self.replay.0.keyframes;
        let index = keyframes
            .partition_point(|(_, clock)| clock.time() <= self.time)
            .saturating_sub(1);
        let is_new = keyframes[index].1.tick() != self.cursor.tick();
        if is_new {
            self.cursor = Cursor::at_keyframe(&self.replay.0, index)?;
            self.is_replaced = true;
        }
        Ok(is_new)
    }

    /// Sends an update if the world has moved, or the client has to be shown another part of it.
    fn send_if(&mut self, has_moved: bool) -> Result<(), Box<dyn Error>> {
        let rooms = self.cursor.rooms();
        let (shot, clock, viewer) = (self.target.shot(rooms), rooms.clock(), &mut self.viewer);
        let world = shot.world;
        self.has_turned |= shot.player != std::mem::replace(&mut viewer.player, shot.player);
        let has_panned = shot.tile != std::mem::replace(&mut viewer.camera, shot.tile);
        self.is_replaced |= world.room != std::mem::replace(&mut self.room, world.room.clone());
        if std::mem::take(&mut self.has_turned) || self.is_replaced {
            // The client will have nothing earlier to draw.
            self.time = self.time.max(clock.time());
        } else if !(has_moved || has_panned) {
            return Ok(());
        }
        if std::mem::take(&mut self.is_replaced) {
            self.replicator = Replicator::default();
            viewer.restart();
        }
        (self.replicator).begin_round(world, clock, [&mut *viewer].into_iter());
        viewer.write(
            &self.replicator.frame(world, false),
            &Receipt::default(),
            &Link::PERFECT,
            &mut self.outbox,
        )?;
        self.outbox.drain(|message, _| self.channel.send(message))?;
        self.channel.flush();
        // Nothing that the client sends matters, but it must not pile up.
        while let Ok(Some(_)) = self.channel.receive() {}
        Ok(())
    }
}
