//! The chunks that one client has.
//!
//! Each is held at the version that was sent, and compared with the map at each update. So no edit
//! is lost, whenever it was made and however many updates the client has missed.
//!
//! New chunks take the stream, and edits ride in updates, so either could overtake the other. An
//! update that needs a chunk which is still on its way therefore follows it on the stream. And a chunk
//! that must not overtake edits is sent as an edit itself.

use tilewire_codec::{EncodeError, TileSet};
use tilewire_collide::TilePos;
use tilewire_world::{CHUNK_SIDE, Chunk, ChunkPos, TileMap};

use super::interest::{ChunkRanges, Interest};
use super::outbox::Messages;
use crate::game::Game;
use crate::protocol::limits::{UNLOAD_MARGIN, max_chunks};
use crate::protocol::{Edit, ToClient, Unacked};

/// With more edits than this since the last update, a chunk is sent again whole.
const MAX_EDITS: usize = 64;
/// Chunks this near, in tiles, are sent however full the link is: the player stands on them.
const URGENT_DISTANCE: i64 = 8;

pub(super) struct Chunks<G: Game> {
    pub(super) edits: Unacked,
    /// Sorted by position.
    held: Vec<Held<G>>,
    /// How many whole chunks were sent, and how many of them the client has.
    sent: u64,
    acked: u64,
    missing: Vec<(i64, ChunkPos)>,
    /// The chunks in view, if all of them have been sent.
    complete: Option<ChunkRanges>,
}

struct Held<G: Game> {
    pos: ChunkPos,
    /// `None` while its unloading has not been acked.
    chunk: Option<Chunk<G::Tile>>,
    /// How many chunks, and how many edits, the client needs to have it so.
    chunks: u64,
    edits: u64,
}

/// What the link has room for, and who is at its end.
#[derive(Clone, Copy)]
pub(super) struct ChunkLink {
    /// New chunks are sent until they have taken this much.
    pub(super) room_bytes: usize,
    /// The player has just come here, so all in view is as urgent as the ground under it.
    pub(super) has_jumped: bool,
    /// A guest also gets each edit of layer 0 as a TileSet.
    pub(super) is_guest: bool,
}

#[derive(Default)]
pub(super) struct ChunksSent {
    pub(super) bytes: usize,
    /// Those of the chunks that are among the edits.
    edit_bytes: usize,
    /// Whether the update must not overtake them.
    pub(super) are_urgent: bool,
}

impl ChunkLink {
    fn is_urgent(self, distance_squared: i64) -> bool {
        self.has_jumped || distance_squared <= URGENT_DISTANCE * URGENT_DISTANCE
    }

    fn takes(self, distance_squared: i64, sent: &ChunksSent) -> bool {
        self.is_urgent(distance_squared) || sent.bytes + sent.edit_bytes < self.room_bytes
    }
}

impl<G: Game> Chunks<G> {
    pub(super) fn new() -> Self {
        Self {
            edits: Unacked::default(),
            held: Vec::new(),
            sent: 0,
            acked: 0,
            missing: Vec::new(),
            complete: None,
        }
    }

    /// Notes that the client has this many chunks, or all that were sent.
    pub(super) fn ack(&mut self, chunks: u64) {
        self.acked = chunks.clamp(self.acked, self.sent);
    }

    /// Unloads, edits and loads chunks, for a player at `centre`.
    pub(super) fn update(
        &mut self,
        map: &TileMap<G::Tile>,
        centre: TilePos,
        link: ChunkLink,
        out: &mut Messages,
    ) -> Result<ChunksSent, EncodeError> {
        let mut sent = ChunksSent::default();
        let (kept, edits_acked) = (
            Interest::around::<G>(centre, UNLOAD_MARGIN),
            self.edits.first(),
        );
        self.held
            .retain(|held| held.chunk.is_some() || held.edits > edits_acked);
        for held in &mut self.held {
            let pos = held.pos;
            let Some(old) = &held.chunk else { continue };
            match map.chunk(pos).filter(|_| kept.touches(pos)) {
                Some(new) if new.is_same_version(old) => continue,
                Some(new) if new.changes_since(old, pos).nth(MAX_EDITS).is_none() => {
                    for (layer, tile @ [x, y], value) in new.changes_since(old, pos) {
                        let id = value.into();
                        self.edits.push((), &Edit::Set { layer, tile, id })?;
                        if link.is_guest && layer == 0 {
                            out.push(&TileSet { x, y, id }, true)?;
                        }
                    }
                    held.chunk = Some(new.clone());
                }
                Some(new) if link.takes(distance_squared(pos, centre), &sent) => {
                    sent.edit_bytes += send_as_edit::<G>(pos, new, &mut self.edits)?;
                    held.chunk = Some(new.clone());
                }
                Some(_) => continue,
                None => {
                    self.edits.push((), &Edit::Unload([pos.x, pos.y]))?;
                    held.chunk = None;
                }
            }
            held.edits = self.edits.end();
            sent.are_urgent |= held.chunks > self.acked;
        }
        self.load(map, centre, link, &mut sent, out)?;
        let is_underfoot = |held: &Held<G>| {
            held.chunks > self.acked && link.is_urgent(distance_squared(held.pos, centre))
        };
        sent.are_urgent |= self.sent > self.acked && self.held.iter().any(is_underfoot);
        Ok(sent)
    }

    fn load(
        &mut self,
        map: &TileMap<G::Tile>,
        centre: TilePos,
        link: ChunkLink,
        sent: &mut ChunksSent,
        out: &mut Messages,
    ) -> Result<(), EncodeError> {
        let wanted = Interest::around::<G>(centre, 0);
        if self.complete == Some(wanted.chunk_ranges()) {
            return Ok(());
        }
        self.complete = Some(wanted.chunk_ranges());
        self.find_missing(map, wanted, centre);
        for &(distance_squared, pos) in &self.missing {
            let Some(chunk) = map
                .chunk(pos)
                .filter(|_| link.takes(distance_squared, sent))
            else {
                self.complete = None;
                continue;
            };
            let mut new = Held {
                pos,
                chunk: Some(chunk.clone()),
                chunks: 0,
                edits: 0,
            };
            let place = self.held.binary_search_by_key(&pos, |held| held.pos);
            if place.is_err() && self.held.len() < max_chunks::<G>() {
                sent.bytes += send_whole::<G>(pos, chunk, out)?;
                self.sent += 1;
                new.chunks = self.sent;
            } else {
                // It has to follow its own unloading, or those that make room for it.
                sent.edit_bytes += send_as_edit::<G>(pos, chunk, &mut self.edits)?;
                new.edits = self.edits.end();
            }
            match place {
                Ok(index) => self.held[index] = new,
                Err(index) => self.held.insert(index, new),
            }
        }
        Ok(())
    }

    /// Lists the chunks in view that the client lacks, nearest first.
    fn find_missing(&mut self, map: &TileMap<G::Tile>, wanted: Interest, centre: TilePos) {
        let is_held = |pos: &ChunkPos| {
            let index = self.held.binary_search_by_key(pos, |held| held.pos);
            index.is_ok_and(|index| self.held[index].chunk.is_some())
        };
        let missing = wanted
            .chunks()
            .filter(|pos| !is_held(pos) && map.chunk(*pos).is_some());
        self.missing.clear();
        self.missing
            .extend(missing.map(|pos| (distance_squared(pos, centre), pos)));
        self.missing.sort_unstable();
    }
}

/// From a tile to the nearest tile of a chunk.
fn distance_squared(chunk: ChunkPos, tile: TilePos) -> i64 {
    let axes = chunk.first_tile().into_iter().zip([tile.x, tile.y]);
    let gaps = axes.map(|(first, at)| i64::from(at - at.clamp(first, first + CHUNK_SIDE - 1)));
    gaps.map(|gap| gap * gap).sum()
}

fn send_whole<G: Game>(
    pos: ChunkPos,
    chunk: &Chunk<G::Tile>,
    out: &mut Messages,
) -> Result<usize, EncodeError> {
    let (position, bytes) = ([pos.x, pos.y], chunk.compressed());
    out.push(&ToClient::Chunk { position, bytes }, true)
}

fn send_as_edit<G: Game>(
    pos: ChunkPos,
    chunk: &Chunk<G::Tile>,
    edits: &mut Unacked,
) -> Result<usize, EncodeError> {
    let (position, bytes) = ([pos.x, pos.y], chunk.compressed());
    edits.push((), &Edit::Load { position, bytes })?;
    Ok(bytes.len())
}
