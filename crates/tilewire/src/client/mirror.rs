use std::collections::VecDeque;
use std::time::Duration;

use tilewire_codec::{DecodeError, Frame, PacketId, Reader, TileSet, decode};
use tilewire_world::{Chunk, ChunkPos, TileMap};

use super::ClientEvent;
use super::prediction::{Confirmed, Prediction};
use super::remote::RemoteEntities;
use crate::clock::Clock;
use crate::context::{Avatar, Stage};
use crate::game::Game;
use crate::game_world::Terrain;
use crate::ids::PlayerId;
use crate::names::printable;
use crate::protocol::limits::{MAX_LISTED_PLAYERS, max_chunks};
use crate::protocol::{PlayerInfo, ToClient, Update, delta};

/// The most that a server may send between two updates.
const MAX_STAGED_BYTES: usize = 64 << 20;
/// Past this many, events are handed over without waiting for their time.
const MAX_DELAYED_EVENTS: usize = 1 << 16;

/// The client's copy of what the server has told it, with its own player predicted on top.
pub(super) struct Mirror<G: Game> {
    pub(super) stage: Stage<G>,
    pub(super) entities: RemoteEntities<G>,
    /// Sorted by id, and so by entity.
    pub(super) players: Vec<PlayerInfo>,
    pub(super) prediction: Option<Prediction<G>>,
    pub(super) paused: bool,
    loaded_chunks: usize,
    /// The clock at the latest update.
    pub(super) confirmed: Option<Clock>,
    /// Frames that wait for their update: each one's id and length, and all their payloads.
    staged: (Vec<(PacketId, usize)>, Vec<u8>),
    /// Events, and the time at which each is to be seen.
    delayed: VecDeque<(Duration, ClientEvent<G>)>,
    // The baselines of the next deltas.
    global: Vec<u8>,
    body: Vec<u8>,
    owned: Vec<u8>,
}

impl<G: Game> Mirror<G> {
    pub(super) fn new(game: G, map: TileMap<G::Tile>, mut players: Vec<PlayerInfo>) -> Self {
        for player in &mut players {
            player.name = printable(&player.name);
        }
        Self {
            stage: Stage {
                terrain: Terrain::new(game, map),
                global: G::Global::default(),
                clock: Clock::default(),
                events: Vec::new(),
            },
            entities: RemoteEntities::new(),
            players,
            prediction: None,
            paused: false,
            loaded_chunks: 0,
            confirmed: None,
            staged: Default::default(),
            delayed: VecDeque::new(),
            global: Vec::new(),
            body: Vec::new(),
            owned: Vec::new(),
        }
    }

    /// Keeps a frame until the update that it belongs to.
    pub(super) fn stage(&mut self, frame: Frame<'_>) -> Result<(), DecodeError> {
        let (heads, payloads) = &mut self.staged;
        heads.push((frame.id, frame.payload.len()));
        payloads.extend_from_slice(frame.payload);
        if size_of_val(&heads[..]) + payloads.len() > MAX_STAGED_BYTES {
            return Err(DecodeError::invalid("too much was sent without an update"));
        }
        Ok(())
    }

    /// Moves on to the state after an update, and returns its game time. `now` is the input
    /// clock's time.
    pub(super) fn update(
        &mut self,
        update: &Update<'_>,
        player: Option<PlayerId>,
        now: Duration,
        events: &mut Vec<ClientEvent<G>>,
    ) -> Result<Duration, DecodeError> {
        if let Some(prediction) = &mut self.prediction {
            prediction.undo_edits(&mut self.stage);
        }
        let (mut heads, mut payloads) = std::mem::take(&mut self.staged);
        let mut reader = Reader::new(&payloads);
        for (id, length) in heads.drain(..) {
            if let Some(packet) = Frame::new(id, reader.read_bytes(length)?).decode_known()? {
                self.apply(packet, update.ticks, events)?;
            }
        }
        payloads.clear();
        self.staged = (heads, payloads);

        let clock = Clock::at(self.stage.clock.epoch, update.ticks);
        self.confirmed = Some(clock);
        self.entities.update(update.entities, clock.time())?;
        apply_delta(update.body, &mut self.body)?;
        apply_delta(update.owned, &mut self.owned)?;
        // A replay sends updates before anyone has joined.
        if let Some(player) = player.filter(|_| !self.body.is_empty()) {
            self.confirm(update, player, now)?;
        }
        Ok(clock.time())
    }

    /// Hands over the events that are due when `time` is drawn.
    pub(super) fn release_events(&mut self, time: Duration, events: &mut Vec<ClientEvent<G>>) {
        let due = self.delayed.partition_point(|&(at, _)| at <= time);
        let excess = self.delayed.len().saturating_sub(MAX_DELAYED_EVENTS);
        for (_, mut event) in self.delayed.drain(..due.max(excess)) {
            // A leaver stays in the list for as long as its entity is drawn.
            if let ClientEvent::Left(leaver) = &mut event {
                self.players.retain(|player| player.id != leaver.id);
            }
            events.push(event);
        }
    }

    fn apply(
        &mut self,
        packet: ToClient<'_>,
        ticks: u64,
        events: &mut Vec<ClientEvent<G>>,
    ) -> Result<(), DecodeError> {
        match packet {
            ToClient::Timing { epoch, paused } => {
                (self.stage.clock.epoch, self.paused) = (epoch, paused)
            }
            ToClient::Chunk {
                position: [x, y],
                bytes,
            } => self.load_chunk(ChunkPos { x, y }, bytes)?,
            ToClient::TileSet(edit) => self.set_tile(0, edit)?,
            ToClient::LayerTileSet { layer, edit } => self.set_tile(layer, edit)?,
            ToClient::Global { delta } => {
                apply_delta(delta, &mut self.global)?;
                self.stage.global = decode(&self.global)?;
            }
            ToClient::Event(bytes) => self.delay(ticks, ClientEvent::Game(decode(bytes)?)),
            ToClient::Said(text) => self.delay(ticks, ClientEvent::Said(printable(text))),
            ToClient::Joined(mut player) => {
                player.name = printable(&player.name);
                if self.players.len() >= MAX_LISTED_PLAYERS {
                    return Err(DecodeError::invalid("too many players have joined"));
                }
                self.players.push(player.clone());
                self.delay(ticks, ClientEvent::Joined(player));
            }
            ToClient::Left(id) => {
                if let Some(leaver) = self.player_mut(id).cloned() {
                    self.delay(ticks, ClientEvent::Left(leaver));
                }
            }
            ToClient::Pings(pings) => {
                for (id, millis) in pings {
                    if let Some(player) = self.player_mut(id) {
                        player.ping = Some(Duration::from_millis(millis.into()));
                    }
                }
            }
            ToClient::Denied { action } => {
                let action = self.prediction.as_ref().and_then(|own| own.action(action));
                events.extend(action.cloned().map(ClientEvent::Denied));
            }
            // These are not staged.
            ToClient::Approved(_) | ToClient::Welcome { .. } | ToClient::Update(_) => {}
        }
        Ok(())
    }

    fn player_mut(&mut self, id: PlayerId) -> Option<&mut PlayerInfo> {
        let index = self.players.binary_search_by_key(&id, |player| player.id);
        self.players.get_mut(index.ok()?)
    }

    fn delay(&mut self, ticks: u64, event: ClientEvent<G>) {
        self.delayed
            .push_back((self.stage.clock.epoch.start_of(ticks), event));
    }

    fn load_chunk(&mut self, pos: ChunkPos, bytes: &[u8]) -> Result<(), DecodeError> {
        let map = &mut self.stage.terrain.map;
        self.loaded_chunks -= usize::from(map.chunk(pos).is_some());
        self.loaded_chunks += usize::from(!bytes.is_empty());
        if self.loaded_chunks > max_chunks::<G>() {
            return Err(DecodeError::invalid(
                "more chunks were sent than fit in view",
            ));
        }
        let decompress = || Chunk::decompress(bytes, map.layers(), |id| id.try_into().ok());
        let chunk = (!bytes.is_empty()).then(decompress).transpose();
        if !map.load(pos, chunk.map_err(DecodeError::invalid)?) {
            return Err(DecodeError::invalid("a chunk lies outside the map"));
        }
        Ok(())
    }

    fn set_tile(&mut self, layer: u8, TileSet { x, y, id }: TileSet) -> Result<(), DecodeError> {
        let unknown = |_| DecodeError::invalid(format_args!("there is no tile with the id {id}"));
        let set = self
            .stage
            .terrain
            .map
            .set_on(layer, [x, y], id.try_into().map_err(unknown)?);
        set.map(drop).map_err(DecodeError::invalid)
    }

    fn confirm(
        &mut self,
        update: &Update<'_>,
        player: PlayerId,
        now: Duration,
    ) -> Result<(), DecodeError> {
        let confirmed = Confirmed {
            tick: update.ticks,
            actions_run: update.actions_run,
            avatar: Avatar {
                body: decode(&self.body)?,
                owned: decode(&self.owned)?,
            },
            body_bytes: &self.body,
            owned_bytes: &self.owned,
        };
        match &mut self.prediction {
            Some(own) if own.player == player => own.reconcile(confirmed, now, &mut self.stage),
            _ => {
                let game = self.stage.terrain.game.clone();
                self.prediction = Some(Prediction::new(game, player, confirmed));
            }
        }
        Ok(())
    }
}

/// Applies a whole delta. An empty one changes nothing.
fn apply_delta(delta: &[u8], bytes: &mut Vec<u8>) -> Result<(), DecodeError> {
    let mut reader = Reader::new(delta);
    if !delta.is_empty() {
        delta::apply(&mut reader, bytes)?;
    }
    reader.finish()
}
