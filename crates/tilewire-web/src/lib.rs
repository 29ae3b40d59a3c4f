#![doc = include_str!("../README.md")]
#![cfg(any(test, all(target_arch = "wasm32", target_os = "unknown")))]
#![cfg_attr(
    not(target_os = "unknown"),
    allow(dead_code, reason = "only the tests of what needs no browser run here")
)]

mod address;
#[cfg(target_os = "unknown")]
mod channel;
#[cfg(target_os = "unknown")]
mod dial;
#[cfg(target_os = "unknown")]
mod link;
#[cfg(target_os = "unknown")]
mod page;
mod plan;
#[cfg(target_os = "unknown")]
mod save_slot;
#[cfg(target_os = "unknown")]
mod secret;
#[cfg(target_os = "unknown")]
mod websocket;
#[cfg(target_os = "unknown")]
mod webtransport;

#[cfg(target_os = "unknown")]
pub use {
    channel::{ConnectOptions, WebChannel},
    page::{now, page_address, page_field, random_bytes},
    save_slot::{SaveSlot, SlotError, download},
    secret::load_or_create_secret,
};
