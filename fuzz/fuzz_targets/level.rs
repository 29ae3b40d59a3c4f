//! Any files give a printable error, or levels that a game can use without a panic.

#![no_main]

use std::borrow::Cow;
use std::hint::black_box;
use std::io;
use std::path::Path;
use std::time::Duration;

use libfuzzer_sys::fuzz_target;
use tilewire_level::{Level, Loader, Source};

const FIRST: &str = "level";

/// Files parted by zero bytes. The first is loaded, and any other path gets one of the rest.
struct Parts<'a>(Vec<&'a [u8]>);

impl Source for Parts<'_> {
    fn read(&self, path: &Path, _max_bytes: u64) -> io::Result<Cow<'_, [u8]>> {
        let part = match &self.0[1..] {
            _ if path == Path::new(FIRST) => self.0[0],
            [] => return Err(io::ErrorKind::NotFound.into()),
            rest => rest[path.as_os_str().len() % rest.len()],
        };
        Ok(part.into())
    }
}

fn play(level: &Level) {
    for sprite in level.layers.iter().flat_map(|layer| layer.sprites()) {
        black_box(sprite.tile.frame_at(Duration::from_secs(1)));
    }
    for object in level.objects() {
        black_box((object.aabb().ok(), object.standing(1.0, 2.0).ok()));
    }
    match level.shapes() {
        Ok(shapes) => {
            assert_eq!(shapes.size(), level.size);
            assert!(
                shapes
                    .iter()
                    .all(|(at, shape)| shapes.get(at) == Some(shape))
            );
        }
        Err(error) => assert_printable(&error.to_string().replace('\n', "")),
    }
}

fn assert_printable(text: &str) {
    assert!(!text.contains(char::is_control), "{text:?}");
}

fuzz_target!(|bytes: &[u8]| {
    let parts = Parts(bytes.split(|&byte| byte == 0).collect());
    match Loader::new().source(&parts).load(FIRST) {
        // Large levels only slow the search.
        Ok(project) => (project.levels.iter())
            .filter(|level| level.size[0] * level.size[1] < 10_000)
            .for_each(play),
        Err(error) => assert_printable(&error.to_string()),
    }
});
