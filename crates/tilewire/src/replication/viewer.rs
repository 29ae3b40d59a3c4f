use std::time::Duration;

use tilewire_codec::{DecodeError, EncodeError, decode, encode};
use tilewire_collide::TilePos;

use super::aged::AgedValue;
use super::bandwidth::{Bandwidth, Sample};
use super::budget::Budget;
use super::chunks::{ChunkLink, Chunks};
use super::frame::Frame;
use super::in_flight::{HeadMark, InFlight, SentPart};
use super::interest::Interest;
use super::notices::Notices;
use super::outbox::Outbox;
use super::parts::Space;
use super::replicas::Replicas;
use super::sight::Sight;
use super::snapshot::Wanted;
use super::to_predict;
use crate::game::Game;
use crate::game_world::{Audience, Entity, World};
use crate::ids::{EntityId, PlayerId};
use crate::protocol::exact::Slots;
use crate::protocol::limits::MAX_NOTICES_PER_UPDATE;
use crate::protocol::{
    Ack, Batch, Head, Notice, PlayerInfo, Receipt, Timing, ToClient, Unacked, Update,
};

/// An entity leaves the view this many tiles further out than it enters, so that it does not flap.
const LEAVE_MARGIN: i32 = 4;
/// On the stream, an update's notices end past this, and so do its entities.
const MAX_STREAMED_BYTES: usize = 4 << 20;

/// What a client's link can take in one round.
#[derive(Clone, Copy)]
pub(crate) struct Link {
    /// The real time.
    pub(crate) now: Duration,
    /// If not, this round's changes wait for a later one.
    pub(crate) wants_update: bool,
    /// No update will follow, so this one takes the stream whatever the budget.
    pub(crate) is_ending: bool,
    pub(crate) max_datagram_bytes: Option<usize>,
    pub(crate) chunk_room_bytes: usize,
    pub(crate) max_bytes_per_second: Option<u32>,
}

impl Link {
    /// A link in memory, which loses nothing and has room for all.
    pub(crate) const PERFECT: Self = Self {
        now: Duration::ZERO,
        wants_update: true,
        is_ending: false,
        max_datagram_bytes: None,
        chunk_room_bytes: usize::MAX,
        max_bytes_per_second: None,
    };
}

/// What one client has been told, and what it is known to have.
pub(crate) struct Viewer<G: Game> {
    /// Whose surroundings and owner-only state the client gets.
    pub(crate) player: Option<PlayerId>,
    /// With no player, the tile whose surroundings it gets.
    pub(crate) camera: Option<[i32; 2]>,
    predicts: bool,
    /// That player's entity, and the tile that it is at.
    own: Option<EntityId>,
    centre: TilePos,
    /// The entities that the game shows it from any distance, in order.
    distant: Vec<EntityId>,
    /// Its count of teleports at the last update.
    teleports: Option<u8>,
    /// Its region's index in the frame.
    slot: usize,
    /// How many of the next frame's notices were announced before it entered.
    earlier_notices: usize,
    /// Whether the next update must follow a Welcome.
    is_restarting: bool,
    /// The number of the first part since that Welcome.
    first_of_world: u64,
    told: Told<G>,

    /// The number of the last part, and the size of all that was sent.
    number: u64,
    bytes_sent: u64,
    /// The number of the last update on the stream.
    streamed: u64,
    /// The newest, and when it came. A client that has sent none is a guest.
    ack: Option<(Ack, Duration)>,
    bandwidth: Bandwidth,
    budget: Budget,
}

/// What a client has been sent since its Welcome.
struct Told<G: Game> {
    replicas: Replicas,
    chunks: Chunks<G>,
    /// Each with the round that it came in.
    notices: Unacked<u64>,
    timing: Option<Timing>,
    /// The receipt, the body and the owner-only state.
    own_values: [AgedValue; 3],
    /// The exact states of the entities that it predicts with.
    exact: (Slots, AgedValue),
    /// The baseline of those, and of the global state.
    head_baseline: u64,
    in_flight: InFlight,
}

impl<G: Game> Told<G> {
    fn nothing() -> Self {
        Self {
            replicas: Replicas::default(),
            chunks: Chunks::new(),
            notices: Unacked::default(),
            timing: None,
            own_values: Default::default(),
            exact: Default::default(),
            head_baseline: 0,
            in_flight: InFlight::default(),
        }
    }
}

impl<G: Game> Viewer<G> {
    /// A viewer of what `player` sees, or of the middle of the map. One that `predicts` is not sent
    /// the events that its own player emits.
    pub(crate) fn new(player: Option<PlayerId>, predicts: bool) -> Self {
        Self {
            player,
            camera: None,
            predicts,
            own: None,
            teleports: None,
            centre: [0, 0].into(),
            distant: Vec::new(),
            slot: 0,
            earlier_notices: 0,
            is_restarting: true,
            first_of_world: 0,
            told: Told::nothing(),
            number: 0,
            bytes_sent: 0,
            streamed: 0,
            ack: None,
            bandwidth: Bandwidth::default(),
            budget: Budget::default(),
        }
    }

    /// Has the client forget the world, and sends it afresh from the next frame on.
    pub(crate) fn restart(&mut self) {
        self.is_restarting = true;
    }

    /// The size of the notices that the client may not have.
    pub(crate) fn backlog_bytes(&self) -> usize {
        self.told.notices.all().items.len()
    }

    /// Takes an ack that came at the real time `now`. Acks may come in any order.
    pub(crate) fn ack(&mut self, ack: Ack, now: Duration) -> Result<(), DecodeError> {
        if ack.newest > self.number {
            return Err(DecodeError::invalid(
                "an update was acknowledged before it was sent",
            ));
        }
        if (self.ack).is_none_or(|(old, _)| (old.newest, old.bytes) < (ack.newest, ack.bytes)) {
            self.ack = Some((ack, now));
        }
        Ok(())
    }

    /// Writes what the client is to be sent in this round, and says whether that is an update.
    /// After an error it cannot be updated again.
    pub(crate) fn write(
        &mut self,
        frame: &Frame<'_, G>,
        receipt: &Receipt,
        link: &Link,
        out: &mut Outbox,
    ) -> Result<bool, EncodeError> {
        let own = self.player.and_then(|id| frame.world.entities.player(id));
        let is_first = std::mem::take(&mut self.is_restarting);
        let former = match is_first {
            true => self.welcome(frame.world, out)?,
            false => Replicas::default(),
        };
        self.settle_parts();
        let sight = Sight {
            frame,
            own,
            nearby: match (self.player, own) {
                // The game cannot be asked what a player sees who is not there.
                (Some(_), None) => &[],
                _ => frame.grid.entities_in(self.slot, &mut out.nearby),
            },
            inner: Interest::around::<G>(self.centre, 0).aabb(),
            distant: &self.distant,
        };
        self.told.replicas.track(&sight, &mut out.replicas);
        self.queue_notices(frame.notices, frame.round, &former);

        let rates = [link.max_bytes_per_second, self.bandwidth.bytes_per_second()];
        let rate = rates.into_iter().flatten().min();
        self.budget.earn(link.now, rate.filter(|_| !link.is_ending));
        let allowance = self.budget.for_update().filter(|_| link.wants_update);
        let Some(allowance) = allowance.or(is_first.then_some(0)) else {
            return Ok(false);
        };
        // A client that has shown nothing yet starts sooner with the nearest chunks.
        let teleports = own.map(|own| own.teleports);
        let has_jumped = std::mem::replace(&mut self.teleports, teleports) != teleports || is_first;
        let chunk_link = ChunkLink {
            has_jumped: has_jumped && self.number > 0,
            room_bytes: link.chunk_room_bytes.min(self.budget.for_chunks()),
            is_guest: self.ack.is_none(),
        };
        let map = &frame.world.terrain.map;
        let chunks = (self.told.chunks).update(map, self.centre, chunk_link, &mut out.messages)?;
        self.bytes_sent += chunks.bytes as u64;

        self.write_values(frame, own, receipt, &mut out.values)?;
        // Datagrams would overtake an update that they need, and take the link from it.
        let streamed_at = self.told.in_flight.oldest_on_stream();
        let is_stream_late = streamed_at.is_some_and(|at| self.bandwidth.is_overdue(link.now - at));
        let may_be_lost =
            !(is_stream_late || chunks.are_urgent || link.is_ending || chunk_link.is_guest);
        let datagram = link.max_datagram_bytes.filter(|_| may_be_lost);
        let bytes = self.write_update(frame, datagram, allowance, link.now, out)?;
        self.budget.spend(bytes, chunks.bytes);
        Ok(true)
    }

    /// Puts the notices that the client may lack on the stream, since no update will repeat them.
    pub(crate) fn flush_notices(&mut self, out: &mut Outbox) -> Result<(), EncodeError> {
        // A client that has had no Welcome has nothing to show them in.
        while self.number > 0 && !self.told.notices.is_empty() {
            let (notices, end) = oldest_notices(&self.told.notices, None);
            out.messages.push(&ToClient::Notices(notices), true)?;
            self.told.notices.ack(end);
        }
        Ok(())
    }

    pub(super) fn skip_notices(&mut self, count: usize) {
        self.earlier_notices = count;
    }

    /// Takes its last notices from a world, and forgets where it was there.
    pub(super) fn leave(&mut self, notices: &Notices) {
        self.queue_notices(notices, 0, &Replicas::default());
        (self.own, self.told.replicas) = (None, Replicas::default());
    }

    /// Follows its player, and adds what it needs in the next frame.
    pub(super) fn focus(&mut self, world: &World<G>, wanted: &mut Wanted) {
        let own = self.player.and_then(|id| world.entities.player(id));
        self.distant.clear();
        if let Some(own) = own {
            self.centre = own.body.aabb().center().tile();
            world.game().distant_entities(world, own, &mut self.distant);
            self.distant.sort_unstable();
            wanted.distant.extend(&self.distant);
        } else if let Some(camera) = self.camera {
            let last = world.terrain.map.size().map(|side| side - 1);
            self.centre = [0, 1].map(|axis| camera[axis].clamp(0, last[axis])).into();
        } else if self.is_restarting {
            self.centre = world.terrain.map.size().map(|side| side / 2).into();
        }
        (self.slot, self.own) = (wanted.regions.len(), own.map(Entity::id));
        (wanted.regions).push(Interest::around::<G>(self.centre, LEAVE_MARGIN).aabb());
    }

    /// Ends what the client was shown so far, and returns the entities that it had there.
    fn welcome(&mut self, world: &World<G>, out: &mut Outbox) -> Result<Replicas, EncodeError> {
        self.flush_notices(out)?;
        self.first_of_world = self.number + 1;
        let players = &mut Vec::new();
        for player in world.entities.players().filter_map(PlayerInfo::of) {
            encode(&player, players)?;
        }
        let welcome = ToClient::Welcome {
            size: world.terrain.map.size(),
            layers: world.terrain.map.layers(),
            room: world.room(),
            players,
        };
        out.messages.push(&welcome, true)?;
        let former = std::mem::replace(&mut self.told, Told::nothing());
        for (_, _, notice) in former.notices.iter() {
            // The ids in these are of a world that the client never saw.
            if !matches!(decode(notice), Ok(Notice::Joined(_) | Notice::Left(_))) {
                self.told.notices.push_encoded(0, notice);
            }
        }
        Ok(former.replicas)
    }

    /// Moves the baselines on, by the newest ack.
    fn settle_parts(&mut self) {
        let (ack, acked_at) = self.ack.unwrap_or_default();
        if ack.newest >= self.first_of_world {
            self.told.chunks.ack(ack.chunks);
        }
        let mut newest_head = None;
        while let Some((part, ids)) = self.told.in_flight.pop(ack.newest) {
            let is_acked = ack.has(part.number);
            self.told.replicas.on_fate(part.round, is_acked, ids);
            newest_head = part.head.filter(|_| is_acked).or(newest_head);
            if part.number == ack.newest {
                self.bandwidth.observe(Sample {
                    now: acked_at,
                    round_trip: acked_at.saturating_sub(part.sent_at),
                    sent: part.bytes_so_far,
                    received: ack.bytes,
                });
            }
        }
        self.settle_head(newest_head.unwrap_or_default());
    }

    fn settle_head(&mut self, head: HeadMark) {
        self.told.head_baseline = self.told.head_baseline.max(head.round);
        self.told.notices.ack(head.notices);
        self.told.chunks.edits.ack(head.edits);
    }

    /// `former` are the entities that it had until a Welcome in this round.
    fn queue_notices(&mut self, notices: &Notices, round: u64, former: &Replicas) {
        let interest = Interest::around::<G>(self.centre, 0);
        let is_placed = self.own.is_some() || !self.predicts;
        let skipped = std::mem::take(&mut self.earlier_notices);
        for (audience, notice) in notices.open_to(self.player, skipped) {
            let is_told = match audience {
                Audience::Everyone => true,
                Audience::Player(player) => self.player == Some(player),
                Audience::Near(position) => is_placed && interest.contains(position.tile()),
                Audience::SeeingPredicted(id) if self.predicts && self.own == Some(id) => false,
                Audience::Seeing(id) | Audience::SeeingPredicted(id) => {
                    self.told.replicas.sees(id) || former.sees(id)
                }
            };
            if is_told {
                self.told.notices.push_encoded(round, notice);
            }
        }
    }

    /// Leaves the deltas for a [`Head`] in `deltas`.
    fn write_values(
        &mut self,
        frame: &Frame<'_, G>,
        own: Option<&Entity<G>>,
        receipt: &Receipt,
        deltas: &mut [Vec<u8>; 5],
    ) -> Result<(), EncodeError> {
        let (round, buffer) = (frame.round, &mut deltas[0]);
        let [receipt_value, body, owned] = &mut self.told.own_values;
        receipt_value.set(receipt, round, buffer)?;
        if let Some((entity, player)) = own.zip(own.and_then(Entity::player)) {
            body.set(&entity.body, round, buffer)?;
            owned.set(&player.owned, round, buffer)?;
        }
        let (slots, exact) = &mut self.told.exact;
        if let Some(own) = own.filter(|_| self.predicts) {
            let told_of = (self.told.replicas.entries()).filter_map(|index| frame.entity(index));
            slots.set(
                &to_predict::choose(frame.world.game(), own, told_of),
                buffer,
            )?;
            exact.set_bytes(slots.bytes(), round)?;
        }
        let values: [&AgedValue; 5] = [receipt_value, body, owned, frame.global, exact];
        for (value, delta) in values.into_iter().zip(deltas) {
            delta.clear();
            value.write(self.told.head_baseline, delta);
        }
        Ok(())
    }

    /// Writes the update in datagrams of this size if it can, or else for the stream. Returns its size.
    fn write_update(
        &mut self,
        frame: &Frame<'_, G>,
        datagram_bytes: Option<usize>,
        allowance: usize,
        now: Duration,
        out: &mut Outbox,
    ) -> Result<usize, EncodeError> {
        let timing = Timing {
            epoch: frame.clock.epoch,
            is_paused: frame.is_paused,
        };
        let mut head = Head {
            timing: (self.told.timing.replace(timing) != Some(timing)).then_some(timing),
            values: out.values.each_ref().map(Vec::as_slice),
            notices: oldest_notices(&self.told.notices, None).0,
            edits: self.told.chunks.edits.all(),
        };
        let total = allowance
            .saturating_sub(head.max_bytes())
            .min(MAX_STREAMED_BYTES);
        let mut fill = |first_part, later_parts| {
            let space = Space {
                first_part,
                later_parts,
                total,
            };
            (out.parts)
                .fill(&self.told.replicas, frame.snapshot, self.centre, space)
                .ok()
        };
        let in_datagrams = datagram_bytes
            .filter(|_| head.timing.is_none())
            .and_then(|bytes| {
                let room = bytes.checked_sub(Update::MAX_HEADER_BYTES)?;
                fill(room.checked_sub(head.max_bytes())?, room)
            });
        let is_reliable = in_datagrams.is_none();
        if is_reliable {
            fill(usize::MAX, usize::MAX);
        }

        // An event may name any entity that came before it.
        let horizon = out.parts.first_later_arrival(&self.told.replicas);
        let (notices, notices_end) = oldest_notices(&self.told.notices, horizon);
        head.notices = notices;
        let mark = HeadMark {
            round: frame.round,
            notices: notices_end,
            edits: self.told.chunks.edits.end(),
        };
        let acked = self.ack.map_or(0, |(ack, _)| ack.newest);
        let (count, bytes_before) = (out.parts.iter().len(), self.bytes_sent);
        for (part, (entities, due)) in out.parts.iter().enumerate() {
            self.number += 1;
            let update = Update {
                number: self.number,
                ticks: frame.clock.tick(),
                after: Some(self.streamed).filter(|&it| it > acked && !is_reliable),
                part: part as u8,
                has_more: part + 1 < count,
                is_cut: out.parts.is_cut(),
                head: std::mem::take(&mut head),
                entities,
            };
            self.bytes_sent += out.messages.push(&update, is_reliable)? as u64;
            (self.told.replicas).on_sent(due, is_reliable, &mut self.told.in_flight);

            self.told.in_flight.push(SentPart {
                number: self.number,
                round: frame.round,
                sent_at: now,
                is_on_stream: is_reliable,
                bytes_so_far: self.bytes_sent,
                head: (part == 0).then_some(mark),
            });
        }
        if is_reliable {
            self.streamed = self.number;
            self.settle_head(mark);
            self.told.chunks.ack(u64::MAX);
        }
        Ok((self.bytes_sent - bytes_before) as usize)
    }
}

/// As many notices as fit one update, of the rounds before `horizon`; and the number after the last.
fn oldest_notices(notices: &Unacked<u64>, horizon: Option<u64>) -> (Batch<'_>, u64) {
    notices.oldest(|&round, count, bytes| {
        horizon.is_none_or(|horizon| round < horizon)
            && count < MAX_NOTICES_PER_UPDATE
            && bytes < MAX_STREAMED_BYTES
    })
}
