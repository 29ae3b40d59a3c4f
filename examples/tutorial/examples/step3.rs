//! The game as it stands after step 3 of `docs/tutorial`.

include!(concat!(env!("OUT_DIR"), "/3/src/main.rs"));
