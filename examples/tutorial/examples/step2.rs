//! The game as it stands after step 2 of `docs/tutorial`.

include!(concat!(env!("OUT_DIR"), "/2/src/main.rs"));
