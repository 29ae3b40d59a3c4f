//! A server's memory is flat once its world's content is.

use tilewire::channel::local_pair;
use tilewire::{Client, Identity, Rates, Server, Settings, TileMap, World};

use crate::game::{Action, Input, Mine};
use crate::support::*;

/// Players of each kind come, act, and leave in each way, while one stays.
fn shift(server: &mut Server<Mine>, staying: &mut Client<Mine>, number: u32) {
    let guests = ["quits", "kicked", "lost"].map(|how| Identity::new(format!("{how}{number:04}")));
    let owners = [claim("owner", 1), claim("owner", 2)];
    let mut clients = Vec::from_iter(guests.into_iter().chain(owners).map(|identity| {
        let (near, far) = local_pair();
        server.add_channel(near.with_datagrams());
        Client::over(Mine::default(), far, identity)
    }));
    for frame in 0..16 {
        for client in clients.iter_mut().chain([&mut *staying]) {
            client.update(ms(50), Input::default());
        }
        server.advance(ms(50));
        match frame {
            7 => (clients[..4].iter_mut()).for_each(|it| it.act(Action::Count).unwrap()),
            10 => {
                assert_eq!(server.status().players, 5);
                clients[0].quit();
                server.command(&format!("kick kicked{number:04}")).unwrap();
            }
            12 => clients.clear(),
            _ => {}
        }
    }
    assert_eq!(server.status().players, 1);
}

#[test]
fn players_who_come_and_go_leave_not_a_byte_behind() {
    let server = Server::new(Mine::default().world(), Rates::new(20, 20, 20).unwrap());
    // On a busy machine it would start workers, and only this thread's bytes are counted.
    let mut server = server.with_settings(Settings::new().max_workers(1));
    let mut staying = server.connect_local("stays");
    let mut shifts = |numbers: std::ops::Range<u32>| {
        let run = || numbers.for_each(|number| shift(&mut server, &mut staying, number));
        allocation_counter::measure(run).bytes_current
    };
    assert!(shifts(0..50) > 0);
    assert_eq!(shifts(50..100), 0);
}

#[test]
fn writing_a_world_takes_no_buffer_of_its_size() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut tiles = TileMap::new([1024, 1024], 1).unwrap();
    for index in 0..1024 * 1024 {
        tiles.set([index % 1024, index / 1024], rng.u8(..)).unwrap();
    }
    // The chunks keep what they have compressed.
    let size: usize = tiles.chunks().map(|(_, it)| it.compressed().len()).sum();
    let mut server = Server::new(World::new(Mine::default(), tiles), Rates::default());
    // A save's keyframe is written by the same code, but on a thread that is not counted here.
    let used = allocation_counter::measure(|| server.record_to(std::io::sink()).unwrap());
    let passing = used.bytes_max - used.bytes_current as u64;
    assert!(passing < size as u64 / 2, "{passing} for {size}");
}
