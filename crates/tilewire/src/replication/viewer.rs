use std::sync::Arc;

use tilewire_channel::SendError;
use tilewire_codec::{Encode, EncodeError, encode};
use tilewire_collide::TilePos;

use super::changes::Outlook;
use super::chunks::ChunkStream;
use super::interest::Interest;
use super::picture::Picture;
use super::sights::{Sight, Sights};
use super::{Link, Replicator, Scratch};
use crate::clock::Epoch;
use crate::game::Game;
use crate::game_world::{Audience, Entity, World};
use crate::ids::{EntityId, PlayerId};
use crate::protocol::{PlayerInfo, ToClient, Update, delta};

/// An entity leaves the view this many tiles further out than it enters, so that it does not flap.
const LEAVE_MARGIN: i32 = 4;

/// What an update says of the client's own messages.
#[derive(Clone, Copy, Default)]
pub(crate) struct Acknowledgement {
    pub(crate) transit_micros: Option<i64>,
    pub(crate) actions_run: u64,
}

/// What one client has been told.
///
/// The link is reliable and ordered, so each update is a delta against the last one sent.
pub(crate) struct Viewer<G: Game> {
    /// Whose surroundings and owner-only state the client gets.
    pub(crate) player: Option<PlayerId>,
    predicts: bool,
    centre: TilePos,
    sight: Sight,
    baseline: Arc<Picture>,
    /// The entities that the client has, as indices into the baseline, in order.
    known: Vec<u32>,
    chunks: ChunkStream<G>,
    timing: Option<(Epoch, bool)>,
    body: Vec<u8>,
    owned: Vec<u8>,
    pub(super) next_notice: u64,
}

impl<G: Game> Viewer<G> {
    /// Welcomes a client, which from now on sees what `player` does, or the middle of the map.
    pub(crate) fn welcome(
        player: Option<PlayerId>,
        predicts: bool,
        world: &World<G>,
        replicator: &Replicator,
        link: &mut Link<'_>,
    ) -> Result<Self, SendError> {
        let (size, layers) = (world.terrain.map.size(), world.terrain.map.layers());
        let players = world
            .entities
            .players()
            .filter_map(PlayerInfo::of)
            .collect();
        link.send_packet(&ToClient::Welcome {
            size,
            layers,
            players,
        })?;
        Ok(Self {
            player,
            predicts,
            centre: size.map(|side| side / 2).into(),
            sight: Sight::default(),
            baseline: Arc::default(),
            known: Vec::new(),
            chunks: ChunkStream::new(),
            timing: None,
            body: Vec::new(),
            owned: Vec::new(),
            next_notice: replicator.notices.end(),
        })
    }

    /// The size of the notices that are kept for this viewer's next update.
    pub(crate) fn backlog_bytes(&self, replicator: &Replicator) -> u64 {
        replicator.notices.end() - self.next_notice
    }

    /// Follows its player, and takes its place in a round.
    pub(super) fn look(&mut self, world: &World<G>, sights: &mut Sights) {
        if let Some(own) = self.player.and_then(|player| world.entities.player(player)) {
            self.centre = own.body.aabb().center().tile();
        }
        self.sight = sights.add(Interest::around::<G>(self.centre, LEAVE_MARGIN).aabb());
    }

    /// Brings the client up to the picture of this round. After an error it cannot be updated again.
    pub(crate) fn send_update(
        &mut self,
        world: &World<G>,
        replicator: &mut Replicator,
        acknowledgement: Acknowledgement,
        chunk_queue_bytes: usize,
        link: &mut Link<'_>,
    ) -> Result<(), SendError> {
        let own = self.player.and_then(|player| world.entities.player(player));
        let (epoch, paused) = (world.clock.epoch, replicator.paused);
        if self.timing.replace((epoch, paused)) != Some((epoch, paused)) {
            link.send_packet(&ToClient::Timing { epoch, paused })?;
        }
        self.chunks
            .update(&world.terrain.map, self.centre, chunk_queue_bytes, link)?;
        self.send_global(replicator, link)?;
        self.write_entities(replicator)?;
        self.send_notices(own.map(Entity::id), replicator, link)?;

        let scratch = &mut replicator.scratch;
        let owned = own.and_then(Entity::player).map(|player| &player.owned);
        let encoded = &mut scratch.encoded;
        write_delta(
            own.map(|own| &own.body),
            &mut self.body,
            encoded,
            &mut scratch.body,
        )?;
        write_delta(owned, &mut self.owned, encoded, &mut scratch.owned)?;
        link.send_packet(&Update {
            ticks: world.clock.tick(),
            transit_micros: acknowledgement.transit_micros,
            actions_run: acknowledgement.actions_run,
            body: &scratch.body,
            owned: &scratch.owned,
            entities: &scratch.entities,
        })?;
        self.known.clone_from(&scratch.visible);
        self.baseline = Arc::clone(&replicator.picture);
        Ok(())
    }

    fn send_global(
        &self,
        replicator: &mut Replicator,
        link: &mut Link<'_>,
    ) -> Result<(), SendError> {
        let (old, new) = (&self.baseline.global, &replicator.picture.global);
        if old == new {
            return Ok(());
        }
        let delta = &mut replicator.scratch.encoded;
        delta.clear();
        delta::write(old, new, delta);
        link.send_packet(&ToClient::Global { delta })
    }

    /// Fills the scratch's `visible` and `entities`.
    fn write_entities(&self, replicator: &mut Replicator) -> Result<(), EncodeError> {
        let outlook = Outlook {
            baseline: &self.baseline,
            known: &self.known,
            nearby: replicator.sights.entities_in(self.sight),
            inner: Interest::around::<G>(self.centre, 0).aabb(),
        };
        let Scratch {
            visible, entities, ..
        } = &mut replicator.scratch;
        (replicator.changes).write(&outlook, &replicator.picture, visible, entities)
    }

    fn send_notices(
        &mut self,
        own: Option<EntityId>,
        replicator: &Replicator,
        link: &mut Link<'_>,
    ) -> Result<(), SendError> {
        let interest = Interest::around::<G>(self.centre, 0);
        let has = |picture: &Picture, indices: &[u32], id| {
            indices
                .binary_search_by_key(&id, |&index| picture.ids[index as usize])
                .is_ok()
        };
        let sees = |id| {
            has(&replicator.picture, &replicator.scratch.visible, id)
                || has(&self.baseline, &self.known, id)
        };
        for (audience, frame) in replicator.notices.since(self.next_notice) {
            let is_told = match audience {
                Audience::Everyone => true,
                Audience::Player(player) => self.player == Some(player),
                Audience::Near(position) => interest.contains(position.tile()),
                Audience::SeeingPredicted(id) if self.predicts && own == Some(id) => false,
                Audience::Seeing(id) | Audience::SeeingPredicted(id) => sees(id),
            };
            if is_told {
                link.send(frame)?;
            }
        }
        self.next_notice = replicator.notices.end();
        Ok(())
    }
}

/// Leaves in `out` the delta from `sent` to `value`, or nothing if there is no change.
fn write_delta(
    value: Option<&impl Encode>,
    sent: &mut Vec<u8>,
    encoded: &mut Vec<u8>,
    out: &mut Vec<u8>,
) -> Result<(), EncodeError> {
    out.clear();
    encoded.clear();
    let Some(value) = value else { return Ok(()) };
    encode(value, encoded)?;
    if encoded != sent {
        delta::write(sent, encoded, out);
        sent.clone_from(encoded);
    }
    Ok(())
}
