//! Tells clients what they can see of a world. The server and replay playback both use it.
//!
//! Once a round the [`Replicator`] takes a [`Frame`] of the world. Each client's [`Viewer`] turns
//! that into messages, and takes the client's acks. Nothing here does I/O or reads a clock.
//!
//! Every field of every entity has an *age*: the rounds for which it has not changed. A client's
//! *baseline* for an entity is the newest round in which it is known to have had it. An update holds
//! the present value of each field that is younger than that. So it is right for a client at the
//! baseline or at any later round, and neither side keeps old states. Events and tile edits are
//! numbered, and repeated until they are acked.
//!
//! Say that a slime walks along x, and that the client has acked round 7:
//!
//! | round | what happens | the update holds | its fate |
//! |---|---|---|---|
//! | 8 | the slime is hit, and turns red | x, the colour, event 0 | lost |
//! | 9 | it walks on | x, the colour, event 0 | applied, and acked |
//! | 10 | the ack is still on its way | x, the colour, event 0 | applied; the event is known by its number, and skipped |
//! | 11 | the ack has come: the baseline is 9 | x | applied |
//!
//! The loss cost the client one position, which it interpolates across.
//!
//! An update that outgrows a datagram is split into parts, and each part is acked alone. If changes
//! were lost or must wait, the most urgent entities go first. What cannot be split takes the stream,
//! as all does on a link without datagrams. There, written counts as acked: later datagrams name that
//! update, and a client drops those that overtake it.
//!
//! Which entities a client is told of is decided by its [`Sight`](sight::Sight) alone. What it is
//! then sent of one depends on nothing from before that entity came into sight.
//!
//! A viewer can be restarted, on another world or on the same. Its last notices and a new Welcome
//! then take the stream. Updates keep their numbering, so those of the old world stay stale.

mod aged;
mod bandwidth;
mod budget;
mod chunks;
mod due;
mod frame;
mod grid;
mod in_flight;
mod interest;
mod notices;
mod outbox;
mod parts;
mod replicas;
mod sight;
mod snapshot;
mod to_predict;
mod viewer;

pub(crate) use frame::Frame;
pub(crate) use outbox::Outbox;
pub(crate) use viewer::{Link, Viewer};

use tilewire_codec::{Encode, encode};

use self::aged::AgedValue;
use self::grid::InterestGrid;
use self::notices::Notices;
use self::snapshot::{Snapshot, Wanted};
use crate::clock::Clock;
use crate::game::Game;
use crate::game_world::{Audience, News, World};
use crate::ids::PlayerId;
use crate::protocol::{Notice, PlayerInfo};

/// The work of a round that is the same for every client.
#[derive(Default)]
pub(crate) struct Replicator {
    round: u64,
    clock: Clock,
    snapshot: Snapshot,
    previous: Snapshot,
    global: AgedValue,
    wanted: Wanted,
    grid: InterestGrid,
    /// Those of the latest frame, and those for the next.
    notices: [Notices; 2],
    encoded: Vec<u8>,
}

impl Replicator {
    /// Has a viewer hear all that is announced from now on.
    pub(crate) fn enter<G: Game>(&self, viewer: &mut Viewer<G>) {
        viewer.skip_notices(self.notices[1].len());
    }

    /// Gives a viewer what has been announced to it since the last frame, which was its last.
    pub(crate) fn leave<G: Game>(&self, viewer: &mut Viewer<G>) {
        viewer.leave(&self.notices[1]);
    }

    /// Tells a player that its action was refused.
    pub(crate) fn announce_denial(&mut self, player: PlayerId, action: &impl Encode) {
        self.announce_value(Audience::Player(player), Vec::new(), action, |bytes| {
            Notice::Denied(bytes)
        });
    }

    /// Tells everyone.
    pub(crate) fn announce(&mut self, notice: &Notice<'_>) {
        self.notices[1].push(Audience::Everyone, Vec::new(), notice);
    }

    /// Tells those whom it concerns of something that has happened in the room.
    pub(crate) fn announce_news<G: Game>(&mut self, news: News<G>) {
        match news {
            News::Event(audience, event, withheld) => {
                self.announce_value(audience, withheld, &event, |bytes| Notice::Event(bytes));
            }
            News::Entered {
                player,
                entity,
                name,
            } => self.announce(&Notice::Joined(PlayerInfo {
                id: player,
                entity,
                name,
                ping: None,
            })),
            News::Left(_, entity) => self.announce(&Notice::Left(entity)),
            News::Said(text) => self.announce(&Notice::Said(&text)),
            // A Welcome says it.
            News::Replaced => {}
        }
    }

    /// Begins a round. Each of `viewers` must then be given its [frame](Self::frame), or it would
    /// miss notices.
    ///
    /// `clock` is that of all rooms. A camera may be in one that sleeps, whose own stands still.
    pub(crate) fn begin_round<'v, G: Game>(
        &mut self,
        world: &World<G>,
        clock: Clock,
        viewers: impl Iterator<Item = &'v mut Viewer<G>>,
    ) {
        self.round += 1;
        self.clock = clock;
        self.notices.swap(0, 1);
        self.notices[1].clear();
        std::mem::swap(&mut self.snapshot, &mut self.previous);
        self.wanted.regions.clear();
        self.wanted.distant.clear();
        viewers.for_each(|viewer| viewer.focus(world, &mut self.wanted));
        self.wanted.distant.sort_unstable();
        (self.snapshot).take(
            world,
            clock.time(),
            &self.previous,
            &self.wanted,
            &mut self.grid,
        );
        if let Err(error) = self
            .global
            .set(&world.global, self.round, &mut self.encoded)
        {
            log::error!("the global state cannot be sent: {error}");
        }
    }

    /// The frame of the latest round, whose world must not have changed since.
    pub(crate) fn frame<'a, G: Game>(
        &'a self,
        world: &'a World<G>,
        is_paused: bool,
    ) -> Frame<'a, G> {
        Frame {
            round: self.round,
            clock: self.clock,
            is_paused,
            world,
            snapshot: &self.snapshot,
            grid: &self.grid,
            global: &self.global,
            notices: &self.notices[0],
        }
    }

    fn announce_value(
        &mut self,
        audience: Audience,
        withheld: Vec<PlayerId>,
        value: &impl Encode,
        notice: impl Fn(&[u8]) -> Notice<'_>,
    ) {
        self.encoded.clear();
        match encode(value, &mut self.encoded) {
            Ok(()) => self.notices[1].push(audience, withheld, &notice(&self.encoded)),
            Err(error) => log::error!("an event or a refusal cannot be sent: {error}"),
        }
    }
}
