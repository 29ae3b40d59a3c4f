//! What each side may make the other hold. The sender keeps within each limit, and the receiver
//! ends the link with a protocol error past it.

use tilewire_world::CHUNK_SIDE;

use crate::game::Game;

/// The largest encoded input or action.
pub(crate) const MAX_INPUT_BYTES: usize = 4096;
/// How many ticks ahead of the server an input or an action may be stamped.
pub(crate) const MAX_TICKS_AHEAD: u64 = 1024;
/// How many of a client's actions may wait to be run.
pub(crate) const MAX_WAITING_ACTIONS: usize = 256;
/// How many inputs one packet holds.
pub(crate) const MAX_INPUTS_PER_PACKET: usize = 4096;
/// The largest encoded global or owner-only state.
pub(crate) const MAX_VALUE_BYTES: usize = 16 << 20;
/// What the entities of one client weigh together. See [`entity_weight`].
pub(crate) const MAX_ENTITY_WEIGHT: usize = 32 << 20;
/// How many predicted and solid entities a client has the exact state of, beside its own player.
pub(crate) const MAX_PREDICTED_ENTITIES: usize = 256;
/// How many notices one update holds.
pub(crate) const MAX_NOTICES_PER_UPDATE: usize = 1 << 14;
/// How many datagrams one update is split into.
pub(crate) const MAX_PARTS: usize = 16;
/// The longest name of a listed player.
pub(crate) const MAX_NAME_BYTES: usize = 256;
/// How many players a client lists, with those who have left and are still drawn.
pub(crate) const MAX_LISTED_PLAYERS: usize = 1 << 17;
/// A chunk unloads this many tiles further out than it loads, so that it does not flap.
pub(crate) const UNLOAD_MARGIN: i32 = CHUNK_SIDE;

/// Roughly the memory that an entity with a view of this size takes in a client.
#[inline]
pub(crate) fn entity_weight(view_bytes: usize) -> usize {
    512 + view_bytes
}

/// How many chunks a client holds: those around its player, and as many where it was before.
pub(crate) fn max_chunks<G: Game>() -> usize {
    let across = |tiles: u16| (2 * (i32::from(tiles) + UNLOAD_MARGIN) / CHUNK_SIDE + 2) as usize;
    2 * across(G::VIEW_DISTANCE[0]) * across(G::VIEW_DISTANCE[1])
}
