//! The state of a game, as its hooks see it on the server.

mod absent;
mod entities;
mod entity;
mod events;
mod heirloom;
mod id_index;
mod motion;
mod near;
mod patches;
mod room;
mod room_error;
mod rooms;
mod terrain;
mod viewpoint;
mod visibility;
mod world;

pub(crate) use absent::AbsentPlayers;
pub use entities::Entities;
pub(crate) use entity::Origin;
pub use entity::{Entity, Player};
pub(crate) use events::Audience;
pub use events::Events;
pub(crate) use motion::{Motion, Trail, is_teleport};
pub(crate) use near::WorldBodies;
pub(crate) use room::{News, Room, RoomName};
pub use room_error::RoomError;
pub use rooms::{MAIN_ROOM, Rooms};
pub use terrain::{Platform, Terrain};
pub(crate) use viewpoint::Viewpoint;
pub(crate) use visibility::can_see;
pub use world::World;
