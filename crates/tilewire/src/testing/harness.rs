use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tilewire_channel::{Conditioned, ConditionerHandle, Conditions, Disconnect, local_pair};
use tilewire_codec::{Encode, encode};
use tilewire_tick::Rates;

use crate::camera::{Camera, tile_at};
use crate::client::{Client, ClientEvent};
use crate::game::Game;
use crate::game_world::{Entity, can_see};
use crate::identity::Identity;
use crate::replay::Replay;
use crate::server::Server;

/// Names one of a [`Harness`]'s clients.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seat(usize);

/// Runs a server and any number of clients frame by frame, over links with seeded delays and
/// losses, and records a replay of it all. The same calls give the same run.
///
/// Its methods panic where a test should fail.
pub struct Harness<G: Game> {
    server: Server<G>,
    players: Vec<Seated<G>>,
    conditions: Conditions,
    loss: Option<f64>,
    has_datagrams: bool,
    seed: u64,
    /// Ticks at the frame rate.
    frame_rate: Rates,
    frames: u64,
    recording: Recording,
}

struct Seated<G: Game> {
    client: Client<G>,
    link: ConditionerHandle,
    input: G::Input,
    events: Vec<ClientEvent<G>>,
}

impl<G: Game> Harness<G> {
    /// A harness with perfect links and 144 frames a second.
    pub fn new(mut server: Server<G>) -> Self {
        let recording = Recording::default();
        server
            .record_to(recording.clone())
            .expect("the world can be encoded");
        let harness = Self {
            server,
            players: Vec::new(),
            conditions: Conditions::new(),
            loss: None,
            has_datagrams: true,
            seed: 0,
            frame_rate: Rates::default(),
            frames: 0,
            recording,
        };
        harness.with_frame_rate(144)
    }

    /// Gives each client that joins from now on this round trip, and up to `jitter` more or less in
    /// each direction.
    #[must_use]
    pub fn with_lag(self, round_trip: Duration, jitter: Duration) -> Self {
        let least = (round_trip / 2).saturating_sub(jitter);
        self.with_conditions(Conditions::new().latency(least).jitter(jitter * 2))
    }

    /// Gives each client that joins from now on such a link, with a seed of its own.
    #[must_use]
    pub fn with_conditions(mut self, conditions: Conditions) -> Self {
        self.conditions = conditions;
        self
    }

    /// Has the links of the clients that join from now on lose this share of their packets in each
    /// direction, from 0.0 to 1.0.
    #[must_use]
    pub fn with_loss(mut self, fraction: f64) -> Self {
        self.loss = Some(fraction);
        self
    }

    /// Whether the links of the clients that join from now on have datagrams, as QUIC has, or only a
    /// stream, as TCP has. Default: they have.
    #[must_use]
    pub fn with_datagrams(mut self, has_datagrams: bool) -> Self {
        self.has_datagrams = has_datagrams;
        self
    }

    /// Gives the links of the clients that join from now on other luck. Default: 0.
    #[must_use]
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.seed = seed;
        self
    }

    /// Sets the frames a second.
    #[must_use]
    pub fn with_frame_rate(mut self, frames_per_second: u32) -> Self {
        self.frame_rate =
            Rates::new(frames_per_second, 0, 1).expect("a frame rate from 1 to 10,000");
        self
    }

    /// Connects a client, as one from the network. It logs in during the next frames. It may be
    /// a [spectator](Identity::spectating).
    pub fn join(&mut self, identity: impl Into<Identity>) -> Seat {
        let seat = self.players.len();
        let (near, far) = local_pair();
        self.server.add_channel(if self.has_datagrams {
            near.with_datagrams()
        } else {
            near
        });
        let conditions = self
            .loss
            .map_or(self.conditions, |loss| self.conditions.loss(loss));
        let channel = Conditioned::new(
            far,
            conditions.seed(self.seed.rotate_left(32) ^ seat as u64),
        );
        self.players.push(Seated {
            link: channel.handle(),
            client: Client::over(self.server.world().game().clone(), channel, identity),
            input: G::Input::default(),
            events: Vec::new(),
        });
        Seat(seat)
    }

    /// The server.
    pub fn server(&self) -> &Server<G> {
        &self.server
    }

    /// The server, to command or to stop.
    pub fn server_mut(&mut self) -> &mut Server<G> {
        &mut self.server
    }

    /// A client.
    pub fn client(&self, seat: Seat) -> &Client<G> {
        &self.players[seat.0].client
    }

    /// A client, to act or to quit with.
    pub fn client_mut(&mut self, seat: Seat) -> &mut Client<G> {
        &mut self.players[seat.0].client
    }

    /// A client's player as the server has it, or the one that a spectator follows.
    #[track_caller]
    pub fn entity(&self, seat: Seat) -> &Entity<G> {
        let player = self.players[seat.0]
            .client
            .player()
            .expect("the client has logged in");
        let world = self.server.rooms().of_player(player);
        (world.and_then(|world| world.entities.player(player))).expect("the player is in the game")
    }

    /// What a client holds down, from the next frame on.
    pub fn input_mut(&mut self, seat: Seat) -> &mut G::Input {
        &mut self.players[seat.0].input
    }

    /// Takes the events that a client has had since the last call.
    pub fn take_events(&mut self, seat: Seat) -> Vec<ClientEvent<G>> {
        std::mem::take(&mut self.players[seat.0].events)
    }

    /// A client's link, to stall it or change its conditions.
    pub fn link(&self, seat: Seat) -> &ConditionerHandle {
        &self.players[seat.0].link
    }

    /// Runs one frame of the server and of each client.
    pub fn frame(&mut self) {
        let [before, after] = [0, 1].map(|more| self.frame_rate.duration_of(self.frames + more));
        self.frames += 1;
        self.server.advance(after - before);
        for player in &mut self.players {
            player
                .events
                .extend(player.client.update(after - before, player.input.clone()));
        }
        // What the links have just delivered has arrived in this frame, and not in the next.
        self.server.advance(Duration::ZERO);
    }

    /// Runs frames for this long.
    pub fn run(&mut self, duration: Duration) {
        for _ in 0..self.frame_rate.ticks_in(duration) {
            self.frame();
        }
    }

    /// Runs frames until `is_done`, and fails if that takes longer than `limit`.
    #[track_caller]
    pub fn run_until(&mut self, limit: Duration, mut is_done: impl FnMut(&mut Self) -> bool) {
        let last_frame = self.frames.saturating_add(self.frame_rate.ticks_in(limit));
        while !is_done(self) {
            assert!(self.frames < last_frame, "not done after {limit:?}");
            self.frame();
        }
    }

    /// Fails unless every connected client has exactly what the server has within its view: tiles,
    /// entities, the list of players, and global and owner-only state. Bring the game to rest first.
    /// A client must have no entity that the game [hides](Game::can_see) from it.
    ///
    /// It also fails if a client was closed for a protocol error, or as too slow.
    #[track_caller]
    pub fn assert_converged(&self) {
        for (seat, player) in self.players.iter().enumerate() {
            match player.client.disconnect_reason() {
                Some(fault @ (Disconnect::ProtocolError(_) | Disconnect::TooSlow)) => {
                    panic!("client {seat} was closed: {fault}")
                }
                Some(_) => continue,
                None => {}
            }
            let is_bodiless = player.client.camera.is_some() && player.client.player().is_none();
            let own = (!is_bodiless).then(|| self.entity(Seat(seat)));
            if let Some(difference) = self.difference(&player.client, own) {
                panic!("client {seat} differs from the server in {difference}");
            }
        }
    }

    /// All that has happened so far, to [verify](Replay::verify) or to
    /// [check for determinism](Replay::check_determinism).
    pub fn replay(&self) -> Replay<G> {
        let bytes = self
            .recording
            .0
            .lock()
            .expect("writing to memory does not panic")
            .clone();
        Replay::from_bytes(self.server.world().game().clone(), bytes).expect("the recording opens")
    }

    fn difference(&self, client: &Client<G>, own: Option<&Entity<G>>) -> Option<String> {
        let rooms = self.server.rooms();
        let room = client.player().and_then(|player| rooms.of_player(player));
        let world = (room.or(rooms.get(client.room()).ok())).unwrap_or(rooms.main());
        let (map, copy) = (&world.terrain.map, client.tiles());
        if client.room() != world.room() {
            return Some(format!(
                "its room: {:?}, not {:?}",
                client.room(),
                world.room()
            ));
        }
        if (copy.size(), copy.layers()) != (map.size(), map.layers()) {
            return Some(format!("the map's size: {copy:?}, not {map:?}"));
        }
        let camera = client.camera.as_ref().and_then(Camera::position);
        let camera = camera.map_or(map.size().map(|side| side / 2), tile_at);
        let centre: [i32; 2] = match own {
            Some(own) => own.body.aabb().center().tile().into(),
            None => [0, 1].map(|axis| camera[axis].clamp(0, map.size()[axis] - 1)),
        };
        let is_in_view = |tile: [i32; 2]| {
            (0..2).all(|axis| tile[axis].abs_diff(centre[axis]) <= G::VIEW_DISTANCE[axis].into())
        };

        for (pos, chunk) in world.terrain.map.chunks() {
            let first = pos.first_tile();
            let nearest = [0, 1].map(|axis| {
                centre[axis].clamp(first[axis], first[axis] + tilewire_world::CHUNK_SIDE - 1)
            });
            let copy = client.tiles().chunk(pos);
            if copy.map_or(is_in_view(nearest), |copy| copy.hash() != chunk.hash()) {
                return Some(format!("the chunk at {pos:?}"));
            }
        }
        let mut distant = Vec::new();
        if let Some(own) = own {
            world.game().distant_entities(world, own, &mut distant);
        }
        for entity in world.entities.iter() {
            if own.is_some_and(|own| !can_see(world, own, entity)) {
                match client.entity(entity.id) {
                    Some(_) => return Some(format!("entity {}, which is hidden", entity.id)),
                    None => continue,
                }
            }
            let is_due =
                is_in_view(entity.body.position().tile().into()) || distant.contains(&entity.id);
            let expected = (
                entity.body.position().to_tiles(),
                entity.body.size().to_tiles(),
                bytes(&world.game().view(entity)),
            );
            let seen = client
                .entity(entity.id)
                .map(|seen| (seen.position, seen.size, bytes(seen.view)));
            if seen.as_ref().map_or(is_due, |seen| *seen != expected) {
                return Some(format!("entity {}: {seen:?}, not {expected:?}", entity.id));
            }
        }
        if let Some(ghost) = client
            .entities()
            .find(|seen| world.entities.get(seen.id).is_none())
        {
            return Some(format!("entity {}, which is gone", ghost.id));
        }
        let listed = client
            .players()
            .iter()
            .map(|player| (player.id, player.entity));
        let states = [
            (
                "the list of players",
                listed.eq((world.entities.iter()).filter_map(|it| Some((it.player()?.id, it.id)))),
            ),
            (
                "the global state",
                bytes(client.global()) == bytes(&world.global),
            ),
            (
                "its body",
                bytes(&client.body()) == bytes(&own.map(|own| own.body)),
            ),
            (
                "its owner-only state",
                bytes(&client.owned()) == bytes(&own.and_then(Entity::player).map(|it| &it.owned)),
            ),
        ];
        states
            .iter()
            .find(|(_, is_equal)| !is_equal)
            .map(|(name, _)| name.to_string())
    }
}

fn bytes(value: &impl Encode) -> Vec<u8> {
    let mut bytes = Vec::new();
    encode(value, &mut bytes).expect("the state can be encoded");
    bytes
}

#[derive(Clone, Default)]
struct Recording(Arc<Mutex<Vec<u8>>>);

impl Write for Recording {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0
            .lock()
            .expect("writing to memory does not panic")
            .write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
