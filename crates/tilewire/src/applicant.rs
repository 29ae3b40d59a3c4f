use std::net::SocketAddr;

/// Someone who has passed the server's own checks, as the
/// [admission hook](crate::Server::with_admission) and
/// [`Game::admits_spectator`](crate::Game::admits_spectator) see them.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Applicant<'a> {
    /// The name asked for, which is valid and its to take.
    pub name: &'a str,
    /// The peer's address, unless it is local or its transport has no addresses. Behind a proxy,
    /// its port is 0.
    pub address: Option<SocketAddr>,
    /// Whether it is the host's own client, from `connect_local` or `local_channel`.
    pub is_host: bool,
    /// Whether it comes with no claim to the name. A spectator makes no new claim, so it is a guest
    /// unless it has played under this name.
    pub is_guest: bool,
    /// Whether it wants to watch, and not to play.
    pub is_spectator: bool,
}
