use std::fs::{self, File};
use std::io::{Read, Write};
use std::time::SystemTime;

use tempfile::TempDir;
use tilewire_channel::{Limits, ListenOptions, Listener};
use tilewire_net::{ServerKey, WebOptions};

use crate::page::Page;
use crate::server::{Server, certified, issue};
use crate::websocket::{guest, tcp, tls};

/// A folder `site` beside a file `secret`.
fn site() -> (TempDir, WebOptions) {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir_all(root.path().join("site/two words")).unwrap();
    for (path, text) in [
        ("secret", "secret"),
        ("site/.env", "secret"),
        ("site/index.html", "top"),
        ("site/two words/index.html", "inner"),
        ("site/game.wasm", "plain"),
        ("site/game.wasm.gz", "packed"),
    ] {
        fs::write(root.path().join(path), text).unwrap();
    }
    let web = WebOptions::new().folder(root.path().join("site")).unwrap();
    (root, web)
}

fn ask(mut stream: impl Read + Write, request: &str) -> String {
    stream.write_all(request.as_bytes()).unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}

fn request(target: &str, headers: &str) -> String {
    format!("GET {target} HTTP/1.1\r\nHost: localhost:1\r\n{headers}\r\n")
}

fn get(server: &Server, target: &str, headers: &str) -> String {
    ask(tcp(server.address), &request(target, headers))
}

#[test]
fn files_come_with_their_type_packed_if_they_can_and_only_if_they_have_changed() {
    let (root, web) = site();
    let server = Server::start(&web);
    let top = get(&server, "/?name=ann", "");
    assert!(top.contains("Content-Type: text/html\r\n") && top.ends_with("\r\n\r\ntop"));
    assert!(get(&server, "/two%20words/", "").ends_with("inner"));
    assert!(get(&server, "/two%20words?a", "").contains("Location: ./two%20words/?a\r\n"));
    let head = request("/", "").replace("GET", "HEAD");
    assert_eq!(ask(tcp(server.address), &head) + "top", top);

    let gzip = "Accept-Encoding: br, gzip\r\n";
    assert!(get(&server, "/game.wasm", "").ends_with("plain"));
    let packed = get(&server, "/game.wasm", gzip);
    assert!(packed.contains("application/wasm\r\nContent-Encoding: gzip\r\n"));
    assert!(packed.ends_with("packed"));

    let tag = packed.lines().find_map(|it| it.strip_prefix("ETag: "));
    let known = format!("{gzip}If-None-Match: {}\r\n", tag.unwrap());
    let unchanged = get(&server, "/game.wasm", &known);
    assert!(unchanged.starts_with("HTTP/1.1 304") && unchanged.ends_with("\r\n\r\n"));
    let stale = File::create(root.path().join("site/game.wasm.gz")).unwrap();
    stale.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    assert!(get(&server, "/game.wasm", &known).ends_with("plain"));
}

#[test]
fn nothing_outside_the_folder_is_served_nor_anything_hidden() {
    let (root, web) = site();
    let server = Server::start(&web);
    #[cfg(unix)]
    {
        for (name, target) in [
            ("out", "../secret"),
            ("up", ".."),
            ("hidden", ".env"),
            ("index.html.gz", "../secret"),
            ("alias", "game.wasm"),
        ] {
            std::os::unix::fs::symlink(target, root.path().join("site").join(name)).unwrap();
        }
        assert!(get(&server, "/alias", "").ends_with("plain"));
        assert!(get(&server, "/", "Accept-Encoding: gzip\r\n").ends_with("top"));
    }
    let absolute = format!("/{}", root.path().join("secret").display()).replace(' ', "%20");
    let outside = "/../secret /%2e%2e/secret /..%2fsecret /two%20words/../../secret /..%5csecret \
                   ../secret /.env /%2eenv /index.html%00 /%ff /out /up/secret /hidden /missing";
    for target in outside.split(' ').chain([&*absolute]) {
        let response = get(&server, target, "");
        assert!(response.starts_with("HTTP/1.1 404"), "{target}: {response}");
    }
}

#[test]
fn other_requests_get_a_reason_and_never_become_a_channel() {
    let (_root, web) = site();
    let mut server = Server::start(&web);
    let mut long = request("/", &"a".repeat(16 * 1024));
    long.truncate(16 * 1024);
    for (request, status) in [
        (request("/", "").replace("GET", "POST"), "405"),
        (request("/", "").replace("localhost", "rebound.test"), "403"),
        (request("/tilewire", "Upgrade: websocket\r\n"), "400"),
        ("GET nonsense\r\n".into(), "400"),
        (long, "431"),
    ] {
        assert_eq!(&ask(tcp(server.address), &request)[9..12], status);
    }
    assert!(server.listener.accept().is_none());
    let bare = Server::start(&WebOptions::new());
    assert!(get(&bare, "/", "").contains("has no page"));
}

#[test]
fn a_download_outlasts_a_handshake_s_time_and_holds_up_no_player() {
    let (root, _) = site();
    let large = "x".repeat(16 << 20);
    fs::write(root.path().join("site/large"), &large).unwrap();
    issue(root.path(), &["game.test"]);
    let web = certified(root.path()).folder(root.path().join("site"));
    let timeout = std::time::Duration::from_secs(2);
    let options = ListenOptions::new().limits(Limits::server().connect_timeout(timeout));
    let mut server = Server::with(&ServerKey::generate(), options, &web.unwrap());

    let mut stalled = tls(server.address, &[]);
    stalled.write_all(request("/large", "").as_bytes()).unwrap();
    let (mut page, mut channel) = Page::join(guest(&server), &mut server);
    page.check(&mut channel);
    std::thread::sleep(timeout);
    assert!(ask(stalled, "").ends_with(&large));
}
