//! The game as it stands after step 4 of `docs/tutorial`.

include!(concat!(env!("OUT_DIR"), "/4/src/main.rs"));
