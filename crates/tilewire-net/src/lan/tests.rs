//! Nothing here broadcasts. `.ci/lan` does, in network namespaces.

use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4, UdpSocket};
use std::time::Duration;

use super::networks::Network;
use super::packets::{Answer, QUESTION_BYTES};
use super::responder::Responder;
use super::search::{ROUND, Search};
use super::*;

const START: Duration = Duration::ZERO;
const TOKEN: u64 = 5;

fn networks() -> Vec<Network> {
    let network = |own: [u8; 4], mask: [u8; 4]| Network {
        own: own.into(),
        mask: mask.into(),
    };
    vec![
        network([127, 0, 0, 1], [255, 0, 0, 0]),
        network([10, 1, 0, 1], [255, 255, 0, 0]),
    ]
}

fn neighbour(number: u16) -> Ipv4Addr {
    Ipv4Addr::from_bits(0x0a01_0000 + u32::from(number))
}

fn responder(bound: &str) -> Responder {
    Responder::new("game", 1, 9, bound.parse().unwrap())
}

fn searching(game: &str) -> (Search, Vec<u8>) {
    let mut search = Search::new(game, 1);
    let question = search.ask(TOKEN, START, &networks());
    (search, question)
}

fn answer(token: u64, server: u64, port: u16, name: &str) -> Vec<u8> {
    let answer = Answer {
        token,
        server,
        version: 2,
        port,
        players: 0,
        max_players: 0,
        has_password: false,
        name,
    };
    answer.write().unwrap()
}

fn from(ip: impl Into<Ipv4Addr>) -> SocketAddrV4 {
    SocketAddrV4::new(ip.into(), 50_000)
}

#[test]
fn the_longest_listing_arrives_whole_in_no_more_bytes_than_were_sent() {
    let (mut search, question) = searching("game");
    let name = "𝐀".repeat(MAX_NAME_CHARS);
    let listing = Listing::new(&name).players(3, 8).has_password(true);
    let answer = responder("0.0.0.0:7").answer(&question, neighbour(2), START, &listing, networks);
    let (answer, ping) = (answer.unwrap(), Duration::from_millis(3));
    assert!(answer.len() <= question.len());
    search.hear(&answer, from(neighbour(1)), ping);
    search.hear(&answer, from(neighbour(1)), 2 * ping);
    let game = LanGame {
        name,
        address: "10.1.0.1:7".parse().unwrap(),
        players: 3,
        max_players: 8,
        has_password: true,
        is_same_version: true,
        ping,
    };
    assert_eq!(search.games(), [game]);
}

#[test]
fn only_a_whole_question_for_this_game_from_a_network_that_can_join_is_answered() {
    let ((_, question), (_, other_game)) = (searching("game"), searching("other"));
    let echo = [answer(TOKEN, 1, 1, ""), vec![0; QUESTION_BYTES]].concat();
    for (bound, datagram, sender, expected) in [
        ("0.0.0.0:7", &question[..], [10, 1, 9, 9], true),
        ("0.0.0.0:7", &question, [127, 0, 0, 1], true),
        ("0.0.0.0:7", &question, [10, 2, 0, 1], false),
        ("0.0.0.0:7", &question, [192, 0, 2, 1], false),
        ("10.1.0.1:7", &question, [10, 1, 9, 9], true),
        ("127.0.0.1:7", &question, [10, 1, 9, 9], false),
        ("127.0.0.1:7", &question, [127, 0, 0, 1], true),
        ("0.0.0.0:7", &other_game, [10, 1, 9, 9], false),
        ("0.0.0.0:7", &echo, [10, 1, 9, 9], false),
        ("0.0.0.0:7", &question[..319], [10, 1, 9, 9], false),
    ] {
        let listing = Listing::new("a");
        let answer = responder(bound).answer(datagram, sender.into(), START, &listing, networks);
        assert_eq!(answer.is_some(), expected, "{sender:?} to {bound}");
    }
}

#[test]
fn answers_are_rationed_for_each_address_and_in_all() {
    let ((_, question), listing) = (searching("game"), Listing::new("a"));
    let mut responder = responder("0.0.0.0:7");
    for now in [START, ROUND] {
        let mut is_answered =
            |ip: &Ipv4Addr| (responder.answer(&question, *ip, now, &listing, networks)).is_some();
        let (far, near) = ([Ipv4Addr::new(192, 0, 2, 1); 999], [neighbour(1); 999]);
        assert_eq!(far.into_iter().filter(&mut is_answered).count(), 0);
        assert_eq!(near.into_iter().filter(&mut is_answered).count(), 8);
        assert_eq!((2..999).map(neighbour).filter(is_answered).count(), 248);
    }
}

#[test]
fn a_finder_believes_only_whole_answers_to_its_question_from_its_networks() {
    let ((mut search, question), good) = (searching("game"), answer(TOKEN, 1, 7, "a\n\u{202e}б"));
    search.hear(&answer(TOKEN + 1, 1, 7, "a"), from(neighbour(2)), START);
    search.hear(&good, from([192, 0, 2, 1]), START);
    search.hear(&question, from(neighbour(2)), START);
    (0..good.len()).for_each(|cut| search.hear(&good[..cut], from(neighbour(2)), START));
    assert_eq!(search.games(), []);

    search.hear(&good, from(neighbour(2)), START);
    let long = answer(TOKEN, 2, 7, &"b".repeat(200));
    search.hear(&long, from(neighbour(1)), START);
    let games = search.games();
    assert_eq!(games[0].name, "a\u{fffd}\u{fffd}б");
    assert_eq!(games[1].name.len(), MAX_NAME_CHARS);
    assert!(!games[0].is_same_version);
}

#[test]
fn a_server_is_listed_once_and_until_it_has_missed_three_rounds() {
    let mut search = Search::new("game", 1);
    let (both, one) = ([neighbour(1), Ipv4Addr::LOCALHOST], [Ipv4Addr::LOCALHOST]);
    let mut round = |senders: &[Ipv4Addr]| {
        search.ask(TOKEN, START, &networks());
        for &sender in senders {
            search.hear(&answer(TOKEN, 1, 7, "a"), from(sender), START);
        }
        Vec::from_iter(search.games().iter().map(|game| game.address.ip()))
    };
    assert_eq!(round(&both), [both[0]]);
    (0..3).for_each(|_| assert_eq!(round(&one), [both[0]]));
    assert_eq!(round(&one), one);
    (0..3).for_each(|_| assert_eq!(round(&[]), one));
    assert!(round(&[]).is_empty());
}

#[test]
fn the_list_is_bounded_and_one_machine_cannot_fill_it() {
    let (mut search, _) = searching("game");
    for port in 0..500 {
        let answer = answer(TOKEN, port.into(), port, "a");
        search.hear(&answer, from(neighbour(1)), START);
    }
    assert_eq!(search.games().len(), 32);
    for number in 500..1000 {
        let answer = answer(TOKEN, number.into(), 7, "a");
        search.hear(&answer, from(neighbour(number)), START);
    }
    assert_eq!(search.games().len(), 256);
}

#[test]
fn what_cannot_be_announced_is_refused_before_a_port_is_opened() {
    for (bound, name, cause) in [
        ("127.0.0.1:7", String::new(), "1 to 64 characters, not 0"),
        ("127.0.0.1:7", "я".repeat(65), "1 to 64 characters, not 65"),
        ("[::1]:7", "a".into(), "[::1]:7 takes no IPv4"),
    ] {
        let started = Announcer::start("game", 1, bound.parse().unwrap(), Listing::new(name));
        let error = started.unwrap_err().to_string();
        assert!(error.ends_with(cause), "{error}");
    }
}

#[test]
fn over_loopback_a_finder_follows_an_announcer_and_both_free_their_ports() {
    let sockets = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
    let addresses = sockets.each_ref().map(|it| it.local_addr().unwrap());
    let ([questions, asking], bound) = (sockets, "127.0.0.1:7".parse().unwrap());
    let announcer = Announcer::start_on(questions, "game", 1, bound, Listing::new("a")).unwrap();
    announcer.set_players(2);
    let finder = Finder::start_on(asking, "game", 1, move |_| addresses[0]).unwrap();
    let game = (0..6000).find_map(|_| {
        std::thread::sleep(Duration::from_millis(5));
        finder.games().pop()
    });
    let game = game.unwrap();
    assert_eq!((game.address, game.players), (SocketAddr::V4(bound), 2));
    drop((finder, announcer));
    for address in addresses {
        UdpSocket::bind(address).unwrap();
    }
}
