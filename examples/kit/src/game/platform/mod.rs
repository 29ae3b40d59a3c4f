//! All that differs between a native program and a page. Both modules have these items:
//!
//! | | natively | in a page |
//! |---|---|---|
//! | `Home`, `data_path`, `path_parser` | a world's folder | its slot in the browser's storage |
//! | `LocalServer` | runs on a thread; F2 opens it to the LAN | runs between frames; F2 downloads it |
//! | `Exit` | the close button, a signal, or the menu | none |
//! | `Notes`, `default_name` | files in the data folder; the user name | the browser's storage; a made-up name |
//! | `publish` | nothing | `window.tilewire.status` |
//! | `now`, `stand_in`, `take_pasted`, `IS_DESKTOP`, `F2`, `KEYS` | | |

#[cfg(not(target_os = "unknown"))]
mod native;
#[cfg(target_os = "unknown")]
mod page;

#[cfg(not(target_os = "unknown"))]
pub use native::*;
#[cfg(target_os = "unknown")]
pub use page::*;
