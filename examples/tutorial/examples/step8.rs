//! The game as it stands after step 8 of `docs/tutorial`.

include!(concat!(env!("OUT_DIR"), "/8/src/main.rs"));
