//! Earlier saves, spread in time: `world.save.1` is the newest.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::file::durable::{Draft, with_suffix};

/// A backup is replaced only by one that was written at least this much later.
const SPACING: [Duration; 4] = [
    Duration::ZERO,
    Duration::from_secs(5 * 60),
    Duration::from_secs(60 * 60),
    Duration::from_secs(24 * 60 * 60),
];

/// Where the backups of `save` go, the newest first.
pub(super) fn paths(save: &Path) -> [PathBuf; SPACING.len()] {
    std::array::from_fn(|index| with_suffix(save, &format!(".{}", index + 1)))
}

/// Makes the present contents of `save` its newest backup. They are in the file `contents`, which
/// is another if `save` is a link, and is about to be replaced.
pub(super) fn add(save: &Path, contents: &Path) -> io::Result<()> {
    let paths = paths(save);
    // Each backup that is pushed out moves on to the next place, or is dropped.
    let moving = (1..paths.len())
        .take_while(|&to| should_replace(&paths[to - 1], &paths[to], SPACING[to]))
        .count();
    for to in (1..=moving).rev() {
        fs::rename(&paths[to - 1], &paths[to])?;
    }
    if paths[0].exists() {
        fs::remove_file(&paths[0])?;
    }
    // A second name costs no space and no time, but not every file system has them.
    fs::hard_link(contents, &paths[0]).or_else(|_| {
        let copy = |out: &mut File| io::copy(&mut File::open(contents)?, out).map(drop);
        Draft::write(&paths[0], contents, copy)?.publish()
    })
}

fn should_replace(newer: &Path, older: &Path, spacing: Duration) -> bool {
    let written = |path| fs::metadata(path).and_then(|file| file.modified());
    match (written(newer), written(older)) {
        // A clock that was once far ahead must not freeze the backups.
        (Ok(newer), Ok(older)) => {
            let gap = newer.duration_since(older);
            gap.unwrap_or_else(|behind| behind.duration()) >= spacing
        }
        (newer, _) => newer.is_ok(),
    }
}

#[test]
fn three_days_of_saves_leave_backups_of_minutes_hours_and_a_day_ago() {
    let folder = tempfile::tempdir().unwrap();
    let save = folder.path().join("world.save");
    let last = 3 * 24 * 60;
    for minute in 0..=last {
        if minute > 0 {
            add(&save, &save).unwrap();
            fs::remove_file(&save).unwrap();
        }
        fs::write(&save, minute.to_string()).unwrap();
        let time = std::time::UNIX_EPOCH + Duration::from_secs(minute * 60);
        let file = File::options().write(true).open(&save).unwrap();
        file.set_modified(time).unwrap();
    }
    let minute_of = |path| fs::read_to_string(path).unwrap().parse::<u64>().unwrap();
    let ages = paths(&save).map(|path| last - minute_of(path));
    assert_eq!(ages, [1, 5, 60, 1440]);
}
