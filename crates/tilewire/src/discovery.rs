//! A game's name and version, as [`lan`](crate::lan) wants them at both ends.

use std::io;
use std::net::SocketAddr;

use tilewire_net::lan::{Announcer, Finder, Listing};

use crate::client::Client;
use crate::game::Game;
use crate::protocol::login::ENGINE_VERSION;
use crate::settings::Settings;

impl<G: Game> Client<G> {
    /// Looks for this game's [announced](Settings::announce) servers on the local network, for as
    /// long as the finder is kept.
    pub fn find_on_lan() -> io::Result<Finder> {
        Finder::start(G::NAME, version::<G>())
    }
}

/// Announces the port `bound`, if the settings ask for that.
pub(crate) fn announce<G: Game>(
    bound: SocketAddr,
    settings: &Settings,
) -> io::Result<Option<Announcer>> {
    let start = |name| {
        let listing = Listing::new(name)
            .players(0, settings.max_players)
            .has_password(settings.password.is_some());
        Announcer::start(G::NAME, version::<G>(), bound, listing)
    };
    settings.announce.as_deref().map(start).transpose()
}

/// A login needs both numbers to match.
fn version<G: Game>() -> u64 {
    (u64::from(ENGINE_VERSION) << 32) | u64::from(G::PROTOCOL.cast_unsigned())
}
