use std::fs;

use tilewire_net::{ServerKey, WebOptions};

use crate::server::{certified, issue};

#[test]
fn a_link_says_where_the_page_and_the_server_are_and_whom_to_trust() {
    let (folder, key) = (tempfile::tempdir().unwrap(), ServerKey::generate());
    issue(folder.path(), &["*.game.test", "game.test"]);
    let first = |web: WebOptions, bound: &str| web.links(&key, bound.parse().unwrap()).remove(0);
    let with_page = |web: WebOptions| web.folder(folder.path()).unwrap();
    let named = |address| WebOptions::new().address(address).unwrap();
    let proxied = named("Game.test").trust_proxy([127, 0, 0, 1].into());
    for (link, start) in [
        (
            first(with_page(WebOptions::new()), "0.0.0.0:7"),
            "http://127.0.0.1:7/#join=127.0.0.1:7&hashes=",
        ),
        (
            first(WebOptions::new(), "[::1]:7"),
            "PAGE#join=[::1]:7&hashes=",
        ),
        (
            first(named("a.test:8"), "[::]:7"),
            "PAGE#join=a.test:8&hashes=",
        ),
        (
            first(with_page(certified(folder.path())), "[::]:7"),
            "https://game.test:7/#join=game.test:7&tls=1",
        ),
        (
            first(with_page(proxied), "127.0.0.1:7"),
            "https://game.test/#join=game.test:443&tls=1",
        ),
    ] {
        assert!(link.starts_with(start), "{link}");
    }
}

#[test]
fn a_wrong_setting_is_named() {
    let [folder, other] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let [folder, other] = [folder.path(), other.path()];
    issue(folder, &["game.test"]);
    issue(other, &["game.test"]);
    let web = WebOptions::new;
    let [cert, key] = ["cert.pem", "key.pem"].map(|file| folder.join(file));
    for (result, cause) in [
        (web().folder(folder.join("missing")), "missing"),
        (web().folder(&cert), "cannot serve the folder"),
        (web().address("https://game.test/"), "HOST:PORT"),
        (web().allow_origin("me.test"), "not an origin"),
        (web().certificate(&key, &cert), "key.pem: it holds no whole"),
        (web().certificate(&cert, &cert), "no private key"),
        (
            web().certificate(&cert, other.join("key.pem")),
            "not the key",
        ),
    ] {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }

    let both = [&key, &cert].map(|file| fs::read_to_string(file).unwrap());
    fs::write(
        &cert,
        format!("\u{feff}{}", both.concat()).replace('\n', "\r\n"),
    )
    .unwrap();
    assert!(web().certificate(&cert, &cert).is_ok());
}
