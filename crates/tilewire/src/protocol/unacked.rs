//! Small things that must arrive once and in order. They are numbered from 0, and every packet
//! repeats those that have not been acknowledged.

use std::collections::VecDeque;

use tilewire_codec::{Decode, DecodeError, Encode, EncodeError, Reader, Varint, encode};

/// The sender's encoded items, each with a `Tag` of its own.
#[derive(Default)]
pub(crate) struct Unacked<Tag = ()> {
    first: u64,
    /// Each with the length of its bytes.
    items: VecDeque<(Tag, usize)>,
    bytes: Vec<u8>,
}

/// Consecutive items, as a packet holds them.
#[derive(Clone, Copy, Default, Encode, Decode)]
pub(crate) struct Batch<'a> {
    /// The number of the first. The sender counts all before it as delivered.
    #[wire(with = Varint)]
    pub(crate) first: u64,
    pub(crate) items: &'a [u8],
}

impl<Tag> Unacked<Tag> {
    pub(crate) fn push(&mut self, tag: Tag, item: &impl Encode) -> Result<(), EncodeError> {
        let start = self.bytes.len();
        encode(item, &mut self.bytes)?;
        self.items.push_back((tag, self.bytes.len() - start));
        Ok(())
    }

    pub(crate) fn push_encoded(&mut self, tag: Tag, item: &[u8]) {
        self.bytes.extend_from_slice(item);
        self.items.push_back((tag, item.len()));
    }

    /// Forgets the items whose number is below `end`.
    pub(crate) fn ack(&mut self, end: u64) {
        let count = end.clamp(self.first, self.end()) - self.first;
        let acked = self.items.drain(..count as usize);
        self.bytes
            .drain(..acked.map(|(_, length)| length).sum::<usize>());
        self.first += count;
    }

    /// The number of the oldest item.
    pub(crate) fn first(&self) -> u64 {
        self.first
    }

    /// The number that the next item will get.
    pub(crate) fn end(&self) -> u64 {
        self.first + self.items.len() as u64
    }

    pub(crate) fn len(&self) -> usize {
        self.items.len()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub(crate) fn all(&self) -> Batch<'_> {
        let (first, items) = (self.first, &self.bytes[..]);
        Batch { first, items }
    }

    /// The oldest items, for as long as `goes` holds of a tag and of the count and the bytes before
    /// its item; and the number after the last of them.
    pub(crate) fn oldest(&self, goes: impl Fn(&Tag, usize, usize) -> bool) -> (Batch<'_>, u64) {
        let (mut count, mut bytes) = (0, 0);
        while let Some((tag, length)) = self.items.get(count)
            && goes(tag, count, bytes)
        {
            (count, bytes) = (count + 1, bytes + length);
        }
        let (first, items) = (self.first, &self.bytes[..bytes]);
        (Batch { first, items }, first + count as u64)
    }

    /// Each item with its number.
    pub(crate) fn iter(&self) -> impl Iterator<Item = (u64, &Tag, &[u8])> {
        let mut rest = &self.bytes[..];
        (self.items.iter().zip(self.first..)).map(move |((tag, length), number)| {
            let item;
            (item, rest) = rest.split_at(*length);
            (number, tag, item)
        })
    }
}

impl<'a> Batch<'a> {
    /// Hands over each item that is not among the `received` ones, and counts it.
    ///
    /// A batch that has overtaken earlier items on the stream is passed over: it will come again.
    pub(crate) fn receive<T: Decode<'a>>(
        self,
        received: &mut u64,
        mut on_item: impl FnMut(T) -> Result<(), DecodeError>,
    ) -> Result<(), DecodeError> {
        let Some(mut repeats) = received.checked_sub(self.first) else {
            return Ok(());
        };
        let mut reader = Reader::new(self.items);
        while !reader.rest().is_empty() {
            let item = reader.read()?;
            if repeats > 0 {
                repeats -= 1;
            } else {
                on_item(item)?;
                *received += 1;
            }
        }
        Ok(())
    }
}

#[test]
fn items_arrive_once_and_in_order_however_packets_and_acks_fare() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut sender, mut packets) = (Unacked::default(), Vec::new());
    let (mut received, mut items) = (0, Vec::new());
    for item in 0..300_u16 {
        sender.push((), &item).unwrap();
        packets.push((sender.first(), sender.all().items.to_vec()));
        let behind = if item < 299 { rng.usize(..5) } else { 0 };
        let (first, bytes) = &packets[usize::from(item).saturating_sub(behind)];
        let batch = Batch {
            first: *first,
            items: bytes,
        };
        let keep = |item: u16| {
            items.push(item);
            Ok(())
        };
        batch.receive(&mut received, keep).unwrap();
        sender.ack(received.saturating_sub(rng.u64(..4)));
    }
    assert_eq!(items, Vec::from_iter(0..300));
    assert!(sender.len() < 4);
}
