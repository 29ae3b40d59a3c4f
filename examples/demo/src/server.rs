//! The server: logins, inputs in and updates out. It cannot tell local clients from remote ones.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use tilewire_channel::{ConnectionId, Disconnect, Event, Frame, Hub};
use tilewire_codec::{ConnectionApproved, Login};
use tilewire_collide::Body;

use crate::Result;
use crate::protocol::{Input, PROTOCOL, ToClient, ToServer};
use crate::world::World;

const LOGIN_TIMEOUT: Duration = Duration::from_secs(5);
const MAX_SECONDS_OF_INPUT: usize = 4;

pub(crate) struct Server {
    pub(crate) hub: Hub,
    pub(crate) world: World,
    /// The deadlines of the connections that have not logged in.
    logging_in: BTreeMap<ConnectionId, Duration>,
    /// The player id of each that has. Ids past the world's players are spectators.
    clients: BTreeMap<ConnectionId, usize>,
    next_spectator: usize,
    /// For each player, its inputs from the world's next step on.
    inputs: Vec<VecDeque<Input>>,
}

impl Server {
    pub(crate) fn new(world: World) -> Self {
        Self {
            hub: Hub::new(),
            logging_in: BTreeMap::new(),
            clients: BTreeMap::new(),
            next_spectator: world.players.len(),
            inputs: vec![VecDeque::new(); world.players.len()],
            world,
        }
    }

    /// The players' names. An id is the place of a name here, whenever its owner arrives.
    pub(crate) fn names(&self) -> Vec<String> {
        let ids = 0..self.inputs.len();
        ids.map(|id| format!("bot-{id}")).collect()
    }

    pub(crate) fn players_in(&self) -> usize {
        let ids = self.clients.values();
        ids.filter(|&&player| player < self.inputs.len()).count()
    }

    /// Whether every player's input for the next step is here.
    pub(crate) fn can_step(&self) -> bool {
        self.inputs.iter().all(|queue| !queue.is_empty())
    }

    /// Runs the next physics step, once [`can_step`](Self::can_step) holds.
    pub(crate) fn step(&mut self) -> Result {
        let inputs = self.inputs.iter_mut().filter_map(VecDeque::pop_front);
        self.world.step(inputs)
    }

    /// Sends the tile edits so far and, if asked, an update: one write to each client.
    pub(crate) fn send(&mut self, update: bool) -> Result {
        let (world, audience) = (&mut self.world, self.clients.keys().copied());
        for edit in world.edits.drain(..) {
            self.hub.multicast_packet(audience.clone(), &edit)?;
        }
        if update {
            let update = ToClient::Update {
                steps: world.steps,
                players: world.players.iter().map(Body::position).collect(),
                bullets: world.bullets.iter().map(|b| b.aabb.position()).collect(),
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
                Event::Connected(id) => _ = self.logging_in.insert(id, now + LOGIN_TIMEOUT),
                Event::Message(id, message) => {
                    if let Err(reason) = self.handle(id, message) {
                        self.hub.close(id, reason).ok();
                    }
                }
                Event::Disconnected(id, reason) => self.leave(id, reason)?,
                _ => {}
            }
        }
        for (&id, _) in self.logging_in.iter().filter(|&(_, &at)| at <= now) {
            self.hub.close(id, Disconnect::TimedOut).ok();
        }
        self.hub.flush();
        Ok(())
    }

    fn handle(&mut self, id: ConnectionId, message: Frame<'_>) -> Result<(), Disconnect> {
        let packet = message.decode().map_err(protocol_error)?;
        match (self.clients.get(&id), packet) {
            (None, ToServer::Login(login)) => self.log_in(id, login),
            (Some(&player), ToServer::Inputs(inputs)) if player < self.inputs.len() => {
                self.queue_inputs(player, inputs)
            }
            _ => Err(protocol_error(format!("unexpected packet {}", message.id))),
        }
    }

    /// A name that is no player's may watch.
    fn log_in(&mut self, id: ConnectionId, login: Login<'_>) -> Result<(), Disconnect> {
        let (server, client) = (PROTOCOL, login.protocol);
        if server != client {
            return Err(Disconnect::VersionMismatch { server, client });
        }
        let named = self.names().iter().position(|name| name == login.username);
        let player = named.unwrap_or(self.next_spectator);
        if self.clients.values().any(|&other| other == player) {
            return Err(Disconnect::Refused("that name is taken".into()));
        }
        self.next_spectator += usize::from(named.is_none());
        self.logging_in.remove(&id);
        self.clients.insert(id, player);
        log::info!("{:?} logged in as {player}", login.username);

        let player_id = player as i32;
        let approved = ToClient::Approved(ConnectionApproved { player_id });
        self.hub.send_packet(id, &approved).map_err(protocol_error)
    }

    fn queue_inputs(&mut self, player: usize, inputs: Vec<Input>) -> Result<(), Disconnect> {
        let queue = &mut self.inputs[player];
        let max_queued = MAX_SECONDS_OF_INPUT * self.world.rates.physics_rate() as usize;
        for input in inputs {
            if input.step != self.world.steps + queue.len() as u64 || queue.len() == max_queued {
                return Err(protocol_error("inputs are out of order, or too far ahead"));
            }
            queue.push_back(input);
        }
        Ok(())
    }

    fn leave(&mut self, id: ConnectionId, reason: Disconnect) -> Result {
        log::info!("connection {id} ended: {reason}");
        self.logging_in.remove(&id);
        match self.clients.remove(&id) {
            Some(player) if player < self.inputs.len() && reason != Disconnect::ServerStopped => {
                Err(format!("player {player} left the match: {reason}").into())
            }
            _ => Ok(()),
        }
    }
}

fn protocol_error(cause: impl ToString) -> Disconnect {
    Disconnect::ProtocolError(cause.to_string())
}

#[cfg(test)]
mod tests;
