use tilewire_channel::SendError;
use tilewire_codec::TileSet;
use tilewire_collide::TilePos;
use tilewire_world::{CHUNK_SIDE, Chunk, ChunkPos, TileMap};

use super::Link;
use super::interest::{ChunkRanges, Interest};
use crate::game::Game;
use crate::protocol::ToClient;
use crate::protocol::limits::UNLOAD_MARGIN;

/// With more edits than this since the last update, a chunk is sent again whole.
const MAX_EDITS: usize = 64;
/// Chunks this near, in tiles, are sent however full the queue is: the player stands on them.
const URGENT_DISTANCE: i64 = 8;

/// The chunks that a client has.
///
/// Each is held at the version that was sent, and compared with the map at each update. So no edit
/// is lost, whenever it was made and however many updates the client has missed.
pub(super) struct ChunkStream<G: Game> {
    /// Sorted by position.
    sent: Vec<(ChunkPos, Chunk<G::Tile>)>,
    missing: Vec<(i64, ChunkPos)>,
    /// The chunks in view, if all of them have been sent.
    complete: Option<ChunkRanges>,
}

impl<G: Game> ChunkStream<G> {
    pub(super) fn new() -> Self {
        Self {
            sent: Vec::new(),
            missing: Vec::new(),
            complete: None,
        }
    }

    /// Unloads and edits chunks, and loads new ones while less than `queue_bytes` are queued.
    pub(super) fn update(
        &mut self,
        map: &TileMap<G::Tile>,
        centre: TilePos,
        queue_bytes: usize,
        link: &mut Link<'_>,
    ) -> Result<(), SendError> {
        let kept = Interest::around::<G>(centre, UNLOAD_MARGIN);
        for (pos, _) in self.sent.extract_if(.., |(pos, _)| !kept.touches(*pos)) {
            send_chunk(pos, &[], link)?;
        }
        for (pos, sent) in &mut self.sent {
            if let Some(chunk) = map.chunk(*pos).filter(|chunk| !chunk.is_same_version(sent)) {
                send_edits::<G>(*pos, chunk, sent, link)?;
                *sent = chunk.clone();
            }
        }
        let wanted = Interest::around::<G>(centre, 0);
        if self.complete == Some(wanted.chunk_ranges()) {
            return Ok(());
        }
        self.complete = None;
        self.find_missing(map, wanted, centre);
        for &(distance_squared, pos) in &self.missing {
            let is_urgent = distance_squared <= URGENT_DISTANCE * URGENT_DISTANCE;
            if !is_urgent && link.queued_bytes() >= queue_bytes {
                return Ok(());
            }
            if let Some(chunk) = map.chunk(pos) {
                send_chunk(pos, chunk.compressed(), link)?;
                let index = self.sent.partition_point(|(other, _)| *other < pos);
                self.sent.insert(index, (pos, chunk.clone()));
            }
        }
        self.complete = Some(wanted.chunk_ranges());
        Ok(())
    }

    /// Lists the chunks in view that the client lacks, nearest first.
    fn find_missing(&mut self, map: &TileMap<G::Tile>, wanted: Interest, centre: TilePos) {
        let is_sent = |pos: &ChunkPos| self.sent.binary_search_by_key(pos, |(pos, _)| *pos).is_ok();
        let missing = wanted
            .chunks()
            .filter(|pos| !is_sent(pos) && map.chunk(*pos).is_some());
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

fn send_chunk(pos: ChunkPos, bytes: &[u8], link: &mut Link<'_>) -> Result<(), SendError> {
    let position = [pos.x, pos.y];
    link.send_packet(&ToClient::Chunk { position, bytes })
}

fn send_edits<G: Game>(
    pos: ChunkPos,
    chunk: &Chunk<G::Tile>,
    sent: &Chunk<G::Tile>,
    link: &mut Link<'_>,
) -> Result<(), SendError> {
    if chunk.changes_since(sent, pos).nth(MAX_EDITS).is_some() {
        return send_chunk(pos, chunk.compressed(), link);
    }
    chunk
        .changes_since(sent, pos)
        .try_for_each(|(layer, [x, y], tile)| {
            let id = tile.into();
            link.send_packet(&match (layer, TileSet { x, y, id }) {
                (0, edit) => ToClient::TileSet(edit),
                (_, edit) => ToClient::LayerTileSet { layer, edit },
            })
        })
}
