//! The game as it stands after step 6 of `docs/tutorial`.

include!(concat!(env!("OUT_DIR"), "/6/src/main.rs"));
