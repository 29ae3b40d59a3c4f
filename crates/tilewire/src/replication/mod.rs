//! Tells clients what they can see of a world. The server and replay playback both use it.

mod changes;
mod chunks;
mod interest;
mod notices;
mod picture;
mod sights;
mod viewer;

pub(crate) use viewer::{Acknowledgement, Viewer};

use std::sync::Arc;

use tilewire_channel::{Channel, ConnectionId, Hub, SendError};
use tilewire_codec::{EncodePacket, Frame, encode};

use self::changes::Changes;
use self::notices::Notices;
use self::picture::Picture;
use self::sights::Sights;
use crate::game::Game;
use crate::game_world::{Audience, World};
use crate::protocol::{PlayerInfo, ToClient};
use crate::simulation::Cause;

/// The work of an update that is the same for every client.
#[derive(Default)]
pub(crate) struct Replicator {
    picture: Arc<Picture>,
    /// Earlier pictures. One is used again once no viewer has it as its baseline.
    earlier: Vec<Arc<Picture>>,
    /// Knows the picture's entities by their index.
    sights: Sights,
    changes: Changes,
    notices: Notices,
    paused: bool,
    scratch: Scratch,
}

/// Buffers that each viewer borrows in turn.
#[derive(Default)]
struct Scratch {
    visible: Vec<u32>,
    encoded: Vec<u8>,
    body: Vec<u8>,
    owned: Vec<u8>,
    entities: Vec<u8>,
}

impl Replicator {
    /// Takes the events that the world has queued, and encodes each once.
    pub(crate) fn collect_events<G: Game>(&mut self, world: &mut World<G>) {
        for (audience, event) in world.events.queue.drain(..) {
            let bytes = &mut self.scratch.encoded;
            bytes.clear();
            match encode(&event, bytes) {
                Ok(()) => self.notices.push(audience, &ToClient::Event(bytes)),
                Err(error) => log::error!("an event cannot be sent: {error}"),
            }
        }
    }

    /// Queues one of the engine's own announcements, behind the events collected so far.
    pub(crate) fn announce(&mut self, audience: Audience, packet: &impl EncodePacket) {
        self.notices.push(audience, packet);
    }

    /// Tells everyone of a cause that has just been applied, and collects the events that it made.
    pub(crate) fn announce_cause<G: Game>(&mut self, cause: Cause<'_>, world: &mut World<G>) {
        let newest = world.entities.player(world.entities.last_player);
        let packet = match cause {
            Cause::Join { .. } => newest.and_then(PlayerInfo::of).map(ToClient::Joined),
            Cause::Leave(player) => Some(ToClient::Left(player)),
            Cause::Say(text) => Some(ToClient::Said(text)),
            Cause::Command(_) | Cause::Rates(_) | Cause::Forget(_) => None,
        };
        if let Some(packet) = packet {
            self.announce(Audience::Everyone, &packet);
        }
        self.collect_events(world);
    }

    /// Looks at the world, for a round of updates to any of `viewers`.
    pub(crate) fn begin_round<'a, G: Game>(
        &mut self,
        world: &World<G>,
        paused: bool,
        viewers: impl Iterator<Item = &'a mut Viewer<G>>,
    ) {
        self.paused = paused;
        self.sights.clear();
        viewers.for_each(|viewer| viewer.look(world, &mut self.sights));
        self.sights.index();

        let unused = self
            .earlier
            .iter()
            .position(|old| Arc::strong_count(old) == 1);
        let mut picture = unused.map_or_else(Arc::default, |index| self.earlier.swap_remove(index));
        Arc::make_mut(&mut picture).take(world, &self.picture, &mut self.sights);
        self.sights.gather();
        self.changes.begin(&self.picture, &picture);
        self.earlier
            .push(std::mem::replace(&mut self.picture, picture));
    }

    /// Forgets the notices that all of `viewers` have had.
    pub(crate) fn end_round<'a, G: Game>(&mut self, viewers: impl Iterator<Item = &'a Viewer<G>>) {
        let oldest = viewers.map(|viewer| viewer.next_notice).min();
        self.notices
            .forget_before(oldest.unwrap_or(self.notices.end()));
    }
}

/// One connection of a hub.
pub(crate) struct Link<'a>(pub(crate) &'a mut Hub, pub(crate) ConnectionId);

impl Link<'_> {
    pub(crate) fn queued_bytes(&self) -> usize {
        self.0.channel(self.1).map_or(0, Channel::queued_bytes)
    }

    fn send(&mut self, frame: Frame<'_>) -> Result<(), SendError> {
        self.0.send(self.1, frame)
    }

    fn send_packet(&mut self, packet: &dyn EncodePacket) -> Result<(), SendError> {
        self.0.send_packet(self.1, packet)
    }
}
