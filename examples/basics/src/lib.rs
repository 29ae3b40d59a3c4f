//! One short program for each Tilewire crate, in `examples/`, and the game that the manual's
//! examples use.

mod miners;

pub use miners::{Input, Look, Miners, Sound, Spawns, Thing};

/// Compiles and runs the code in the manual.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../../docs/channels.md")]
    struct Channels;

    #[doc = include_str!("../../../docs/codec.md")]
    struct Codec;

    #[doc = include_str!("../../../docs/collision.md")]
    struct Collision;

    #[doc = include_str!("../../../docs/entities.md")]
    struct Entities;

    #[doc = include_str!("../../../docs/disconnects.md")]
    struct Disconnects;

    #[doc = include_str!("../../../docs/first-game.md")]
    struct FirstGame;

    #[doc = include_str!("../../../docs/hosting.md")]
    struct Hosting;

    #[doc = include_str!("../../../docs/lan.md")]
    struct Lan;

    #[doc = include_str!("../../../docs/levels.md")]
    struct Levels;

    #[doc = include_str!("../../../docs/lighting.md")]
    struct Lighting;

    #[doc = include_str!("../../../docs/link.md")]
    struct Link;

    #[doc = include_str!("../../../docs/load-tests.md")]
    struct LoadTests;

    #[doc = include_str!("../../../docs/prediction.md")]
    struct Prediction;

    #[doc = include_str!("../../../docs/queries.md")]
    struct Queries;

    #[doc = include_str!("../../../docs/rates.md")]
    struct Rates;

    #[doc = include_str!("../../../docs/replays.md")]
    struct Replays;

    #[doc = include_str!("../../../docs/rooms.md")]
    struct Rooms;

    #[doc = include_str!("../../../docs/saves.md")]
    struct Saves;

    #[doc = include_str!("../../../docs/servers.md")]
    struct Servers;

    #[doc = include_str!("../../../docs/testing.md")]
    struct Testing;

    #[doc = include_str!("../../../docs/visibility.md")]
    struct Visibility;

    #[doc = include_str!("../../../docs/world.md")]
    struct World;
}
