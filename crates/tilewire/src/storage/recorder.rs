//! All of a server's recordings: one to a file at most, and any number to the user's writers.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use tilewire_codec::EncodeError;

use super::recording::Recording;
use crate::file::{FileError, FileErrorKind};
use crate::game::Game;
use crate::game_world::Rooms;
use crate::replay::EntryEncoder;
use crate::settings::Settings;
use crate::simulation::{Cause, TickInputOf};
use crate::state::StateHash;

pub(crate) struct Recorder<G: Game> {
    recordings: Vec<Recording<G::Tile>>,
    /// Why the latest one to fail did.
    failure: Option<FileError>,
    encoder: EntryEncoder,
    scratch: Vec<u8>,
}

impl<G: Game> Recorder<G> {
    pub(super) fn new() -> Self {
        Self {
            recordings: Vec::new(),
            failure: None,
            encoder: EntryEncoder::default(),
            scratch: Vec::new(),
        }
    }

    /// The last file ends once the new one has begun, so a path that is refused changes nothing.
    pub(super) fn start_file(&mut self, path: &Path, rooms: &Rooms<G>) -> Result<(), FileError> {
        let real = |path: &Path| fs::canonicalize(path).ok();
        let is_same = |other: &Path| real(path).is_some_and(|it| real(other) == Some(it));
        let mut paths = self.recordings.iter().filter_map(|it| it.path.as_deref());
        let ended_first = paths.any(is_same).then(|| self.stop_file(rooms));
        let new = Recording::to_file(path, rooms)?;
        let ended = ended_first.unwrap_or_else(|| self.stop_file(rooms));
        self.failure = ended.err();
        self.recordings.push(new);
        Ok(())
    }

    /// Ends the recording to a file, and says whether there was one.
    pub(crate) fn stop_file(&mut self, rooms: &Rooms<G>) -> Result<bool, FileError> {
        let Some(index) = self.recordings.iter().position(|it| it.path.is_some()) else {
            return Ok(false);
        };
        let mut file = self.recordings.remove(index);
        let ended = file.keyframe(rooms, u64::MAX).and_then(|()| file.end());
        file.close(ended).inspect_err(log_failure)?;
        Ok(true)
    }

    pub(crate) fn add_writer(
        &mut self,
        out: Box<dyn Write + Send>,
        rooms: &Rooms<G>,
    ) -> Result<(), FileError> {
        self.recordings.push(Recording::to_writer(out, rooms)?);
        Ok(())
    }

    pub(crate) fn cause(&mut self, cause: Cause<'_>) {
        if !self.recordings.is_empty() {
            let encoded = self.encoder.cause(cause);
            self.add(encoded);
        }
    }

    /// Records rooms that the causes and ticks so far do not account for.
    pub(crate) fn edit(&mut self, rooms: &Rooms<G>, settings: &Settings) {
        self.cause(Cause::Edit);
        self.each(|recording, _| recording.keyframe(rooms, settings.max_replay_bytes));
    }

    /// Records the tick that has just run. If a map is new, it may have come from a file that
    /// whoever plays the replay lacks.
    pub(crate) fn tick(
        &mut self,
        input: &TickInputOf<G>,
        rooms: &Rooms<G>,
        has_new_map: bool,
        settings: &Settings,
    ) {
        if self.recordings.is_empty() {
            return;
        }
        let is_hashed = (rooms.clock().tick()).is_multiple_of(settings.hash_interval_ticks.into());
        let hash = (is_hashed && !has_new_map).then(|| StateHash::of(rooms, &mut self.scratch));
        let encoded = (hash.transpose()).and_then(|hash| self.encoder.tick::<G>(input, hash));
        self.add(encoded);
        if has_new_map {
            return self.edit(rooms, settings);
        }
        self.each(|recording, _| {
            if recording.wants_keyframe(rooms.clock().time(), settings) {
                recording.keyframe(rooms, settings.max_replay_bytes)?;
            }
            Ok(())
        });
    }

    /// Records the rooms as the players last saw them, before they all leave.
    pub(crate) fn last_keyframe(&mut self, rooms: &Rooms<G>) {
        self.each(|recording, _| recording.keyframe(rooms, u64::MAX));
    }

    /// Writes what is due at the real time `now`.
    pub(crate) fn poll(&mut self, now: Duration) {
        self.each(|recording, _| recording.poll(now));
    }

    pub(crate) fn failure(&self) -> Option<String> {
        self.failure.as_ref().map(ToString::to_string)
    }

    /// Completes every recording. An error is that of the last one to fail, now or earlier.
    pub(super) fn finish(&mut self) -> Result<(), FileError> {
        self.each(|recording, _| recording.end());
        self.close_all();
        self.failure.take().map_or(Ok(()), Err)
    }

    fn add(&mut self, encoded: Result<(), EncodeError>) {
        self.each(|recording, entry| {
            encoded.clone()?;
            recording.add(entry)
        });
    }

    /// A recording that cannot be written stops there, and the game goes on.
    fn each(
        &mut self,
        mut write: impl FnMut(&mut Recording<G::Tile>, &[u8]) -> Result<(), FileErrorKind>,
    ) {
        for index in (0..self.recordings.len()).rev() {
            let written = write(&mut self.recordings[index], self.encoder.latest());
            if written.is_err() || self.recordings[index].has_failed() {
                let closed = self.recordings.remove(index).close(written);
                self.note(closed);
            }
        }
    }

    fn close_all(&mut self) {
        while let Some(recording) = self.recordings.pop() {
            self.note(recording.close(Ok(())));
        }
    }

    fn note(&mut self, outcome: Result<(), FileError>) {
        if let Err(error) = outcome.inspect_err(log_failure) {
            self.failure = Some(error);
        }
    }
}

/// After a panic in a hook, the replay holds every tick before it.
impl<G: Game> Drop for Recorder<G> {
    fn drop(&mut self) {
        self.close_all();
    }
}

fn log_failure(error: &FileError) {
    log::error!("recording has stopped: {error}");
}
