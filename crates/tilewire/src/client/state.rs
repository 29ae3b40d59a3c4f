//! All of a client that messages and frames change.

use std::time::Duration;

use tilewire_channel::{Channel, SendError};
use tilewire_codec::{DecodeError, EncodeError, Frame, Reader, encode};
use tilewire_sync::Smoother;
use tilewire_tick::Rates;
use tilewire_world::{CHUNK_SIDE, ChunkPos, TileMap};

use super::ahead::{Ahead, Behind, MAX_SMOOTHED_TILES, Moment};
use super::controls::Controls;
use super::event::{ActError, ClientEvent};
use super::mirror::Mirror;
use super::places::Drawn;
use super::prediction::Prediction;
use super::reception::Reception;
use super::sender::{Occasion, Sender};
use super::timeline::Timeline;
use crate::clock::Clock;
use crate::game::Game;
use crate::ids::PlayerId;
use crate::protocol::limits::MAX_WAITING_ACTIONS;
use crate::protocol::{FIRST_GAME_PACKET, ToClient, Update, exact};

/// A small message can cost much. A frame takes no more once it has passed over this many entities,
/// tiles and places for chunks.
const MAX_WORK_PER_FRAME: usize = 1 << 21;
const CHUNK_AREA: usize = (CHUNK_SIDE * CHUNK_SIDE) as usize;

/// In a frame: [`advance`](Self::advance), [`handle`](Self::handle) each message,
/// [`settle`](Self::settle), [`play`](Self::play) and [`finish_frame`](Self::finish_frame).
pub(super) struct ClientState<G: Game> {
    pub(super) is_approved: bool,
    pub(super) is_spectator: bool,
    pub(super) ignores_entities: bool,
    /// The own player, or the followed one.
    pub(super) player: Option<PlayerId>,
    /// Whom a spectator follows from the next Welcome on.
    next_followed: Option<PlayerId>,
    pub(super) mirror: Mirror<G>,
    /// The world of a Welcome, which is shown from its first update on.
    welcomed: Option<Mirror<G>>,
    pub(super) reception: Reception,
    pub(super) max_update_rate: u32,
    pub(super) timeline: Timeline,

    controls: Controls<G>,
    pub(super) prediction: Option<Prediction<G>>,
    sender: Sender,
    /// Whether this frame's messages have taken the ground from under the prediction.
    is_rolled_back: bool,
    /// Where the own player stood before them, unless that was in another world.
    position_before: Option<[f64; 2]>,
    pub(super) smoother: Smoother,
    own_teleports: Option<u8>,
    /// The own player's view, if the game predicts it.
    pub(super) own_view: Option<G::View>,
    pub(super) ahead: Ahead<G>,
    encoded: Vec<u8>,
    /// What this frame's messages have cost.
    work: usize,

    pub(super) events: Vec<ClientEvent<G>>,
}

impl<G: Game> ClientState<G> {
    pub(super) fn new(game: G) -> Self {
        let nothing = TileMap::unloaded([1, 1], 1).expect("one tile is a valid size");
        Self {
            is_approved: false,
            is_spectator: false,
            ignores_entities: false,
            player: None,
            next_followed: None,
            mirror: Mirror::new(game, nothing, ""),
            welcomed: None,
            reception: Reception::default(),
            max_update_rate: Rates::MAX,
            timeline: Timeline::default(),
            controls: Controls::new(),
            prediction: None,
            sender: Sender::default(),
            is_rolled_back: false,
            position_before: None,
            smoother: Smoother::new(MAX_SMOOTHED_TILES),
            own_teleports: None,
            own_view: None,
            ahead: Ahead::new(),
            encoded: Vec::new(),
            work: 0,
            events: Vec::new(),
        }
    }

    pub(super) fn act(&mut self, action: &G::Action, drawn: Drawn) -> Result<(), ActError> {
        let prediction = self.prediction.as_ref().ok_or(ActError::NotPlaying)?;
        if prediction.waiting_actions() + self.controls.actions.len() >= MAX_WAITING_ACTIONS {
            return Err(ActError::TooMany);
        }
        self.controls.act(action, drawn)
    }

    pub(super) fn advance(&mut self, elapsed: Duration) {
        self.work = 0;
        self.smoother.advance(elapsed);
        self.ahead.advance(elapsed);
        self.timeline.advance(elapsed, self.mirror.is_paused);
        if let Some(clock) = self.mirror.confirmed.filter(|_| !self.mirror.is_paused) {
            let rate = clock.rates().update_rate().min(self.max_update_rate);
            self.reception
                .advance(elapsed, Duration::from_secs(1) / rate);
        }
    }

    pub(super) fn is_busy(&self) -> bool {
        self.work >= MAX_WORK_PER_FRAME
    }

    pub(super) fn handle(&mut self, message: Frame<'_>) -> Result<(), DecodeError> {
        if message.id >= FIRST_GAME_PACKET {
            (self.events).push(ClientEvent::Packet(message.id, message.payload.to_vec()));
            return Ok(());
        }
        let bytes = (Frame::HEADER_BYTES + message.payload.len()) as u64;
        match message.decode_known()? {
            Some(ToClient::Approved(approved)) => {
                let id = PlayerId(approved.player_id.cast_unsigned());
                if id.is_spectator() != self.is_spectator {
                    return Err(DecodeError::invalid(
                        "the server has mistaken this client's role",
                    ));
                }
                (self.is_approved, self.player) = (true, Some(id).filter(|_| !self.is_spectator));
                self.events.push(ClientEvent::Connected(id));
            }
            Some(ToClient::Following(player)) => self.next_followed = player,
            Some(ToClient::Welcome {
                size,
                layers,
                room,
                players,
            }) => {
                let map = TileMap::unloaded(size, layers).map_err(DecodeError::invalid)?;
                self.work += size
                    .map(|side| (side / CHUNK_SIDE) as usize)
                    .iter()
                    .product::<usize>();
                let mut mirror = Mirror::new(self.mirror.stage.terrain.game.clone(), map, room);
                let mut players = Reader::new(players);
                while !players.rest().is_empty() {
                    mirror.players.add(players.read()?)?;
                }
                self.welcomed = Some(mirror);
            }
            Some(ToClient::Chunk {
                position: [x, y],
                bytes: chunk,
            }) => {
                self.reception.ack.bytes += bytes;
                self.work += CHUNK_AREA;
                self.roll_back();
                let mirror = self.welcomed.as_mut().unwrap_or(&mut self.mirror);
                mirror.load_chunk(ChunkPos { x, y }, chunk)?;
            }
            Some(ToClient::Notices(notices)) => {
                self.mirror.apply_notices(notices, &mut self.events)?
            }
            Some(ToClient::Update(update)) => {
                self.reception.ack.bytes += bytes;
                self.apply(&update)?;
            }
            // TileSets are for guests, and a later engine may send more than this one knows.
            None => {}
        }
        Ok(())
    }

    /// Predicts again from what this frame's messages have confirmed.
    pub(super) fn settle(&mut self) -> Result<(), DecodeError> {
        self.mirror.entities.place();
        self.timeline.catch_up();
        if !std::mem::take(&mut self.is_rolled_back) {
            return Ok(());
        }
        match (
            self.player.zip(self.mirror.own_player(self.player)?),
            &mut self.prediction,
        ) {
            (Some((player, (confirmed, stage, others))), Some(own)) if own.player == player => {
                own.reconcile(confirmed, self.timeline.input_time(), stage, &others);
            }
            (Some((player, (confirmed, stage, _))), own) => {
                *own = Some(Prediction::new(
                    stage.terrain.game.clone(),
                    player,
                    confirmed,
                ));
            }
            (None, own) => *own = None,
        }
        if let Some((before, after)) = self.position_before.zip(self.predicted_position()) {
            self.smoother.on_correction(before, after);
        }
        self.with_moment(Ahead::after_correction);
        // A teleport is shown at once, however short it is.
        let own = self.prediction.as_ref().map(|own| own.state.id);
        let teleports = own.and_then(|id| self.mirror.entities.teleports(id));
        if std::mem::replace(&mut self.own_teleports, teleports) != teleports {
            self.smoother = Smoother::new(MAX_SMOOTHED_TILES);
        }
        Ok(())
    }

    /// Takes the frame's input its one way: it is latched, predicted in each tick that is due, and
    /// sent. `drawn` is what the player saw when it gave it, and `now` is the real time.
    pub(super) fn play(
        &mut self,
        input: G::Input,
        drawn: Drawn,
        now: Duration,
        channel: &mut dyn Channel,
    ) -> Result<(), SendError> {
        let Some(clock) = self.mirror.confirmed else {
            return Ok(());
        };
        if !(self.mirror.is_paused || self.is_spectator) {
            self.controls.on_frame(input, drawn);
            self.run_due_ticks()?;
        }
        let mut ack = self.reception.ack;
        ack.chunks = self.mirror.chunks_received;
        self.sender.poll(ack, now, clock.rates(), channel)
    }

    /// Hands over what is due when `time` is drawn, and forgets what is past.
    pub(super) fn finish_frame(&mut self, time: Duration, interpolates: bool) {
        self.release_events(time);
        self.show_predicted(time, interpolates);
        self.mirror.entities.forget_before(time);
        let next_tick = self.prediction.as_ref().map_or(0, Prediction::next_tick);
        self.timeline.note_shown(next_tick);
    }

    pub(super) fn release_events(&mut self, time: Duration) {
        let predicted = self.mirror.stage.events.drain(..);
        self.events.extend(predicted.map(ClientEvent::Game));
        self.mirror.release_events(time, &mut self.events);
    }

    /// Forgets the clock, since a replay has gone to another moment.
    pub(super) fn forget_time(&mut self) {
        self.roll_back();
        (self.timeline, self.prediction) = (Timeline::default(), None);
        self.ahead = Ahead::new();
    }

    /// Sends every action that was taken, also those that no tick has had yet.
    pub(super) fn flush_actions(&mut self, channel: &mut dyn Channel) {
        let tick = self.prediction.as_ref().map_or(0, Prediction::next_tick);
        let epoch = self.mirror.stage.clock.epoch;
        for (action, drawn) in self.controls.actions.drain(..) {
            self.encoded.clear();
            if encode(&action, &mut self.encoded).is_ok() {
                let viewpoint = drawn.seen_from(tick, epoch);
                (self.sender).push_action(Occasion { tick, viewpoint }, &self.encoded);
            }
        }
        self.sender.flush_actions(channel);
    }

    /// Where the own player is drawn, before smoothing.
    pub(super) fn predicted_position(&self) -> Option<[f64; 2]> {
        let own = self.prediction.as_ref()?;
        Some(own.position(self.alpha(own), &self.mirror.stage.clock))
    }

    /// How far the clock has run into the tick that is not due yet.
    pub(super) fn alpha(&self, own: &Prediction<G>) -> f64 {
        let epoch = self.mirror.stage.clock.epoch;
        let since = (self.timeline.input_time()).saturating_sub(epoch.start_of(own.next_tick()));
        (since.as_secs_f64() * f64::from(epoch.rates.tickrate())).clamp(0.0, 1.0)
    }

    fn with_moment(&mut self, call: fn(&mut Ahead<G>, &Moment<'_, G>)) {
        if let Some(own) = &self.prediction {
            let moment = own.moment(self.alpha(own), &self.mirror.stage.clock);
            call(&mut self.ahead, &moment);
        }
    }

    /// Settles what is drawn from the prediction, while the others are drawn at `time`.
    fn show_predicted(&mut self, time: Duration, interpolates: bool) {
        let Some(own) = &self.prediction else {
            (self.own_view, self.ahead) = (None, Ahead::new());
            return;
        };
        let (entities, drawn) = (&self.mirror.entities, interpolates.then_some(time));
        let moment = own.moment(self.alpha(own), &self.mirror.stage.clock);
        let behind = Behind {
            gap: self.timeline.input_time().saturating_sub(time),
            position: &|id| Some(entities.get(id, drawn)?.position),
            may_draw: &|id| entities.has(id),
            is_in_latest_update: &|id| entities.get(id, None).is_some(),
        };
        self.ahead.show(&moment, &behind);
        let is_shared = own.state.state.as_ref();
        let player = is_shared.and_then(|_| self.mirror.players.with_entity(own.state.id));
        let entity = player.and_then(|it| own.state.own_entity(it.id, &it.name, &own.input));
        self.own_view = entity.map(|entity| moment.game.view(&entity));
    }

    fn apply(&mut self, update: &Update<'_>) -> Result<(), DecodeError> {
        // Only a world's first update follows a Welcome on the stream. A datagram may be of either.
        if self.welcomed.is_some() && update.head.timing.is_none() {
            return Ok(());
        }
        let Some(progress) = self.reception.accept(update)? else {
            return Ok(());
        };
        if update.part == 0 {
            self.roll_back();
            let before = self.mirror.receipt;
            if let Some(mirror) = self.welcomed.take() {
                self.enter(mirror);
            }
            (self.mirror).apply_head(&update.head, update.ticks, &mut self.events)?;
            // A spawn may be in this update alone, and the next may come before the frame ends.
            if !update.head.values[4].is_empty() {
                let row = self.mirror.exact_states();
                self.work += row.len();
                exact::own_spawns(row, |first_id, id| self.ahead.confirm(first_id, id))?;
            }
            let (receipt, rates) = (self.mirror.receipt, self.mirror.stage.clock.rates());
            self.sender.on_receipt(&receipt);
            self.timeline.on_receipt(&before, &receipt, rates);
        }
        // A chunk among the edits takes some 32 bytes at least.
        self.work += update.head.edits.items.len() * (CHUNK_AREA / 32);
        let clock = Clock::at(self.mirror.stage.clock.epoch, update.ticks);
        if progress.begins_update {
            self.timeline.begin_update(clock);
        }
        if progress.completes_update {
            self.timeline.complete_update();
        }
        if self.ignores_entities {
            return Ok(());
        }
        if progress.begins_update {
            self.work += self.mirror.entities.len();
            self.mirror.entities.begin_update(clock);
        }
        let is_whole = progress.completes_update && !update.is_cut;
        self.mirror.entities.apply(update.entities, is_whole)
    }

    /// Leaves one world for another, within a frame, so that nothing between the two is ever drawn.
    fn enter(&mut self, mirror: Mirror<G>) {
        self.release_events(Duration::MAX);
        if self.is_spectator {
            self.player = self.next_followed;
        }
        if std::mem::replace(&mut self.mirror, mirror)
            .confirmed
            .is_none()
        {
            return;
        }
        self.events.push(ClientEvent::WorldReplaced);
        (self.position_before, self.smoother) = (None, Smoother::new(MAX_SMOOTHED_TILES));
        self.ahead = Ahead::new();
        if let Some(own) = &mut self.prediction {
            own.restart();
        }
    }

    /// Takes back the predicted tile edits, until [`settle`](Self::settle).
    fn roll_back(&mut self) {
        if !std::mem::replace(&mut self.is_rolled_back, true) {
            self.position_before = self.predicted_position();
            self.with_moment(Ahead::before_correction);
            if let Some(own) = &mut self.prediction {
                own.undo_edits(&mut self.mirror.stage);
            }
        }
    }

    fn run_due_ticks(&mut self) -> Result<(), EncodeError> {
        let Some(own) = &mut self.prediction else {
            return Ok(());
        };
        let epoch = self.mirror.stage.clock.epoch;
        let due = own.due_ticks(self.timeline.input_time(), epoch);
        for tick in due.clone() {
            let is_last = tick + 1 == due.end;
            let occasion = |drawn: Drawn| Occasion {
                tick,
                viewpoint: drawn.seen_from(tick, epoch),
            };
            // The earlier ticks of a long frame may be late already.
            let count = if is_last {
                self.controls.actions.len()
            } else {
                0
            };
            for (action, drawn) in self.controls.actions.drain(..count) {
                self.encoded.clear();
                encode(&action, &mut self.encoded)?;
                own.add_action(action);
                self.sender.push_action(occasion(drawn), &self.encoded);
            }
            let latched = self.controls.for_tick(is_last)?;
            let (stage, others) = self.mirror.stage_and_others();
            own.predict(latched.input, stage, &others);
            let stamp = self.timeline.stamp();
            (self.sender).push_input(occasion(latched.drawn), stamp, latched.keys, latched.bytes);
        }
        Ok(())
    }
}
