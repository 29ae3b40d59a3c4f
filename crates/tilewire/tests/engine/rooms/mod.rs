//! Many rooms on one server, and maps that change.

mod between;
mod clients;
mod files;
mod new_maps;
mod tower;
