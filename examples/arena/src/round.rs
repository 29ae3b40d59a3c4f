//! A round's end, the break that follows, and the next round.

use tilewire::codec::{DecodeError, EncodeError, Reader, Writer};
use tilewire::{Commands, Decode, Encode, PlayerId, World};

use crate::game::now;
use crate::{Arena, Event, Millis, matches};

/// The frags that win a round, unless the operator sets another limit.
pub const FRAGS_TO_WIN: i16 = 20;
/// The highest limit that can be set.
pub const MAX_FRAG_LIMIT: i16 = 1000;
/// How long the standings are shown in a new world.
pub const BREAK_TIME: Millis = 8000;

/// A match's settings, and how its round stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Round {
    /// The first to have this many frags wins.
    pub frag_limit: i16,
    /// How long nobody fights after that. With 0 the scores start again at once, in the same fight.
    pub break_time: Millis,
    /// Which of the [maps](crate::take_turns) is played.
    pub map: u16,
    /// The break, while it lasts.
    pub on_break: Option<Break>,
}

/// The time between two rounds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Break {
    /// Who has won. It may have left since.
    pub winner: PlayerId,
    /// When the next round starts.
    pub ends_at: Millis,
}

pub(crate) fn end_if_won(world: &mut World<Arena>) {
    let (now, shared) = (now(world.clock()), &mut world.global);
    let round = &mut shared.round;
    let leader = shared.scoreboard.ranking().into_iter().next();
    let winner = leader.filter(|it| it.frags >= round.frag_limit && round.on_break.is_none());
    let Some(winner) = winner.map(|it| it.player) else {
        return;
    };
    if round.break_time == 0 {
        shared.scoreboard.reset();
    } else {
        let ends_at = now + round.break_time;
        round.on_break = Some(Break { winner, ends_at });
    }
    world.events.to_all(Event::Won { winner });
}

pub(crate) fn tick(world: &mut World<Arena>) {
    let on_break = world.global.round.on_break;
    if on_break.is_some_and(|it| it.ends_at <= now(world.clock())) {
        let name = world.room().to_owned();
        world.with_rooms(move |rooms| matches::go_to_next_map(rooms, &name));
    }
}

pub(crate) fn add_commands(commands: &mut Commands<World<Arena>>) {
    let summary = "Sets the frags that win a round, in every match";
    commands.add("frag_limit", ["frags"], summary, |world, frags: i16| {
        if !(1..=MAX_FRAG_LIMIT).contains(&frags) {
            return Err(format!(
                "the limit is from 1 to {MAX_FRAG_LIMIT}, not {frags}"
            ));
        }
        world.with_rooms(move |rooms| {
            matches::change_each(rooms, |world| {
                world.global.round.frag_limit = frags;
                end_if_won(world);
            })
        });
        Ok(format!("the first to {frags} wins"))
    });
}

/// What holds for a recording that has no settings.
impl Default for Round {
    fn default() -> Self {
        Self {
            frag_limit: FRAGS_TO_WIN,
            break_time: 0,
            map: 0,
            on_break: None,
        }
    }
}

/// The default takes no bytes, so such a recording keeps its hashes, and verifies tick by tick.
impl Encode for Round {
    fn encode(&self, writer: &mut Writer<'_>) -> Result<(), EncodeError> {
        if *self == Self::default() {
            return Ok(());
        }
        writer.write(&(self.frag_limit, self.break_time, self.map, self.on_break))
    }
}

impl<'de> Decode<'de> for Round {
    const MIN_SIZE: usize = 0;

    fn decode(reader: &mut Reader<'de>) -> Result<Self, DecodeError> {
        if reader.rest().is_empty() {
            return Ok(Self::default());
        }
        let (frag_limit, break_time, map, on_break) = reader.read()?;
        Ok(Self {
            frag_limit,
            break_time,
            map,
            on_break,
        })
    }
}
