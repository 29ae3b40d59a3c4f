//! The chunks that one client has.
//!
//! Each is held at the version that was sent, and compared with the map at each update. So no edit
//! is lost, whenever it was made and however many updates the client has missed.
//!
//! Whole chunks take the stream, and edits ride in updates, so either could overtake the other. A
//! chunk therefore changes by one way only once all that went by the other has been acked.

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
    /// A guest also gets each edit of layer 0 as a TileSet.
    pub(super) is_guest: bool,
}

#[derive(Default)]
pub(super) struct ChunksSent {
    pub(super) bytes: usize,
    /// Whether the update must not overtake them.
    pub(super) are_urgent: bool,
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
            let is_there = held.chunks <= self.acked;
            let Some(old) = held.chunk.as_ref().filter(|_| is_there) else {
                continue;
            };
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
                    (held.chunk, held.edits) = (Some(new.clone()), self.edits.end());
                }
                Some(_) if held.edits > edits_acked => {}
                Some(new) => {
                    sent.bytes += send_whole::<G>(pos, new, out)?;
                    self.sent += 1;
                    (held.chunk, held.chunks) = (Some(new.clone()), self.sent);
                }
                None => {
                    self.edits.push((), &Edit::Unload([pos.x, pos.y]))?;
                    (held.chunk, held.edits) = (None, self.edits.end());
                }
            }
        }
        self.load(map, centre, link.room_bytes, &mut sent, out)?;
        let is_underfoot = |held: &Held<G>| {
            held.chunks > self.acked && is_urgent(distance_squared(held.pos, centre))
        };
        sent.are_urgent |= self.sent > self.acked && self.held.iter().any(is_underfoot);
        Ok(sent)
    }

    fn load(
        &mut self,
        map: &TileMap<G::Tile>,
        centre: TilePos,
        room_bytes: usize,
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
            let is_urgent = is_urgent(distance_squared);
            // If an unloading is in the way, the stream settles that.
            sent.are_urgent |= is_urgent;
            let has_room =
                (is_urgent || sent.bytes < room_bytes) && self.held.len() < max_chunks::<G>();
            match (
                self.held.binary_search_by_key(&pos, |held| held.pos),
                map.chunk(pos),
            ) {
                (Err(index), Some(chunk)) if has_room => {
                    sent.bytes += send_whole::<G>(pos, chunk, out)?;
                    self.sent += 1;
                    let (chunk, chunks) = (Some(chunk.clone()), self.sent);
                    self.held.insert(
                        index,
                        Held {
                            pos,
                            chunk,
                            chunks,
                            edits: 0,
                        },
                    );
                }
                _ => self.complete = None,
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

fn is_urgent(distance_squared: i64) -> bool {
    distance_squared <= URGENT_DISTANCE * URGENT_DISTANCE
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
