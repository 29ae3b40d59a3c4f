use std::collections::VecDeque;
use std::sync::OnceLock;
use std::time::Duration;

use tilewire_codec::{DecodeError, Reader, decode};
use tilewire_collide::Aabb;
use tilewire_world::{Chunk, ChunkPos, TileMap};

use super::event::ClientEvent;
use super::players::Players;
use super::prediction::Confirmed;
use super::remote::RemoteEntities;
use crate::cells::Cells;
use crate::clock::Clock;
use crate::context::{Latest, Stage};
use crate::found::Found;
use crate::game::Game;
use crate::game_world::Terrain;
use crate::ids::{EntityId, PlayerId};
use crate::names::printable;
use crate::predicted::Predicted;
use crate::protocol::limits::{MAX_NOTICES_PER_UPDATE, MAX_VALUE_BYTES, max_chunks};
use crate::protocol::{Batch, Edit, Head, Notice, Receipt, delta, exact};

/// Past this many events, or this many bytes of them, the oldest are handed over before their time.
const MAX_DELAYED_EVENTS: usize = 1 << 16;
const MAX_DELAYED_BYTES: usize = 16 << 20;
/// An update may repeat as many from a lost datagram, beside its own.
const MAX_CHUNKS_PER_DATAGRAM: usize = 256;

/// What prediction starts from, and runs in.
type OwnPlayer<'a, G> = (Confirmed<'a, G>, &'a mut Stage<G>, Others<'a, G>);

/// What a predicted hook can find of the entities that it does not predict.
pub(super) struct Others<'a, G: Game> {
    entities: &'a RemoteEntities<G>,
    players: &'a Players,
    boxes: OnceLock<(Vec<Found>, Cells)>,
}

/// The client's copy of what the server has told it since a Welcome.
pub(super) struct Mirror<G: Game> {
    pub(super) room: String,
    /// Predicted tile edits must be undone before the server's are made.
    pub(super) stage: Stage<G>,
    pub(super) entities: RemoteEntities<G>,
    pub(super) players: Players,
    pub(super) is_paused: bool,
    /// The clock at the latest head of an update, and what the server had had by then.
    pub(super) confirmed: Option<Clock>,
    pub(super) receipt: Receipt,
    /// The encodings of that receipt, the body, the owner-only state, the global state and the
    /// exact states of other entities.
    values: [Vec<u8>; 5],
    pub(super) chunks_received: u64,
    notices_received: u64,
    edits_received: u64,
    loaded_chunks: usize,
    /// Events, each with the time at which it is to be seen and its size on the wire.
    delayed: VecDeque<(Duration, usize, ClientEvent<G>)>,
    delayed_bytes: usize,
}

impl<G: Game> Mirror<G> {
    pub(super) fn new(game: G, map: TileMap<G::Tile>, room: &str) -> Self {
        Self {
            room: printable(room),
            stage: Stage {
                terrain: Terrain::new(game, map),
                global: G::Global::default(),
                clock: Clock::default(),
                events: Vec::new(),
            },
            entities: RemoteEntities::new(),
            players: Players::default(),
            is_paused: false,
            confirmed: None,
            receipt: Receipt::default(),
            values: Default::default(),
            chunks_received: 0,
            notices_received: 0,
            edits_received: 0,
            loaded_chunks: 0,
            delayed: VecDeque::new(),
            delayed_bytes: 0,
        }
    }

    /// Applies all of an update but its entities.
    pub(super) fn apply_head(
        &mut self,
        head: &Head<'_>,
        ticks: u64,
        events: &mut Vec<ClientEvent<G>>,
    ) -> Result<(), DecodeError> {
        if let Some(timing) = head.timing {
            (self.stage.clock.epoch, self.is_paused) = (timing.epoch, timing.is_paused);
        }
        self.confirmed = Some(Clock::at(self.stage.clock.epoch, ticks));
        for (delta, value) in head.values.iter().zip(&mut self.values) {
            if !delta.is_empty() {
                delta::apply(&mut Reader::new(delta), value)?;
            }
            if value.len() > MAX_VALUE_BYTES {
                return Err(DecodeError::invalid("a state is too large"));
            }
        }
        let [has_receipt, _, _, has_global, _] = head.values.map(|delta| !delta.is_empty());
        if has_receipt {
            self.receipt = decode(&self.values[0])?;
        }
        if has_global {
            self.stage.global = decode(&self.values[3])?;
        }
        let mut received = self.edits_received;
        let mut allowed = 0..max_chunks::<G>() + MAX_CHUNKS_PER_DATAGRAM;
        head.edits.receive(&mut received, |edit| match edit {
            Edit::Load { .. } if allowed.next().is_none() => {
                Err(DecodeError::invalid("an update holds too many chunks"))
            }
            edit => self.edit(edit),
        })?;
        self.edits_received = received;
        self.apply_notices(head.notices, events)
    }

    pub(super) fn apply_notices(
        &mut self,
        notices: Batch<'_>,
        events: &mut Vec<ClientEvent<G>>,
    ) -> Result<(), DecodeError> {
        let (mut received, mut allowed) = (self.notices_received, 0..MAX_NOTICES_PER_UPDATE);
        notices.receive(&mut received, |notice| match allowed.next() {
            Some(_) => self.notice(notice, events),
            None => Err(DecodeError::invalid("an update holds too many events")),
        })?;
        self.notices_received = received;
        Ok(())
    }

    pub(super) fn load_chunk(&mut self, pos: ChunkPos, bytes: &[u8]) -> Result<(), DecodeError> {
        self.chunks_received += 1;
        self.unpack_chunk(pos, bytes)
    }

    fn unpack_chunk(&mut self, pos: ChunkPos, bytes: &[u8]) -> Result<(), DecodeError> {
        let layers = self.stage.terrain.map.layers();
        let chunk = Chunk::decompress(bytes, layers, |id| id.try_into().ok());
        self.set_chunk(pos, Some(chunk.map_err(DecodeError::invalid)?))
    }

    /// The server's word on the own player, if there is one: a replay may have none.
    pub(super) fn own_player(
        &mut self,
        player: Option<PlayerId>,
    ) -> Result<Option<OwnPlayer<'_, G>>, DecodeError> {
        let [_, body_bytes, owned_bytes, _, others] = &self.values;
        let Some(clock) = self.confirmed.filter(|_| !body_bytes.is_empty()) else {
            return Ok(None);
        };
        let id = player.and_then(|player| self.players.own_entity(player));
        let (body, owned) = (decode(body_bytes)?, decode(owned_bytes)?);
        let mut state = Predicted::alone(id.unwrap_or(EntityId(0)), body, owned);
        exact::read_into(others, &mut state)?;
        let confirmed = Confirmed {
            tick: clock.tick(),
            actions_run: self.receipt.actions_run,
            state,
            body_bytes,
            owned_bytes,
        };
        let others = Others::new(&self.entities, &self.players);
        Ok(Some((confirmed, &mut self.stage, others)))
    }

    /// The [row](exact) of the latest update.
    pub(super) fn exact_states(&self) -> &[u8] {
        &self.values[4]
    }

    pub(super) fn stage_and_others(&mut self) -> (&mut Stage<G>, Others<'_, G>) {
        (&mut self.stage, Others::new(&self.entities, &self.players))
    }

    /// Hands over the events that are due when `time` is drawn.
    pub(super) fn release_events(&mut self, time: Duration, events: &mut Vec<ClientEvent<G>>) {
        while self.delayed.front().is_some_and(|&(at, ..)| at <= time) {
            self.release_oldest(events);
        }
    }

    fn release_oldest(&mut self, events: &mut Vec<ClientEvent<G>>) {
        if let Some((_, bytes, event)) = self.delayed.pop_front() {
            if let ClientEvent::Left(leaver) = &event {
                self.players.remove(leaver.entity);
            }
            self.delayed_bytes -= bytes;
            events.push(event);
        }
    }

    fn notice(
        &mut self,
        notice: Notice<'_>,
        events: &mut Vec<ClientEvent<G>>,
    ) -> Result<(), DecodeError> {
        let (bytes, event) = match notice {
            Notice::Event(bytes) => (bytes.len(), ClientEvent::Game(decode(bytes)?)),
            Notice::Said(text) => (text.len(), ClientEvent::Said(printable(text))),
            Notice::Joined(player) => (
                player.name.len(),
                ClientEvent::Joined(self.players.add(player)?),
            ),
            Notice::Left(entity) => match self.players.with_entity(entity) {
                Some(leaver) => (leaver.name.len(), ClientEvent::Left(leaver.clone())),
                None => return Ok(()),
            },
            // It is undone at once, and so told at once.
            Notice::Denied(action) => {
                events.push(ClientEvent::Denied(decode(action)?));
                return Ok(());
            }
            Notice::Pings(pings) => {
                self.players.set_pings(&pings);
                return Ok(());
            }
        };
        let time = self.confirmed.unwrap_or_default().time();
        self.delayed.push_back((time, bytes, event));
        self.delayed_bytes += bytes;
        while self.delayed.len() > MAX_DELAYED_EVENTS || self.delayed_bytes > MAX_DELAYED_BYTES {
            self.release_oldest(events);
        }
        Ok(())
    }

    fn edit(&mut self, edit: Edit<'_>) -> Result<(), DecodeError> {
        match edit {
            Edit::Set { layer, tile, id } => {
                let unknown =
                    |_| DecodeError::invalid(format_args!("there is no tile with the id {id}"));
                let map = &mut self.stage.terrain.map;
                let set = map.set_on(layer, tile, id.try_into().map_err(unknown)?);
                set.map(drop).map_err(DecodeError::invalid)
            }
            Edit::Load {
                position: [x, y],
                bytes,
            } => self.unpack_chunk(ChunkPos { x, y }, bytes),
            Edit::Unload([x, y]) => self.set_chunk(ChunkPos { x, y }, None),
        }
    }

    fn set_chunk(
        &mut self,
        pos: ChunkPos,
        chunk: Option<Chunk<G::Tile>>,
    ) -> Result<(), DecodeError> {
        let map = &mut self.stage.terrain.map;
        self.loaded_chunks -= usize::from(map.chunk(pos).is_some());
        self.loaded_chunks += usize::from(chunk.is_some());
        if self.loaded_chunks > max_chunks::<G>() {
            return Err(DecodeError::invalid(
                "more chunks were sent than fit in view",
            ));
        }
        if !map.load(pos, chunk) {
            return Err(DecodeError::invalid("a chunk lies outside the map"));
        }
        Ok(())
    }
}

impl<'a, G: Game> Others<'a, G> {
    fn new(entities: &'a RemoteEntities<G>, players: &'a Players) -> Self {
        let boxes = OnceLock::new();
        Self {
            entities,
            players,
            boxes,
        }
    }

    fn found(&self, id: EntityId) -> Option<Found> {
        let seen = self.entities.get(id, None)?;
        let ([x, y], [width, height]) = (seen.position, seen.size);
        let aabb = Aabb::from_tiles(x, y, width, height).ok()?;
        let player = self.players.with_entity(id).map(|player| player.id);
        Some(Found { id, player, aabb })
    }
}

impl<G: Game> Latest<G> for Others<'_, G> {
    fn boxes(&self) -> &(Vec<Found>, Cells) {
        self.boxes.get_or_init(|| {
            let list: Vec<_> = self
                .entities
                .ids()
                .filter_map(|id| self.found(id))
                .collect();
            let mut cells = Cells::default();
            cells.refresh(list.len(), |index| list[index].aabb);
            (list, cells)
        })
    }

    fn view(&self, id: EntityId) -> Option<&G::View> {
        Some(self.entities.get(id, None)?.view)
    }
}
