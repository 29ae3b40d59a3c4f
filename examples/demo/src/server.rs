//! The server: logins, inputs in and updates out. It cannot tell local clients from remote ones.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use tilewire_channel::{ConnectionId, Disconnect, Event, Frame, Hub};
use tilewire_codec::{ConnectionApproved, Login};
use tilewire_collide::Body;
use tilewire_tick::Rates;

use crate::Result;
use crate::protocol::{Input, PROTOCOL, ToClient, ToServer};
use crate::world::World;

const LOGIN_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_SECONDS_OF_INPUT: usize = 4;

pub(crate) struct Server {
    pub(crate) hub: Hub,
    pub(crate) world: World,
    rates: Rates,
    seed: u64,
    /// A player's id is the place of its name here, whenever it arrives.
    seats: Vec<Seat>,
    peers: BTreeMap<ConnectionId, Peer>,
    spectators: usize,
}

struct Seat {
    name: String,
    taken: bool,
    /// One for each step, from the world's next on.
    inputs: VecDeque<Input>,
}

#[derive(Clone, Copy, PartialEq)]
enum Peer {
    LoggingIn { deadline: Duration },
    Player(usize),
    Spectator,
}

impl Server {
    pub(crate) fn new(world: World, names: &[String], rates: Rates, seed: u64) -> Self {
        let seat = |name: &String| Seat {
            name: name.clone(),
            taken: false,
            inputs: VecDeque::new(),
        };
        let seats = names.iter().map(seat).collect();
        Self {
            hub: Hub::new(),
            world,
            rates,
            seed,
            seats,
            peers: BTreeMap::new(),
            spectators: 0,
        }
    }

    pub(crate) fn players_in(&self) -> usize {
        self.seats.iter().filter(|seat| seat.taken).count()
    }

    /// Whether every player's input for the next step is here.
    pub(crate) fn can_step(&self) -> bool {
        self.seats.iter().all(|seat| !seat.inputs.is_empty())
    }

    /// Runs the next physics step, once [`can_step`](Self::can_step) holds.
    pub(crate) fn step(&mut self) -> Result {
        self.world.step(
            self.seats
                .iter_mut()
                .filter_map(|seat| seat.inputs.pop_front()),
        )
    }

    /// Sends the tile edits so far and, if asked, an update: one write to each client.
    pub(crate) fn send(&mut self, update: bool) -> Result {
        let peers = self
            .peers
            .iter()
            .filter(|(_, peer)| !matches!(peer, Peer::LoggingIn { .. }));
        let audience = peers.map(|(&id, _)| id);
        for edit in self.world.edits.drain(..) {
            self.hub.multicast_packet(audience.clone(), &edit)?;
        }
        if update {
            let update = ToClient::Update {
                steps: self.world.totals.steps,
                players: self.world.players.iter().map(Body::position).collect(),
                bullets: self
                    .world
                    .bullets
                    .iter()
                    .map(|bullet| bullet.aabb.position())
                    .collect(),
            };
            self.hub.multicast_packet(audience, &update)?;
        }
        self.hub.flush();
        Ok(())
    }

    /// Handles all that has arrived. Fails if a player has gone, since the match needs its inputs.
    pub(crate) fn receive(&mut self, now: Duration) -> Result {
        self.hub.poll(now);
        let mut buffer = Vec::new();
        while let Some(event) = self.hub.receive(&mut buffer) {
            match event {
                Event::Connected(id) => {
                    self.peers.insert(
                        id,
                        Peer::LoggingIn {
                            deadline: now + LOGIN_TIMEOUT,
                        },
                    );
                }
                Event::Message(id, message) => {
                    if let Err(reason) = self.handle(id, message) {
                        self.hub.close(id, reason).ok();
                    }
                }
                Event::Disconnected(id, reason) => match self.peers.remove(&id) {
                    Some(Peer::Player(seat)) if reason != Disconnect::ServerStopped => {
                        return Err(
                            format!("{} left the match: {reason}", self.seats[seat].name).into(),
                        );
                    }
                    _ => log::info!("connection {id} ended: {reason}"),
                },
                _ => {}
            }
        }
        for (&id, &peer) in &self.peers {
            if matches!(peer, Peer::LoggingIn { deadline } if deadline <= now) {
                self.hub.close(id, Disconnect::TimedOut).ok();
            }
        }
        self.hub.flush();
        Ok(())
    }

    fn handle(
        &mut self,
        id: ConnectionId,
        message: Frame<'_>,
    ) -> std::result::Result<(), Disconnect> {
        let packet = message.decode().map_err(protocol_error)?;
        match (self.peers[&id], packet) {
            (Peer::LoggingIn { .. }, ToServer::Login(login)) => self.log_in(id, login),
            (Peer::Player(seat), ToServer::Inputs(inputs)) => self.queue_inputs(seat, inputs),
            _ => Err(protocol_error(format!(
                "packet {} is not expected now",
                message.id
            ))),
        }
    }

    /// A name that has no seat may watch.
    fn log_in(
        &mut self,
        id: ConnectionId,
        login: Login<'_>,
    ) -> std::result::Result<(), Disconnect> {
        if login.protocol != PROTOCOL {
            return Err(Disconnect::VersionMismatch {
                server: PROTOCOL,
                client: login.protocol,
            });
        }
        let (peer, player_id) = match self
            .seats
            .iter()
            .position(|seat| seat.name == login.username)
        {
            Some(seat) if self.seats[seat].taken => {
                return Err(Disconnect::Refused("that name is taken".into()));
            }
            Some(seat) => {
                self.seats[seat].taken = true;
                (Peer::Player(seat), seat)
            }
            None => {
                self.spectators += 1;
                (Peer::Spectator, self.seats.len() + self.spectators - 1)
            }
        };
        self.peers.insert(id, peer);
        log::info!("{:?} logged in as {player_id}", login.username);

        let approved = ToClient::Approved(ConnectionApproved {
            player_id: player_id as i32,
        });
        let rules = ToClient::Rules {
            rates: self.rates,
            seed: self.seed,
        };
        [approved, rules]
            .iter()
            .try_for_each(|packet| self.hub.send_packet(id, packet))
            .map_err(protocol_error)
    }

    fn queue_inputs(
        &mut self,
        seat: usize,
        inputs: Vec<Input>,
    ) -> std::result::Result<(), Disconnect> {
        let queue = &mut self.seats[seat].inputs;
        let room = MAX_SECONDS_OF_INPUT * self.rates.physics_rate() as usize - queue.len();
        let next_step = self.world.totals.steps + queue.len() as u64;
        if inputs.len() > room
            || (next_step..)
                .zip(&inputs)
                .any(|(step, input)| input.step != step)
        {
            return Err(protocol_error("inputs are out of order, or too far ahead"));
        }
        queue.extend(inputs);
        Ok(())
    }
}

fn protocol_error(cause: impl ToString) -> Disconnect {
    Disconnect::ProtocolError(cause.to_string())
}

#[cfg(test)]
mod tests;
