use tilewire_codec::PacketId;

use super::control::Fragment;
use super::violation::Violation;

/// Joins fragments. Its memory follows the bytes that arrive, never the size that they declare.
#[derive(Debug, Default)]
pub(super) struct Reassembly {
    /// The id and the total size of the message that is under way.
    begun: Option<(PacketId, usize)>,
    payload: Vec<u8>,
}

impl Reassembly {
    /// How many bytes of an unfinished message are held; 0 if there is none.
    pub(super) fn len(&self) -> usize {
        self.payload.len()
    }

    /// Adds a fragment, and returns the whole payload if that was the last.
    pub(super) fn push(&mut self, fragment: &Fragment<'_>) -> Result<Option<Vec<u8>>, Violation> {
        let header = (fragment.id, fragment.total_bytes);
        if *self.begun.get_or_insert(header) != header {
            return Err(Violation::Interleaved(fragment.id));
        }
        if fragment.data.len() > fragment.total_bytes - self.len() {
            return Err(Violation::Overrun(fragment.total_bytes));
        }
        self.payload.extend_from_slice(fragment.data);
        Ok((self.len() == fragment.total_bytes).then(|| std::mem::take(self).payload))
    }
}
