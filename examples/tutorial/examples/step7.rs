//! The game as it stands after step 7 of `docs/tutorial`.

include!(concat!(env!("OUT_DIR"), "/7/src/main.rs"));
