//! Whatever a server sends, a client holds only so much.

use tilewire::channel::{Channel, LocalChannel, local_pair};
use tilewire::codec::{Frame, PacketId, Writer};
use tilewire::{Client, Disconnect, TileMap};

use crate::game::{Input, Mine};
use crate::support::ms;

/// A server that is written by hand, with its client.
struct RawServer {
    channel: LocalChannel,
    client: Client<Mine>,
    updates: u64,
}

const NOTICES: u64 = 1 << 4;
const TIMING: u64 = 1 << 10;

fn varints(numbers: &[u64]) -> Vec<u8> {
    let mut bytes = Vec::new();
    (numbers.iter()).for_each(|&number| Writer::new(&mut bytes).write_varint(number));
    bytes
}

/// Whole entities, with the ids from 1 up.
fn entities(count: usize) -> Vec<u8> {
    let (head, size, flight_and_teleports, view) = ([0x7f, 2], [6], [0, 0], [2, 1]);
    [&head[..], &[0; 6], &size, &flight_and_teleports, &view]
        .concat()
        .repeat(count)
}

impl RawServer {
    fn new() -> Self {
        let (channel, far) = local_pair();
        let client = Client::over(Mine::default(), far, "ann");
        let mut server = Self {
            channel,
            client,
            updates: 0,
        };
        // 8,192 tiles a side in one layer, a room with no name, and no players.
        server.send(16, &[0, 0, 32, 0, 0, 0, 32, 0, 1, 0, 0, 0]);
        // 60/60/60 since the start, and not paused.
        server.update(TIMING, &[&[0, 60].repeat(3)[..], &[0; 17]].concat());
        assert_eq!(
            (server.problem(), server.client.clock().is_some()),
            (None, true)
        );
        server
    }

    fn send(&mut self, id: u16, payload: &[u8]) {
        self.channel
            .send(Frame::new(PacketId::new(id), payload))
            .ok();
        self.channel.flush();
        // No time passes, so nothing gets drawn and forgotten.
        for _ in 0..=payload.len() >> 16 {
            self.client.update(ms(0), Input::default());
        }
    }

    fn update(&mut self, flags: u64, rest: &[u8]) {
        self.updates += 1;
        let head = varints(&[self.updates, self.updates * 60, flags]);
        self.send(32, &[&head, rest].concat());
    }

    fn notices(&mut self, first: u64, items: &[u8]) {
        self.update(
            NOTICES,
            &[&varints(&[first, items.len() as u64]), items].concat(),
        );
    }

    fn problem(&self) -> Option<&str> {
        self.client.disconnect_reason().map(|reason| match reason {
            Disconnect::ProtocolError(problem) => &**problem,
            other => panic!("{other}"),
        })
    }

    #[track_caller]
    fn assert_refused(&self, words: &str) {
        let problem = self.problem();
        assert!(problem.is_some_and(|it| it.contains(words)), "{problem:?}");
    }
}

fn peak_megabytes(run: impl FnOnce()) -> u64 {
    allocation_counter::measure(run).bytes_max / 1_000_000
}

#[test]
fn too_many_entities_are_refused() {
    let mut server = RawServer::new();
    let peak = peak_megabytes(|| server.update(0, &entities(100_000)));
    server.assert_refused("more entities");
    assert!(peak < 50, "{peak}");
}

#[test]
fn updates_that_are_never_drawn_do_not_pile_up() {
    let mut server = RawServer::new();
    let peak = peak_megabytes(|| {
        server.update(0, &entities(60_000));
        // Each would take 2 MB.
        (0..100).for_each(|_| server.update(0, &[]));
    });
    assert!(peak < 110, "{peak}");
    assert_eq!(
        (server.problem(), server.client.entities().count()),
        (None, 60_000)
    );
}

#[test]
fn a_burst_of_costly_updates_is_spread_over_frames() {
    let mut server = RawServer::new();
    server.update(0, &entities(60_000));
    for number in 3..20_000 {
        let update = varints(&[number, 120 + number, 0]);
        (server.channel.send(Frame::new(PacketId::new(32), &update))).unwrap();
    }
    server.channel.flush();
    server.client.update(ms(0), Input::default());
    assert!(server.client.clock().unwrap().tick() < 170);
}

#[test]
fn one_entity_cannot_change_without_end() {
    let mut server = RawServer::new();
    let new_view = [0x40, 0, 2, 1].repeat(300_000);
    server.update(0, &entities(1));
    let peak = peak_megabytes(|| server.update(0, &[&[0x40, 2], &new_view[2..]].concat()));
    server.assert_refused("over and over");
    assert!(peak < 50, "{peak}");
}

#[test]
fn too_many_chunks_are_refused() {
    let mut server = RawServer::new();
    let map = TileMap::<u8>::new([32, 32], 1).unwrap();
    let chunk = map.chunks().next().unwrap().1.compressed();
    for x in 0..200 {
        server.send(
            18,
            &[&varints(&[x << 1, 0, chunk.len() as u64]), chunk].concat(),
        );
    }
    server.assert_refused("more chunks");
}

#[test]
fn events_that_are_never_due_are_handed_over_and_a_flood_is_refused() {
    let mut server = RawServer::new();
    let said = [&[1, 0xff, 0xff][..], &[b'!'; 0xffff]].concat();
    let peak = peak_megabytes(|| (0..400).for_each(|first| server.notices(first, &said)));
    assert!(peak < 20 && server.problem().is_none(), "{peak}");
    server.notices(400, &[0, 1, 0].repeat(20_000));
    server.assert_refused("too many events");
}

#[test]
fn too_many_players_are_refused() {
    let mut server = RawServer::new();
    let joined = |id| [&[2][..], &varints(&[id, id]), &[0, 1, b'a']].concat();
    for first in (0..140_000).step_by(10_000) {
        server.notices(
            first,
            &Vec::from_iter((first..first + 10_000).flat_map(joined)),
        );
    }
    server.assert_refused("too many players");
}
