//! The game as it stands after step 1 of `docs/tutorial`.

include!(concat!(env!("OUT_DIR"), "/1/src/main.rs"));
