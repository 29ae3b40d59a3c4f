//! Message channels for games: in-process or TCP.
//!
//! A [`Channel`] is one end of a link. It comes from [`local_pair`], from `TcpChannel::connect` or
//! from a [`Listener`], and [`Conditioned`] makes any of them bad. A server keeps its channels in
//! a [`Hub`], and cannot tell them apart.
//!
//! ```
//! use std::time::Duration;
//! use tilewire_channel::{Channel, Event, Hub};
//! use tilewire_codec::{ConnectionApproved, Login};
//!
//! let mut hub = Hub::new();
//! let (_, mut client) = hub.local_channel();
//! client.send_packet(&Login { protocol: 1, username: "me" })?;
//! client.flush();
//!
//! let mut buffer = Vec::new();
//! hub.poll(Duration::ZERO);
//! while let Some(event) = hub.receive(&mut buffer) {
//!     if let Event::Message(id, message) = event {
//!         assert_eq!(message.decode::<Login>()?.username, "me");
//!         hub.send_packet(id, &ConnectionApproved { player_id: 7 })?;
//!     }
//! }
//! hub.flush();
//!
//! let answer = client.receive()?.expect("a local message arrives with the flush");
//! assert_eq!(answer.decode::<ConnectionApproved>()?.player_id, 7);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod address;
mod channel;
mod clock;
mod conditioner;
#[cfg(feature = "conformance")]
pub mod conformance;
mod disconnect;
#[cfg(all(feature = "tcp", not(target_os = "unknown")))]
pub mod driver;
mod ending;
mod forward;
mod hub;
mod inbox;
mod limits;
mod listener;
mod local;
mod lock;
#[cfg(all(feature = "tcp", not(target_os = "unknown")))]
mod options;
mod privacy;
mod protocol;
mod queue;
mod send;
mod stats;
#[cfg(all(feature = "tcp", not(target_os = "unknown")))]
pub mod tcp;
#[cfg(all(feature = "tcp", not(target_os = "unknown")))]
mod wakes;

pub use address::AddressGroup;
pub use channel::Channel;
pub use conditioner::{Conditioned, ConditionerHandle, Conditions};
pub use disconnect::{Disconnect, KeyChange};
pub use ending::Ending;
pub use hub::{ConnectionId, Event, Hub, ListenerId, Totals, UnknownConnection};
pub use limits::Limits;
pub use listener::{Listener, LocalConnector, LocalListener};
pub use local::{LocalChannel, local_pair, local_pair_with};
#[cfg(all(feature = "tcp", not(target_os = "unknown")))]
pub use options::ListenOptions;
pub use privacy::{Fingerprint, ParseFingerprintError, Privacy};
pub use protocol::Protocol;
pub use send::{MAX_UNRELIABLE_BYTES, SendError, SendOptions};
pub use stats::{LinkKind, Loss, Stats};
#[cfg(all(feature = "tcp", not(target_os = "unknown")))]
pub use tcp::{TcpChannel, TcpListener};
pub use tilewire_codec::{Frame, PacketId};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
