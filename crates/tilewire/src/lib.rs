#![doc = include_str!("../README.md")]

// The derives name the codec through this crate.
extern crate self as tilewire;

mod applicant;
mod camera;
mod cells;
mod client;
mod clients;
mod clock;
mod commands;
mod context;
#[cfg(lan)]
mod discovery;
mod file;
mod found;
mod game;
mod game_world;
mod gate;
mod identity;
mod ids;
mod keys;
mod names;
mod old_value;
mod predicted;
mod protocol;
mod replay;
mod replication;
#[cfg(native)]
mod secret_file;
mod server;
mod settings;
mod simulation;
mod solids;
mod state;
mod stopwatch;
mod storage;
pub mod testing;
mod tick_order;
mod workers;

pub use applicant::Applicant;
pub use camera::Camera;
pub use client::{ActError, Client, ClientEvent, ClientStats, Seen};
pub use clock::Clock;
pub use commands::{Argument, Arguments, CommandError, Commands, Text};
pub use context::{Context, EntityContext, PlayerContext};
pub use file::{FileError, FileErrorKind};
pub use found::Found;
pub use game::{Data, Denied, Game};
pub use game_world::{
    Entities, Entity, Events, MAIN_ROOM, Platform, Player, RoomError, Rooms, Terrain, World,
};
pub use identity::{Identity, Secret};
pub use ids::{EntityId, PlayerId};
pub use names::{MAX_NAME_CHARS, printable};
pub use old_value::{OldValue, StateKind};
pub use predicted::Predictor;
pub use protocol::{FIRST_GAME_PACKET, PlayerInfo};
pub use replay::{Playback, Replay, RuleChange, VerifyError};
#[cfg(native)]
pub use server::{Host, Stopped};
pub use server::{Phase, RoomTime, Server, Status, TickTime};
pub use settings::Settings;
pub use solids::Collider;
pub use state::StateHash;
pub use storage::SaveError;

pub use tilewire_channel::{Disconnect, Ending};
pub use tilewire_codec::{Decode, Encode, Packet, PacketSet};
pub use tilewire_collide::{Aabb, Body, MoveOptions, Shape};
pub use tilewire_derive::Tile;
#[cfg(feature = "level")]
pub use tilewire_level as level;
#[cfg(net)]
pub use tilewire_net as net;
#[cfg(lan)]
pub use tilewire_net::lan;
pub use tilewire_tick::Rates;
#[cfg(web)]
pub use tilewire_web as web;
pub use tilewire_world::TileMap;
pub use {
    tilewire_channel as channel, tilewire_codec as codec, tilewire_collide as collide,
    tilewire_light as light, tilewire_sync as sync, tilewire_tick as tick, tilewire_world as world,
};
