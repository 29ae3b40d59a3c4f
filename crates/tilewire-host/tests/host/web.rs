//! The flags for browsers.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;

use crate::process::{PATIENCE, ServerProcess};
use crate::{ANY_PORT, refusal, start};

fn link(server: &ServerProcess) -> String {
    let mut log = std::iter::repeat_with(|| server.log.recv_timeout(PATIENCE).unwrap());
    let found = log.find_map(|line| line.strip_prefix("play in a browser: ").map(String::from));
    found.unwrap()
}

pub(crate) fn the_printed_link_leads_to_the_page(folder: &Path) {
    fs::create_dir(folder.join("site")).unwrap();
    fs::write(folder.join("site/index.html"), "the page").unwrap();
    let server = start(folder, &[ANY_PORT, ["--web", "site"]].concat());
    let (printed, address) = (link(&server), &server.address);
    let start_of_link = format!("http://{address}/#join={address}&hashes=");
    assert!(printed.starts_with(&start_of_link), "{printed}");
    let (mut stream, mut page) = (TcpStream::connect(address).unwrap(), String::new());
    write!(stream, "GET / HTTP/1.1\r\nHost: {address}\r\n\r\n").unwrap();
    stream.read_to_string(&mut page).unwrap();
    assert!(page.ends_with("the page"), "{page}");
    drop(server);

    let file = "[web]\nfolder = 'site'\naddress = 'a.test'\nproxies = ['127.0.0.1']";
    fs::write(folder.join("a.toml"), file).unwrap();
    let flags = [
        ANY_PORT,
        ["--config", "a.toml"],
        ["--web-address", "b.test"],
    ];
    let printed = link(&start(folder, &flags.concat()));
    assert_eq!(printed, "https://b.test/#join=b.test:443&tls=1");
}

pub(crate) fn wrong_flags_and_a_folder_with_secrets_are_refused(folder: &Path) {
    fs::create_dir(folder.join("site")).unwrap();
    fs::write(folder.join("site/a.toml"), "password = 'word'").unwrap();
    for (flags, cause) in [
        ("--web missing", "cannot serve the folder missing"),
        ("--web site --config site/a.toml", "download site/a.toml"),
        ("--web site --key site/keys/new.pem", "download site/keys"),
        ("--web .", "would let anyone download"),
        ("--web-cert a.pem", "go together"),
        ("--web-cert a.pem --web-key b.pem", "certificate a.pem"),
        ("--web-proxy 127.0.0.1", "needs --web-address"),
        ("--web-origin me.test", "is not an origin"),
    ] {
        let error = refusal(folder, &Vec::from_iter(flags.split(' ').chain(ANY_PORT)));
        assert!(error.contains(cause), "{flags}: {error}");
    }
    assert!(!folder.join("world").exists());
}
