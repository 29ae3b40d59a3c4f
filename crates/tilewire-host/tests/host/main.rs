//! Runs servers as real processes. Started with `SERVE` set, this program is such a server.

mod agones;
#[cfg(target_os = "linux")]
mod confined;
mod finder;
mod metrics;
mod process;
mod sidecar;
#[cfg(unix)]
mod signals;
mod tally;
mod tools;
mod web;

use std::error::Error;
use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Duration;
use std::{env, fs, thread};

use libtest_mimic::{Arguments, Trial};
use tilewire::net::SecureChannel;
use tilewire::{Client, ClientEvent, Disconnect, Identity, Rates, Replay, Server, TileMap, World};

use self::process::{PATIENCE, ServerProcess, stops};
use self::tally::Tally;

const SERVE: &str = "TILEWIRE_TEST_SERVE";
const ANY_PORT: [&str; 2] = ["--bind", "127.0.0.1:0"];

macro_rules! trials {
    ($($test:path),* $(,)?) => {
        vec![$(Trial::test(stringify!($test), || {
            $test(tempfile::tempdir()?.path());
            Ok(())
        })),*]
    };
}

#[cfg(unix)]
use trials;

fn main() -> ExitCode {
    match env::var(SERVE).as_deref() {
        Ok(tools::WITH_BOTS) => return tilewire_host::main_with_bots(Tally, open, tools::new_bot),
        Ok(finder::FIND) => return finder::main(),
        Ok(_) => return tilewire_host::main(|| open(Tally)),
        Err(_) => {}
    }
    let trials = trials![
        each_way_to_stop_saves_and_tells_the_clients,
        the_console_forgives_and_survives_mistakes,
        the_end_of_input_does_not_stop_the_server,
        a_file_gives_the_settings_and_a_flag_overrides_it,
        bad_settings_are_refused_before_the_world_is_made,
        a_port_in_use_leaves_the_replay_alone,
        a_server_keeps_its_key_and_servers_share_a_key_file,
        no_error_shows_the_password,
        an_empty_password_opens_no_server,
        a_file_may_be_utf_16_and_name_the_home_folder,
        the_console_and_the_data_variable_may_name_the_home_folder,
        stop_keeps_a_server_that_cannot_save_until_it_is_forced,
        players_cannot_forge_the_log,
        metrics::the_page_follows_the_server_and_holds_no_players_text,
        metrics::slow_scrapers_hold_up_neither_the_tick_nor_a_scrape_nor_the_stop,
        metrics::a_wrong_request_or_address_is_told_why,
        tools::a_function_that_plays_gives_a_load_test_and_a_replay_that_verifies,
        web::the_printed_link_leads_to_the_page,
        web::wrong_flags_and_a_folder_with_secrets_are_refused,
        agones::ready_is_tried_until_it_is_taken_and_then_never_again,
        agones::a_paused_server_stays_healthy,
        agones::a_hung_server_sends_no_health,
        agones::shutdown_comes_after_the_save,
        agones::a_failed_save_sends_no_shutdown,
        agones::a_server_stops_well_though_the_sidecar_never_starts,
        agones::the_sidecar_is_reached_without_the_proxy,
        agones::the_port_variable_is_checked_and_may_be_empty,
    ];
    #[cfg(unix)]
    let trials = Vec::from_iter(trials.into_iter().chain(signals::trials()));
    #[cfg(target_os = "linux")]
    let trials = Vec::from_iter(trials.into_iter().chain(confined::trials()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn open(game: Tally) -> Result<Server<Tally>, Box<dyn Error + Send + Sync>> {
    if env::var_os(SERVE).is_some_and(|how| how == "slowly") {
        log::info!("loading");
        thread::sleep(10 * PATIENCE);
    }
    let (tiles, rates) = (TileMap::new([8, 8], 1)?, Rates::new(20, 20, 20)?);
    let create = |game| World::new(game, tiles);
    Ok(Server::open(game, "world", rates, create)?)
}

fn command(folder: &Path, flags: &[&str]) -> Command {
    command_of(&env::current_exe().unwrap(), folder, flags)
}

fn command_of(program: &Path, folder: &Path, flags: &[&str]) -> Command {
    let mut command = Command::new(program);
    command.env(SERVE, "").current_dir(folder).args(flags);
    command.env("TILEWIRE_DATA", folder.join("data"));
    command.env_remove(agones::PORT_VARIABLE);
    command
}

fn start(folder: &Path, flags: &[&str]) -> ServerProcess {
    ServerProcess::start(&mut command(folder, flags))
}

/// The error of a server that does not start.
fn refusal(folder: &Path, flags: &[&str]) -> String {
    let output = command(folder, flags).output().unwrap();
    assert_eq!((output.status.code(), &*output.stdout), (Some(1), &[][..]));
    String::from_utf8(output.stderr).unwrap()
}

/// Runs a client until `is_done` holds for it and the events of a frame.
fn run_until(
    client: &mut Client<Tally>,
    is_done: fn(&Client<Tally>, &[ClientEvent<Tally>]) -> bool,
) {
    let frame = Duration::from_millis(5);
    for _ in 0..PATIENCE.div_duration_f32(frame) as u32 {
        let events = client.update(frame, ());
        if is_done(client, &events) {
            return;
        }
        thread::sleep(frame);
    }
    panic!("still waiting; the link: {:?}", client.disconnect_reason());
}

/// Unlike `Client::connect`, this leaves the user's data folder alone.
fn connect(address: &str, identity: impl Into<Identity>) -> Client<Tally> {
    Client::over(Tally, SecureChannel::connect(address), identity)
}

fn join(server: &ServerProcess, identity: impl Into<Identity>) -> Client<Tally> {
    let mut client = connect(&server.address, identity);
    run_until(&mut client, |client, _| client.body().is_some());
    client
}

fn farewell(mut client: Client<Tally>) -> Disconnect {
    run_until(&mut client, |client, _| {
        client.disconnect_reason().is_some()
    });
    client.disconnect_reason().unwrap().clone()
}

fn each_way_to_stop_saves_and_tells_the_clients(folder: &Path) {
    for (earlier, how) in stops().iter().enumerate() {
        let mut server = start(folder, &ANY_PORT);
        let clients = ["ann", "bob"].map(|name| join(&server, name));
        assert_eq!(server.ask("add 1\n"), (earlier + 1).to_string());
        server.stop(how);
        assert_eq!(server.next_line(), "stopped");
        assert_eq!(server.finish().0, Some(0), "{how}");
        for client in clients {
            assert_eq!(farewell(client), Disconnect::ServerStopped, "{how}");
        }
    }
    let total = start(folder, &ANY_PORT).ask("add 0\n");
    assert_eq!(total, stops().len().to_string());
}

fn the_console_forgives_and_survives_mistakes(folder: &Path) {
    let mut server = start(folder, &ANY_PORT);
    assert_eq!(server.ask("\r\n \t\n  ADD \t 2 \r\n"), "2");
    assert!(
        server
            .ask(b"\xff\x1b[2J\n")
            .starts_with("error: there is no command")
    );
    assert!(server.ask("stop now\n").starts_with("error: "));
    let long = format!("say {}\n", "x".repeat(200_000));
    assert!(server.ask(long).contains("at most 4096 bytes"));
    assert_eq!(server.ask("List\n"), "0 of 16 players");
}

fn the_end_of_input_does_not_stop_the_server(folder: &Path) {
    let mut server = start(folder, &ANY_PORT);
    drop(server.child.stdin.take());
    let mut client = join(&server, "ann");
    run_until(&mut client, |client, _| {
        client.render_time() > Duration::from_secs(1)
    });
    assert_eq!(server.child.try_wait().unwrap(), None);
}

fn a_file_gives_the_settings_and_a_flag_overrides_it(folder: &Path) {
    let file = "\u{feff}# As Notepad saves it.\r\nbind = '127.0.0.1:0'\r\nmax_players = 9\r\n\
                password = 'sesame'\r\nrecord = 'game.replay'\r\n";
    fs::write(folder.join("server.toml"), file).unwrap();
    let mut server = start(folder, &["--config", "server.toml", "--max-players", "1"]);
    let refused = |identity: Identity| farewell(connect(&server.address, identity));
    assert!(refused("eve".into()).to_string().contains("password"));
    let _ann = join(&server, Identity::new("ann").with_password("sesame"));
    let bob = Identity::new("bob").with_password("sesame");
    assert_eq!(refused(bob), Disconnect::ServerFull);

    server.stop("stop");
    assert!(!server.finish().1.concat().contains("sesame"));
    let replay = Replay::open(Tally, folder.join("game.replay")).unwrap();
    assert!(replay.is_complete());
    assert_eq!(Vec::from_iter(replay.player_names()), ["ann"]);
}

fn bad_settings_are_refused_before_the_world_is_made(folder: &Path) {
    let flags = [ANY_PORT, ["--config", "server.toml"]].concat();
    assert!(refusal(folder, &flags).starts_with("error: server.toml: "));
    for (file, named) in [
        ("max_player = 4", "unknown field `max_player`"),
        ("[server]", "unknown field `server`"),
        ("\nmax-players = 0", "line 2"),
        (&"#".repeat(2 << 20), "the limit is 1048576 bytes"),
    ] {
        fs::write(folder.join("server.toml"), file).unwrap();
        let error = refusal(folder, &flags);
        assert!(error.contains(named), "{error}");
    }
    let error = refusal(folder, &["--bind", "127.0.0.1:99999"]);
    assert!(error.contains("listen on 127.0.0.1:99999"), "{error}");
    assert!(!folder.join("world").exists());
}

fn a_server_keeps_its_key_and_servers_share_a_key_file(folder: &Path) {
    let key_with = |flags: &[&str]| start(folder, &[&ANY_PORT, flags].concat()).fingerprint();
    let own = key_with(&[]);
    assert_eq!(key_with(&[]), own);
    let shared = key_with(&["--key", "fleet.pem"]);
    assert_ne!(shared, own);

    fs::write(folder.join("a.toml"), "key = 'fleet.pem'").unwrap();
    let server = start(folder, &[ANY_PORT, ["--config", "a.toml"]].concat());
    let at = |key: &str| connect(&format!("{}#{key}", server.address), "ann");
    assert!(farewell(at(&own)).to_string().contains(&shared));
    run_until(&mut at(&shared), |client, _| client.body().is_some());

    let error = refusal(folder, &[ANY_PORT, ["--key", "a.toml"]].concat());
    assert!(error.contains("a.toml") && error.contains("key"), "{error}");
    assert_eq!(
        fs::read(folder.join("a.toml")).unwrap(),
        b"key = 'fleet.pem'"
    );
}

fn no_error_shows_the_password(folder: &Path) {
    for line in [
        "password = 5e5a",
        "password = 5e5",
        "password = 555",
        "password = '555",
        "password = \"555\\q\"",
        "password = ['555']",
        "password: 555",
        "pasword = '555'",
        "password = '555' x",
    ] {
        fs::write(folder.join("a.toml"), format!("# é\n{line}\n")).unwrap();
        let error = refusal(folder, &[ANY_PORT, ["--config", "a.toml"]].concat());
        assert!(error.starts_with("error: a.toml: line 2: "), "{error}");
        assert!(!error.contains('5'), "{error}");
    }
}

fn an_empty_password_opens_no_server(folder: &Path) {
    fs::write(folder.join("a.toml"), "password = 'sesame'").unwrap();
    let flags = [ANY_PORT, ["--config", "a.toml"], ["--password", ""]].concat();
    assert!(refusal(folder, &flags).contains("--password is empty"));
}

fn a_file_may_be_utf_16_and_name_the_home_folder(folder: &Path) {
    let text = "\u{feff}max_players = 3\r\nrecord = '~/é.replay'\r\n";
    let home = folder.join("home");
    fs::create_dir(&home).unwrap();
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let bytes: Vec<_> = text.encode_utf16().flat_map(to_bytes).collect();
        fs::write(home.join("a.toml"), bytes).unwrap();
        let mut command = command(folder, &[ANY_PORT, ["--config", "~/a.toml"]].concat());
        let mut server = ServerProcess::start(command.env("HOME", &home).env("USERPROFILE", &home));
        assert_eq!(server.ask("list\n"), "0 of 3 players");
        server.stop("stop");
        assert_eq!(server.finish().0, Some(0));
        fs::remove_file(home.join("é.replay")).unwrap();
    }
    assert!(!folder.join("~").exists());
}

fn the_console_and_the_data_variable_may_name_the_home_folder(folder: &Path) {
    let (home, mut command) = (folder.join("home"), command(folder, &ANY_PORT));
    command.env("HOME", &home).env("USERPROFILE", &home);
    let mut server = ServerProcess::start(command.env("TILEWIRE_DATA", "~/d"));
    for file in ["~/c.replay", "~c.replay"] {
        let answer = server.ask(format!("recording {file}\n"));
        assert!(answer.starts_with("recording to "), "{answer}");
    }
    assert!(home.join("c.replay").is_file() && home.join("d/server-key.pem").is_file());
    assert!(folder.join("~c.replay").is_file() && !folder.join("~").exists());
}

fn a_port_in_use_leaves_the_replay_alone(folder: &Path) {
    let taken = std::net::TcpListener::bind(ANY_PORT[1]).unwrap();
    let address = taken.local_addr().unwrap().to_string();
    fs::write(folder.join("game.replay"), "earlier").unwrap();
    let error = refusal(folder, &["--bind", &address, "--record", "game.replay"]);
    let cause = format!("cannot listen on {address}");
    assert_eq!(error.matches(&cause).count(), 1, "{error}");
    assert_eq!(fs::read(folder.join("game.replay")).unwrap(), b"earlier");
}

/// Makes every further save fail.
fn spoil_the_world(folder: &Path, server: &mut ServerProcess) {
    assert_eq!(server.ask("save\n"), "saved");
    fs::rename(folder.join("world"), folder.join("moved")).unwrap();
    fs::write(folder.join("world"), "in the way").unwrap();
}

fn stop_keeps_a_server_that_cannot_save_until_it_is_forced(folder: &Path) {
    let mut server = start(folder, &ANY_PORT);
    spoil_the_world(folder, &mut server);
    let error = server.ask("stop\n");
    assert!(error.starts_with("error: ") && error.contains("stop force"));
    assert_eq!(server.ask("add 1\n"), "1");
    writeln!(server.child.stdin.as_mut().unwrap(), "stop force").unwrap();
    let (code, log) = server.finish();
    assert_eq!(code, Some(1));
    assert!(
        log.last().unwrap().starts_with("error: stopped, but"),
        "{log:?}"
    );
}

fn players_cannot_forge_the_log(folder: &Path) {
    let forgery = "\x1b[2J\r\nforged\u{9b}\u{202e}";
    let mut server = start(folder, &ANY_PORT);
    server.fingerprint();
    let refused = farewell(connect(&server.address, Identity::guest(forgery)));
    assert!(matches!(refused, Disconnect::Refused(_)), "{refused}");
    let mut ann = join(&server, "ann");
    ann.act(forgery.into()).unwrap();
    run_until(&mut ann, |_, events| {
        events
            .iter()
            .any(|event| matches!(event, ClientEvent::Denied(_)))
    });

    server.stop("stop");
    let (_, log) = server.finish();
    let chat = "] chat: \u{fffd}[2J\u{fffd}\u{fffd}forged\u{fffd}\u{fffd}";
    assert!(log.iter().any(|line| line.ends_with(chat)), "{log:?}");
    for line in log {
        assert!(
            line.starts_with('[') && !line.contains(char::is_control),
            "{line:?}"
        );
    }
}
