//! The game as it stands after step 5 of `docs/tutorial`.

include!(concat!(env!("OUT_DIR"), "/5/src/main.rs"));
