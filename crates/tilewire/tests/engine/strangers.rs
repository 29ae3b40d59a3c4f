//! What one address can do to a server by logging in again and again.

use std::sync::Mutex;

use tilewire::channel::{Channel, Privacy};
use tilewire::testing::Harness;
use tilewire::{Disconnect, Identity, Server, Settings};

use crate::disguise::{pair, visit};
use crate::game::Mine;
use crate::support::*;

/// Why a login from this address is refused, if it is. The client leaves at once.
fn refusal(server: &mut Server<Mine>, ip: &str, identity: Identity) -> Option<String> {
    visit(server, pair(Privacy::Private, ip), identity).err()
}

#[test]
fn an_address_gets_a_few_wrong_passwords_a_minute_and_others_are_unaffected() {
    let server = &mut server().with_settings(Settings::new().password("sesame"));
    let with = |password| Identity::new("ann").with_password(password);
    let wrong = Some("refused: the password is wrong or missing".to_owned());
    let mut answered = 0;
    for n in 0..240 {
        answered += u32::from(refusal(server, &format!("2001:db8::{n}"), with("guess")) == wrong);
        server.advance(ms(250));
    }
    assert_eq!(answered, 5 + 3);

    assert_eq!(refusal(server, "2001:db8::1", with("guess")), wrong);
    let slowed = refusal(server, "2001:db8::1", with("sesame")).unwrap();
    assert!(slowed.contains("too many wrong passwords"), "{slowed}");
    assert_eq!(refusal(server, "2001:db8:0:1::1", with("sesame")), None);
    server.advance(ms(15_000));
    assert_eq!(refusal(server, "2001:db8::1", with("sesame")), None);
}

#[test]
fn an_address_claims_only_so_many_names_and_unused_ones_are_freed_in_bulk() {
    let mut harness = Harness::new(server().with_settings(Settings::new().max_claimed_names(34)));
    let regular = harness.join(claim("regular", 1));
    harness.run(ms(50));
    (0..61).for_each(|_| harness.server_mut().advance(ms(1000)));
    harness.client_mut(regular).quit();

    let server = harness.server_mut();
    let mut claims = (0..40).map(|n| refusal(server, "192.0.2.1", claim(&format!("junk{n}"), 2)));
    assert_eq!(claims.position(|refusal| refusal.is_some()), Some(32));
    assert_eq!(refusal(server, "192.0.2.1", claim("junk0", 2)), None);
    let _playing = visit(server, pair(Privacy::Private, "192.0.2.2"), claim("new", 3)).unwrap();
    let full = refusal(server, "192.0.2.3", claim("late", 4)).unwrap();
    assert!(full.contains("`unclaim_unused`"), "{full}");

    assert_eq!(server.command("unclaim_unused").unwrap(), "names freed: 32");
    let away: Vec<_> = server.world().absent_players().map(|it| it.0).collect();
    assert_eq!(away, ["regular"]);
    assert_eq!(refusal(server, "192.0.2.3", claim("junk7", 4)), None);
    for name in ["regular", "new"] {
        assert!(refusal(server, "192.0.2.3", claim(name, 4)).is_some());
    }
    server.stop().unwrap();
    harness.replay().verify().unwrap();
}

/// Keeps the lines of this test's thread.
struct Lines(Mutex<Vec<String>>, std::thread::ThreadId);

impl log::Log for Lines {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        std::thread::current().id() == self.1
    }

    fn log(&self, record: &log::Record<'_>) {
        if self.enabled(record.metadata()) {
            self.0.lock().unwrap().push(record.args().to_string());
        }
    }

    fn flush(&self) {}
}

#[test]
fn what_strangers_cause_to_be_logged_is_cut_and_rationed() {
    let lines = Box::leak(Box::new(Lines(
        Mutex::default(),
        std::thread::current().id(),
    )));
    log::set_logger(lines).unwrap();
    log::set_max_level(log::LevelFilter::Info);
    let server = &mut server().with_settings(Settings::new().password("sesame"));
    for _ in 0..1000 {
        let mut stranger = RawClient::connect(server);
        stranger.0.close(Disconnect::Kicked("\n".repeat(60_000)));
        server.advance(ms(0));
    }
    refusal(
        server,
        "192.0.2.1",
        Identity::new("eve").with_password("guess"),
    );
    server.advance(ms(2000));

    let lines = lines.0.lock().unwrap();
    assert!(lines.iter().all(|line| line.len() < 250));
    assert_eq!(
        lines[20..],
        [
            "a wrong password from 192.0.2.1",
            "lines about failed logins that were left out: 981"
        ]
    );
}
