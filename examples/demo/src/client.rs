//! The client's end of a link, local or TCP.

use std::time::Duration;

use tilewire_channel::{Channel, Disconnect, SendError};
use tilewire_codec::Login;

use crate::Result;
use crate::protocol::{PROTOCOL, ToClient, ToServer};

/// What a client does with the server's packets.
pub(crate) trait Role {
    fn handle(&mut self, packet: ToClient, channel: &mut dyn Channel) -> Result;
}

pub(crate) struct Client {
    name: String,
    channel: Box<dyn Channel>,
    role: Box<dyn Role>,
    pub(crate) updates: u64,
    pub(crate) tile_sets: u64,
    pub(crate) server_stopped: bool,
}

impl Client {
    pub(crate) fn log_in(
        name: &str,
        mut channel: impl Channel + 'static,
        role: impl Role + 'static,
    ) -> Result<Self> {
        send(
            &mut channel,
            &ToServer::Login(Login {
                protocol: PROTOCOL,
                username: name,
            }),
        )?;
        Ok(Self {
            name: name.into(),
            channel: Box::new(channel),
            role: Box::new(role),
            updates: 0,
            tile_sets: 0,
            server_stopped: false,
        })
    }

    /// Handles all that has arrived, and sends the answers.
    pub(crate) fn update(&mut self, now: Duration) -> Result {
        self.channel.poll(now);
        while let Some(packet) = self.receive()? {
            self.updates += u64::from(matches!(packet, ToClient::Update { .. }));
            self.tile_sets += u64::from(matches!(packet, ToClient::TileSet(_)));
            self.role.handle(packet, &mut *self.channel)?;
        }
        self.channel.flush();
        Ok(())
    }

    fn receive(&mut self) -> Result<Option<ToClient>> {
        match self.channel.receive() {
            Ok(message) => Ok(message.map(|message| message.decode()).transpose()?),
            Err(Disconnect::ServerStopped) => {
                self.server_stopped = true;
                Ok(None)
            }
            Err(reason) => Err(format!("{} lost the server: {reason}", self.name).into()),
        }
    }
}

/// A link that has ended is no error here, because `receive` will give the reason.
pub(crate) fn send(channel: &mut dyn Channel, packet: &ToServer<'_>) -> Result {
    match channel.send_packet(packet) {
        Ok(()) | Err(SendError::Closed) => Ok(()),
        Err(error) => Err(error.into()),
    }
}
