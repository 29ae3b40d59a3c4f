use std::path::Path;
use std::process::Command;
use std::{env, fs, thread};

use tilewire_channel::{Channel, Disconnect, Ending, Listener};
use tilewire_net::{ConnectOptions, SecureChannel, SecureListener, ServerKey};

use crate::harness::{accept, patient, receive, send};

#[test]
fn servers_that_start_at_once_get_one_key_that_only_its_owner_can_read() {
    let folder = tempfile::tempdir().unwrap();
    start_at_once(&folder.path().join("new/key.pem"));
}

#[test]
fn an_empty_file_is_filled_with_such_a_key() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("key.pem");
    fs::write(&path, "").unwrap();
    start_at_once(&path);
}

fn start_at_once(path: &Path) {
    let load = || ServerKey::load_or_create(path).unwrap().fingerprint();
    let keys = thread::scope(|scope| {
        [(); 8]
            .map(|()| scope.spawn(load))
            .map(|it| it.join().unwrap())
    });
    assert_eq!(keys, [load(); 8]);
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&fs::metadata(path).unwrap()) & 0o777,
        0o600
    );
}

const AS_SERVER: &str = "TILEWIRE_TEST_AS_SERVER";

/// Prints what is logged, and then the fingerprint of the default key.
#[test]
#[ignore = "started by the test below"]
fn server() {
    struct Print;
    impl log::Log for Print {
        fn enabled(&self, _: &log::Metadata<'_>) -> bool {
            true
        }
        fn log(&self, record: &log::Record<'_>) {
            eprintln!("{}", record.args());
        }
        fn flush(&self) {}
    }
    if env::var_os(AS_SERVER).is_some() {
        log::set_logger(&Print).unwrap();
        log::set_max_level(log::LevelFilter::Warn);
        eprint!("{}", ServerKey::load_default().fingerprint());
    }
}

#[test]
fn the_default_key_lasts_or_else_the_log_says_that_it_is_temporary() {
    let folder = tempfile::tempdir().unwrap();
    let start_in = |data: &str| {
        let mut command = Command::new(env::current_exe().unwrap());
        command.args(["keys::server", "--exact", "--ignored", "--nocapture"]);
        command.env("TILEWIRE_DATA", folder.path().join(data));
        String::from_utf8(command.env(AS_SERVER, "1").output().unwrap().stderr).unwrap()
    };
    let starts = [start_in("data"), start_in("data")];
    let kept = ServerKey::load_or_create(folder.path().join("data/server-key.pem")).unwrap();
    assert_eq!(starts, [(); 2].map(|()| kept.fingerprint().to_string()));

    let starts = [(); 2].map(|()| start_in("data/server-key.pem/no-folder"));
    assert!(
        starts[0].starts_with("the server's key is temporary"),
        "{starts:?}"
    );
    assert_ne!(starts[0].lines().last(), starts[1].lines().last());
}

#[test]
fn a_file_that_is_no_key_is_an_error_and_stays_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second] = ["first", "second"].map(|name| {
        ServerKey::load_or_create(folder.path().join(name)).unwrap();
        let text = fs::read_to_string(folder.path().join(name)).unwrap();
        let (certificate, key) = text.split_at(text.find("-----BEGIN PRIVATE").unwrap());
        (certificate.to_owned(), key.to_owned())
    });
    let path = folder.path().join("key.pem");
    let mismatched = format!("{}{}", first.0, second.1);
    for (text, cause) in [
        ("mine", "no certificate"),
        (&first.0, "no private key"),
        (&mismatched, "KeyMismatch"),
    ] {
        fs::write(&path, text).unwrap();
        let error = ServerKey::load_or_create(&path).unwrap_err().to_string();
        assert!(
            error.contains("key.pem") && error.contains(cause),
            "{error}"
        );
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
    fs::write(
        &path,
        format!("{}{}", first.1, first.0).replace('\n', "\r\n"),
    )
    .unwrap();
    ServerKey::load_or_create(&path).unwrap();
}

/// Connects and sends at once. A server that is refused must see nothing of that.
fn visit(
    listener: &mut SecureListener,
    suffix: &str,
    options: ConnectOptions,
) -> Result<(), Disconnect> {
    let mut client =
        SecureChannel::connect_with(format!("{}{suffix}", listener.local_addr()), options);
    client.send(crate::harness::message(b"a password")).ok();
    client.flush();
    let outcome = crate::harness::eventually(|| match client.receive() {
        Err(reason) => Some(Err(reason)),
        Ok(_) => client.privacy().is_private().then_some(Ok(())),
    });
    if outcome.is_err() {
        // The next to arrive is a later client.
        client = SecureChannel::connect_with(listener.local_addr(), patient());
        send(&mut client, b"another");
    }
    let expected: &[u8] = if outcome.is_ok() {
        b"a password"
    } else {
        b"another"
    };
    assert_eq!(receive(&mut accept(listener)).unwrap(), expected);
    assert!(listener.accept().is_none());
    outcome
}

#[test]
fn a_changed_key_is_refused_before_anything_is_sent_until_it_is_accepted() {
    for udp in [true, false] {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("data/known-servers");
        let options = || {
            patient()
                .known_servers(&path)
                .remember_loopback(true)
                .udp(udp)
        };
        let keys = [(); 2].map(|()| ServerKey::generate());
        let mut listener = SecureListener::bind("127.0.0.1:0", &keys[0]).unwrap();
        let address = listener.local_addr();

        visit(&mut listener, "", options().remember_loopback(false)).unwrap();
        assert!(!path.exists());
        (0..2).for_each(|_| visit(&mut listener, "", options()).unwrap());
        assert_eq!(
            fs::read_to_string(&path).unwrap(),
            format!("{address} {}\n", keys[0].fingerprint())
        );

        drop(listener);
        let mut listener = SecureListener::bind(address, &keys[1]).unwrap();
        let reason = visit(&mut listener, "", options()).unwrap_err();
        assert!(matches!(reason, Disconnect::ChangedKey(_)));
        assert!(reason.to_string().contains("posing as the server"));
        visit(&mut listener, "", options().accept_changed_key(true)).unwrap();
        visit(&mut listener, "", options()).unwrap();

        drop(listener);
        let mut listener = SecureListener::bind(address, &keys[0]).unwrap();
        let [right, wrong] = keys.map(|key| format!("#{}", key.fingerprint()));
        let reason = visit(&mut listener, &wrong, options().accept_changed_key(true)).unwrap_err();
        assert!(matches!(reason.ending(), Ending::WrongKey(keys) if keys.contains(&right[1..])));
        let ending = visit(&mut listener, "", options()).unwrap_err().ending();
        let Ending::ChangedKey(change) = ending else {
            panic!("{ending:?}");
        };
        assert_eq!(change.accepting_address(), format!("{address}{right}"));
        visit(&mut listener, &right, options()).unwrap();
        visit(&mut listener, "", options()).unwrap();
    }
}

#[test]
fn a_damaged_line_trusts_nobody_and_an_edited_file_still_works() {
    let (folder, key) = (tempfile::tempdir().unwrap(), ServerKey::generate());
    let path = folder.path().join("known-servers");
    let options = || patient().known_servers(&path).remember_loopback(true);
    let mut listener = SecureListener::bind("127.0.0.1:0", &key).unwrap();
    let address = listener.local_addr();

    fs::write(&path, format!("\n{address} 12ab\n")).unwrap();
    let reason = visit(&mut listener, "", options()).unwrap_err().to_string();
    assert!(reason.contains("known-servers: line 2"), "{reason}");
    fs::write(&path, format!("\u{feff}{address}\t{}\r\n", "0".repeat(64))).unwrap();
    let reason = visit(&mut listener, "", options()).unwrap_err();
    assert!(matches!(reason, Disconnect::ChangedKey(_)));
    fs::write(&path, "# mine").unwrap();
    visit(&mut listener, "", options()).unwrap();
    assert_eq!(
        fs::read_to_string(&path).unwrap(),
        format!("# mine\n{address} {}\n", key.fingerprint())
    );

    visit(
        &mut listener,
        "",
        options().known_servers(path.join("cannot be written")),
    )
    .unwrap();
}
