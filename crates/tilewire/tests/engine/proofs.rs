//! Logins that no server can use again, and the names of earlier saves.

use std::fs;

use tilewire::channel::{Channel, Fingerprint, Privacy};
use tilewire::codec::{Frame, PacketId};
use tilewire::testing::Harness;
use tilewire::{Client, Disconnect, Identity, Rates, Server, Settings};

use crate::disguise::{Disguised, pair, visit};
use crate::game::Mine;
use crate::support::*;

const IP: &str = "192.0.2.1";

fn certified(server: u8) -> Privacy {
    Privacy::Certified(Fingerprint::from_bytes([server; 32]))
}

/// Passes on what has arrived, and keeps a copy.
fn relay(from: &mut Disguised, to: &mut Disguised, seen: &mut Vec<(PacketId, Vec<u8>)>) {
    while let Ok(Some(frame)) = from.receive() {
        to.send(frame).ok();
        seen.push((frame.id, frame.payload.to_vec()));
    }
    to.flush();
}

/// A real client logs in at a mock server, which passes every message on to a real one. Returns
/// what the client sent, and why the real server refused.
fn through_a_mock(
    server: &mut Server<Mine>,
    [to_client, to_server]: [Privacy; 2],
    identity: Identity,
) -> (Vec<(PacketId, Vec<u8>)>, Option<Disconnect>) {
    let ([mut front, client], [real, mut back]) = (pair(to_client, IP), pair(to_server, IP));
    server.add_channel(real);
    let (mut client, mut sent) = (Client::over(Mine::default(), client, identity), Vec::new());
    for _ in 0..3 {
        relay(&mut front, &mut back, &mut sent);
        server.advance(ms(0));
        relay(&mut back, &mut front, &mut Vec::new());
        client.update(ms(0), Default::default());
    }
    (sent, back.receive().err())
}

fn refused(reason: &str) -> Option<Disconnect> {
    Some(Disconnect::Refused(reason.into()))
}

#[test]
fn a_login_cannot_be_relayed_to_another_server() {
    let server = &mut server();
    let _ann = visit(server, pair(certified(1), IP), claim("ann", 1)).unwrap();
    for links in [
        [certified(2), certified(1)],
        [Privacy::Private, certified(1)],
        [certified(2), Privacy::Private],
    ] {
        let (_, refusal) = through_a_mock(server, links, claim("ann", 1));
        assert_eq!(refusal, refused("the login was not signed for this server"));
    }
    assert_eq!(server.player_named("ann").unwrap().get(), 1);

    let server = &mut crate::support::server().with_settings(Settings::new().password("sesame"));
    let bob = Identity::new("bob").with_password("sesame");
    let (_, refusal) = through_a_mock(server, [certified(2), certified(1)], bob);
    assert_eq!(refusal, refused("the password is wrong or missing"));
}

#[test]
fn a_login_holds_no_secret_and_cannot_be_replayed_even_to_a_server_with_the_same_key() {
    let ann = claim("ann", 0xa5).with_password("sesame");
    let (sent, refusal) = through_a_mock(&mut server(), [certified(1); 2], ann);
    assert_eq!(refusal, None);
    let bytes: Vec<u8> = sent.iter().flat_map(|(_, bytes)| bytes.clone()).collect();
    assert!(
        !bytes
            .windows(6)
            .any(|it| it == b"sesame" || it == [0xa5; 6])
    );

    let (mut other, [near, mut far]) = (server(), pair(certified(1), IP));
    other.add_channel(near);
    for (id, payload) in &sent {
        far.send(Frame::new(*id, payload)).unwrap();
    }
    far.flush();
    other.advance(ms(0));
    assert_eq!(far.receive().unwrap().unwrap().id.get(), 4);
    assert_eq!(
        far.receive().err(),
        refused("the login was not signed for this server")
    );
}

#[test]
fn neither_end_lets_credentials_onto_a_link_that_is_not_private() {
    let (open, private) = (Privacy::Open, Privacy::Private);
    for identity in [
        claim("ann", 1),
        Identity::new("ann").with_password("sesame"),
    ] {
        let (sent, _) = through_a_mock(&mut server(), [open; 2], identity.clone());
        assert_eq!(
            sent.iter().map(|(id, _)| id.get()).collect::<Vec<_>>(),
            [2, 1]
        );
        let error = visit(&mut server(), pair(open, IP), identity.clone())
            .err()
            .unwrap();
        assert!(error.contains("this link is not private"), "{error}");
        let (_, refusal) = through_a_mock(&mut server(), [private, open], identity);
        assert_eq!(
            refusal,
            refused("credentials are taken only over a private link")
        );
    }
    for guest in [Identity::guest("ann"), "ann".into()] {
        assert!(
            visit(&mut server(), pair(open, IP), guest.clone())
                .unwrap()
                .player()
                .is_some()
        );
        let locked = &mut server().with_settings(Settings::new().password("sesame"));
        let error = visit(locked, pair(open, IP), guest).err().unwrap();
        assert!(
            error.contains("only encrypted links and not plain TCP"),
            "{error}"
        );
    }
}

#[test]
fn a_guest_whose_link_died_comes_back_to_its_player_and_nobody_else_does() {
    let mut harness = lagged(server());
    let old = harness.join(Identity::guest("ann"));
    harness.run(ms(500));
    harness.server_mut().command("tp ann 55").unwrap();
    let player = harness.client(old).player();
    let impostors = [Identity::guest("ann"), "ann".into(), claim("ann", 1)];
    let impostors = impostors.map(|identity| harness.join(identity));
    harness.run(ms(500));
    for seat in impostors {
        let reason = harness.client(seat).disconnect_reason().cloned();
        assert_eq!(reason, refused("that name is taken"));
    }
    let ann = harness.client(old).identity().unwrap().clone();
    let new = harness.join(ann);
    harness.run(ms(1000));
    assert_eq!(
        (harness.client(new).player(), x_of(&harness, new)),
        (player, 55.0)
    );
    assert!(harness.client(old).disconnect_reason().is_some());
    harness.assert_converged();
    harness.server_mut().stop().unwrap();
    assert_eq!(harness.server().world().absent_players().count(), 0);
}

#[test]
fn what_a_game_sends_while_it_logs_in_arrives_behind_the_login() {
    #[derive(tilewire::Encode, tilewire::Packet)]
    #[wire(id = 300)]
    struct Early(u8);
    let (sender, received) = std::sync::mpsc::channel();
    let server =
        server().with_packet_handler(move |_, _, frame| sender.send(frame.payload[0]).unwrap());
    let mut harness = lagged(server);
    let ann = harness.join(claim("ann", 1));
    harness.client_mut(ann).limit_update_rate(10).unwrap();
    harness.client_mut(ann).send_packet(&Early(7)).unwrap();
    harness.run(ms(500));
    assert_eq!(received.try_recv(), Ok(7));
}

/// The name and the place that this identity comes back to, or why it is refused.
fn comeback(harness: &mut Harness<Mine>, identity: Identity) -> Result<(String, f64), String> {
    let seat = harness.join(identity);
    harness.run(ms(50));
    if let Some(reason) = harness.client(seat).disconnect_reason() {
        return Err(reason.to_string());
    }
    let name = harness.entity(seat).player().unwrap().name().to_owned();
    let place = x_of(harness, seat);
    harness.client_mut(seat).quit();
    harness.run(ms(50));
    Ok((name, place))
}

/// The first release wrote the fixture. It has a composed and a decomposed José, with the secrets
/// 1 and 2, a Straße with 3, a Zoë of the host's, and a ban on a decomposed Zé.
#[test]
fn claims_of_format_1_stay_with_their_owners_even_if_their_names_have_become_one() {
    let folder = tempfile::tempdir().unwrap();
    let fixture = include_bytes!("../fixtures/format-1-names.save");
    fs::write(folder.path().join("world.save"), fixture).unwrap();
    let (composed, decomposed) = ("jos\u{e9}", "jose\u{301}");
    // The second time the save is of today's format, and the keys are the owners' own.
    for old_claims in [3, 0] {
        let server = Server::open(
            Mine::default(),
            folder.path(),
            Rates::default(),
            Mine::world,
        );
        let harness = &mut Harness::new(server.unwrap());
        let answer = harness.server_mut().command("unclaim_unused").unwrap();
        assert_eq!(answer.contains("timed: 3;"), old_claims == 3, "{answer}");
        for (typed, secret, name, x) in [
            (composed, 2, decomposed, 22.0),
            (composed, 1, composed, 11.0),
            ("STRASSE", 3, "straße", 33.0),
            ("Straße", 3, "Straße", 33.0),
        ] {
            assert!(
                comeback(harness, claim(typed, 9))
                    .unwrap_err()
                    .contains("name is taken")
            );
            assert_eq!(
                comeback(harness, claim(typed, secret)),
                Ok((name.into(), x))
            );
        }
        assert!(
            comeback(harness, "Z\u{e9}".into())
                .unwrap_err()
                .contains("banned")
        );
        let _host = harness.server_mut().connect_local("Zoe\u{308}");
        harness.run(ms(50));
        let zoe = harness.server().world().entities.players().next().unwrap();
        assert_eq!(zoe.body.position().to_tiles()[0], 44.0);
        harness.replay().verify().unwrap();
    }
}
