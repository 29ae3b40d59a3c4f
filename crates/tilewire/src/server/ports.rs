//! Opens a server's ports with the transports that its features give, and announces them.

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};

use tilewire_channel::{Hub, ListenOptions};

use crate::game::Game;
use crate::settings::Settings;

/// Connections that are logging in, or being told that the server is full.
const SPARE_CONNECTIONS: usize = 1024;

/// The listeners themselves belong to the hub.
#[derive(Default)]
pub(super) struct Ports {
    /// One for each port that is announced.
    #[cfg(lan)]
    announcers: Vec<tilewire_net::lan::Announcer>,
    #[cfg(lan)]
    pub(super) lacks_discovery_port: bool,
}

impl Ports {
    /// Gives `hub` a listener on `address`, and returns that with its real port.
    #[cfg_attr(
        not(lan),
        allow(
            clippy::extra_unused_type_parameters,
            reason = "only an announcement names the game"
        )
    )]
    pub(super) fn bind<G: Game>(
        &mut self,
        address: impl ToSocketAddrs,
        settings: &mut Settings,
        hub: &mut Hub,
    ) -> io::Result<SocketAddr> {
        let options = listen_options(settings);
        #[cfg(all(net, feature = "browsers"))]
        let listener = {
            let key = key(settings).clone();
            tilewire_net::SecureListener::bind_web(address, &key, options, &settings.web)?
        };
        #[cfg(all(net, not(feature = "browsers")))]
        let listener = tilewire_net::SecureListener::bind_with(address, key(settings), options)?;
        #[cfg(not(net))]
        let listener = tilewire_channel::TcpListener::bind_with(address, options)?;
        let bound = listener.local_addr();
        #[cfg(lan)]
        match crate::discovery::announce::<G>(bound, settings) {
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => {
                log::warn!("{error}");
                self.lacks_discovery_port = true;
            }
            announcer => self.announcers.extend(announcer?),
        }
        hub.attach(listener);
        Ok(bound)
    }

    pub(super) fn unbind(&mut self, hub: &mut Hub) {
        hub.unbind();
        *self = Self::default();
    }

    #[cfg(lan)]
    pub(super) fn announce_players(&self, count: usize) {
        for announcer in &self.announcers {
            announcer.set_players(count);
        }
    }

    #[cfg(lan)]
    pub(super) fn stop_announcing(&mut self) {
        self.announcers.clear();
    }
}

/// The key in the settings. If they have none, they get the one in the data folder.
#[cfg(net)]
pub(super) fn key(settings: &mut Settings) -> &tilewire_net::ServerKey {
    (settings.key).get_or_insert_with(tilewire_net::ServerKey::load_default)
}

fn listen_options(settings: &Settings) -> ListenOptions {
    let clients = (settings.max_players).saturating_add(settings.max_spectators);
    let default = ListenOptions::new().max_connections(clients.saturating_add(SPARE_CONNECTIONS));
    let options = settings.listen_options.unwrap_or(default).probation(true);
    (settings.max_per_address).map_or(options, |count| options.max_per_address(count))
}
